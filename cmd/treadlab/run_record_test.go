//go:build linux && !nowindow

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// shownPlay reads off the screen which of two peers is being played, from 1, and whether the run is paused.
// The played one has an amber border.
func shownPlay(d *desktop) (peer int, paused bool) {
	const amber = "\x44\xb5\xf5"
	row := d.screenshot().row(370)
	for i, x := range []int{7, 1192} {
		if string(row[4*x:][:3]) == amber {
			peer = i + 1
		}
	}
	_, paused = shownCount(d)
	return peer, paused
}

// playBoth holds a key in each of two peers, marks a golden of each, and ends the recording.
// It waits for the window between any keys whose order matters.
func playBoth(run *scriptRun, d *desktop) {
	sees := func(keys string, peer int, paused bool) {
		d.xdotool(keys)
		run.until(fmt.Sprint("the window has taken: ", keys), func() bool {
			shown, isPaused := shownPlay(d)
			return shown == peer && isPaused == paused
		})
	}
	sees("search --sync --onlyvisible --name ^treadlab:.run windowfocus --sync", 1, false)
	for i, key := range []string{"Up", "Down"} {
		sees(fmt.Sprintf("mousemove %d 400 keydown %s sleep 0.3", 300+600*i, key), i+1, false)
		sees("key F8", i+1, true)
		sees("keyup "+key+" key Return", i+1, false)
		sees("key F7", 2-i, false)
	}
	d.xdotool("key F10")
}

func TestARecordingRepeats(t *testing.T) {
	t.Parallel()
	examples, err := filepath.Abs("../../examples")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ needs, programs, start string }{
		"tanks": {start: `lab:match { grace = "0s" } local first, bob = lab:peer("ann"), lab:peer("bob", { link = link }) lab:start()`},
		"Ebitengine": {"go", fmt.Sprintf("programs.client.go = %q\nprograms.server.go = %q", examples+"/paddles/client", examples+"/paddles/server"), `
			lab:peer("server", { program = "server", args = { "-listen", ":3000" } })
			local first = lab:peer("ann", { program = "client", args = { "-name", "ann", "-connect", "server:3000" } })
			local bob = lab:peer("bob", { program = "client", args = { "-name", "bob", "-connect", "server:3000" }, link = link })`},
		"Godot": {"godot3", `programs.pearls = { command = ["godot3", "--path", "/project/pearls", "--audio-driver", "Dummy"], screen = true }`, `
			local first = lab:peer("ann", { program = "pearls", fps = 10 })
			local bob = lab:peer("bob", { program = "pearls", fps = 10, args = { "--join=ann" }, link = link })
			bob:wait_output("^treadlab%-state", "60s")`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.needs != "" {
				stress(t)
				if _, err := exec.LookPath(c.needs); err != nil {
					t.Skip(c.needs + " is not installed")
				}
			}
			d, project := startDesktop(t, "1200x740"), t.TempDir()
			if err := os.CopyFS(filepath.Join(project, "pearls"), os.DirFS(examples+"/pearls")); err != nil {
				t.Fatal(err)
			}
			start := func(play string, args ...string) *scriptRun {
				script := filepath.Join(project, "play.lua")
				lua := fmt.Sprintf("it('plays', function()\nlocal link = { delay = '40ms', loss = '2%%' }\n%s\nlab:wait('513ms')\n%s\nend)", c.start, play)
				for path, text := range map[string]string{script: lua, filepath.Join(project, "treadlab.toml"): c.programs} {
					if text == "" {
						continue
					}
					if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
						t.Fatal(err)
					}
				}
				return startScripts(t, "", []string{d.display}, append(args, script, "--golden", filepath.Join(project, "golden"), "--timeout", "10m")...)
			}
			unseen := func(play string) ranTest {
				run := start(play)
				<-run.exited // a first build may outlast the patience
				return run.results(exitOK)[0]
			}
			if c.needs == "go" {
				unseen("") // which builds the programs, before anyone waits for a window
			}
			// A new golden that is waited for has --update run the test again, which must not ask for more play.
			const after = "\n" + `bob:expect_frame("end", { within = "50ms" })`
			run := start(`lab:record { save = "duel" }`+after, "--show", "--update", "--steps")
			d.process = run.process
			playBoth(run, d)
			recorded := run.results(exitOK)[0]
			if recorded.Steps.Digest != recorded.Digest {
				t.Errorf("the step view is of the run %q, and not %q", recorded.Steps.Digest, recorded.Digest)
			}
			if !regexp.MustCompile(`(?s)first:\w+\("arrowup".*first:expect_frame\("ann-1"\).*bob:\w+\("arrowdown".*bob:expect_frame\("bob-2"\)`).MatchString(recorded.Output) {
				t.Fatalf("it has printed:\n%s", recorded.Output)
			}
			for _, play := range []string{recorded.Output, `require("duel")(first, bob)`} {
				if again := unseen(play + after); again.Digest != recorded.Digest {
					t.Errorf("the digest is %s, and was %s, with:\n%s", again.Digest, recorded.Digest, play)
				}
			}
		})
	}
}

func TestRecordingIsRefusedBeforeAnyoneHasPlayed(t *testing.T) {
	t.Parallel()
	if got := startScripts(t, `it("x", function() lab:record() end)`, nil, "test.lua").results(exitFailed)[0]; !strings.Contains(got.Error, "run with --show") {
		t.Errorf("without a window: %s", got.Error)
	}
	run, _ := startShow(t, `it("x", function()
  assert.has_error(function() lab:record() end, "no peer has a screen, so there is nothing to play")
  lab:record { save = "../up" }
end)`)
	if got := run.results(exitFailed)[0]; !strings.Contains(got.Error, `and not "../up"`) {
		t.Errorf("with a path: %s", got.Error)
	}
}
