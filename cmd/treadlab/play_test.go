//go:build linux && !nowindow

package main

import (
	"image"
	"image/color"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/prefs"
)

func TestPlayWithNoDisplayNamesServe(t *testing.T) {
	enterFolderOf(t, nil)
	t.Setenv("DISPLAY", "")
	expectCommand(t, "play --record-script a.lua --record a.replay", exitCannot, "no display", "`treadlab serve`")
	if files, _ := os.ReadDir("."); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func colours(frame *image.RGBA) int {
	seen := map[color.RGBA]bool{}
	for i := 0; i < len(frame.Pix); i += 4 * 7 {
		seen[color.RGBA{frame.Pix[i], frame.Pix[i+1], frame.Pix[i+2], 0}] = true
	}
	return len(seen)
}

// The tank is driving, so the frame that F12 saves is on the screen only for a
// moment, and a busy machine may need several tries to catch it there.
func TestTheWindowShowsTheRenderersPixels(t *testing.T) {
	t.Parallel()
	d := startPlay(t, "--seed", "7")
	d.xdotool("mousemove 600 600 sleep 0.1 click 1 key 1")
	for n, end := 1, time.Now().Add(patience); time.Now().Before(end); n++ {
		film, frame := d.film("sleep 0.1 key F12 sleep 0.1"), d.savedFrame(n)
		if size := frame.Rect.Size(); size != image.Pt(1200, 740) || colours(frame) < 500 {
			t.Fatalf("the frame is %v, with %d colours", size, colours(frame))
		}
		if slices.ContainsFunc(film, func(s screenshot) bool { return s.shows(frame) }) {
			return
		}
	}
	t.Error("no screenshot had the pixels of a saved frame")
}

func TestARecordedGameEndsOnTheSameHash(t *testing.T) {
	t.Parallel()
	d := startPlay(t, "--record-script", "mine.lua", "--name", `Zoë "Z"`, "--players", "4", "--set", "grace=0")
	d.xdotool("mousemove 600 600 sleep 0.1 click 1 sleep 0.2 key 1 sleep 0.1 mousemove 700 300 key 2 sleep 0.2 click 3 sleep 0.1 key F12")
	d.savedFrame(1)
	if code := d.stop(os.Interrupt); code != exitInterrupted {
		t.Errorf("Ctrl-C gave exit code %d", code)
	}
	script, err := os.ReadFile(filepath.Join(d.dir, "mine.lua"))
	for _, want := range []string{
		`click_tile\(\d+, \d+\) -- move`, `key\("1"\)`, `point_tile\(\d+\.\d\d, \d+\.\d\d\)\s+me:key\("2"\)`, `"right"\) -- fire`,
		`expect_frame\("shot-1"\)`, `assert.equal\("[0-9a-f]{16}", \(lab:hash\(\)\)\)\nend\)`,
	} {
		if !regexp.MustCompile(want).Match(script) {
			t.Errorf("the script lacks %s (%v):\n%s", want, err, script)
		}
	}
	run := startProcess(t, treadlabIn(t, d.dir, "run", "mine.lua", "--update"))
	run.await("1 passed, 0 failed")
	if run.wait() != exitOK {
		t.Errorf("the script does not pass:\n%s", script)
	}
}

func TestASecondRecordingKeepsTheFirstScript(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "mine.lua"), []byte("earlier"), 0o600); err != nil {
		t.Fatal(err)
	}
	d := startPlay(t, "--record-script", filepath.Join(dir, "mine.lua"))
	if code := d.stop(os.Interrupt); code != exitInterrupted {
		t.Errorf("Ctrl-C gave exit code %d", code)
	}
	expectKept(t, filepath.Join(dir, "mine-1.lua"))
}

func TestPlayRefuses(t *testing.T) {
	enterFolderOf(t, map[string]string{"bad/treadlab/player.toml": "version = 1\nvolume = 101"})
	t.Setenv("DISPLAY", "")
	for flags, says := range map[string]string{
		"--tutorial --players 4": "cannot take --players", "--tutorial --lan": "the tutorial is a solo game",
		"--tutorial --record-script a.lua": "cannot record the tutorial", "--mode hard": "recruit",
		"--team mauve": "teams are blue, orange", "--team pink --set teams=2": "no pink team",
	} {
		expectCommand(t, "play --no-beacon --bind 127.0.0.1 "+flags, exitCannot, says)
	}
	t.Setenv(prefs.DirVariable, "bad/treadlab")
	expectCommand(t, "play --no-beacon --bind 127.0.0.1", exitCannot, "player.toml:2: the volume is 101")
}

func TestTheMenuHostsAGameThatIsPlayedTwiceAndRemembersThePlayer(t *testing.T) {
	stress(t)
	t.Parallel()
	d := startPlay(t, "--name", "ann", "--set", "limit=10s", "--players", "2")
	d.keys("Escape Up Up a Up Left Up Return Up Up Return")
	guest := startServe(t, t.TempDir(), "--peer", d.addr(), "--name", "bob")
	guest.await("the match is over")
	d.xdotool("key F5")
	guest.await(`(?s)the match is over.*playing as seat 1`)
	d.keys("F10 Up")
	d.xdotool("key Return")
	if code := d.wait(); code != exitOK {
		t.Errorf("quitting gave exit code %d", code)
	}
	if got, err := prefs.Load(filepath.Join(d.dir, "treadlab", "player.toml")); got != (prefs.Prefs{Name: "anna", Volume: 60}) {
		t.Errorf("it remembers %+v: %v", got, err)
	}
}
