package render_test

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/render"
)

// Each frame is laid out and drawn, with its tiles and glyphs already painted.
func BenchmarkBusyFrame(b *testing.B) {
	st := hudtest.Busy(crew...)
	for _, c := range []struct {
		name string
		in   hud.Input
	}{{"default", mouse(760, 560)}, {"close", wheel(3)}, {"far", wheel(-3)}, {"whole", wheel(-5)}, {"dense", resize(1200, 740, 2000)}} {
		b.Run(c.name, func(b *testing.B) {
			s, r := after(st, c.in), render.New()
			r.Draw(s, s.Layout(st), st)
			b.ReportAllocs()
			for b.Loop() {
				r.Draw(s, s.Layout(st), st)
			}
		})
	}
}

// Only with -benchtime 1x, in a process of its own, are the caches cold.
func BenchmarkFirstFrame(b *testing.B) {
	st := hudtest.Busy(crew...)
	for b.Loop() {
		draw(hud.NewScreen(), st)
	}
}
