package calls

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// applies is the Do of a call that is one action.
func applies[T any](action func(T, *script.Call) rig.Action) func(T, *script.Call) (any, error) {
	return func(self T, c *script.Call) (any, error) { return nil, action(self, c).Apply(sessionOf(c).Lab) }
}

var faultCalls = calls{
	{
		Name: "set_link", Doc: "Replaces its link. `{}` is a perfect link.", Params: params{req("link", LinkType, "")},
		Do: func(p *rig.Peer, c *script.Call) (any, error) {
			link, err := LinkOf(sessionOf(c), c.Arg("link"))
			if err != nil {
				return nil, err
			}
			return nil, rig.SetLink{Peer: p, Link: link}.Apply(p.Lab)
		},
	},
	{Name: "rebind", Doc: "Gives it a new public address.", Do: applies(func(p *rig.Peer, _ *script.Call) rig.Action { return rig.Rebind{Peer: p} })},
	{Name: "kill", Doc: "Ends its process as SIGKILL does.", Do: applies(func(p *rig.Peer, _ *script.Call) rig.Action { return rig.Kill{Peer: p} })},
	{
		Name: "restart", Doc: "Starts a new process with the same identity, after killing any that runs.",
		Do: applies(func(p *rig.Peer, _ *script.Call) rig.Action { return rig.Restart{Peer: p} }),
	},
	{
		Name: "leave", Doc: "Ends its process politely. A tank gives its seat to a bot, and a program gets SIGTERM.",
		Do: applies(func(p *rig.Peer, _ *script.Call) rig.Action { return rig.Leave{Peer: p} }),
	},
	{
		Name: "freeze", Doc: "Stops its process as SIGSTOP does, and returns at once. Input and up to 256 datagrams wait for it.",
		Params: params{req("duration", script.Duration, "")},
		Do: applies(func(p *rig.Peer, c *script.Call) rig.Action {
			return rig.Freeze{Peer: p, For: c.Arg("duration").Duration()}
		}),
	},
}

var groupType = script.OneOf(script.ListOf(PeerType), PeerType)

// PeerOf gives the peer in v, or nil.
func PeerOf(v script.Value) *rig.Peer {
	p, _ := script.As[*rig.Peer](v)
	return p
}

func groupOf(v script.Value) []*rig.Peer {
	if p := PeerOf(v); p != nil {
		return []*rig.Peer{p}
	}
	return script.Each(v.List(), PeerOf)
}

var networkCalls = labCalls{
	{
		Name: "partition", Doc: "Cuts the groups off from each other. Cuts add up. Tanks still reach their introducer.",
		Params: params{script.Rest("groups", groupType, "Two or more.")},
		Do: func(l *Session, c *script.Call) (any, error) {
			groups := script.Each(c.Arg("groups").List(), groupOf)
			if len(groups) < 2 {
				return nil, fmt.Errorf("a partition needs two groups or more, as in lab:partition({a, b}, {c}), and this has %d", len(groups))
			}
			return nil, rig.Partition(groups).Apply(l.Lab)
		},
	},
	{
		Name: "cut", Doc: "Drops what some peers send to others, in that direction only.",
		Params: params{req("from", groupType, ""), req("to", groupType, "")},
		Do: applies(func(_ *Session, c *script.Call) rig.Action {
			return rig.Cut{From: groupOf(c.Arg("from")), To: groupOf(c.Arg("to"))}
		}),
	},
	{Name: "heal", Doc: "Mends every cut.", Do: applies(func(*Session, *script.Call) rig.Action { return rig.Heal{} })},
}
