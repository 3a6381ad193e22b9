package ground

import (
	"image"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	verge   = hud.RGB(0xB7B186)
	kerb    = hud.RGB(0x63625F)
	asphalt = hud.RGB(0x7A7874)
	marking = hud.RGB(0xCBC5AC)
	track   = hud.RGB(0xBDB498)
	girder  = hud.RGB(0x9C5540)
	parapet = hud.RGB(0xDDD3BB)
)

// The plan of the ring map's roads, in thousandths of a tile. Tiles alone would
// give a staircase, so a road that keeps to the plan is drawn from the plan.
// Tiles that depart from it, by a squad's work or a shell's, are drawn as tiles.
const (
	planCentre = sim.MapSize*500 + 500
	ringRadius = 48000
	ringHalf   = 1000
	spokeHalf  = 760
	spokes     = sim.MaxSeats
	// leeway is how near the plan's edge a tile may go either way.
	leeway = 60
)

// The plan's fields count perDist to each thousandth, which gives a planned edge
// the same slope as one made of tiles. Either has the value roadEdge.
const (
	perDist  = 4
	roadEdge = 1750
)

// bearing is where a point lies from the middle of the map.
func bearing(p image.Point) sim.Angle { return sim.Atan(sim.Dist(p.X), sim.Dist(p.Y)) }

// spokesBeside gives the directions of the spokes to each side of a point.
func spokesBeside(p image.Point) (a, b int) {
	const north = (paint.Turn + 2) / 4
	n := int((bearing(p) + sim.Angle(north)).Wrap()) * spokes / paint.Turn
	return n*paint.Turn/spokes - north, (n+1)*paint.Turn/spokes - north
}

// offSpoke is how far a point lies to the right of a spoke.
func offSpoke(p image.Point, spoke int) int { return paint.Cos(p.Y, spoke) - paint.Sin(p.X, spoke) }

func fromCentre(x, y int) image.Point {
	return image.Pt(x*1000+500-planCentre, y*1000+500-planCentre)
}

// planned is how far inside a planned road a place is, from how far it is off
// the ring and off two spokes, all in units of which per make a thousandth.
func planned(ring, a, b, per int) (onRing, onSpoke int) {
	return ringHalf*per - abs(ring), min(spokeHalf*per-min(abs(a), abs(b)), spokeHalf*per-ring)
}

// depthInPlan is how far inside a planned road the middle of a tile is.
func depthInPlan(x, y int) int {
	p := fromCentre(x, y)
	a, b := spokesBeside(p)
	onRing, onSpoke := planned(paint.Length(p)-ringRadius, offSpoke(p, a), offSpoke(p, b), 1)
	return max(onRing, onSpoke)
}

// followPlan moves the roads that keep to the plan out of the field of paved
// tiles, and into the plan's own fields. It reports whether there are any.
func followPlan(all *[fields]field, t sim.Tile, h hood) bool {
	if depthInPlan(int(t.X), int(t.Y)) < -1400 {
		return false
	}
	middle := fromCentre(int(t.X), int(t.Y))
	a, b := spokesBeside(middle)
	for i := range all[paved] {
		x, y := int(t.X)+i%3-1, int(t.Y)+i/3-1
		p, depth := fromCentre(x, y), depthInPlan(x, y)
		all[offRing][i] = (paint.Length(p) - ringRadius) * perDist
		all[offSpokeA][i], all[offSpokeB][i] = offSpoke(p, a)*perDist, offSpoke(p, b)*perDist
		all[roundRing][i] = int(sim.FullTurn+bearing(middle)+bearing(middle).TurnTo(bearing(p))) * ringRadius / 1000 * perDist
		switch isPaved := all[paved][i] > 0; {
		case isPaved && depth > -leeway:
			all[paved][i] = 0
		case !isPaved && depth > leeway && sim.Terrain(h[i]) != sim.Rubble: // a crater lies on the road
			all[unpaved][i] = whole
		}
	}
	return true
}

// road has a bridge wherever there is water under it.
func (s *spot) road() {
	v, onSpoke := s.field[paved], -whole
	if s.planned {
		var onRing int
		onRing, onSpoke = planned(s.field[offRing], s.field[offSpokeA], s.field[offSpokeB], perDist)
		plan := roadEdge + rounded(onRing, onSpoke-whole/10)
		if cut := s.field[unpaved]; cut > 0 {
			plan -= 3*cut - s.grain*cut/512
		}
		v = rounded(plan, v)
	}
	switch {
	case v < 200:
		return
	case s.size < leastForRoads:
		// From this far, a road is a pale line, as on a chart.
		s.above(v, roadEdge, track)
		return
	case s.field[wet] > 900:
		s.bridge(v)
	default:
		s.above(v+s.grain, 1300, verge)
		s.above(v, roadEdge, kerb)
		s.above(v, 1980, asphalt)
	}
	if s.planned && v > whole && onSpoke < 0 {
		// A whole number of dashes goes round the ring: 6283 is 61 times 103.
		const period = 61 * ringRadius / 1000 * perDist / 2
		dash := period/4 - abs(s.field[roundRing]%period-period/2)
		s.above(min(170-abs(s.field[offRing]), dash), 0, marking)
	}
}

// bridge lines the road with girders between stone piers, over their shadow.
func (s *spot) bridge(v int) {
	along := s.across
	if s.planned {
		along = s.field[roundRing]
		if abs(s.field[offRing]) > 1500*perDist {
			along = s.field[offRing]
		}
	}
	const bay = 1000 * perDist
	pier := 620 - abs(abs(along)%bay-bay/2)
	s.above(v, 200, paint.Mix(s.ink, shadow, 60))
	s.above(v, 1050, paint.Mix(girder, shadow, 130))
	s.above(v, 1220, girder)
	s.above(v, 1650, paint.Mix(girder, parapet, 90))
	s.above(v, 1900, paint.Mix(kerb, shadow, 60))
	s.above(v, 2200, asphalt)
	s.above(min(v-620, 2150-v, pier), 0, paint.Mix(parapet, shadow, 150))
	s.above(min(v-620, 2150-v, pier), 170, parapet)
}

// rounded is the greater of two depths, with a fillet where they are close.
func rounded(a, b int) int {
	const fillet = 2400
	near := max(fillet-abs(a-b), 0)
	return max(a, b) + near*near/(4*fillet)
}

func abs(n int) int { return max(n, -n) }
