package render

import (
	"image"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// groundOverlays draws the rings and lines that lie under the units. Each ring
// has a stroke of its own as well as a colour.
func (sc *scene) groundOverlays() {
	v, rules := sc.View, &sc.Settings.Rules
	for _, b := range v.Pillboxes {
		if b.Health > 0 && sc.hostile(b.Owner) {
			at, radius, band := sc.at(b.At.Centre()), sc.far(rules.PillboxRange), min(sc.far(300), sc.pen(70))
			sc.Ring(at, radius-band/2, band, paint.Fade(hud.Red, 30))
			sc.Ring(at, sc.ring("reach", at, radius), sc.pen(12), paint.Fade(hud.Red, min(70+radius/sc.pen(15), 180)))
		}
	}
	if !v.Own.Alive || v.Outcome.Over {
		return
	}
	for _, t := range sc.NearestForest() {
		sc.Frame(sc.cam.Square(t).Inset(sc.cam.Tile/16), sc.pixels(1), paint.Fade(hud.Green, 170))
	}
	at := sc.at(v.Own.Hull.At)
	sc.Ring(at, sc.far(v.Own.Bubble), sc.pen(60), paint.Fade(hud.Blue, 50))
	sc.Ring(at, sc.ring("bubble", at, sc.far(v.Own.Bubble)), sc.pen(16), hud.Blue)
	kind, width, strength := "detection", 14, 170
	if v.Own.Warning {
		kind, width, strength = "warning", 26, 256
	}
	sc.DashedRing(at, sc.ring(kind, at, sc.far(v.Own.Bubble+rules.DetectionMargin)), sc.pen(width), sc.pen(140), paint.Fade(hud.Amber, strength))
	sc.route()
	sc.job()
}

// route is dashed from its far end, so that the dashes stay put on the ground.
func (sc *scene) route() {
	hull := &sc.View.Own.Hull
	if len(hull.Route) == 0 {
		return
	}
	points := make([]image.Point, len(hull.Route)+1)
	for i, t := range hull.Route {
		points[len(hull.Route)-1-i] = sc.at(t.Centre())
	}
	points[len(hull.Route)] = sc.at(hull.At)
	sc.DashedLine(sc.pen(20), sc.pen(100), paint.Fade(white, 200), points...)
	sc.ring("goal", points[0], 0)
	sc.Ring(points[0], sc.tank/4, sc.pen(18), white)
	sc.Disc(points[0], sc.tank/10, white)
}

// job marks the tile that the squad is to work on, and how far it has got.
func (sc *scene) job() {
	own, r := &sc.View.Own, &sc.Settings.Rules
	if own.Job == sim.JobAboard || own.Job == sim.JobReturn {
		return
	}
	at, radius := sc.at(own.JobAt.Centre()), sc.tank*55/100
	sc.ring("job", at, 0)
	sc.DashedRing(at, radius, sc.pen(14), sc.pen(70), white)
	if own.JobDoneAt > 0 {
		takes, _ := r.Terms(own.Job)
		sc.Arc(at, radius, sc.pen(30), -paint.Turn/4, paint.Turn*sc.progress(takes, own.JobDoneAt)/256, hud.Green)
	}
}

// rangeRings shows where the gun reaches, and darkens the gap where it does not.
func (sc *scene) rangeRings() {
	if !sc.View.Own.Alive {
		return
	}
	at, r := sc.at(sc.View.Own.Hull.At), &sc.Settings.Rules
	if gap := r.IndirectMin - r.DirectRange; gap > 0 {
		sc.Ring(at, sc.far(r.DirectRange+gap/2), sc.far(gap), paint.Fade(ink, 70))
	}
	for _, radius := range []sim.Dist{r.DirectRange, r.IndirectMin, r.IndirectMax} {
		sc.Ring(at, sc.ring("range", at, sc.far(radius)), sc.pen(12), paint.Fade(hud.Yellow, 200))
	}
}

// cursor outlines the tile that an order would get, and dots the aim within it.
func (sc *scene) cursor(at sim.Point) {
	square := sc.cam.Square(at.Tile())
	sc.Frame(square.Inset(-sc.pixels(1)), sc.pixels(1), paint.Fade(ink, 130))
	sc.Frame(square, sc.pixels(1), white)
	if square.Dx() >= sc.pixels(16) {
		sc.Within(square).Disc(sc.at(at), sc.pen(15), white)
	}
}
