package render

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// neutralPaint is for the swarm and the pillboxes, which are against everyone.
var neutralPaint = hud.RGB(0xB8322E)

// airframe draws a drone's silhouette: a long wing, four rotors or a dart.
func airframe(c *paint.Canvas, p paint.Pose, kind sim.DroneKind, coat color.NRGBA) {
	switch kind {
	case sim.Recon:
		c.Polygon(coat, p.Mirrored(-42, 20, -30, 20, -27, 6, -2, 8, 0, 54, 13, 54, 22, 9, 36, 8, 44, 2)...)
	case sim.Interceptor:
		c.Polygon(coat, p.Mirrored(-28, 18, -18, 28, -4, 14, 4, 14, 18, 28, 28, 18, 14, 4)...)
		for i := range 4 {
			c.Disc(p.Point(i&1*52-26, i>>1*52-26), p.Of(17), coat)
		}
	default:
		c.Polygon(coat, p.Mirrored(-22, 0, -40, 38, -26, 38, 50, 0)...)
	}
}

func (sc *scene) drone(d sim.DroneView) {
	p, livery := sc.pose(d.At, [...]int{sim.Recon: 84, sim.Interceptor: 60, sim.Strike: 56}[d.Kind], d.Heading), sc.Livery(d.Owner)
	if !sc.shows(p) {
		return
	}
	coat := livery.Colour
	if d.Owner == sim.NoSeat {
		coat = neutralPaint
	}
	if sc.listed(figure(d.Kind.String(), d.Owner, coat, p)) {
		return
	}
	airframe(sc.Canvas, p.Moved(34, 52), d.Kind, paint.Fade(ink, 50))
	if d.Kind == sim.Interceptor {
		sc.quadcopter(p, coat)
	} else {
		sc.plane(p, d.Kind, coat)
	}
	if livery.Striped {
		sc.Polygon(ink, p.Box(-6, -12, 4, 12)...)
	}
}

func (sc *scene) plane(p paint.Pose, kind sim.DroneKind, coat color.NRGBA) {
	if kind == sim.Strike {
		sc.Polygon(paint.Fade(white, 90), p.Mirrored(-150, 0, -24, 6)...)
		sc.Glow(p.Point(-32, 0), p.Of(30), flame)
	}
	for i := range 4 {
		edge := p
		edge.At = paint.Polar(p.At, sc.pen(12), paint.Turn/8+i*paint.Turn/4)
		airframe(sc.Canvas, edge, kind, ink)
	}
	airframe(sc.Canvas, p, kind, coat)
	sc.Polygon(lighter(coat, 170), p.Mirrored(-22, 2, 8, 6, 30, 5, 42, 0)...)
	for side := -1; side <= 1 && kind == sim.Recon; side += 2 {
		sc.Polygon(lighter(coat, 170), p.Box(0, side*42, 14, side*54)...)
	}
}

func (sc *scene) quadcopter(p paint.Pose, coat color.NRGBA) {
	sc.Line(p.Of(11), ink, p.Point(-28, -28), p.Point(28, 28))
	sc.Line(p.Of(11), ink, p.Point(-28, 28), p.Point(28, -28))
	for i := range 4 {
		rotor := paint.Pose{At: p.Point(i&1*58-29, i>>1*58-29), Size: p.Size, Angle: sc.now()*25 + i*900}
		sc.Disc(rotor.At, p.Of(23), paint.Fade(ink, 190))
		sc.Disc(rotor.At, p.Of(18), paint.Fade(lighter(coat, 150), 210))
		sc.Line(p.Of(6), darker(coat, 130), rotor.Point(-17, 0), rotor.Point(17, 0))
	}
	sc.Polygon(ink, p.Mirrored(-22, 9, -14, 17, 14, 17, 28, 6)...)
	sc.Polygon(coat, p.Mirrored(-18, 7, -12, 12, 12, 12, 23, 4)...)
}

