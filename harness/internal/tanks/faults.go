package tanks

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/netsim"
)

var tamperType = script.Record("Tamper", "A change to a witness's world, or to any client's count of its deaths.",
	opt("section", sectionType, ""),
	opt("id", script.IntegerFrom(0), "Which item of a list: by its `id` if it has one, and else by its place from 0, which for tanks is the seat. Default: the first."),
	opt("field", script.String, "Its path within the item, as `lab:world` has it. Not needed if the item has only one."),
	opt("add", script.NumberIn(-1e9, 1e9), "In the field's own unit; a flag or a kind goes round. Default: 1."),
	opt("death_count", script.IntegerIn(0, 1_000_000), "Given alone."),
)

// maxDrift is ten times what a poor crystal does.
const maxDrift = 1000

var faultCalls = playerCalls{
	{
		Name: "stall", Doc: "Makes it go on acknowledging events and stop applying them.", Params: params{req("stream", script.Enum("events"), "")},
		Do: query(func(p *player, _ *script.Call) (any, error) { return nil, stall{p, true}.Apply(p.Lab) }),
	},
	{
		Name: "unstall", Doc: "Ends a stall, as a restart does too.",
		Do: query(func(p *player, _ *script.Call) (any, error) { return nil, stall{p, false}.Apply(p.Lab) }),
	},
	{
		Name: "drift", Doc: "Makes a tank peer's clock run fast or slow from now on, through restarts too.", Params: params{req("ppm", script.IntegerIn(-maxDrift, maxDrift), "In parts per million.")},
		Do: func(p *player, c *script.Call) (any, error) {
			return nil, drift{p, c.Arg("ppm").Int()}.Apply(p.Lab)
		},
	},
	{
		Name: "tamper", Doc: "Changes one field of a witness's world, at the tick that the host is at now.", Params: params{req("change", tamperType, "")},
		Returns: params{opt("tick", script.Integer, "That tick; nil for a death count.")},
		Do: func(p *player, c *script.Call) (any, error) {
			o := c.Arg("change")
			section, field, count := o.Get("section"), o.Get("field"), o.Get("death_count")
			_, err := p.Process()
			switch {
			case err != nil:
				return nil, err
			case !count.IsNil() && section.IsNil() && field.IsNil():
				setDeathCount(p, count.Int())
				p.Fault(fmt.Sprint("death count set to ", count.Int()))
				return nil, nil
			case !count.IsNil() || section.IsNil():
				return nil, errors.New("tamper takes a section and a field, or else death_count alone")
			}
			return p.tamper(game.Tamper{Section: section.String(), ID: script.Or(o.Get("id"), -1), Field: field.String(), Add: script.Or(o.Get("add"), 1.0)})
		},
	},
}

// A stall makes a peer stop applying events, or go on.
type stall struct {
	player  *player
	stalled bool
}

func (a stall) Call() rig.Call {
	if a.stalled {
		return rig.Call{On: a.player.Peer, Method: "stall", Args: []any{"events"}}
	}
	return rig.Call{On: a.player.Peer, Method: "unstall"}
}

func (a stall) Apply(*rig.Lab) error {
	p := a.player
	stallEvents(p, a.stalled)
	p.stalled, p.everStalled = a.stalled, true
	p.Fault(map[bool]string{true: "stops applying events", false: "applies events again"}[a.stalled])
	return nil
}

// A drift makes a peer's clock run fast, by parts in a million.
type drift struct {
	player *player
	ppm    int
}

func (a drift) Call() rig.Call {
	return rig.Call{On: a.player.Peer, Method: "drift", Args: []any{a.ppm}}
}

func (a drift) Apply(*rig.Lab) error {
	p := a.player
	if err := p.match.lab.NeedsVirtualTime("drift"); err != nil {
		return err
	}
	p.drift = int64(a.ppm)
	p.local.setDrift(p.drift)
	p.Remember(fmt.Sprint("drift ", p.drift))
	p.Log(slog.LevelInfo, fmt.Sprintf("[lab] its clock drifts by %d ppm", p.drift))
	return nil
}

// tamper changes a witness's world at the host's present tick, which it returns.
// A witness runs a link's delay behind, so it makes the change when it gets there.
func (p *player) tamper(t game.Tamper) (game.Tick, error) {
	t.At = max(p.match.tick, p.sight().WorldTick)
	if err := tamper(p, t); err != nil {
		return 0, fmt.Errorf("cannot tamper with %s: %w", p, err)
	}
	if p.process.Status().WorldTick > t.At {
		return 0, script.Skip(fmt.Sprintf("tamper means tick %d, and in real time the witness was past it", t.At))
	}
	p.match.tampered = true
	p.Remember(fmt.Sprint("tamper ", t.ID, t.Add))
	p.Fault(fmt.Sprintf("tampered with %s %s at tick %d", t.Section, t.Field, t.At))
	return t.At, nil
}

// A drop loses the next datagrams that hold a message. A nil peer is any.
type drop struct {
	match    *match
	from, to *rig.Peer
	message  string
	count    int
	dropped  atomic.Int64 // in real time, by the network's goroutine
}

func (d *drop) isPending() bool { return d.dropped.Load() < int64(d.count) }

// Call serves chaos, whose drops are of one peer's datagrams to any.
func (d *drop) Call() rig.Call {
	return rig.Call{Method: "drop", Args: []any{rig.Options{"from", d.from, "message", d.message, "count", d.count}}}
}

func (d *drop) Apply(l *rig.Lab) error {
	l.Network.Do(func() {
		d.match.drops = append(d.match.drops, d)
		l.Network.Sim().SetFilter(d.match.keep)
	})
	return nil
}

var dropCalls = matchCalls{
	{
		Name: "drop", Doc: "Drops the next datagrams that hold a message, with all else that is in them. If it meets none, the report has a note.",
		Params: params{req("what", script.Record("Drop", "Which datagrams to drop. For a relayed one, the peers are those of one hop.",
			opt("from", calls.PeerType, "Default: anyone."),
			opt("to", calls.PeerType, "Default: anyone."),
			req("message", script.Alias("Message", "A message of the protocol.", script.Enum(game.MessageNames()...)), ""),
			opt("count", script.IntegerFrom(1), "Default: 1."),
		), "")},
		Do: func(m *match, c *script.Call) (any, error) {
			o := c.Arg("what")
			d := &drop{match: m, from: calls.PeerOf(o.Get("from")), to: calls.PeerOf(o.Get("to")), message: o.Get("message").String(), count: script.Or(o.Get("count"), 1)}
			return nil, d.Apply(m.lab.Lab)
		},
	},
}

// dropping reports whether a drop has yet to be used up.
func (m *match) dropping() bool { return slices.ContainsFunc(m.drops, (*drop).isPending) }

func (m *match) keep(from, to *netsim.Host, datagram []byte) bool {
	for _, d := range m.drops {
		if !d.isPending() || d.from != nil && d.from.Host != from || d.to != nil && d.to.Host != to || !game.Holds(datagram, d.message) {
			continue
		}
		d.dropped.Add(1)
		m.lab.Network.Post(func() {
			for _, p := range m.peers {
				if p.Host == from {
					p.Fault("dropped a datagram with its " + d.message)
				}
			}
		})
		return false
	}
	return true
}
