// Package sim holds the rules: the world, the orders that change it, the
// events that it gives out, and what each seat may see of it. It is all
// integers, so one seed and one list of orders give the same bytes anywhere.
package sim

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
)

// Tick counts the world's steps. A new world is at tick 0, and its first step
// makes tick 1.
type Tick int32

// The pace of the world.
const (
	TicksPerSecond = 20
	TickTime       = time.Second / TicksPerSecond
)

// Duration is the time that t ticks take.
func (t Tick) Duration() time.Duration { return time.Duration(t) * TickTime }

// Seat is a place in a match, counted from 0.
type Seat int32

// NoSeat is the owner of neutral things, and the seat of a peer that has none.
const NoSeat Seat = -1

// MaxSeats is the most seats that a match can have.
const MaxSeats = 16

// WalkSeat walks a seat, or NoSeat.
func WalkSeat(w *field.Walker, name string, s *Seat) { field.Range(w, name, s, NoSeat, MaxSeats-1) }

// SeatSet is a set of seats. It can hold NoSeat, for those who only watch.
type SeatSet int32

// Everyone holds every seat, and NoSeat.
const Everyone SeatSet = 1<<(MaxSeats+1) - 1

// Only is the set of one seat.
func Only(s Seat) SeatSet { return 1 << uint32(s+1) }

// Has reports whether s is in the set.
func (set SeatSet) Has(s Seat) bool { return set&Only(s) != 0 }

// Dist is a length in thousandths of a tile. A speed is a Dist each second.
type Dist int32

// OneTile is the side of a tile.
const OneTile Dist = 1000

// Angle is a direction in thousandths of a radian: 0 is east, and it grows
// toward the south, up to FullTurn.
type Angle int32

// FullTurn is 2 pi.
const FullTurn Angle = 6283

// Point is a place: x grows to the east and y to the south.
type Point struct{ X, Y Dist }

// reach bounds a coordinate: room for what flies off the map, and no more, so
// that a squared distance cannot overflow.
const reach = 2 * MapSize * OneTile

// Walk walks the point as the fields x and y.
func (p *Point) Walk(w *field.Walker) {
	field.XY(w, &p.X, &p.Y, -reach, reach, field.KindMilli)
}

// Tile is the tile that holds p.
func (p Point) Tile() Tile { return Tile{floorTiles(p.X), floorTiles(p.Y)} }

func floorTiles(d Dist) int32 {
	if d < 0 {
		d -= OneTile - 1
	}
	return int32(d / OneTile)
}

// Tile is a square of the map. It reaches from (X, Y) to (X+1, Y+1).
type Tile struct{ X, Y int32 }

// Walk walks a tile of the map as the fields x and y.
func (t *Tile) Walk(w *field.Walker) {
	field.XY(w, &t.X, &t.Y, 0, MapSize-1, field.KindInt)
}

// Centre is the middle of the tile.
func (t Tile) Centre() Point {
	return Point{Dist(t.X)*OneTile + OneTile/2, Dist(t.Y)*OneTile + OneTile/2}
}

// OnMap reports whether the map has this tile.
func (t Tile) OnMap() bool { return uint32(t.X) < MapSize && uint32(t.Y) < MapSize }

// ID names a drone, shell, pillbox or mine for as long as it exists.
type ID int32
