package replay

import (
	"context"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A Mismatch is the first tick of a part that does not come out as it was recorded.
type Mismatch struct {
	Part int
	Tick sim.Tick
	// Difference has the recorded world as A, and the one played as B. It has
	// fields if the file holds the recorded world.
	desync.Difference
}

// Check runs every part, and holds each tick against its recorded hash. Only the
// first mismatch has its fields.
func (p *Playback) Check(ctx context.Context) (found []Mismatch, err error) {
	p.partsAt = map[int]sim.Tick{}
	for i := range p.Parts {
		tick, recorded, err := p.checkPart(ctx, i)
		if err != nil {
			return nil, err
		}
		if recorded == nil {
			continue
		}
		played := digestOf(p.world)
		m := Mismatch{i, tick, desync.Difference{Sections: recorded.differing(&played, sim.SectionNames)}}
		if len(found) == 0 {
			world, err := p.divergedWorld(i, tick, recorded.Hash)
			if err != nil {
				return nil, err
			} else if world != nil {
				m.Difference = compareWorlds(world, p.world)
			}
		}
		found, p.partsAt[i] = append(found, m), tick
	}
	return found, nil
}

// checkPart stops at the first tick that differs, and gives what was recorded for it.
func (p *Playback) checkPart(ctx context.Context, index int) (sim.Tick, *digest, error) {
	part := &p.Parts[index]
	p.world = nil
	for tick := part.First; tick <= part.Last; tick++ {
		if err := p.Seek(ctx, part.At(tick)); err != nil {
			return 0, nil, err
		}
		if !p.agrees() {
			return tick, &p.cursor.digest, nil
		}
	}
	// A world can also change between its tick's record and the next step.
	c, err := p.divergedAfter(index, part.Last)
	if c == nil || c.Hash == p.cursor.Hash {
		return 0, nil, err
	}
	return part.Last, &c.digest, nil
}

// divergedAfter reads the record that follows a part, if that is a witness's own
// world at this tick.
func (f *File) divergedAfter(index int, tick sim.Tick) (*cursor, error) {
	if index+1 == len(f.Parts) || !f.Parts[index+1].Diverged || f.Parts[index+1].First != tick {
		return nil, nil
	}
	c := new(cursor)
	c.seek(f, f.Parts[index+1].offset, 0)
	if err := c.again(); err != nil {
		return nil, err
	}
	return c, nil
}

// divergedWorld loads that world, if it has this hash.
func (f *File) divergedWorld(index int, tick sim.Tick, hash uint64) (*sim.World, error) {
	c, err := f.divergedAfter(index, tick)
	if c == nil || c.Hash != hash {
		return nil, err
	}
	return c.load()
}

// compareWorlds leaves out the sections whose hashes agree. A match that takes
// staging and one that does not are the same match.
func compareWorlds(a, b *sim.World) desync.Difference {
	var names []string
	var hashesA, hashesB []uint64
	ours := a.Hash()
	for i, other := range b.Hash() {
		if hash := ours[i]; hash != other {
			names, hashesA, hashesB = append(names, sim.SectionNames[i]), append(hashesA, hash), append(hashesB, other)
		}
	}
	return desync.Compare(desync.Sections(names, hashesA, a.Describe()), desync.Sections(names, hashesB, b.Describe()))
}
