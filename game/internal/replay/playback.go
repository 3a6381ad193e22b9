package replay

import (
	"context"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// A playback saves its state every so many moments, to seek from. The spacing
// grows with the file, so that their number does not.
const (
	maxSaves     = 128
	leastSpacing = 5 * sim.TicksPerSecond
)

// A Playback runs a file's match again, and goes to any moment of it.
type Playback struct {
	*File
	now   Moment
	part  int
	world *sim.World // nil until the first Seek, and after an error
	news  newsreel
	// checked is the latest checkpoint.
	checked checkpoint

	cursor  cursor
	step    step
	spacing Moment
	saves   [maxSaves]*save

	// partsAt has, for each part that Check found to differ, the tick at which it does.
	partsAt map[int]sim.Tick
}

type checkpoint struct {
	tick sim.Tick
	hash uint64
}

type save struct {
	world    []byte
	news     []sim.Event
	checked  checkpoint
	recorded uint64
	offset   int64
}

// NewPlayback fails for a file that was made under other rules.
func NewPlayback(f *File) (*Playback, error) {
	if err := f.runnable(); err != nil {
		return nil, err
	}
	return &Playback{File: f, spacing: max(leastSpacing, f.Len()/maxSaves+1)}, nil
}

// Seek goes to a moment, which must be in the file.
func (p *Playback) Seek(ctx context.Context, to Moment) error {
	err := p.approach(to)
	for err == nil && p.now < to {
		if err = ctx.Err(); err == nil {
			err = p.advance()
		}
	}
	if err != nil {
		p.world = nil
	}
	return err
}

// approach goes to the nearest state before a moment: this one, a save, or the
// start of its part.
func (p *Playback) approach(to Moment) (err error) {
	index := p.partOf(to)
	part, slot := &p.Parts[index], to/p.spacing
	for slot*p.spacing > part.start && p.saves[slot] == nil {
		slot--
	}
	from := max(slot*p.spacing, part.start)
	if p.world != nil && from <= p.now && p.now <= to {
		return nil
	}
	p.now, p.part = from, index
	if s := p.saves[slot]; from > part.start {
		p.cursor.seek(p.File, s.offset, part.First+sim.Tick(from-part.start))
		p.news.restore(s.news)
		p.checked, p.cursor.Hash = s.checked, s.recorded
		if p.world, err = sim.Load(s.world); err != nil {
			return p.errorf("its world at tick %d does not load again: %w", p.cursor.Tick, err)
		}
		return nil
	}
	p.cursor.seek(p.File, part.offset, 0)
	if err := p.cursor.again(); err != nil {
		return err
	}
	p.news.restore(nil)
	p.checked = checkpoint{part.First, p.cursor.Hash}
	p.world, err = p.cursor.load()
	return err
}

// advance makes the next tick of the same part.
func (p *Playback) advance() error {
	c := &p.cursor
	if err := c.again(); err != nil {
		return err
	}
	if err := c.walker.Read(c.rest, &p.step); err != nil {
		return c.unreadable("orders", err)
	}
	p.news.add(p.world.Step(p.step.Orders).Events)
	p.now++
	if p.step.Checkpoint {
		p.checked = checkpoint{c.Tick, c.Hash}
	}
	if slot := p.now / p.spacing; p.now%p.spacing == 0 && p.saves[slot] == nil {
		p.news.trim()
		p.saves[slot] = &save{p.world.Save(), slices.Clone(p.news.events), p.checked, c.Hash, c.offset}
	}
	return nil
}

// agrees reports whether the world is the one that was recorded.
func (p *Playback) agrees() bool { return p.world.Hash().World() == p.cursor.Hash }
