package ground

import (
	"image"
	"slices"

	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// How much of the fog an eye lifts.
const (
	fullLight  = 256
	droneLight = 192
)

const (
	// softEdge is how far to each side of an eye's range the light fades.
	softEdge = 384
	// far is as much depth as matters: more than a tile's diagonal past the fade.
	far = 2000
)

// A depth is how far a place is inside the sight of a tank and of a drone, in
// thousandths of a tile. Interpolating depth, not light, keeps circles round.
type depth struct{ tank, drone int }

// A sight has the depth at the corners of some tiles.
type sight struct {
	corner image.Rectangle
	depths []depth
}

func survey(tiles image.Rectangle, m *sim.Map, v *sim.View) sight {
	s := sight{corner: image.Rectangle{Min: tiles.Min, Max: tiles.Max.Add(image.Pt(1, 1))}}
	s.depths = slices.Repeat([]depth{{-far, -far}}, s.corner.Dx()*s.corner.Dy())
	// The outermost corners stay dark, to meet the open sea.
	lit := s.corner.Intersect(image.Rect(0, 0, sim.MapSize+1, sim.MapSize+1))
	for _, eye := range v.Eyes {
		at, reach := image.Pt(int(eye.At.X), int(eye.At.Y)), (int(eye.Range)+far)/1000+1
		r := image.Rect(-reach, -reach, reach+1, reach+1).Add(at.Div(1000)).Intersect(lit)
		for y := r.Min.Y; y < r.Max.Y; y++ {
			for x := r.Min.X; x < r.Max.X; x++ {
				away := paint.Length(image.Pt(x, y).Mul(1000).Sub(at))
				share := 1000 - (1000-int(v.ForestSight))*forestAt(m, x, y)/4
				inside := min(int(eye.Range)*share/1000-away, far)
				if d := s.at(x, y); eye.Drone {
					d.drone = max(d.drone, inside)
				} else {
					d.tank = max(d.tank, inside)
				}
			}
		}
	}
	return s
}

// forestAt counts the forest among the four tiles that meet at a corner.
func forestAt(m *sim.Map, x, y int) (n int) {
	for i := range 4 {
		if m.At(sim.Tile{X: int32(x - i&1), Y: int32(y - i>>1)}) == sim.Forest {
			n++
		}
	}
	return n
}

func (s sight) at(x, y int) *depth {
	return &s.depths[(y-s.corner.Min.Y)*s.corner.Dx()+x-s.corner.Min.X]
}

// corners is the depth at a tile's north-west, north-east, south-west and south-east.
type corners [4]depth

func (s sight) corners(x, y int) corners {
	return corners{*s.at(x, y), *s.at(x+1, y), *s.at(x, y+1), *s.at(x+1, y+1)}
}

// light adds a tank's to a drone's, so that there is no crease where they meet.
// It comes in steps of 32, which suit the flat colours and pack well in a PNG.
func (d depth) light() uint32 {
	ramp := func(v int) uint32 { return uint32(max(0, min(v+softEdge, 2*softEdge))) * 256 / (2 * softEdge) }
	drone := ramp(d.drone) * droneLight >> 8
	return (drone + ramp(d.tank)*(fullLight-drone)>>8) &^ 31
}

// even gives the light, if it is the same all over the tile.
func (c *corners) even() (uint32, bool) {
	least, most := c[0], c[0]
	for _, d := range c[1:] {
		least = depth{min(least.tank, d.tank), min(least.drone, d.drone)}
		most = depth{max(most.tank, d.tank), max(most.drone, d.drone)}
	}
	return most.light(), least.light() == most.light()
}

// shade fills a row of a tile, from its pixel x, y on.
func (c *corners) shade(row []byte, tile *cell, x, y, size int) {
	const fine = 12
	along := func(nw, ne, sw, se int) (at, step int) {
		west, east := nw+(sw-nw)*(2*y+1)/(2*size), ne+(se-ne)*(2*y+1)/(2*size)
		step = (east - west) << fine / size
		return west<<fine + step*x + step/2, step
	}
	tank, tankStep := along(c[0].tank, c[1].tank, c[2].tank, c[3].tank)
	drone, droneStep := along(c[0].drone, c[1].drone, c[2].drone, c[3].drone)

	// Even a tile at the edge of sight has many rows that are in one light.
	start, last := 4*(y*size+x), len(row)/4-1
	tankEnd, droneEnd := tank+last*tankStep, drone+last*droneStep
	least := depth{min(tank, tankEnd) >> fine, min(drone, droneEnd) >> fine}.light()
	most := depth{max(tank, tankEnd) >> fine, max(drone, droneEnd) >> fine}.light()
	if least == most {
		if ready := tile.under(most); ready != nil {
			copy(row, ready[start:])
			return
		}
	}
	fog, lit := tile.under(0)[start:][:len(row)], tile.lit[start:][:len(row)]
	for i := 0; i+4 <= len(row); i += 4 {
		blend(row[i:i+4:i+4], fog[i:i+4:i+4], lit[i:i+4:i+4], depth{tank >> fine, drone >> fine}.light())
		tank, drone = tank+tankStep, drone+droneStep
	}
}
