package render_test

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/render"
)

var (
	frames = flag.String("frames", "", "save the gallery's frames in this folder")
	update = flag.Bool("update", false, "rewrite the gallery's hashes")
)

var crew = []string{"alice", "bob", "Ζωή", "Дмитрий", "さくら"}

func draw(s *hud.Screen, st *hud.State) *image.RGBA { return render.New().Draw(s, s.Layout(st), st) }

var (
	after  = hudtest.After
	press  = hudtest.Press
	wheel  = hudtest.Wheel
	mouse  = hudtest.Mouse
	resize = hudtest.Resize
)

type picture struct {
	name   string
	state  *hud.State
	inputs []hud.Input
}

func gallery() []picture {
	busy, long := hudtest.Busy(crew...), hudtest.Busy(hudtest.LongNames[:]...)
	long.Net.Notice = "desync at tick 120: the host's tanks and drones differ from ours"

	waiting := hudtest.Lobby(crew...)
	waiting.Lobby.Want = 6
	stuck := hudtest.Lobby(hudtest.LongNames[:]...)
	stuck.Lobby.Problem = "The introducer has not answered for 10 s. Check its address, or name a peer with --peer."

	type in = []hud.Input
	return []picture{
		{"start", hudtest.Start(8, "alice"), nil},
		{"busy", busy, in{mouse(760, 560)}},
		{"close", busy, in{wheel(3)}},
		{"far", busy, in{wheel(-2), mouse(700, 500), press(hud.RightButton)}},
		{"whole", busy, in{wheel(-5)}},
		{"dense", busy, in{resize(1001, 667, 1500)}},
		{"wide", busy, in{resize(1920, 1080, 1000)}},
		{"small", long, in{resize(640, 480, 1000)}},
		{"small-help", long, in{resize(640, 480, 1083), press("tab"), press("2")}},
		{"help-chat", long, in{press("tab"), press("enter"), hudtest.Typed("привет, καλημέρα, こんにちは")}},
		{"names", long, in{wheel(-1), press("s")}},
		{"dead", hudtest.Dead(crew...), in{wheel(1)}},
		{"watching", hudtest.Seatless(crew...), nil},
		{"over", hudtest.Over(crew...), in{wheel(-2)}},
		{"lobby", waiting, nil},
		{"small-lobby", stuck, in{resize(640, 480, 1000)}},
	}
}

// The hashes hold on every CPU. After a change to the art, look at the frames
// that -frames DIR saves, and then run with -update.
func TestGallery(t *testing.T) {
	got := map[string]string{}
	var lines strings.Builder
	note := func(name string, img *image.RGBA) {
		if !img.Opaque() {
			t.Errorf("%s is not opaque", name)
		}
		fmt.Fprintln(&lines, name, hash(img))
		got[name] = hash(img)
		save(t, name, img)
	}
	for _, p := range gallery() {
		note(p.name, draw(after(p.state, p.inputs...), p.state))
	}

	if *update {
		if err := os.WriteFile(galleryFile, []byte(lines.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if diff := cmp.Diff(galleryHashes(t), got); diff != "" {
		t.Errorf("frames changed; see them with -frames DIR, and accept them with -update:\n%s", diff)
	}
}

const galleryFile = "testdata/gallery.txt"

func hash(img *image.RGBA) string { return fmt.Sprintf("%016x", xxhash.Sum64(img.Pix)) }

func galleryHashes(t *testing.T) map[string]string {
	text, err := os.ReadFile(galleryFile)
	if err != nil {
		t.Fatal(err)
	}
	hashes := map[string]string{}
	for pair := range slices.Chunk(strings.Fields(string(text)), 2) {
		hashes[pair[0]] = pair[1]
	}
	return hashes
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
