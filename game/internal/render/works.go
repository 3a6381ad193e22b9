package render

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/ground"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	masonry = hud.RGB(0xBDBBB0)
	sandbag = hud.RGB(0xCDBB88)
)

// works draws what is built on the map, as it was last seen.
func (sc *scene) works() {
	for _, p := range sc.View.Pads {
		sc.pad(p)
	}
	for _, d := range sc.View.Depots {
		sc.depot(d)
	}
	for _, m := range sc.View.Mines {
		sc.mine(m)
	}
	for _, p := range sc.View.Pillboxes {
		sc.pillbox(p)
	}
}

// lit gives a colour as it looks at a place, in sight or out of it.
func (sc *scene) lit(at sim.Point, c color.NRGBA) color.NRGBA {
	if sc.View.SeesPoint(sc.Map, at) {
		return c
	}
	return paint.Mix(c, ground.Fog(c), 170)
}

func (sc *scene) pad(at sim.Point) {
	p := paint.Pose{At: sc.at(at), Size: max(sc.far(sim.OneTile), sc.pen(90))}
	if !sc.shows(p) || sc.listed(figure("pad", sim.NoSeat, hud.Amber, p)) {
		return
	}
	mark := sc.lit(at, hud.RGB(0xE4E0CF))
	sc.Disc(p.At, p.Of(88), sc.lit(at, hud.RGB(0x50565C)))
	sc.DashedRing(p.At, p.Of(74), max(p.Of(8), sc.pen(14)), p.Of(38), sc.lit(at, hud.Amber))
	for i := range 4 {
		p.Angle = i * paint.Turn / 4
		sc.Polygon(mark, p.Mirrored(16, 0, 40, 22, 50, 22, 28, 0)...)
	}
}

func (sc *scene) depot(d sim.DepotView) {
	at, rules := d.At.Centre(), &sc.Settings.Rules
	p, radius := paint.Pose{At: sc.at(at), Size: max(sc.far(sim.OneTile), sc.pen(70))}, sc.far(rules.DepotRadius)
	if !sc.touches(p.At, radius+2*p.Size) {
		return
	}
	livery := sc.Livery(d.Owner)
	sc.listed(Figure{Kind: "depot", Owner: d.Owner, Colour: livery.Colour, At: p.At, Radius: radius})
	coat := sc.lit(at, livery.Colour)
	sc.Ring(p.At, radius-p.Of(11), p.Of(22), paint.Fade(coat, 90))
	if livery.Striped {
		sc.DashedRing(p.At, radius, sc.pen(24), sc.pen(120), livery.Colour)
	} else {
		sc.Ring(p.At, radius, sc.pen(20), livery.Colour)
	}
	sc.Polygon(paint.Fade(coat, 210), p.Mirrored(-52, 15, -15, 15, -15, 52, 15, 52, 15, 15, 52, 15)...)
	if p.Size >= finelyFrom/2 {
		sc.stores(p, at, coat)
	}
	if d.Taker != sim.NoSeat && d.TakenAt > 0 {
		sweep := paint.Turn * sc.progress(rules.DepotCapture, d.TakenAt) / 256
		taker := sc.Livery(d.Taker).Colour
		sc.listed(figure("capture", d.Taker, taker, p))
		sc.Ring(p.At, radius+sc.pen(50), sc.pen(60), paint.Fade(ink, 150))
		sc.Arc(p.At, radius+sc.pen(50), sc.pen(40), -paint.Turn/4, sweep, taker)
	}
}

// stores is a depot's shed, fuel tanks and crates, round the place to park.
func (sc *scene) stores(p paint.Pose, at sim.Point, coat color.NRGBA) {
	shade, metal, wood := paint.Fade(ink, 80), sc.lit(at, hud.RGB(0xE2E2DA)), sc.lit(at, hud.RGB(0xB58C55))
	sc.Polygon(shade, p.Moved(8, 10).Box(-132, -128, -52, -72)...)
	sc.Polygon(darker(coat, 170), p.Box(-135, -131, -49, -69)...)
	sc.Polygon(lighter(coat, 30), p.Box(-131, -127, -53, -100)...)
	sc.Polygon(darker(coat, 50), p.Box(-131, -100, -53, -73)...)
	for _, drum := range []image.Point{p.Point(76, -112), p.Point(116, -80)} {
		sc.Disc(drum.Add(image.Pt(p.Of(7), p.Of(9))), p.Of(23), shade)
		sc.Disc(drum, p.Of(23), darker(metal, 130))
		sc.Disc(drum, p.Of(19), metal)
		sc.Disc(drum, p.Of(7), coat)
	}
	for i, c := range [...][2]int{{-112, 82}, {-80, 108}, {100, 100}} {
		crate := paint.Pose{At: p.Point(c[0], c[1]), Size: p.Size, Angle: i * 300}
		sc.Polygon(shade, crate.Moved(5, 6).Box(-15, -15, 15, 15)...)
		sc.Polygon(darker(wood, 110), crate.Box(-15, -15, 15, 15)...)
		sc.Polygon(wood, crate.Box(-12, -12, 12, 12)...)
		sc.Line(p.Of(4), darker(wood, 80), crate.Point(-12, -12), crate.Point(12, 12))
	}
}

