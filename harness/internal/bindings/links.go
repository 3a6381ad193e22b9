package bindings

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

var (
	shareType = script.Share(netsim.ParseShare)
	rateType  = script.Rate(func(text string) (netsim.Rate, error) {
		var s netsim.Settings
		err := s.Set("rate", text)
		return s.Rate, err
	})
	presetType = script.Alias("Preset", "A typical link of some kind.", script.Enum(netsim.PresetNames()...))

	wayFields = params{
		opt("delay", script.Duration, ""),
		opt("jitter", script.Duration, "It never reorders by itself."),
		opt("distribution", script.Enum("uniform", "normal", "pareto"), "The jitter's shape. Default: uniform, plus or minus."),
		opt("loss", shareType, ""),
		opt("burst", script.IntegerFrom(1), "The mean length of a run of losses, at the same overall share."),
		opt("duplicate", shareType, ""),
		opt("reorder", shareType, ""),
		opt("corrupt", shareType, ""),
		opt("rate", rateType, "A bottleneck."),
		opt("queue", script.OneOf(script.IntegerFrom(1), script.String), "The bytes that may wait at the bottleneck, as 25000 or `\"32KiB\"`. Default: 64 KiB."),
		opt("mtu", script.IntegerFrom(1), "The largest payload that passes, in bytes."),
		opt("trace", script.String, "A Mahimahi capacity trace, by its path from the script."),
		opt("overhead", script.IntegerFrom(0), "The bytes of headers that each datagram adds at the bottleneck. Default: 32 under `trace`, as in Mahimahi, and 0 under `rate`."),
	}
	wayType  = script.Record("LinkWay", "One direction of a link.", wayFields...)
	linkType = script.OneOf(presetType, script.Record("Link", "A peer's way to the internet. A setting holds in each direction.", append(params{
		opt("preset", presetType, "What the other settings change."),
		opt("up", wayType, "For what the peer sends."),
		opt("down", wayType, "For what it receives."),
	}, wayFields...)...))

	groupType = script.OneOf(script.ListOf(peerClass), peerClass)
)

func linkOf(s *session, v script.Value) (link netsim.Link, err error) {
	if name, ok := script.As[string](v); ok {
		return netsim.Preset(name)
	}
	if preset := v.Get("preset"); !preset.IsNil() {
		link, err = netsim.Preset(preset.String())
	}
	errs := []error{err, s.setEach(v, link.Set), s.setEach(v.Get("up"), link.Up.Set), s.setEach(v.Get("down"), link.Down.Set)}
	if err := errors.Join(errs...); err != nil {
		return link, err
	}
	return link, link.Validate()
}

func (s *session) setEach(settings script.Value, set func(name, value string) error) error {
	for _, f := range wayFields {
		v := settings.Get(f.Name)
		if v.IsNil() {
			continue
		}
		text := textOf(v)
		if f.Name == "trace" && !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(s.env.Script), text)
		}
		if err := set(f.Name, text); err != nil {
			return err
		}
	}
	return nil
}

// peerOf gives the peer in v, or nil.
func peerOf(v script.Value) *rig.Peer {
	if p, ok := script.As[*peer](v); ok {
		return p.Peer
	}
	return nil
}

func groupOf(v script.Value) (group []*rig.Peer) {
	if p := peerOf(v); p != nil {
		return []*rig.Peer{p}
	}
	for _, item := range v.List() {
		group = append(group, peerOf(item))
	}
	return group
}

var networkMethods = labMethods{
	{
		Name: "partition", Doc: "Cuts the groups off from each other. Cuts add up, also before `start`, and all peers still reach the introducer.",
		Params: params{script.Rest("groups", groupType, "Two or more.")},
		Do: func(s *session, c *script.Call) (any, error) {
			var groups [][]*rig.Peer
			for _, v := range c.Arg("groups").List() {
				groups = append(groups, groupOf(v))
			}
			if len(groups) < 2 {
				return nil, fmt.Errorf("a partition needs two groups or more, as in lab:partition({a, b}, {c}), and this has %d", len(groups))
			}
			return nil, s.lab.Partition(groups)
		},
	},
	{
		Name: "cut", Doc: "Drops what some peers send to others, in that direction only.",
		Params: params{req("from", groupType, ""), req("to", groupType, "")},
		Do: func(s *session, c *script.Call) (any, error) {
			return nil, s.lab.Cut(groupOf(c.Arg("from")), groupOf(c.Arg("to")))
		},
	},
	{
		Name: "heal", Doc: "Mends every cut.",
		Do: func(s *session, _ *script.Call) (any, error) {
			s.lab.Heal()
			return nil, nil
		},
	},
	{
		Name: "drop", Doc: "Drops the next datagrams that hold a message, with all else that is in them. If it meets none, the report has a note.",
		Params: params{req("what", script.Record("Drop", "Which datagrams to drop. For a relayed one, the peers are those of one hop.",
			opt("from", peerClass, "Default: anyone."),
			opt("to", peerClass, "Default: anyone."),
			req("message", script.Alias("Message", "A message of the protocol.", script.Enum(game.MessageNames()...)), ""),
			opt("count", script.IntegerFrom(1), "Default: 1."),
		), "")},
		Do: func(s *session, c *script.Call) (any, error) {
			o := c.Arg("what")
			return nil, s.lab.Drop(rig.Drop{From: peerOf(o.Get("from")), To: peerOf(o.Get("to")), Message: o.Get("message").String(), Count: script.Or(o.Get("count"), 1)})
		},
	},
}
