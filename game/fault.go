package game

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// These calls give a peer a fault, to show that the game finds it and gets over it.

// StallEvents makes the peer acknowledge events and not apply them, or ends that.
func (p *Peer) StallEvents(stalled bool) { p.node.Player.Stalled = stalled }

// SetDeathCount sets the pilot's own tally of its deaths.
func (p *Peer) SetDeathCount(n int) { p.node.Player.SetDeathCount(int32(n)) }

// A Tamper is a change to one field of a world.
type Tamper struct {
	Section string
	// ID picks an item of a section that is a list: by its id if it has one, and
	// else by its place from 0. Below 0 it picks the first.
	ID    int
	Field string  // a path within the item
	Add   float64 // in the field's own unit; a flag or a kind goes round
	// At is the tick to change. A witness that is not there yet waits until it is.
	At Tick
}

// Tamper changes a witness's world.
func (p *Peer) Tamper(t Tamper) error {
	c := p.node.Client()
	switch {
	case p.node.Host() != nil:
		return errors.New("only a witness's world can be tampered with: the host's is the truth")
	case c == nil:
		return errNoMatch
	}
	return c.Tamper(t.At, t.apply)
}

func (t Tamper) apply(world *field.Node) error {
	item, err := t.item(world)
	if err != nil {
		return err
	}
	var paths []string
	var leaves []*field.Node
	for path, leaf := range item.Leaves("") {
		paths, leaves = append(paths, path), append(leaves, leaf)
	}
	i := slices.Index(paths, t.Field)
	if t.Field == "" && len(paths) == 1 {
		i = 0
	}
	if i < 0 {
		return fmt.Errorf("the field cannot be %q in %s; it has %s", t.Field, t.Section, strings.Join(paths[:min(len(paths), 40)], ", "))
	}
	delta := toMilli(t.Add)
	if leaves[i].Kind != field.KindMilli {
		delta /= 1000
	}
	if delta == 0 {
		return fmt.Errorf("adding %v does not change %s", t.Add, paths[i])
	}
	return leaves[i].Add(delta)
}

func (t Tamper) item(world *field.Node) (*field.Node, error) {
	section := world.Child(t.Section)
	switch {
	case section == nil:
		return nil, fmt.Errorf("the world has no section %q; it has %s", t.Section, strings.Join(sim.SectionNames, ", "))
	case section.Kind == field.KindGroup:
		return section, nil
	case section.Len() == 0:
		return nil, fmt.Errorf("there are no %s now", t.Section)
	}
	i := max(t.ID, 0)
	if t.ID >= 0 && section.Item(0).Child("id") != nil {
		i = slices.IndexFunc(section.Children, func(n *field.Node) bool { return n.Child("id").Int == int64(t.ID) })
	}
	if i < 0 || i >= section.Len() {
		return nil, fmt.Errorf("none of the %d %s has the id %d", section.Len(), t.Section, t.ID)
	}
	return section.Item(i), nil
}
