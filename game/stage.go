package game

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Staging sets a scene. It travels as an order, so witnesses and replays agree,
// and takes effect at the host's next tick. Only a host made with Config.Lab takes it.

var stageFields = map[string]sim.StageField{
	"x": sim.StageX, "y": sim.StageY, "heading": sim.StageHeading,
	"armor": sim.StageArmor, "shells": sim.StageShells, "fuel": sim.StageFuel, "material": sim.StageMaterial,
}

// StageTank sets one field of a seat's tank: x, y, heading, armor, shells, fuel or material.
func (p *Peer) StageTank(seat Seat, name string, value float64) (err error) {
	which, ok := stageFields[name]
	o := sim.Order{Seat: seat, Kind: sim.OrderStage, Arg: int32(which)}
	switch {
	case !ok:
		err = fmt.Errorf("a tank has no field %q to stage", name)
	case which == sim.StageX || which == sim.StageY:
		o.At, err = pointAt(value, value)
	case which == sim.StageHeading:
		o.Value = int32(toMilli(value) % int64(sim.FullTurn))
	default:
		o.Value = int32(min(max(value, math.MinInt32), math.MaxInt32))
	}
	return p.stage(o, err)
}

// Destroy destroys a seat's tank.
func (p *Peer) Destroy(seat Seat) error {
	return p.stage(sim.Order{Seat: seat, Kind: sim.OrderDestroy}, nil)
}

// SetTile makes a tile one of TerrainNames.
func (p *Peer) SetTile(x, y int, terrain string) error {
	at, err := pointAt(float64(x), float64(y))
	kind, unknown := indexIn(sim.TerrainNames, terrain)
	return p.stage(sim.Order{Seat: NoSeat, Kind: sim.OrderSetTile, At: at, Arg: kind}, errors.Join(err, unknown))
}

// SpawnNames lists what Spawn can make.
func SpawnNames() []string { return slices.Clone(sim.SpawnNames) }

// Spawn makes a drone, mine or pillbox. Its owner may be NoSeat.
func (p *Peer) Spawn(what string, x, y float64, owner Seat) error {
	at, err := pointAt(x, y)
	kind, unknown := indexIn(sim.SpawnNames, what)
	return p.stage(sim.Order{Seat: owner, Kind: sim.OrderSpawn, At: at, Arg: kind}, errors.Join(err, unknown))
}

func indexIn(names []string, name string) (int32, error) {
	if i := slices.Index(names, name); i >= 0 {
		return int32(i), nil
	}
	return 0, fmt.Errorf("%q is not one of %v", name, names)
}

func (p *Peer) stage(o sim.Order, invalid error) error {
	h := p.node.Host()
	switch {
	case invalid != nil:
		return invalid
	case h == nil:
		return errors.New("only the host can stage")
	case !h.World().Settings().HasSeat(o.Seat) && (o.Seat != NoSeat || o.Kind < sim.OrderSetTile):
		return fmt.Errorf("this match has no seat %d: its seats are 0 to %d", o.Seat, h.World().Settings().Seats-1)
	}
	h.Stage(o)
	return nil
}
