package render

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// Effects keep no particles. Each puff's place follows from the clock and a
// hash, so that any frame can be drawn by itself.

var (
	flame = hud.RGB(0xFF9A2E)
	ember = hud.RGB(0xE04E22)
	spark = hud.RGB(0xFFE9A0)
	smoke = hud.RGB(0x2E3136)
	ash   = hud.RGB(0x9A9CA0)
	earth = hud.RGB(0x5E4E3D)
	grit  = hud.RGB(0xD8CFAE)
)

// How long the parts of a blast last, in milliseconds.
const (
	flashTime = 260
	fireTime  = 750
	smokeTime = 2200
)

// maxBlast bounds what a snapshot can make a blast cost.
const maxBlast = 6 * sim.OneTile

func (sc *scene) blast(e sim.Event) {
	if e.Kind == sim.EventBlast {
		radius := max(sc.far(min(sim.Dist(e.Amount), maxBlast)), sc.tank/2)
		sc.fireball(sc.at(e.At), radius, sc.since(e.Tick), int(e.Tick)+int(e.At.X))
	}
}

// fireball draws a burst of an age: a flash and a shock wave, fire, then smoke.
func (sc *scene) fireball(at image.Point, radius, age, luck int) {
	// A snapshot can be a little ahead of the picture's clock.
	if age < -2*millis(1) || age >= smokeTime || !sc.Touches(at, 2*radius) {
		return
	}
	age = max(age, 0) + 30
	// eased is how far along a part is, quick at first, from 0 to 256.
	eased := func(lasts int) int {
		left := 256 - min(age*256/lasts, 256)
		return 256 - left*left*left>>16
	}
	const puffs = 11
	// puff gives the middle and radius of one billow, when they have spread so far.
	puff := func(i, spread int) (image.Point, int) {
		h := paint.Hash(luck, i, 1)
		out := 8 + i%3*20 + h%16
		return paint.Polar(at, radius*out/100*spread/256, i*2400+h>>8%500), radius * (36 - out/3 + h>>18%8) / 100
	}
	drift := image.Pt(radius*age/smokeTime/3, -radius*age/smokeTime/2)
	for i := range puffs {
		p, r := puff(i, 150+eased(smokeTime)*3/4)
		grey := paint.Mix(smoke, ash, age*220/smokeTime+i%3*16)
		strength := min(230*(smokeTime-age)*(smokeTime-age)/(smokeTime*smokeTime), age*2)
		sc.Disc(p.Add(drift), r*(190+eased(smokeTime)/2)/256, paint.Fade(grey, strength))
	}
	if age >= fireTime {
		return
	}
	left := 256 - age*256/fireTime
	sc.Ring(at, radius*(100+eased(fireTime)*156/256)/256, radius*left/5000+sc.pen(6), paint.Fade(white, left*left>>9))
	sc.Glow(at, radius, paint.Fade(flame, left/2))
	if age < flashTime {
		sc.star(at, radius*(2*flashTime-age)/(2*flashTime), luck, paint.Fade(spark, 512-512*age/flashTime))
	}
	// The outer billows are the coolest and lie lowest. Each is lit from the heart.
	for ring := 2; ring >= 0; ring-- {
		for i := ring; i < puffs; i += 3 {
			p, r := puff(i, 130+eased(fireTime)/2)
			r = r * min(left*2-i%4*25, 250) / 256
			heat := left*3/2 + 210 - ring*125 + i%2*30
			for layer := range 3 {
				sc.Disc(p.Add(at.Sub(p).Mul(layer).Div(12)), r*(9-2*layer)/9, glowing(heat+(layer-1)*95))
			}
		}
	}
	sc.Glow(at, radius*left/640, paint.Fade(white, left))
	for i := range 10 {
		h := paint.Hash(luck, i, 2)
		out := radius * (70 + h%50) / 100 * (70 + eased(fireTime)) / 326
		sc.Line(sc.pen(15), paint.Fade(spark, 2*left), paint.Polar(at, out, h>>8), paint.Polar(at, out-out*left/1400, h>>8))
	}
}

