package manifest

import (
	"errors"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/programs/peek"
)

func (p *Program) validateState() error {
	switch {
	case p.State == nil && p.Tick == nil && p.Round == nil:
		return nil
	case p.Go == "":
		return errors.New("has state, tick or round, which are for a go program")
	case len(p.State) == 0 || p.Tick == nil:
		return errors.New(`needs both of state = ["game.world"] and tick = "game.world.tick", or neither`)
	case slices.ContainsFunc(append([]*peek.Path{p.Tick}, p.State...), func(path *peek.Path) bool { return path.String() == "" }):
		return errors.New("needs a path in quotes for its tick, and for each of its state")
	}
	return nil
}
