// Package ground draws the terrain and the fog over it. A tile is painted once
// for each size and set of neighbours, and copied from then on.
package ground

import (
	"encoding/binary"
	"image"
	"image/color"
	"sync"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// side is how many tiles across are painted: the map, and the shore round it.
const side = sim.MapSize + 2

// maxCached is how many bytes of tiles a process keeps before it starts again.
// A frame that needs more raises it to twice its own size.
const maxCached = 64 << 20

// A cell is a painted tile.
type cell struct {
	hood    hood
	ringMap bool
	lit     []byte
	// fog and scouted are the tile unseen and under a drone, once they are needed.
	fog, scouted []byte
}

// A kit is all that has been painted at one size of tile.
type kit struct {
	size    int
	weights [][3]int
	props   props
	cells   [side * side]*cell
}

var cache struct {
	sync.Mutex
	kits  map[int]*kit
	bytes int
}

func kitFor(size, frameBytes int) *kit {
	if cache.kits == nil || cache.bytes > maxCached+2*frameBytes {
		cache.kits, cache.bytes = map[int]*kit{}, 0
	}
	k := cache.kits[size]
	if k == nil {
		k = &kit{size: size, weights: splineWeights(size), props: newProps(size)}
		cache.kits[size] = k
		cache.bytes += len(k.cells)*8 + 64*size*size
	}
	return k
}

func (k *kit) cell(m *sim.Map, t sim.Tile, ringMap bool) *cell {
	slot, h := &k.cells[(t.Y+1)*side+t.X+1], hoodOf(m, t)
	if *slot == nil {
		cache.bytes += 12*k.size*k.size + 64
	}
	if *slot == nil || (*slot).hood != h || (*slot).ringMap != ringMap {
		*slot = &cell{hood: h, ringMap: ringMap, lit: k.paint(t, h, ringMap)}
	}
	return *slot
}

// Draw fills the canvas with the map as the camera has it, in fog wherever
// no eye of the view sees.
func Draw(c *paint.Canvas, cam hud.Camera, st *hud.State) {
	cache.Lock()
	defer cache.Unlock()
	b := c.Bounds()
	k := kitFor(cam.Tile, 4*b.Dx()*b.Dy())

	land := cam.Square(sim.Tile{X: -1, Y: -1}).Union(cam.Square(sim.Tile{X: sim.MapSize, Y: sim.MapSize}))
	if !b.In(land) {
		c.Rect(b, Fog(deepWater))
	}
	if b = b.Intersect(land); b.Empty() {
		return
	}
	from := b.Min.Sub(land.Min).Div(cam.Tile).Sub(image.Pt(1, 1))
	tiles := image.Rectangle{Min: from, Max: b.Max.Sub(land.Min).Sub(image.Pt(1, 1)).Div(cam.Tile)}
	sight := survey(tiles, st.Map, st.View)
	for y := tiles.Min.Y; y < tiles.Max.Y; y++ {
		for x := tiles.Min.X; x < tiles.Max.X; x++ {
			t := sim.Tile{X: int32(x), Y: int32(y)}
			k.cell(st.Map, t, st.Settings.Map == sim.MapRing).draw(c, cam.Square(t), sight.corners(x, y))
		}
	}
}

func (cell *cell) draw(c *paint.Canvas, square image.Rectangle, light corners) {
	r, size := square.Intersect(c.Bounds()), square.Dx()
	var ready []byte
	if level, even := light.even(); even {
		ready = cell.under(level)
	}
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := c.Row(r.Min.X, r.Max.X, y)
		if i := 4 * ((y-square.Min.Y)*size + r.Min.X - square.Min.X); ready != nil {
			copy(row, ready[i:])
		} else {
			light.shade(row, cell, r.Min.X-square.Min.X, y-square.Min.Y, size)
		}
	}
}

// under gives the tile in an even light, if that is one of the three that are kept.
func (cell *cell) under(level uint32) []byte {
	switch level {
	case fullLight:
		return cell.lit
	case 0:
		if cell.fog == nil {
			cell.fog = fogged(cell.lit)
		}
		return cell.fog
	case droneLight:
		if cell.scouted == nil {
			cell.scouted = make([]byte, len(cell.lit))
			for i, fog := 0, cell.under(0); i < len(fog); i += 4 {
				blend(cell.scouted[i:], fog[i:], cell.lit[i:], level)
			}
		}
		return cell.scouted
	}
	return nil
}

func blend(to, fog, lit []byte, level uint32) {
	binary.LittleEndian.PutUint32(to, paint.Blend(binary.LittleEndian.Uint32(fog), binary.LittleEndian.Uint32(lit), level))
}

// Fog gives a colour as it looks out of sight: dim, pale and cold.
func Fog(c color.NRGBA) color.NRGBA {
	grey := (int(c.R)*77 + int(c.G)*150 + int(c.B)*29) >> 8
	dim := func(v uint8, keep, haze int) uint8 { return uint8((int(v)*12+grey*4)/2*keep>>11 + haze) }
	return color.NRGBA{dim(c.R, 128, 2), dim(c.G, 140, 7), dim(c.B, 142, 18), c.A}
}

func fogged(lit []byte) []byte {
	fog := make([]byte, len(lit))
	for i := 0; i < len(lit); i += 4 {
		c := Fog(color.NRGBA{R: lit[i], G: lit[i+1], B: lit[i+2]})
		fog[i], fog[i+1], fog[i+2], fog[i+3] = c.R, c.G, c.B, 255
	}
	return fog
}

// chartInks is the one colour that stands for each terrain on a small map.
var chartInks = [...]color.NRGBA{
	sim.Grass: grass, sim.Forest: forestFloor, sim.Road: parapet, sim.Water: water,
	sim.Bridge: parapet, sim.Rubble: scorched, sim.DepotFloor: concrete, sim.Wall: shadow,
}

// Chart fills a square canvas with the whole map, in plain colours.
func Chart(c *paint.Canvas, m *sim.Map, v *sim.View) {
	word := func(c color.NRGBA) uint32 { return binary.LittleEndian.Uint32([]byte{c.R, c.G, c.B, 255}) }
	var lit, fog [len(chartInks)]uint32
	for i, ink := range chartInks {
		lit[i], fog[i] = word(ink), word(paint.Mix(ink, Fog(ink), 230))
	}
	b, last := c.Bounds(), -1
	var tiles [sim.MapSize]uint32
	for y := b.Min.Y; y < b.Max.Y; y++ {
		row, ty := c.Row(b.Min.X, b.Max.X, y), (y-b.Min.Y)*sim.MapSize/b.Dy()
		if ty == last {
			copy(row, c.Row(b.Min.X, b.Max.X, y-1))
			continue
		}
		last = ty
		for x := range tiles {
			tiles[x] = fog[m[ty*sim.MapSize+x]%byte(len(fog))]
		}
		for _, eye := range v.Eyes {
			at, reach := eye.At.Tile(), int32(eye.Range/sim.OneTile)+1
			if dy := int32(ty) - at.Y; max(dy, -dy) > reach {
				continue
			}
			for x := max(at.X-reach, 0); x <= min(at.X+reach, sim.MapSize-1); x++ {
				if t := (sim.Tile{X: x, Y: int32(ty)}); sim.Within(eye.At, t.Centre(), eye.Range) {
					tiles[x] = lit[int(m.At(t))%len(lit)]
				}
			}
		}
		step := sim.MapSize << 16 / b.Dx()
		for x := range b.Dx() {
			binary.LittleEndian.PutUint32(row[4*x:], tiles[x*step>>16])
		}
	}
}
