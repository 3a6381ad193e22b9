package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A Comparison is how two files differ in the ticks that both hold.
type Comparison struct {
	// Agreed counts the ticks that are the same, up to the first that is not.
	Agreed  int
	Differs bool
	Tick    sim.Tick
	desync.Difference
	// Orders is whether the orders of that tick differ too.
	Orders bool
	// NoFields says why the fields are not known.
	NoFields string
}

// Diff compares the hashes that two files recorded, and runs them only to find
// the fields of the first tick that differs. So it works under any rules that
// the two share.
func Diff(ctx context.Context, a, b *File) (c Comparison, err error) {
	if !a.head.same(&b.head) {
		return c, fmt.Errorf("%s and %s were made under different rules (%s, and %s), so their hashes cannot be compared", a.Name, b.Name, &a.head, &b.head)
	}
	tracks := [2]track{{file: a}, {file: b}}
	for _, pair := range pairMatches(a, b) {
		tracks[0].start(pair[0])
		tracks[1].start(pair[1])
		if err := c.follow(ctx, &tracks[0], &tracks[1]); err != nil {
			return c, err
		}
		if c.Differs {
			return c, c.explain(ctx, &tracks[0], &tracks[1])
		}
	}
	return c, nil
}

// A span is a run of parts that are of one match.
type span struct {
	match    wire.MatchID
	from, to int
}

func (f *File) matches() (spans []span) {
	for i, p := range f.Parts {
		if i == 0 || p.Match != f.Parts[i-1].Match {
			spans = append(spans, span{match: p.Match, from: i})
		}
		spans[len(spans)-1].to = i + 1
	}
	return spans
}

// pairMatches pairs the matches that both files hold. If there is none, as with
// two runs of one seed, it pairs them in order.
func pairMatches(a, b *File) (pairs [][2]span) {
	inA, inB, byID := a.matches(), b.matches(), map[wire.MatchID][]span{}
	for _, s := range inB {
		byID[s.match] = append(byID[s.match], s)
	}
	for _, s := range inA {
		if same := byID[s.match]; len(same) > 0 {
			pairs, byID[s.match] = append(pairs, [2]span{s, same[0]}), same[1:]
		}
	}
	if len(pairs) == 0 {
		for i := range min(len(inA), len(inB)) {
			pairs = append(pairs, [2]span{inA[i], inB[i]})
		}
	}
	return pairs
}

// A track goes through the recorded ticks of a span.
type track struct {
	cursor
	file     *File
	part, to int
	left     Moment // after this one
	err      error
}

func (t *track) start(s span) {
	first, last := &t.file.Parts[s.from], &t.file.Parts[s.to-1]
	t.seek(t.file, first.offset, 0)
	t.part, t.to, t.left = s.from-1, s.to, last.At(last.Last)-first.start+1
	t.move()
}

func (t *track) move() {
	if t.left--; t.left < 0 {
		return
	}
	t.err = t.again()
	if t.kind != stepRecord {
		t.part++
	}
}

// repeats reports whether the next record is of this same tick.
func (t *track) repeats() bool {
	parts := t.file.Parts
	return t.part+1 < t.to && t.Tick == parts[t.part].Last && t.Tick == parts[t.part+1].First
}

// follow moves two tracks on, side by side, to the first tick that differs.
func (c *Comparison) follow(ctx context.Context, a, b *track) error {
	for {
		if err := cmp.Or(a.err, b.err, ctx.Err()); err != nil || a.left < 0 || b.left < 0 {
			return err
		}
		switch {
		case a.Tick < b.Tick:
			a.move()
		case b.Tick < a.Tick:
			b.move()
		case a.Hash != b.Hash:
			c.Differs, c.Tick = true, a.Tick
			return nil
		case a.repeats() && !b.repeats():
			a.move()
		case b.repeats() && !a.repeats():
			b.move()
		default:
			if !a.repeats() {
				c.Agreed++
			}
			a.move()
			b.move()
		}
	}
}

func (c *Comparison) explain(ctx context.Context, a, b *track) error {
	c.Sections = a.differing(&b.digest, a.file.head.Sections)
	if !a.file.head.same(ourHead()) {
		c.NoFields = "they were made under other rules than this release's"
		return nil
	}
	c.Orders = a.kind == stepRecord && b.kind == stepRecord && !slices.Equal(a.orders(), b.orders())
	var worlds [2]*sim.World
	for i, t := range []*track{a, b} {
		var err error
		worlds[i], err = t.world(ctx)
		switch {
		case errors.Is(err, errOtherBuild):
			c.NoFields = t.file.Name + " was recorded by another build, which saves a match in another shape"
			return nil
		case err != nil:
			return err
		case worlds[i] == nil:
			c.NoFields = t.file.Name + " does not play back to the world that it recorded there"
			return nil
		}
	}
	c.Difference = compareWorlds(worlds[0], worlds[1])
	return nil
}

func (t *track) orders() []sim.Order {
	var s step
	_ = field.Read(t.rest, &s) // world reads them too, and says if it cannot
	return s.Orders
}

// world gives the world that was recorded at this tick, or nil if the file
// neither holds it nor leads to it.
func (t *track) world(ctx context.Context) (*sim.World, error) {
	if w, err := t.file.divergedWorld(t.part, t.Tick, t.Hash); w != nil || err != nil {
		return w, err
	}
	p, err := NewPlayback(t.file)
	if err == nil {
		err = p.Seek(ctx, t.file.Parts[t.part].At(t.Tick))
	}
	if err != nil || !p.agrees() {
		return nil, err
	}
	return p.world, nil
}
