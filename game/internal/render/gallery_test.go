package render_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/render"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	frames = flag.String("frames", "", "save the gallery's frames in this folder")
	update = flag.Bool("update", false, "rewrite the gallery's hashes")
)

var crew = []string{"alice", "bob", "Ζωή", "Дмитрий", "さくら"}

func draw(s *hud.Screen, st *hud.State) *image.RGBA { return render.New().Draw(s, s.Layout(st), st) }

// after gives the screen that these inputs leave.
func after(st *hud.State, inputs ...hud.Input) *hud.Screen {
	s := hud.NewScreen()
	for _, in := range inputs {
		s.Input(in, st)
	}
	return s
}

func press(key hud.Key) hud.Input { return hud.Input{Kind: hud.Press, Key: key} }
func wheel(steps int) hud.Input   { return hud.Input{Kind: hud.Wheel, Steps: steps} }
func mouse(x, y int) hud.Input {
	return hud.Input{Kind: hud.Mouse, X: x * hud.Subpixels, Y: y * hud.Subpixels}
}

func resize(w, h, scale int) hud.Input {
	return hud.Input{Kind: hud.Resize, Width: w, Height: h, Scale: scale}
}

type picture struct {
	name   string
	state  *hud.State
	inputs []hud.Input
}

func gallery() []picture {
	busy, long := hudtest.Busy(crew...).State, hudtest.Busy(hudtest.LongNames[:]...).State
	long.Net.Notice = "desync at tick 120: the host's tanks and drones differ from ours"

	settings := sim.DefaultSettings()
	start := hudtest.New(settings, 0, "alice")
	dead := hudtest.New(settings, 1, crew...)
	dead.Step(sim.Order{Seat: 1, Kind: sim.OrderDestroy})
	dead.Wait(2 * time.Second)
	watching := hudtest.New(settings, sim.NoSeat, crew...)

	over := hudtest.Busy(crew...)
	over.View.Outcome = sim.Outcome{Over: true, Winner: 2}
	for i := range over.View.Roster {
		s := &over.View.Roster[i]
		s.Kills, s.Deaths = int32(i*7%15), int32(i*3%5)
		s.Score = 100*s.Kills + 25*s.Deaths
	}
	waiting := hudtest.Lobby(crew...)
	waiting.Lobby.Want = 6
	stuck := hudtest.Lobby(hudtest.LongNames[:]...)
	stuck.Lobby.Problem = "The introducer has not answered for 10 s. Check its address, or name a peer with --peer."

	type in = []hud.Input
	return []picture{
		{"start", start.State, nil},
		{"busy", busy, in{mouse(760, 560)}},
		{"close", busy, in{wheel(3)}},
		{"far", busy, in{wheel(-2), mouse(700, 500), press(hud.RightButton)}},
		{"whole", busy, in{wheel(-5)}},
		{"dense", busy, in{resize(1001, 667, 1500)}},
		{"small", long, in{resize(640, 480, 1000)}},
		{"small-help", long, in{resize(640, 480, 1083), press("tab"), press("2")}},
		{"help-chat", long, in{press("tab"), press("enter"), {Kind: hud.Typed, Text: "привет, καλημέρα, こんにちは"}}},
		{"names", long, in{wheel(-1), press("s")}},
		{"dead", dead.State, in{wheel(1)}},
		{"watching", watching.State, nil},
		{"over", over.State, in{wheel(-2)}},
		{"lobby", waiting, nil},
		{"small-lobby", stuck, in{resize(640, 480, 1000)}},
	}
}

// The hashes hold on every CPU. After a change to the art or the rules, look at
// the frames that -frames DIR saves, and then run with -update.
func TestGallery(t *testing.T) {
	var got strings.Builder
	var cells []render.Cell
	note := func(name string, img *image.RGBA) {
		if !img.Opaque() {
			t.Errorf("%s is not opaque", name)
		}
		fmt.Fprintf(&got, "%s %016x\n", name, xxhash.Sum64(img.Pix))
		save(t, name, img)
	}
	for _, p := range gallery() {
		img := draw(after(p.state, p.inputs...), p.state)
		note(p.name, img)
		cells = append(cells, render.Cell{Caption: p.name, Frame: img})
	}
	cells[3].Frame = nil
	note("sheet", new(render.Sheet).Draw(image.Pt(1200, 740), 1000, cells[:4], "tick 165, paused"))

	const path = "testdata/gallery.txt"
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Fields(string(want)), strings.Fields(got.String())); diff != "" {
		t.Errorf("frames changed; see them with -frames DIR, and accept them with -update:\n%s", diff)
	}
}

func save(t *testing.T, name string, img *image.RGBA) {
	if *frames == "" {
		return
	}
	var b bytes.Buffer
	if err := png.Encode(&b, img); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(*frames, name+".png"), b.Bytes(), 0o644); err != nil {
		t.Fatal(err)
	}
}
