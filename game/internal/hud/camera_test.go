package hud_test

import (
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/sim"
)

func camera(s *hud.Screen, st *hud.State) hud.Camera { return s.Layout(st).Camera }

func TestAnOrderGetsTheTileUnderTheCursor(t *testing.T) {
	rng, st, ordered := rand.New(rand.NewPCG(1, 2)), hudtest.Start(8), 0
	for range 400 / hudtest.Stride {
		s := hudtest.AnyScreen(rng, st, 3840, 2160)
		cam := camera(s, st)
		w, h, scale := s.Size()
		for range 50 {
			x, y := rng.IntN(w*hud.Subpixels), rng.IntN(h*hud.Subpixels)
			s.Input(hud.Input{Kind: hud.Mouse, X: x, Y: y}, st)
			pixel := image.Pt(x, y).Mul(scale).Div(1000 * hud.Subpixels)
			land := cam.Square(sim.Tile{}).Union(cam.Square(sim.Tile{X: sim.MapSize - 1, Y: sim.MapSize - 1}))
			got := s.Input(press("7"), st)
			if got.Ordered != pixel.In(land.Intersect(cam.Rect)) {
				t.Fatalf("%+v at scale %d: pixel %v gives %+v", cam, scale, pixel, got)
			}
			if !got.Ordered {
				continue
			}
			ordered++
			if shown, _ := s.Cursor(st); shown != got.Order.At || !pixel.In(cam.Square(shown.Tile())) {
				t.Fatalf("%+v at scale %d: pixel %v shows %v and orders %v", cam, scale, pixel, shown, got.Order.At)
			}
		}
	}
	if ordered < 5000/hudtest.Stride {
		t.Errorf("only %d places were on the map", ordered)
	}
}

func TestAimScrollsThereAndBack(t *testing.T) {
	rng, st, scrolled := rand.New(rand.NewPCG(3, 4)), hudtest.Start(8), 0
	const tries = 500 / hudtest.Stride
	for i := range tries {
		s := hudtest.AnyScreen(rng, st, 1600, 1000)
		home, want := camera(s, st), sim.Tile{X: rng.Int32N(sim.MapSize), Y: rng.Int32N(sim.MapSize)}
		if i < 40 {
			want = sim.Tile{X: int32(i & 1 * (sim.MapSize - 1)), Y: int32(i >> 1 & 1 * (sim.MapSize - 1))}
		}
		x, y := s.Aim(want.Centre(), st)
		s.Input(hud.Input{Kind: hud.Mouse, X: x, Y: y}, st)
		_, _, scale := s.Size()
		there, pixel := camera(s, st), image.Pt(x, y).Mul(scale).Div(1000*hud.Subpixels)
		if !pixel.In(there.Rect) || !pixel.In(there.Square(want)) {
			t.Fatalf("%+v: the cursor at %v is not on tile %v", there, pixel, want)
		}
		if there != home {
			scrolled++
			if home.Square(want).In(home.Rect.Inset(1)) {
				t.Fatalf("%+v scrolled to %v, which was in view", home, want)
			}
		}
		if got := s.Input(press("left"), st).Order.At; got != want.Centre() {
			t.Fatalf("%+v: aimed at %v, and ordered %v", there, want.Centre(), got)
		}
		if back := camera(s, st); back != home {
			t.Fatalf("the camera came back to %+v, want %+v", back, home)
		}
	}
	if scrolled == 0 || scrolled == tries {
		t.Errorf("%d of %d aims scrolled", scrolled, tries)
	}
}

func TestAimHoldsWhileTheTankDrives(t *testing.T) {
	st, s, want := hudtest.Start(8), hud.NewScreen(), sim.Point{X: 66250, Y: 19750}
	x, y := s.Aim(want, st)
	s.Input(hud.Input{Kind: hud.Mouse, X: x, Y: y}, st)
	st.View.Own.Hull.At.X += 3 * sim.OneTile
	if got := s.Input(press("right"), st).Order.At; got != want {
		t.Errorf("fired at %v, want %v", got, want)
	}
}

func TestScrollAndFollow(t *testing.T) {
	st := hudtest.Busy()
	home := camera(hud.NewScreen(), st)
	for key, way := range map[hud.Key]image.Point{"w": {0, 1}, "a": {1, 0}, "s": {0, -1}, "d": {-1, 0}, "arrowup": {0, 1}} {
		s := after(st, press(key))
		moved := func(want int) {
			t.Helper()
			if got := camera(s, st).Origin.Sub(home.Origin); !got.Sub(way.Mul(want)).In(image.Rect(-1, -1, 2, 2)) {
				t.Errorf("%s moved the map by %v, want %v", key, got, way.Mul(want))
			}
		}
		s.Advance(100 * time.Millisecond)
		moved(60)
		s.Advance(120 * time.Millisecond)
		moved(60 + 72)
		s.Input(release(key), st)
		s.Advance(time.Second)
		moved(60 + 72)
		s.Input(press("f"), st)
		moved(0)
	}
}

func TestScrollingStopsAtTheEdgeAndTurnsAtOnce(t *testing.T) {
	st := hudtest.Start(8)
	s := after(st, press("w"))
	s.Advance(time.Hour)
	edge := camera(s, st)
	if sea := edge.Origin.Y - edge.Rect.Min.Y; sea != 2*edge.Tile {
		t.Errorf("%d pixels of sea show, want two tiles", sea)
	}
	s.Input(release("w"), st)
	s.Input(press("s"), st)
	if got := edge.Origin.Y - camera(s, st).Origin.Y; got != 60 {
		t.Errorf("a step back moved %d pixels, want 60", got)
	}
}

func TestZoomKeepsTheGroundUnderTheCursor(t *testing.T) {
	st := hudtest.Start(8)
	s := after(st, press("s"), release("s"), mouse(810, 565))
	want, _ := s.Cursor(st)
	for range 3 {
		before := camera(s, st).Tile
		s.Input(wheel(1), st)
		if got, _ := s.Cursor(st); camera(s, st).Tile <= before || !sim.Within(got, want, 150) {
			t.Errorf("after %d pixels a tile: %d, with the cursor on %v and not %v", before, camera(s, st).Tile, got, want)
		}
	}
}

func TestAClickOnTheMinimapLooksThere(t *testing.T) {
	st := hudtest.Start(8)
	chart := panel(hud.NewScreen().Layout(st), "minimap").Marks[0].Rect
	s := after(st, mouse(chart.Min.X+chart.Dx()/4, chart.Min.Y+chart.Dy()/2))
	if got := s.Input(press("left"), st); got.Ordered {
		t.Errorf("the click gives %+v", got)
	}
	cam := camera(s, st)
	if got := cam.Under(cam.Rect.Min.Add(cam.Rect.Size().Div(2)), 1); !sim.Within(got, sim.Point{X: 32000, Y: 64000}, sim.OneTile) {
		t.Errorf("the camera looks at %v", got)
	}
}
