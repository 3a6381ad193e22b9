package report_test

import (
	"encoding/json"
	"fmt"
	"image"
	"image/draw"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func sampleSteps(t testing.TB, rec *record.Recorder) *result.Steps {
	steps := &result.Steps{Calls: []result.Step{
		{Line: 4, To: 2.5, Call: "lab:start()"},
		{Line: 5, From: 3, To: 3, Call: "alice:click_tile(12, 8)", Moment: 1, Pointer: &result.Pointer{Peer: "alice", X: 0.25, Y: 0.5}},
		{Line: 6, From: 3, To: 14, Call: `lab:wait("11s")`, Moment: 3},
		{Line: 6, From: 14, To: 14, Result: "desync finding", Failed: true, Failure: true, Moment: 3},
		{Line: 7, From: 20, To: 20, Call: "alice:seat()", Result: "1", Moment: 3, Stale: true, Gap: 12},
	}}
	for i, at := range []result.Seconds{2.5, 3, 9, 14} {
		moment := result.Moment{At: at, Tick: result.Tick(20 * at)}
		for _, peer := range []string{"host", "alice", "bob"} {
			data, err := new(pictures.Resizer).JPEG(sampleFrame(60, 100*i).Image, 800)
			must(t, err)
			path := rec.Keep(fmt.Sprintf("step-%d-%s.jpg", i, peer), "step", data)
			moment.Peers = append(moment.Peers, result.PeerView{Peer: peer, Label: "playing", State: fmt.Sprint("armor ", 100-i), Path: path, Width: 800, Height: 480})
		}
		steps.Moments = append(steps.Moments, moment)
	}
	return steps
}

// steppedRun has a failure with steps and a long log, three failed frames, and 200 tests that pass.
func steppedRun(t testing.TB) *sample {
	s := newSample(t)
	s.run("a desync #net", 1, func(rec *record.Recorder) error {
		observe(rec, "snapshot applied")
		var logs []result.LogLine
		for n := range 20_000 {
			logs = append(logs, result.LogLine{At: result.Seconds(n) / 1000, Peer: "bob", Level: "info", Text: fmt.Sprint("line ", n)})
		}
		found := desync
		found.At = 14
		rec.SetLogs(logs)
		rec.SetFindings([]result.Finding{found})
		rec.SetSteps(sampleSteps(t, rec))
		return rec.Metric("load", result.Metric{Value: 1000.4, Max: new(1000.0)})
	})
	wide := sampleFrame(60, 300)
	draw.Draw(wide.Image, image.Rect(20, 20, 280, 30), image.White, image.Point{}, draw.Src)
	for i, frame := range []golden.Frame{sampleFrame(61, 300), sampleFrame(62, 300), wide} {
		name := []string{"one", "it's two", "wide"}[i]
		_, err := golden.Store{Dir: s.store.Dir, Script: s.store.Script, Update: true}.CheckFrame(name, sampleFrame(60, 300), golden.FrameOptions{})
		must(t, err)
		s.run("frame "+name+" #network", 1, func(rec *record.Recorder) error { return rec.ExpectFrame(name, frame, golden.FrameOptions{}) })
	}
	for i := range 200 {
		s.run(fmt.Sprint("passes ", i), 1, func(*record.Recorder) error { return nil })
	}
	return s.write()
}

const shownScreens = `$$(".screen img").map(i => i.naturalWidth && i.src.match(/step-(.*)\.jpg/)[1])`

func stepView(p tab) {
	p.visit("#test=0")
	p.expectText(".call[aria-selected]", "The failure")
	p.expect(shownScreens, "3-host,3-alice,3-bob")
	p.expectText(".peer-card:last-child .tail", "line 14000")
	p.click("#step-1")
	p.expect(shownScreens, "1-host,1-alice,1-bob")
	p.expectText(".state", "armor 99")
	p.expect(`(e => e.closest("figure").textContent.slice(0, 5) + Math.round(100 * e.offsetLeft / e.parentElement.offsetWidth))($(".pointer"))`, "alice25")
	p.look("steps")
	p.hover(".track", 0.5)
	p.expect(shownScreens, "2-host,2-alice,2-bob")
	p.hover(".moment", 0.5)
	p.expect(shownScreens, "1-host,1-alice,1-bob")
	p.drag(".track", 0.5, 0.5)
	p.expectText(".call[aria-selected]", "lab:wait")
	p.typeIn(".calls", keyDown+keyDown)
	p.expectText(".call[aria-selected]", "12 calls left out")
	p.expectText(".moment", "the last screens kept before 20.000 s")
	p.click("#theme")
	p.click("#step-3")
	p.look("steps-dark")
}

func plotsOfADeadPeer(p tab) {
	p.visit("#test=0")
	// Bob is down from 6 s to 8 s of 20.
	p.expect(`$$(".plot:first-child polyline").filter(l => l.points[0].x < 35 && l.points[l.points.length - 1].x > 35).length`, 2)
	p.hover(".area", 0.35)
	p.expectText("#tip", "bob  down")
	p.drag(".area", 0.5, 0.6)
	p.drag(".area", 0.3, 0.4)
	p.expect(`$$(".plot:first-child polyline").filter(l => [...l.points].every(p => p.y >= 0 && p.y <= 100) && l.points[0].x <= 0 && l.getBBox().width >= 100).length`, 3)
	p.look("zoomed")
}

func longLog(p tab) {
	p.visit("#test=0")
	p.typeIn(".controls input", "nothing has this")
	p.typeIn(".to-log", keyEnter)
	p.expectText(".entry.picked", "line 14000")
	p.expectText(".log .gap", "lines left out from 0.500 s on")
	p.expect(`document.activeElement.className`, "log")
	p.look("log")
	p.drag(".track", 0.3, 0.3)
	p.expectCount(".gap.picked", 1)
}

func linksAndHistory(p tab) {
	p.click(".row.failed + .row.failed")
	p.expect("document.title", "✕ frame one #network · treadlab")
	link := p.get("location.hash")
	p.typeIn("#search", "#net")
	p.expect(`$$("#list .row:not(.summary) .name").map(e => e.textContent)`, "a desync #net")
	p.get("history.back()")
	p.expectText("h1", "frame one")

	later := newSample(p.TB)
	for _, name := range []string{"new", "newer", "frame one #network"} {
		later.run(name, 1, func(*record.Recorder) error { return nil })
	}
	p = open(p.TB, p.browser, later.write().dir, 1440, 800)
	p.visit(link)
	p.expectText("h1", "frame one")
	p.visit("#test=t0")
	p.expectText(".notice", "does not have the test")
}

func byKeyboard(p tab) {
	const focused = "document.activeElement.dataset.key"
	p.visit("#test=1")
	p.typeIn("#search", keyTab+keyUp+keyEnter)
	p.expectText("h1", "a desync")
	for tabs := 0; p.get(focused) != "Timeline of host"; tabs++ {
		if p.keys(keyTab); tabs > 30 {
			p.Fatal("30 tabs do not reach the timeline")
		}
	}
	p.keys(keyHome + strings.Repeat(keyRight, 25))
	p.expect(shownScreens, "2-host,2-alice,2-bob")
	p.keys("+")
	p.expectText(".controls", "5.000 s to 15.000 s")
	p.expect(focused, "Timeline of host")
	p.typeIn(".timeline button", keyEnter)
	p.expect(focused, "Timeline of host")
	p.typeIn(".area", keyRight)
	p.expectText("#tip", "alice")
	p.typeIn("[aria-pressed]", keyEnter)
	p.expect(focused+" + document.activeElement.ariaPressed", "peer hostfalse")
	p.typeIn("#statuses .failed", keyEnter)
	p.expectCount("#list .row", 5)
	p.expect(focused, "failed")
}

func review(p tab) {
	p.expect(`$$(".group .title").map(e => e.textContent).join("|")`, "2 frames, only in net: rtt|1 frame, pixels in no panel")
	p.click(".group .title input")
	p.expectText(".accept code", ` 'three_peers/it'\''s two.png' three_peers/one.png`)
	p.look("review")
	p.click(".row.failed:nth-child(5)")
	p.expectText("h1", "frame wide")
	p.click(".members input")
	p.expectText(".accept", "Accept 3")
	p.expect(closeUpsAtRealSize, true)
}

func served(t *testing.T, b *browser, dir string) {
	var r struct{ Run result.Run }
	must(t, json.Unmarshal([]byte(read(t, dir, report.JSONFile)), &r))
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	p := openURL(t, b, server.URL+"/", 1440, 1300)
	p.visit("#test=1")
	p.expect(`$(".stage img").naturalWidth && $(".stage img").src.split("?")[1]`, r.Run.ID)
	p.click(".members input")
	p.expectText(".accept code", "treadlab accept --run "+r.Run.ID+" --report "+filepath.ToSlash(dir))
	p.look("served")
}

const closeUpsAtRealSize = `(all => all.length > 0 && all.every(e => e.clientWidth >= e.viewBox.baseVal.width))($$(".closeup svg").filter(e => e.checkVisibility()))`

func metricNearItsBound(p tab) {
	p.visit("#test=0")
	p.expectText(".tile.bad", "1000.4at most 1000")
}

func onAPhone(p tab) {
	p.visit("#test=3")
	p.expect(closeUpsAtRealSize, true)
	p.tap(".zoom input")
	for _, view := range []string{"Diff", "Actual", "Side by side", "Slider"} {
		p.tap(`[data-view="` + view + `"]`)
		p.expect(`$("[aria-selected=true]").dataset.view`, view)
		p.expect(`$(".stage").scrollWidth >= 800`, true)
		// What is under a finger must leave a sideways swipe to the browser.
		p.expect(`(e => (e.scrollIntoView({block: "center"}), getComputedStyle(document.elementFromPoint(200, e.getBoundingClientRect().top + 100)).touchAction))($(".stage"))`, "auto")
	}
	p.look("phone-frame")
	p.visit("#test=0")
	p.tap("#step-1")
	p.expectCount(".pointer", 1)
	p.look("phone-steps")
	p.tap(".to-log")
	p.expectText(".entry.picked", "line 14000")
}
