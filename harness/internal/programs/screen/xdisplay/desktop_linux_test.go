package xdisplay

import (
	"errors"
	"image"
	"image/color"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

const ms = time.Millisecond

// A scene is a desktop, and a game's window on it.
type scene struct {
	*Desktop
	t      *testing.T
	server *Server
	game   *client
	window xproto.Window
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newScene(t *testing.T, size image.Point) *scene {
	t.Parallel()
	if err := CheckInstalled(); err != nil {
		t.Skip(err)
	}
	s := &scene{t: t, server: must(Start(t.Context(), Config{Private: true}))}
	t.Cleanup(s.server.Close)
	s.Desktop, s.game = must(Connect(must(s.server.Dial()), size)), must(newClient(must(s.server.Dial())))
	t.Cleanup(s.Close)
	t.Cleanup(s.game.close)
	if _, err := s.Size(); !errors.Is(err, rig.ErrNoWindow) {
		t.Errorf("with no window, the error is %v", err)
	}
	s.window = must(xproto.NewWindowId(s.game.x))
	xproto.CreateWindow(s.game.x, 0, s.window, s.screen.Root, 5, 5, 40, 30, 0, 0, 0, xproto.CwBackPixel, []uint32{0x102030})
	xproto.MapWindow(s.game.x, s.window)
	s.settle(0)
	return s
}

// settle advances until nothing more happens at that time.
func (s *scene) settle(now time.Duration) {
	s.t.Helper()
	s.game.x.Sync()
	for more := true; more; more = s.unconfirmed {
		s.x.Sync()
		if err := s.Advance(now); err != nil {
			s.t.Fatal(err)
		}
	}
}

func (s *scene) draw(now time.Duration) {
	xproto.ClearArea(s.game.x, false, s.window, 0, 0, 3, 2)
	s.settle(now)
}

func (s *scene) give(inputs ...rig.Input) {
	for _, in := range inputs {
		if err := s.Input(in); err != nil {
			s.t.Fatal(err)
		}
	}
}

func TestAWindowIsPlacedSizedAndWatched(t *testing.T) {
	s := newScene(t, image.Pt(64, 48))
	frame := must(s.Frame())
	if want := (color.RGBA{0x10, 0x20, 0x30, 0xff}); frame.Rect.Max != image.Pt(64, 48) || frame.At(0, 0) != want || frame.At(63, 47) != want {
		t.Errorf("the frame is %v, from %v to %v", frame.Rect, frame.At(0, 0), frame.At(63, 47))
	}
	frames, painted := s.Frames(), s.Painted()
	for _, now := range []time.Duration{20 * ms, 30 * ms, 34 * ms} {
		s.draw(now)
	}
	if frames, painted = s.Frames()-frames, s.Painted()-painted; frames != 2 || painted != 18 {
		t.Errorf("there were %d frames and %d pixels, want 2 and 18", frames, painted)
	}
	s.give(rig.Input{Kind: rig.Resize, Window: rig.Window{Width: 20, Height: 16, Scale: 1000}})
	if s.settle(40 * ms); must(s.Size()) != image.Pt(20, 16) {
		t.Errorf("the size is %v", must(s.Size()))
	}
}

func TestAKeyIsHeldUntilTheGameCanHaveSeenIt(t *testing.T) {
	for name, c := range map[string]struct {
		draws   []time.Duration
		frozen  time.Duration
		release time.Duration
	}{
		"fast":   {draws: []time.Duration{20 * ms, 40 * ms}, release: 60 * ms},
		"slow":   {draws: []time.Duration{100 * ms, 200 * ms}, release: 200 * ms},
		"idle":   {draws: []time.Duration{100 * ms}, release: 600 * ms},
		"frozen": {frozen: 800 * ms, release: 800 * ms},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, image.Point{})
			s.give(rig.Stroke("a")...)
			s.settle(0)
			for now := 10 * ms; now <= c.release; now += 10 * ms {
				if s.Frozen = now < c.frozen; slices.Contains(c.draws, now) {
					s.draw(now)
				}
				s.settle(now)
				if down := slices.Max(must(xproto.QueryKeymap(s.game.x).Reply()).Keys) != 0; down != (now < c.release) || down != (s.Waiting() > 0) {
					t.Fatalf("at %v down is %v, and %d inputs wait", now, down, s.Waiting())
				}
			}
		})
	}
}

func TestNothingWaitsForADisplayThatStandsStill(t *testing.T) {
	s := newScene(t, image.Point{})
	s.server.process.Signal(syscall.SIGSTOP)
	s.give(rig.Input{Kind: rig.Wheel, Steps: 2000})
	for now := range time.Duration(2000) {
		if err := s.Advance(now * ms); err != nil {
			t.Fatal(err)
		}
	}
	if size := must(s.Size()); size != image.Pt(40, 30) || s.Waiting() == 0 {
		t.Errorf("the size is %v, and %d inputs wait", size, s.Waiting())
	}
	s.server.Resume()
	if s.settle(2 * time.Second); s.Waiting() != 0 {
		t.Errorf("%d inputs still wait", s.Waiting())
	}
	xproto.GrabServer(s.game.x)
	s.game.x.Sync()
	s.give(rig.Stroke("a")...)
	if first, late := s.Advance(3*time.Second), s.Advance(time.Minute); first != nil || late == nil {
		t.Errorf("a display that never answers gives %v and then %v", first, late)
	}
}

func TestAPictureIsACopyOfTheCorner(t *testing.T) {
	pix := []byte{1, 2, 3, 0, 9, 9, 9, 9, 4, 5, 6, 0}
	if got := Picture(pix, 8, image.Pt(1, 2)).Pix; !slices.Equal(got, []byte{3, 2, 1, 255, 6, 5, 4, 255}) || pix[0] != 1 {
		t.Errorf("the picture is %v, of %v", got, pix)
	}
}