// glowing is the colour of fire at a heat, from soot at 0 to a spark at 600.
func glowing(heat int) color.NRGBA {
	const step = 200
	ramp := [...]color.NRGBA{smoke, ember, flame, spark}
	heat = max(0, min(heat, 3*step-1))
	return paint.Mix(ramp[heat/step], ramp[heat/step+1], heat%step*256/step)
}

// star is the ragged flash of a burst.
func (sc *scene) star(at image.Point, radius, luck int, colour color.NRGBA) {
	var points [18]image.Point
	for i := range points {
		reach := 30
		if i%2 == 0 {
			reach = 60 + paint.Hash(luck, i, 3)%40
		}
		points[i] = paint.Polar(at, radius*reach/100, luck%paint.Turn+i*paint.Turn/len(points))
	}
	sc.Polygon(colour, points[:]...)
}

// plume is smoke that rises and leans with the wind.
func (sc *scene) plume(at image.Point, size, luck, strength int) {
	const puffs, life = 11, 2800
	for i := range puffs {
		t := sc.now() + i*life/puffs + luck&1023*37
		age, sway := t%life*256/life, paint.Hash(luck, i, t/life)%64-32
		p := at.Add(image.Pt(size*age*(age+2*sway+60)>>16, -size*age/130))
		sc.Disc(p, size*(40+age/3)/256, paint.Fade(paint.Mix(smoke, ash, age*3/4), strength*min(256-age, age*8, 170)>>8))
	}
}

// fire is tongues of flame that flicker.
func (sc *scene) fire(at image.Point, size, luck int) {
	sc.Glow(at, size*7/10, paint.Fade(flame, 110+paint.Sin(24, sc.now()*17)))
	for layer, colour := range [...]color.NRGBA{ember, flame, spark} {
		for i := -1; i <= 1; i++ {
			beat := sc.now()*(11+2*i) + luck&1023*500 + i*2100
			tongue := paint.Pose{At: at.Add(image.Pt(i*size/8, size/14)), Size: size * (9 - 3*i*i) * (10 - 3*layer) / 90}
			tongue.Angle = -paint.Turn/4 + 120 + i*200 + paint.Sin(130, beat*2/3)
			sc.Polygon(colour, tongue.Mirrored(-12, 5, -5, 14, 7, 17, 22, 12, 52+paint.Sin(10, beat), 0)...)
		}
	}
}

// dust trails a tank at speed.
func (sc *scene) dust(p paint.Pose, luck int) {
	const puffs, life = 8, 640
	for i := range puffs {
		t := sc.now() + i*life/puffs
		age := t % life * 256 / life
		at := p.Point(-48-age/3, (i&1*2-1)*(28+paint.Hash(luck, i, t/life)%10))
		sc.Disc(at, p.Of(7+age/18), paint.Fade(grit, (256-age)/3))
	}
}

// landing is the ring of dust that a tank raises as it drops in.
func (sc *scene) landing(e sim.Event) {
	const puffs, lasts = 14, 900
	age := sc.since(e.Tick)
	if e.Kind != sim.EventRespawned || !e.Placed || age < 0 || age >= lasts {
		return
	}
	p, left := sc.pose(e.At, 100, 0), 256-age*256/lasts
	out := 150 - 100*left*left>>16
	sc.Ring(p.At, p.Of(out+30), sc.pen(20), paint.Fade(sc.Livery(e.Target).Colour, left))
	for i := range puffs {
		at := paint.Polar(p.At, p.Of(out-paint.Hash(i, 0, 0)%20), i*paint.Turn/puffs)
		sc.Disc(at, p.Of(10+out/8), paint.Fade(grit, left*2/3))
	}
}

// alarm reddens the edge of the map after a hit.
func (sc *scene) alarm() {
	const steps = 8
	strength := 150 - min(max(sc.since(sc.View.Own.HitAt), 0)/30, 90)
	for i := range steps {
		sc.Frame(sc.Bounds().Inset(i*sc.pixels(2)), sc.pixels(2), paint.Fade(hud.Red, strength*(steps-i)*(steps-i)/(steps*steps)))
	}
}
