package replay

import (
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A tape records a match of three tanks that drive, fire and chat by the clock.
type tape struct {
	testing.TB
	*Writer
	data  bytes.Buffer
	world *sim.World
}

func newTape(t testing.TB) *tape {
	p := &tape{TB: t}
	p.Writer = NewWriter(&p.data, func(err error) { t.Fatal(err) })
	return p
}

// begin makes a match, and records it from a tick.
func (p *tape) begin(match wire.MatchID, from sim.Tick) *tape {
	s := sim.DefaultSettings()
	s.Seats, s.Map, s.Pillboxes = 3, sim.MapFlat, false
	for p.world = sim.NewWorld(s); p.world.Tick() < from; {
		p.world.Step(p.orders())
	}
	p.World(match, p.world)
	return p
}

func (p *tape) orders() []sim.Order {
	tick := p.world.Tick()
	seat := sim.Seat(tick % 3)
	near := sim.Start(seat).Centre().Along(sim.Angle(tick*70).Wrap(), 6*sim.OneTile)
	switch tick % 20 {
	case 0:
		return []sim.Order{{Seat: seat, Kind: sim.OrderMove, At: near}}
	case 7:
		return []sim.Order{{Seat: seat, Kind: sim.OrderFire, At: near}}
	}
	return []sim.Order{{Seat: seat, Kind: sim.OrderChat, Text: "hi"}}
}

func (p *tape) step(orders ...sim.Order) *tape {
	p.world.Step(orders)
	return p.note(orders)
}

func (p *tape) note(orders []sim.Order) *tape {
	hashes := p.world.Hash()
	p.Step(orders, &hashes, p.world.Tick()%20 == 0)
	return p
}

func (p *tape) until(tick sim.Tick) *tape {
	for p.world.Tick() < tick {
		p.step(p.orders()...)
	}
	return p
}

// tamper takes 1 from a tank's armor, with no order.
func (p *tape) tamper() *tape {
	if err := p.world.Edit(func(n *field.Node) error { return n.Child("tanks").Item(1).Child("armor").Add(-1) }); err != nil {
		p.Fatal(err)
	}
	return p
}

// badStep makes a tick that comes out wrong.
func (p *tape) badStep() *tape {
	orders := p.orders()
	p.world.Step(orders)
	return p.tamper().note(orders)
}

func (p *tape) diverged() *tape {
	p.Diverged(p.world)
	return p
}

func (p *tape) bytes() []byte {
	p.End()
	return p.data.Bytes()
}

func (p *tape) file() *File { return mustOpen(p, p.bytes()) }

func open(data []byte) (*File, error) {
	return Open("f", io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func mustOpen(t testing.TB, data []byte) *File {
	t.Helper()
	f, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func play(t testing.TB, f *File) *Playback {
	t.Helper()
	p, err := NewPlayback(f)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// report gives what a check of data says, or its error.
func report(t testing.TB, data []byte) string {
	f, err := open(data)
	if err != nil {
		return err.Error()
	}
	p, err := NewPlayback(f)
	if err != nil {
		return err.Error()
	}
	found, err := p.Check(t.Context())
	if err != nil {
		return err.Error()
	}
	return strings.Join(f.Report(found), "\n")
}

func expect(t testing.TB, what, got string, want ...string) {
	t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("%s: no %q in:\n%s", what, part, got)
		}
	}
}

// A raw is a record before its length and checksum.
type raw struct {
	kind   recordKind
	fields []byte
}

// rewrite changes a file's records, and leaves their checksums right.
func rewrite(t testing.TB, data []byte, change func([]raw) []raw) []byte {
	var c cursor
	var records []raw
	for c.seek(mustOpen(t, data), int64(len(Magic)+1), 0); c.record() == nil; {
		records = append(records, raw{c.kind, bytes.Clone(c.rest)})
	}
	out := append([]byte(Magic), version)
	for _, r := range change(records) {
		out = appendRecord(out, r.kind, r.fields)
	}
	return out
}

// underOtherRules also gives the file orders that these rules cannot read.
func underOtherRules(t testing.TB, data []byte) []byte {
	return rewrite(t, data, func(r []raw) []raw {
		h := ourHead()
		h.Rules++
		r[0].fields, r[2].fields = field.Append(nil, h), append(r[2].fields, 0xff)
		return r
	})
}
