package ground

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	lushGrass    = hud.RGB(0x74A05A)
	grass        = hud.RGB(0x7EA85E)
	dryGrass     = hud.RGB(0x8BB064)
	forestEdge   = hud.RGB(0x5F8F52)
	forestFloor  = hud.RGB(0x3F6B45)
	bank         = hud.RGB(0xA9B872)
	sand         = hud.RGB(0xD9CB98)
	foam         = hud.RGB(0xCDE9E2)
	shallowWater = hud.RGB(0x67B2BF)
	water        = hud.RGB(0x4A97B5)
	deepWater    = hud.RGB(0x3B7FA8)
	dirt         = hud.RGB(0x968262)
	scorched     = hud.RGB(0x6B5B4A)
	crater       = hud.RGB(0x51463D)
	concrete     = hud.RGB(0xA9ABA3)
	concreteEdge = hud.RGB(0x7D817E)
	shadow       = hud.RGB(0x14222B)
)

// The fields that shape a tile.
const (
	meadow = iota
	woods
	ruin
	wet
	paved
	yard
	unpaved // planned as a road, and one no longer
	offRing
	roundRing
	offSpokeA
	offSpokeB
	fields
)

// A spot is the value of each field at one pixel.
type spot struct {
	field [fields]int
	grain int
	// across runs along a road that has no plan, in the plan's units.
	across int
	size   int // of the tile, which sets how sharp a contour is
	ink    color.NRGBA
	// planned is whether the fields from unpaved on are set.
	planned bool
}

// above lays ink where a value is over a level, with an edge about a pixel wide.
func (s *spot) above(value, level int, ink color.NRGBA) {
	switch part := (value-level)*s.size*3/32 + 128; {
	case part >= 256:
		s.ink = ink
	case part > 0:
		s.ink = paint.Mix(s.ink, ink, part&^63)
	}
}

func (k *kit) paint(t sim.Tile, h hood, ringMap bool) []byte {
	img := image.NewRGBA(image.Rect(0, 0, k.size, k.size))
	all := [fields]field{
		meadow: meadows(t),
		woods:  h.field(sim.Forest),
		ruin:   h.field(sim.Rubble),
		wet:    h.field(sim.Water, sim.Bridge),
		paved:  h.field(sim.Road, sim.Bridge, sim.DepotFloor),
		yard:   h.field(sim.DepotFloor),
	}
	s := spot{size: k.size, planned: ringMap && followPlan(&all, t, h)}
	present := make([]int, 0, fields)
	for f := range all {
		if all[f] != (field{}) {
			present = append(present, f)
		}
	}
	g := grainOf(t)
	// A road's edge runs north and south where the road falls off to a side.
	road := &all[paved]
	pitch, upright := 1000*perDist/k.size, abs(road[3]-road[5]) > abs(road[1]-road[7])
	bump := grains << 16 / k.size
	for y := range k.size {
		var slices [fields]slice
		for _, f := range present {
			slices[f] = all[f].slice(&k.weights[y])
		}
		noise, row := g.row((y*bump+bump/2)>>8), img.Pix[y*img.Stride:]
		for x := range k.size {
			for _, f := range present {
				s.field[f] = slices[f].at(&k.weights[x])
			}
			at := (x*bump + bump/2) >> 8
			s.grain = between(noise[at>>8], noise[at>>8+1], at)
			s.across = x * pitch
			if upright {
				s.across = y * pitch
			}
			s.colour()
			row[4*x], row[4*x+1], row[4*x+2], row[4*x+3] = s.ink.R, s.ink.G, s.ink.B, 255
		}
	}
	k.furnish(paint.On(img, img.Rect), t, h)
	return img.Pix
}

// colour builds the ground up in layers.
func (s *spot) colour() {
	s.ink = lushGrass
	if patch := s.field[meadow] + s.grain/2; patch > 2500 {
		s.ink = dryGrass
	} else if patch > 1700 {
		s.ink = grass
	}
	if v := s.field[woods]; v > 0 {
		s.above(v+2*s.grain, 1000, forestEdge)
		s.above(v+2*s.grain, 2100, forestFloor)
	}
	if s.field[wet] > 0 {
		s.shore()
	}
	if s.field[paved] > 0 || s.planned {
		s.road()
	}
	if v := s.field[yard]; v > 0 {
		s.above(v, 1500, concreteEdge)
		s.above(v, 1800, concrete)
	}
	if v := s.field[ruin]; v > 0 {
		s.above(v+3*s.grain, 1000, dirt)
		s.above(v+3*s.grain, 1550, scorched)
		s.above(v+2*s.grain, 2050, crater)
	}
}

func (s *spot) shore() {
	v := s.field[wet]
	if v == whole { // however soft the contours are, this must match the open sea
		s.ink = deepWater
		return
	}
	// The shore wanders with the meadows, but only where there is a shore.
	v += (s.grain + (s.field[meadow]-whole/2)*2/3) * min(v, whole-v, 1024) / 1024
	s.above(v+s.grain, 650, bank)
	s.above(v, 1100, sand)
	s.above(v, 1850, foam)
	s.above(v, 2100, shallowWater)
	s.above(v, 3100, water)
	s.above(v, 3850, deepWater)
}
