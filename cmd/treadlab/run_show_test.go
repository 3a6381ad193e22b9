//go:build linux && !nowindow

package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// startShow runs lua under --show, on an X server of its own.
func startShow(t *testing.T, lua string, args ...string) (*scriptRun, *desktop) {
	d := startDesktop(t, "1200x740")
	run := startScripts(t, lua, []string{d.display}, append(args, "test.lua", "--show")...)
	d.process = run.process
	return run, d
}

func TestShowNeedsADisplay(t *testing.T) {
	t.Parallel()
	run := startScripts(t, `it("x", function() end)`, []string{"DISPLAY="}, "test.lua", "--show")
	if code := run.wait(); code != exitCannot || !strings.Contains(run.output(), "--show: there is no display") {
		t.Errorf("exit %d", code)
	}
	if _, err := os.Stat(filepath.Join(run.dir, "report")); err == nil {
		t.Error("it began a report")
	}
}

// The waits end between ticks, where a look at a screen would split a held key's
// scrolling in another place, and so round it differently. The clicks put where the
// camera is into the datagrams.
const scrollingScript = `
it("scrolls", function()
  lab:match { seats = 4, grace = "0s", checkpoint = "100ms" }
  local a = lab:peer("a", { pilot = "bot" })
  local b = lab:peer("b", { link = { delay = "20ms", loss = "5%" }, witness = true })
  local c = lab:peer("c", { link = "4g", size = { 800, 600 } })
  lab:start()
  lab:allow("desync")
  b:tamper { section = "tanks", field = "fuel", add = -1 }
  for _, key in ipairs { "a", "s" } do
    b:press(key)
    c:press(key)
  end
  b:wheel(3)
  for i = 1, 150 do
    lab:wait("7ms")
    if i % 5 == 0 then b:click(600, 300) end
  end
  c:freeze("200ms")
  lab:wait("500ms")
  b:expect_frame("b")
  c:expect_frame("c")
  c:kill()
  lab:wait("133ms")
  lab:expect_hashes("all")
end)`

func TestShowChangesNothing(t *testing.T) {
	t.Parallel()
	goldens := t.TempDir()
	unseen := startScripts(t, scrollingScript, nil, "test.lua", "--golden", goldens, "--update").results(exitOK)[0]
	run, _ := startShow(t, scrollingScript, "--golden", goldens)
	seen := run.results(exitOK)[0]
	if seen.Digest != unseen.Digest || len(seen.Findings) == 0 || !reflect.DeepEqual(seen.Findings, unseen.Findings) {
		t.Errorf("shown:\n%+v\nunseen:\n%+v", seen, unseen)
	}
	if seen.Wall < seen.Virtual {
		t.Errorf("%v s of the test went by in %v s", seen.Virtual, seen.Wall)
	}
}

// Four peers count the ticks in binary, each by being down or not.
const countingScript = `
it("counts", function()
  local bits = { lab:peer("1"), lab:peer("2"), lab:peer("4"), lab:peer("8") }
  for tick = 1, 20 * 70 do
    for i, peer in ipairs(bits) do
      local on = math.floor(tick / 2 ^ (i - 1)) % 2 == 1
      if on and peer:phase() == "down" then peer:restart() end
      if not on and peer:phase() ~= "down" then peer:kill() end
    end
    lab:wait_ticks(1)
  end
end)`

// shownCount reads countingScript's count off the screen, and whether it says
// that it is paused. A lobby has a green picture at its top, and the clock is
// amber in a pause.
func shownCount(d *desktop) (count int, paused bool) {
	shot := d.screenshot()
	// warm reports whether a row has a pixel with much more of a channel than of blue.
	warm := func(from, to, y, channel int) bool {
		for x := from; x < to; x++ {
			if bgr := shot.row(y)[4*x:]; int(bgr[channel]) > int(bgr[0])+30 {
				return true
			}
		}
		return false
	}
	for bit := range 4 {
		if x := 150 + bit%2*500; warm(x, x+400, 110+bit/2*340, 1) {
			count |= 1 << bit
		}
	}
	return count, warm(900, 1200, 13, 2)
}

func TestShowPausesStepsAndChangesSpeed(t *testing.T) {
	stress(t)
	t.Parallel()
	run, d := startShow(t, countingScript)
	run.until("the window shows a count", func() bool { n, _ := shownCount(d); return n != 0 && run.processes(workerName, "") != nil })
	d.xdotool("search --sync --onlyvisible --name ^treadlab:.run windowfocus --sync key space")
	run.until("it is paused", func() bool { _, paused := shownCount(d); return paused })
	changeSpeed := func(key string, times int) {
		for range times {
			before := shownClock(d)
			d.xdotool("key " + key)
			run.until("the speed changes", func() bool { return shownClock(d) != before })
		}
	}
	// The viewer takes keys in order, and draws a change of speed. Once a second
	// change shows, all earlier keys have had their effect on a whole picture.
	settledCount := func() (count int, paused bool) {
		changeSpeed("Down", 1)
		changeSpeed("Up", 1)
		return shownCount(d)
	}
	at, _ := settledCount()
	for range 3 {
		d.xdotool("key period")
		at = (at + 1) % 16
		run.until("the count moves on", func() bool { n, _ := shownCount(d); return n == at })
		if n, paused := settledCount(); n != at || !paused {
			t.Fatalf("after a step the count is %d, want %d; paused: %v", n, at, paused)
		}
	}

	changeSpeed("Down", 3)
	began := time.Now()
	d.xdotool("key space")
	run.until("three ticks have passed", func() bool { n, _ := shownCount(d); return (n-at+16)%16 >= 3 })
	if took := time.Since(began); took < 2*8*50*time.Millisecond {
		t.Errorf("at an eighth of real time, three ticks came within %v", took)
	}
	d.xdotool("key space")
	run.until("it is paused again", func() bool { _, paused := shownCount(d); return paused })
	changeSpeed("Up", 8)
	d.xdotool("key space")
	// The script is longer than the patience, so it ends in time only if it is hurried.
	if got := run.results(exitOK)[0]; got.Virtual != 70 {
		t.Errorf("it ran for %v s", got.Virtual)
	}
}

// shownClock is a row of pixels through the window's top bar.
func shownClock(d *desktop) string { return string(d.screenshot().row(13)) }
