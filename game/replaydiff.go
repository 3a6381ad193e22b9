package game

import (
	"context"
	"fmt"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/replay"
)

// A Difference is how two replays, or two bundles, compare.
type Difference struct {
	Equal bool
	// Message is one line.
	Message string
	// Tick is the first that differs, or -1 if there is none to name.
	Tick     Tick
	Sections []string
	// Fields has the first file's values as Host, and the second's as Peer.
	Fields []FieldChange
}

func (d Difference) with(found desync.Difference) Difference {
	d.Sections = found.Sections
	for _, c := range found.Fields {
		d.Fields = append(d.Fields, FieldChange{c.Path, c.A, c.B})
	}
	if found.More > 0 {
		d.Message += fmt.Sprintf("; of its %d fields that differ, the first %d are kept", len(d.Fields)+found.More, len(d.Fields))
	}
	return d
}

// Diff compares two replays over the ticks that both hold.
func (r *Replay) Diff(ctx context.Context, other *Replay) (Difference, error) {
	c, err := replay.Diff(ctx, r.file, other.file)
	if err != nil {
		return Difference{}, err
	}
	d := Difference{Equal: c.Equal(), Message: c.Message(r.file, other.file), Tick: -1}
	if c.Differs {
		d.Tick = c.Tick
	}
	return d.with(c.Difference), nil
}

// MaxBundle bounds a bundle's file, in bytes.
const MaxBundle = desync.MaxBundle

// A Bundle is one side's state at a desync.
type Bundle struct{ bundle *desync.Bundle }

// ReadBundle reads what Watch.Bundle was given.
func ReadBundle(data []byte) (Bundle, error) {
	b, err := desync.ReadBundle(data)
	return Bundle{b}, err
}

// Diff compares two bundles.
func (b Bundle) Diff(other Bundle) Difference {
	x, y := b.bundle, other.bundle
	found := desync.Compare(x.Sections, y.Sections)
	d := Difference{Tick: Tick(x.Tick)}
	switch {
	case x.Tick != y.Tick:
		d.Tick, d.Message = -1, fmt.Sprintf("they are of different ticks, %d and %d, so they are not the two sides of one desync", x.Tick, y.Tick)
	case len(found.Sections) == 0:
		d.Equal, d.Tick, d.Message = true, -1, fmt.Sprintf("the same: every section agrees at tick %d", x.Tick)
	default:
		d.Message = fmt.Sprintf("the %s's state and the %s's differ at tick %d, in %s", x.Side, y.Side, x.Tick, found.Where())
		if len(found.Fields) == 0 {
			d.Message += "; the bundles hold no fields that differ, only hashes"
		}
	}
	return d.with(found)
}