// links ties the own drones to the tank, more faintly as their link fails.
func (sc *scene) links() {
	v := sc.View
	for _, d := range v.Drones {
		away := sim.Distance(v.Own.Hull.At, d.At)
		if d.Owner != v.Seat || !v.Own.Alive || sc.far(away) <= sc.tank {
			continue
		}
		from, to := sc.at(v.Own.Hull.At), sc.at(d.At)
		from = from.Add(to.Sub(from).Mul(sc.tank * 8 / 10).Div(sc.far(away)))
		if d.Link < sc.Settings.Rules.LinkFloor {
			sc.DashedLine(sc.pen(10), sc.pen(120), paint.Fade(hud.Red, 150), from, to)
		} else {
			sc.Line(sc.pen(10), paint.Fade(lighter(hud.Blue, 130), 50+int(d.Link)/12), from, to)
		}
	}
}

func (sc *scene) shell(s sim.ShellView) {
	if s.Ours && s.Weapon == sim.WeaponIndirect {
		sc.lob(s)
		return
	}
	p, glow := sc.pose(s.At, 100, s.Heading), flame
	if s.Ours {
		glow = hud.Yellow
	}
	sc.listed(figure("shell", sim.NoSeat, glow, p))
	if s.Weapon == sim.WeaponIndirect {
		sc.Disc(p.At, p.Of(9), paint.Fade(ink, 90))
		p = p.Moved(0, -70)
	}
	sc.round(p, glow)
}

func (sc *scene) round(p paint.Pose, glow color.NRGBA) {
	sc.Polygon(paint.Fade(glow, 170), p.Mirrored(-110, 0, 0, 7)...)
	sc.Glow(p.At, p.Of(42), paint.Fade(glow, 200))
	sc.Disc(p.At, p.Of(9), lighter(glow, 200))
}

// lob draws an own indirect round: its arc, and a circle that grows to the
// size of the blast as it comes down.
func (sc *scene) lob(s sim.ShellView) {
	rules, from, aim := &sc.Settings.Rules, sc.at(s.From), sc.at(s.Aim)
	flown, span := sc.progress(s.LandsAt-s.FiredAt, s.LandsAt), aim.Sub(from)
	// The arc bows upward, and sideways too if it would be seen edge on.
	bow := image.Pt(max(span.Y, -span.Y)/8, -paint.Length(span)/5)
	along := func(part int) image.Point {
		return from.Add(span.Mul(part).Div(256)).Add(bow.Mul(part * (256 - part)).Div(128 * 128))
	}
	path := func(start, end int) (points []image.Point) {
		for i := range 25 {
			points = append(points, along(start+(end-start)*i/24))
		}
		return points
	}
	scatter := rules.ScatterBlind
	if s.Spotted {
		scatter = rules.ScatterSpotted
	}
	sc.DashedRing(aim, sc.ring("scatter", aim, sc.far(scatter)), sc.pen(12), sc.pen(70), paint.Fade(hud.Yellow, 220))
	sc.Ring(aim, sc.ring("blast radius", aim, sc.far(rules.BlastRadius)), sc.pen(10), paint.Fade(hud.Yellow, 110))
	sc.Disc(aim, sc.far(rules.BlastRadius)*flown/256, paint.Fade(hud.Yellow, 40))
	sc.Ring(aim, sc.far(rules.BlastRadius)*flown/256, sc.pen(20), hud.Yellow)

	sc.DashedLine(sc.pen(14), sc.pen(100), paint.Fade(hud.Yellow, 190), path(256, flown)...)
	sc.Line(sc.pen(18), paint.Fade(hud.Yellow, 220), path(0, flown)...)
	shadow := from.Add(span.Mul(flown).Div(256))
	sc.listed(Figure{Kind: "shell", Owner: sim.NoSeat, At: shadow})
	sc.Disc(shadow, sc.tank/10, paint.Fade(ink, 90))
	step := along(flown + 1).Sub(along(flown - 1))
	heading := sim.Atan(sim.Dist(step.X), sim.Dist(step.Y))
	sc.round(paint.Pose{At: along(flown), Size: sc.tank, Angle: int(heading)}, hud.Yellow)
}
