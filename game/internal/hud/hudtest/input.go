package hudtest

import (
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
)

// After gives the screen that these inputs leave.
func After(st *hud.State, inputs ...hud.Input) *hud.Screen {
	s := hud.NewScreen()
	for _, in := range inputs {
		s.Input(in, st)
	}
	return s
}

// Press is a key or button going down.
func Press(key hud.Key) hud.Input { return hud.Input{Kind: hud.Press, Key: key} }

// Release is a key or button coming up.
func Release(key hud.Key) hud.Input { return hud.Input{Kind: hud.Release, Key: key} }

// Typed is some text.
func Typed(text string) hud.Input { return hud.Input{Kind: hud.Typed, Text: text} }

// Wheel is a turn of the wheel.
func Wheel(steps int) hud.Input { return hud.Input{Kind: hud.Wheel, Steps: steps} }

// Mouse is a move to one of the window's pixels.
func Mouse(x, y int) hud.Input {
	return hud.Input{Kind: hud.Mouse, X: x * hud.Subpixels, Y: y * hud.Subpixels}
}

// Resize is a new size, at a scale in thousandths.
func Resize(w, h, scale int) hud.Input {
	return hud.Input{Kind: hud.Resize, Width: w, Height: h, Scale: scale}
}

// AnyScreen gives a screen of up to a size, with its scale, zoom and scroll
// drawn at random.
func AnyScreen(rng *rand.Rand, st *hud.State, w, h int) *hud.Screen {
	scale := []int{1000, 1083, 1250, 1500, 2000, hud.MinScale + rng.IntN(1500)}[rng.IntN(6)]
	s := After(st, Resize(hud.MinWidth+rng.IntN(w-hud.MinWidth+1), hud.MinHeight+rng.IntN(h-hud.MinHeight+1), scale), Wheel(rng.IntN(10)-6))
	for range rng.IntN(4) {
		key := []hud.Key{"w", "a", "s", "d", "tab"}[rng.IntN(5)]
		s.Input(Press(key), st)
		s.Advance(time.Duration(rng.IntN(3000)) * time.Millisecond)
		s.Input(Release(key), st)
	}
	return s
}
