package render_test

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/render"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var white = color.RGBA{255, 255, 255, 255}

// changed bounds the pixels of r in which two frames differ.
func changed(a, b *image.RGBA, r image.Rectangle) (box image.Rectangle) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		if from, to := a.PixOffset(r.Min.X, y), a.PixOffset(r.Max.X, y); bytes.Equal(a.Pix[from:to], b.Pix[from:to]) {
			continue
		}
		for x := r.Min.X; x < r.Max.X; x++ {
			if a.RGBAAt(x, y) != b.RGBAAt(x, y) {
				box = box.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return box
}

func TestTheOutlinedTileIsTheOneOrdered(t *testing.T) {
	rng, st, r := rand.New(rand.NewPCG(7, 8)), hudtest.Seatless(), render.New()
	st.View.Seat = 0 // it may give orders, and has nothing on the map that is white
	for found := 0; found < 25/hudtest.Stride; {
		s := hudtest.AnyScreen(rng, st, 900, 600)
		w, h, scale := s.Size()
		at := image.Pt(rng.IntN(w*hud.Subpixels), rng.IntN(h*hud.Subpixels))
		s.Input(hud.Input{Kind: hud.Mouse, X: at.X, Y: at.Y}, st)
		action, l := s.Input(press("7"), st), s.Layout(st)
		square := l.Camera.Square(action.Order.At.Tile())
		if !action.Ordered || !square.In(l.Camera.Rect.Inset(8*scale/1000)) {
			continue
		}
		found++
		for i := range l.Panels {
			l.Panels[i].Marks, l.Panels[i].Labels = nil, nil // a toast may lie on the tile
		}
		img, outline := r.Draw(s, l, st), image.Rectangle{}
		for y := l.Camera.Rect.Min.Y; y < l.Camera.Rect.Max.Y; y++ {
			for x := l.Camera.Rect.Min.X; x < l.Camera.Rect.Max.X; x++ {
				if img.RGBAAt(x, y) == white {
					outline = outline.Union(image.Rect(x, y, x+1, y+1))
				}
			}
		}
		if pixel := at.Mul(scale).Div(1000 * hud.Subpixels); outline != square || !pixel.In(outline) {
			t.Fatalf("%+v: the cursor is at %v, the outline at %v and the order's tile at %v", l.Camera, pixel, outline, square)
		}
	}
}

// The open sea is one colour, so a gap or an overlap between its tiles would
// show as a line. So would one between a panel and its picture.
func TestNoSeamAtAnyScale(t *testing.T) {
	st := hudtest.Seatless()
	st.Settings.Map, st.View.Depots, st.View.Pillboxes, st.View.Pads = sim.MapFlat, nil, nil, nil
	for i := range st.Map {
		st.Map[i] = byte(sim.Water)
	}
	scales := []int{1083, 500, 917, 1000, 1167, 1250, 1333, 1500, 1750}
	for i, scale := range scales[:len(scales)/hudtest.Stride] {
		for _, zoom := range []int{-6, -4, 0} {
			s := after(st, resize(641+37*i, 481+13*i, scale), wheel(zoom), press("d"))
			s.Advance(333 * time.Millisecond)
			l, img := s.Layout(st), draw(s, st)
			if !img.Opaque() {
				t.Errorf("scale %d leaves pixels undrawn", scale)
			}
			r := l.Camera.Rect
			sea := img.RGBAAt(r.Min.X+r.Dx()/2, r.Min.Y)
			// Ripples and round corners take a part of a line, and a seam all of it.
			mostlySea := func(from, step image.Point, n int) {
				t.Helper()
				count := 0
				for i := range n {
					if p := from.Add(step.Mul(i)); img.RGBAAt(p.X, p.Y) == sea {
						count++
					}
				}
				if count < n*2/3 || sea == color.RGBA(hud.Backdrop) {
					t.Fatalf("scale %d, zoom %d: of the line from %v, only %d in %d are sea", scale, zoom, from, count, n)
				}
			}
			for x := r.Min.X; x < r.Max.X; x++ {
				mostlySea(image.Pt(x, r.Min.Y), image.Pt(0, 1), r.Dy())
			}
			for y := r.Min.Y; y < r.Max.Y; y++ {
				mostlySea(image.Pt(r.Min.X, y), image.Pt(1, 0), r.Dx())
			}
		}
	}
}

// Tiles, glyphs and the frame's own memory are all kept from frame to frame.
func TestAFrameOwesNothingToEarlierOnes(t *testing.T) {
	r, want := render.New(), galleryHashes(t)
	pictures := gallery()
	rand.New(rand.NewPCG(9, 10)).Shuffle(len(pictures), func(i, j int) { pictures[i], pictures[j] = pictures[j], pictures[i] })
	for i, p := range pictures[:len(pictures)/hudtest.Stride] {
		other := hudtest.Busy(hudtest.LongNames[:]...)
		other.Settings.Map = sim.MapKind(i % 2)
		for j := 0; j < len(other.Map); j += 7 {
			other.Map[j] = byte(j % len(sim.TerrainNames))
		}
		s := after(p.state, p.inputs...)
		r.Draw(s, s.Layout(other), other)
		if got := hash(r.Draw(s, s.Layout(p.state), p.state)); got != want[p.name] {
			t.Errorf("%s is %s after another frame, and %s in the gallery", p.name, got, want[p.name])
		}
	}
}

// Renderers share the caches of tiles and glyphs.
func TestRenderersWorkSideBySide(t *testing.T) {
	st := hudtest.Busy(crew...)
	var hashes [3]string
	var all sync.WaitGroup
	for i := range hashes {
		all.Go(func() { hashes[i] = hash(draw(after(st, resize(640, 480, 777)), st)) })
	}
	if all.Wait(); hashes[0] != hashes[1] || hashes[0] != hashes[2] {
		t.Errorf("one state gave %v", hashes)
	}
}

func TestEachThingShowsOnTheMap(t *testing.T) {
	s := hud.NewScreen()
	whole, place := draw(s, hudtest.Busy()), s.Layout(hudtest.Busy()).Camera.Rect
	for name, change := range map[string]func(*hud.State, *sim.View){
		"a drone's sight":  func(_ *hud.State, v *sim.View) { v.Eyes = v.Eyes[:1] },
		"a depot's owner":  func(_ *hud.State, v *sim.View) { v.Depots[0].Owner = 1 },
		"a capture":        func(_ *hud.State, v *sim.View) { v.Depots[0].Taker, v.Depots[0].TakenAt = 1, v.Tick+100 },
		"a pillbox's ring": func(st *hud.State, _ *sim.View) { st.Settings.Rules.PillboxRange -= 500 },
		"the bubble":       func(_ *hud.State, v *sim.View) { v.Own.Bubble += 1000 },
		"the warning":      func(_ *hud.State, v *sim.View) { v.Own.Warning = true },
		"a lost link":      func(_ *hud.State, v *sim.View) { v.Drones[2].Link = 50 },
		"a blind round":    func(_ *hud.State, v *sim.View) { v.Shells[0].Spotted = false },
		"the route":        func(_ *hud.State, v *sim.View) { v.Own.Hull.Route = nil },
		"mines":            func(_ *hud.State, v *sim.View) { v.Mines = nil },
		"a squad":          func(_ *hud.State, v *sim.View) { v.Squads = nil },
		"pads":             func(_ *hud.State, v *sim.View) { v.Pads = nil },
		"a turret":         func(_ *hud.State, v *sim.View) { v.Tanks[1].Turret += 500 },
		"a wreck":          func(_ *hud.State, v *sim.View) { v.Tanks[3].DiedAt -= 400 },
		"blasts":           func(st *hud.State, _ *sim.View) { st.Blasts = nil },
		"part of a tick":   func(st *hud.State, _ *sim.View) { st.Clock += 16 * time.Millisecond },
		"a landing": func(st *hud.State, v *sim.View) {
			st.News = append(st.News, sim.Event{Tick: v.Tick - 4, Kind: sim.EventRespawned, Target: 1, Placed: true, At: v.Tanks[1].At})
		},
	} {
		st := hudtest.Busy()
		if change(st, st.View); changed(whole, draw(s, st), place).Empty() {
			t.Errorf("%s makes no difference", name)
		}
	}
}

// Goldens are committed, so a frame's size as a PNG is worth holding down.
func TestFramesPack(t *testing.T) {
	for most, st := range map[int]*hud.State{200_000: hudtest.Start(8), 335_000: hudtest.Busy()} {
		var b bytes.Buffer
		if err := png.Encode(&b, draw(hud.NewScreen(), st)); err != nil || b.Len() > most {
			t.Errorf("a PNG of %d bytes, want %d at most: %v", b.Len(), most, err)
		}
	}
}
