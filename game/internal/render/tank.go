package render

import (
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// finelyFrom is the size from which a figure has its small parts.
const finelyFrom = 24 * paint.Px

func (sc *scene) liveTank(t sim.TankView) {
	p, livery := sc.pose(t.At, 100, t.Heading), sc.Livery(t.Seat)
	if !sc.shows(p) {
		return
	}
	own, rules := t.Seat == sc.View.Seat, &sc.Settings.Rules
	if t.Speed > sim.OneTile {
		sc.dust(p, int(t.Seat))
	}
	if own {
		sc.Disc(p.At, p.Of(78), paint.Fade(white, 36))
		sc.Ring(p.At, p.Of(78), sc.pen(12), paint.Fade(white, 150))
		if left := sc.View.Own.LoadedAt; left > sc.View.Tick {
			sc.Arc(p.At, p.Of(78), sc.pen(26), -paint.Turn/4, paint.Turn*sc.progress(rules.GunReload, left)/256, hud.Yellow)
		}
	}
	// The treads roll by the ground that has passed under them.
	rolled := paint.Cos(int(t.At.X), p.Angle) + paint.Sin(int(t.At.Y), p.Angle)
	if !sc.listed(figure("tank", t.Seat, livery.Colour, p)) {
		hull(sc.Canvas, p, livery, rolled/13)
	}
	gun := p
	gun.Angle = int(t.Turret)
	kick := 0
	if age := sc.since(sc.View.Own.LoadedAt - rules.GunReload); own && sc.View.Own.LoadedAt > 0 && age >= 0 && age < 300 {
		kick = 12 * (300 - age) / 300
		sc.Glow(gun.Point(82, 0), p.Of(5*kick), flame)
		sc.Glow(gun.Point(78, 0), p.Of(3*kick), white)
	}
	if !sc.listed(figure("turret", t.Seat, livery.Colour, gun)) {
		turret(sc.Canvas, gun, livery, kick)
	}
	if 3*t.Armor <= rules.TankArmor {
		sc.plume(p.Point(-30, 0), p.Of(45), int(t.Seat), 150)
	}
	if !own || t.Armor < rules.TankArmor {
		sc.bar(t.Seat, p, 60, t.Armor, rules.TankArmor, livery.Colour)
	}
}

func hull(c *paint.Canvas, p paint.Pose, livery hud.Livery, rolled int) {
	coat := livery.Colour
	c.Polygon(paint.Fade(ink, 80), p.Moved(6, 9).Box(-50, -39, 48, 39)...)
	for _, side := range []int{-1, 1} {
		c.Polygon(ink, p.Point(-50, side*22), p.Point(-50, side*35), p.Point(-46, side*40),
			p.Point(45, side*40), p.Point(49, side*35), p.Point(49, side*22))
		for x := -46 + (rolled%12+12)%12; x < 42 && p.Size >= finelyFrom; x += 12 {
			c.Polygon(lighter(steel, 40), p.Box(x, side*27, x+6, side*37)...)
		}
	}
	c.Polygon(ink, p.Mirrored(-47, 29, 36, 29, 50, 17)...)
	c.Polygon(darker(coat, 60), p.Mirrored(-44, 26, 35, 26, 47, 15)...)
	if p.Size < finelyFrom {
		return
	}
	c.Polygon(darker(coat, 22), p.Mirrored(-41, 21, 29, 21)...)
	c.Polygon(lighter(coat, 30), p.Mirrored(33, 22, 44, 13)...)
	for x := -39; x < -26; x += 7 {
		c.Polygon(darker(coat, 150), p.Box(x, -14, x+4, 14)...)
	}
}

func turret(c *paint.Canvas, p paint.Pose, livery hud.Livery, kick int) {
	coat, outline := livery.Colour, []int{-24, 11, -16, 21, 9, 21, 23, 10}
	c.Polygon(paint.Fade(ink, 80), p.Moved(4, 6).Box(10, -4, 72-kick, 4)...)
	c.Polygon(paint.Fade(ink, 90), p.Moved(4, 6).Mirrored(outline...)...)
	c.Polygon(ink, p.Mirrored(10, 7, 60-kick, 6, 60-kick, 8, 74-kick, 8)...)
	c.Polygon(lighter(coat, 110), p.Mirrored(10, 4, 63-kick, 3, 63-kick, 5, 71-kick, 5)...)
	c.Polygon(darker(coat, 190), p.Mirrored(outline...)...)
	p.Size = p.Of(86)
	c.Polygon(lighter(coat, 36), p.Mirrored(outline...)...)
	if livery.Striped {
		c.Polygon(darker(coat, 200), p.Box(-6, -21, 5, 21)...)
	} else if p.Size >= finelyFrom {
		c.Disc(p.Point(-5, -5), p.Of(9), darker(coat, 110))
		c.Disc(p.Point(-5, -5), p.Of(6), lighter(coat, 120))
	}
}

// wreck draws a dead tank. It blows up, burns, and settles into the ground,
// which closes over it.
func (sc *scene) wreck(t sim.TankView) {
	p, rules := sc.pose(t.At, 100, t.Heading), &sc.Settings.Rules
	if !sc.shows(p) {
		return
	}
	age, luck := max(sc.since(t.DiedAt), 0), int(t.Seat)+int(t.DiedAt)
	ticks := sim.Tick(min(age/millis(1), int(sim.MaxLimit)))
	sunk := int(rules.WreckDepth(ticks)) * 256 / int(max(rules.WreckBuried, 1))
	if sunk >= 256 || sc.listed(figure("wreck", t.Seat, steel, p)) {
		return
	}
	left := min(256, 4*(256-sunk))
	sc.Glow(p.At, p.Of(100), paint.Fade(ink, left*2/3))
	if age >= millis(rules.WreckDelay) {
		body := p
		body.Size, body.Angle = p.Size*(512-sunk)/512, p.Angle+sunk
		charred(sc.Canvas, body, paint.Mix(paint.Mix(sc.Livery(t.Seat).Colour, steel, 190), earth, sunk), int(t.Turret)+700, left)
		for i := range 12 {
			clod := paint.Polar(p.At, p.Of(66-sunk*46/256), i*paint.Turn/12+luck)
			sc.Disc(clod, p.Of(9+paint.Hash(luck, i, 0)%9)*min(sunk*3, 256)/256, paint.Fade(darker(earth, i%3*25), left))
		}
		sc.plume(p.At, p.Size, luck, 256-sunk)
		sc.fire(p.Point(-8, 0), p.Size*(256-sunk)/256, luck)
	}
	sc.fireball(p.At, p.Of(150), age, luck)
}

func charred(c *paint.Canvas, p paint.Pose, coat color.NRGBA, turretAngle, strength int) {
	black := paint.Fade(ink, strength)
	c.Polygon(black, p.Box(-48, -39, 46, -23)...)
	c.Polygon(black, p.Point(-56, 34), p.Point(-50, 49), p.Point(22, 38), p.Point(20, 23)) // a thrown track
	c.Polygon(black, p.Mirrored(-47, 29, 36, 29, 50, 17)...)
	c.Polygon(paint.Fade(coat, strength), p.Mirrored(-44, 25, 35, 25, 46, 14)...)
	c.Disc(p.Point(-8, 0), p.Of(19), black)
	p.At, p.Angle = p.Point(24, 16), turretAngle
	c.Line(p.Of(10), black, p.At, p.Point(38, 0), p.Point(56, 12))
	c.Polygon(black, p.Mirrored(-21, 10, -14, 19, 8, 19, 20, 9)...)
	c.Polygon(paint.Fade(lighter(coat, 20), strength), p.Mirrored(-18, 8, -12, 15, 7, 15, 17, 7)...)
}

func (sc *scene) squad(s sim.SquadView) {
	p, coat := sc.pose(s.At, 100, 0), sc.Livery(s.Owner).Colour
	if !sc.shows(p) {
		return
	}
	men, stride := int(min(s.Men, 6)), 3
	if s.Working {
		stride = 6
	}
	if sc.listed(Figure{Kind: "squad", Owner: s.Owner, Colour: coat, At: p.At, Amount: men}) {
		return
	}
	for i := range men {
		step := paint.Sin(p.Of(stride), sc.now()*12+i*2000)
		around := 600 + i*paint.Turn/men
		man := paint.Pose{At: paint.Polar(p.At, p.Of(26)+step, around), Size: p.Size, Angle: around + paint.Turn/2}
		sc.Disc(man.Moved(3, 4).At, p.Of(13), paint.Fade(ink, 70))
		sc.Polygon(ink, man.Mirrored(-9, 10, -3, 17, 7, 17, 13, 10)...)
		sc.Polygon(darker(coat, 50), man.Mirrored(-6, 9, -2, 14, 6, 14, 10, 9)...)
		sc.Disc(man.At, p.Of(9), ink)
		sc.Disc(man.At, p.Of(7), lighter(coat, 130))
	}
}
