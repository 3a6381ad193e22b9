package game

import (
	"errors"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A Field is a named part of a world or a view: one value, or more fields. Use it before the peer goes on.
type Field = field.Node

// The kinds of Field that hold others.
const (
	GroupField = field.KindGroup
	ListField  = field.KindList
)

// ValueOf gives what any other Field holds: a number in its own unit, a flag, text, or the cells of a grid, row by row.
func ValueOf(f *Field) any {
	switch f.Kind {
	case field.KindGrid:
		cells := make([]string, len(f.Cells))
		for i, cell := range f.Cells {
			cells[i] = f.Names[cell]
		}
		return cells
	case field.KindInt:
		return float64(f.Int)
	case field.KindMilli:
		return FromMilli(f.Int)
	case field.KindBool:
		return f.Int == 1
	}
	return f.String()
}

var errNoWorld = errors.New("it is neither host nor witness, so it has no world")

// World gives a host's or witness's world as a group of its sections: those that
// are named, or else all.
func (p *Peer) World(sections ...string) (Field, error) {
	w := p.node.World()
	if w == nil {
		return Field{}, errNoWorld
	}
	return *w.Describe(sections...), nil
}

// Hash gives the hashes of a host's or witness's world as it is now.
func (p *Peer) Hash() (Checkpoint, error) {
	w := p.node.World()
	if w == nil {
		return Checkpoint{}, errNoWorld
	}
	h := w.Hash()
	return Checkpoint{w.Tick(), h.World(), h[:]}, nil
}
