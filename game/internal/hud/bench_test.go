package hud_test

import (
	"testing"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/sim"
)

func BenchmarkScreen(b *testing.B) {
	st := hudtest.Busy()
	s := after(st, mouse(700, 500))
	for _, c := range []struct {
		name string
		do   func()
	}{
		{"new", func() { kept = hud.NewScreen() }},
		{"advance", func() { s.Advance(sim.TickTime) }},
		{"click", func() { s.Input(mouse(700, 500), st); s.Input(press("left"), st) }},
		{"layout", func() { s.Layout(st) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.do()
			}
		})
	}
}

// kept puts a new screen on the heap, where a peer has it.
var kept *hud.Screen
