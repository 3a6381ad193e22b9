package ground

import (
	"encoding/binary"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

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