func (sc *scene) mine(m sim.MineView) {
	p, lamp := sc.pose(m.At.Centre(), 100, 400), sc.Livery(m.Owner).Colour
	if !sc.shows(p) {
		return
	}
	kind := "mine"
	if sc.hostile(m.Owner) {
		kind, lamp = "hostile mine", hud.Red
		sc.Ring(p.At, p.Of(33), sc.pen(12), hud.Red)
	}
	sc.listed(figure(kind, m.Owner, lamp, p))
	sc.Polygon(ink, p.Box(-24, -4, 24, 4)...)
	sc.Polygon(ink, p.Box(-4, -24, 4, 24)...)
	sc.Disc(p.At, p.Of(19), ink)
	sc.Disc(p.At, p.Of(15), lighter(steel, 30))
	sc.Disc(p.At, p.Of(7), lamp)
}

func (sc *scene) pillbox(b sim.PillboxView) {
	at, most := b.At.Centre(), sc.Settings.Rules.PillboxHealth
	p := paint.Pose{At: sc.at(at), Size: max(sc.far(1300), sc.pen(100))}
	if !sc.shows(p) {
		return
	}
	octagon := func(p paint.Pose, r int) []image.Point { return p.Mirrored(-r, r*2/5, -r*2/5, r, r*2/5, r, r, r*2/5) }
	wall, livery := sc.lit(at, masonry), sc.Livery(b.Owner)
	if b.Health <= 0 {
		wall = darker(wall, 110)
	}
	for i := 0; i < 14 && p.Size >= finelyFrom && sc.list == nil; i++ {
		bag := paint.Polar(p.At, p.Of(53), i*paint.Turn/14)
		sc.Disc(bag, p.Of(14), paint.Fade(ink, 150))
		sc.Disc(bag, p.Of(11), darker(sc.lit(at, sandbag), i%2*24))
	}
	sc.Polygon(paint.Fade(ink, 80), octagon(p.Moved(7, 10), 47)...)
	sc.Polygon(ink, octagon(p, 48)...)
	sc.Polygon(darker(wall, 60), octagon(p, 44)...)
	sc.Polygon(wall, octagon(p.Moved(-2, -3), 36)...)
	if b.Health <= 0 {
		sc.listed(figure("dead pillbox", b.Owner, wall, p))
		sc.Polygon(ink, p.Point(-24, -8), p.Point(-6, -14), p.Point(6, -40), p.Point(12, -12), p.Point(28, 6), p.Point(8, 14), p.Point(-10, 38), p.Point(-12, 12))
		return
	}
	p.Angle = sc.aimOf(b)
	coat := livery.Colour
	if b.Owner == sim.NoSeat {
		coat = neutralPaint
	}
	sc.listed(figure("pillbox", b.Owner, coat, p))
	sc.Polygon(ink, p.Box(0, -12, 66, -3)...)
	sc.Polygon(ink, p.Box(0, 3, 66, 12)...)
	sc.Disc(p.At, p.Of(26), ink)
	sc.Disc(p.At, p.Of(22), coat)
	sc.Disc(p.Moved(-5, -6).At, p.Of(10), lighter(coat, 70))
	if livery.Striped {
		sc.Polygon(ink, p.Box(-5, -22, 5, 22)...)
	}
	if b.Health < most {
		sc.bar(b.Owner, p, 55, b.Health, most, livery.Colour)
	}
}

// aimOf turns a pillbox's guns to the nearest enemy in range that this seat sees.
func (sc *scene) aimOf(b sim.PillboxView) int {
	angle, nearest := paint.Hash(int(b.At.X), int(b.At.Y), 0), sc.Settings.Rules.PillboxRange
	for _, t := range sc.View.Tanks {
		if d := sim.Distance(b.At.Centre(), t.At); d <= nearest && !t.Wreck && !sc.Settings.Allied(b.Owner, t.Seat) {
			angle, nearest = int(sim.Bearing(b.At.Centre(), t.At)), d
		}
	}
	return angle
}
