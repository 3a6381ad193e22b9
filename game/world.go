package game

import (
	"errors"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A Field is a named part of a world or a view: one value, or more fields.
type Field struct {
	Name string
	Kind FieldKind

	Number float64 // in its own unit: tiles, radians, ticks
	Flag   bool
	Text   string
	Fields []Field
	Cells  []string
}

// FieldKind says which member of a Field holds its value.
type FieldKind uint8

// The kinds of field.
const (
	GroupField  FieldKind = iota // Fields, by name
	ListField                    // Fields, by index
	GridField                    // Cells, row by row
	NumberField                  // Number
	FlagField                    // Flag
	TextField                    // Text
)

func fieldOf(n *field.Node) Field {
	f := Field{Name: n.Name}
	switch n.Kind {
	case field.KindList:
		f.Kind = ListField
		fallthrough
	case field.KindGroup:
		f.Fields = make([]Field, len(n.Children))
		for i, child := range n.Children {
			f.Fields[i] = fieldOf(child)
		}
	case field.KindGrid:
		f.Kind, f.Cells = GridField, make([]string, len(n.Cells))
		for i, cell := range n.Cells {
			f.Cells[i] = n.Names[cell]
		}
	case field.KindInt:
		f.Kind, f.Number = NumberField, float64(n.Int)
	case field.KindMilli:
		f.Kind, f.Number = NumberField, fromMilli(n.Int)
	case field.KindBool:
		f.Kind, f.Flag = FlagField, n.Int == 1
	default:
		f.Kind, f.Text = TextField, n.String()
	}
	return f
}

var errNoWorld = errors.New("it is neither host nor witness, so it has no world")

// World gives a host's or witness's world as a group of its sections: those that
// are named, or else all.
func (p *Peer) World(sections ...string) (Field, error) {
	w := p.node.World()
	if w == nil {
		return Field{}, errNoWorld
	}
	return fieldOf(w.Describe(sections...)), nil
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
