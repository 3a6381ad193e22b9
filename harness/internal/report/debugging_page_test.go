package report_test

import (
	"fmt"
	"image"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// lastWords is a line of the log that has the cause at its end.
const lastWords = "the listener stopped while it was handing the world to a witness, and said: address already in use"

// sampleSteps goes on after its failure at 14 s. The host is down by its last moment.
func sampleSteps(t testing.TB, rec *record.Recorder) *result.Steps {
	steps := &result.Steps{Calls: []result.Step{
		{Line: 4, To: 2.5, Call: "lab:start()"},
		{Line: 5, From: 3, To: 3, Call: "alice:click_tile(12, 8)", Moment: 1, Pointer: &result.Pointer{Peer: "alice", X: 0.25, Y: 0.5}},
		{Line: 6, From: 3, To: 20, Call: `lab:wait("17s")`, Moment: 4},
		{Line: 6, From: 14, To: 14, Result: "desync finding", Failed: true, Failure: true, Moment: 3},
		{Line: 7, From: 20, To: 20, Call: "alice:seat()", Result: "1", Moment: 4, Stale: true, Gap: 12},
	}}
	for i, at := range []result.Seconds{2.5, 3, 9, 14, 17} {
		moment := result.Moment{At: at, Tick: result.Tick(20 * at)}
		for _, peer := range []string{"host", "alice", "bob"} {
			data, err := new(pictures.Resizer).JPEG(sampleFrame(60, 100*i).Image, 800)
			must(t, err)
			path := rec.Keep(fmt.Sprintf("step-%d-%s.jpg", i, peer), "step", data)
			moment.Peers = append(moment.Peers, result.PeerView{Peer: peer, Label: "playing", State: fmt.Sprint("armor ", 100-i), Path: path, Width: 800, Height: 480})
		}
		steps.Moments = append(steps.Moments, moment)
	}
	steps.Moments[4].Peers[0] = result.PeerView{Peer: "host", Label: "down"}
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
		rec.SetLogs(append(logs, result.LogLine{At: 13.99, Peer: "host", Level: "error", Text: lastWords}))
		rec.SetFindings(slices.Repeat([]result.Finding{found}, 6))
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

const shownScreens = `$$(".screen:not([hidden]) img").map(i => i.naturalWidth && i.src.match(/step-(.*)\.jpg/)[1])`

func stepView(p tab) {
	p.expectText(".tile.bad", "1000.4at most 1000")
	p.expectText(".call[aria-selected]", "The failure")
	p.expect(shownScreens, "3-host,3-alice,3-bob")
	p.expectText(".peer-card:last-child .tail", "line 14000")
	p.click("#step-1")
	p.expect(shownScreens, "1-host,1-alice,1-bob")
	p.expectText(".state", "armor 99")
	p.expect(`(e => e.closest("figure").textContent.slice(0, 5) + Math.round(100 * e.offsetLeft / e.parentElement.offsetWidth))($(".pointer:not([hidden])"))`, "alice25")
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

const (
	rttPlot    = `[aria-label="Plot of rtt"]`
	chosenCall = ".call[aria-selected]"
)

func stepsHoldStill(p tab) {
	const places = `[$("main").scrollTop, $("main").scrollHeight, $$(".peer-card").map(e => [e.querySelector("b").textContent, e.offsetLeft, e.offsetTop])]`
	p.hover(rttPlot, 0.5)
	p.expect(shownScreens, "2-host,2-alice,2-bob")
	before := p.get(places)
	p.hover(rttPlot, 0.9)
	p.expect(shownScreens, "4-alice,4-bob")
	p.expect(places, before)
	p.expectTip("alice")

	// Of 20 s, bob is down from 6 s to 8 s. Alice is frozen from 11 s to 12 s, and in the lobby from 16 s to 17 s.
	crossing := func(x int) string {
		return fmt.Sprintf(`$$('%s polyline').filter(l => l.points[0].x < %d && l.points[l.points.length - 1].x > %[2]d).length`, rttPlot, x)
	}
	for x, says := range map[int]string{35: "bob  down", 58: "alice  not measured (frozen)", 83: "alice  not measured (lobby)"} {
		p.expect(crossing(x), 2)
		p.hover(rttPlot, float64(x)/100)
		p.expectTip(says)
	}
	p.drag(rttPlot, 0.99, 0.99)
	p.expectInSight(`$(".picked")`)

	p.drag(".track", 0.9, 0.9)
	p.expectText(chosenCall, "lab:wait")
	p.expect(shownScreens, "4-alice,4-bob")
	p.drag(`[aria-label="Timeline of bob"]`, 0.703, 0.703)
	p.expectText(chosenCall, "The failure")
	p.expect(shownScreens, "3-host,3-alice,3-bob")

	p.expectText(".tail div:last-child", lastWords)
	p.expect(`(e => (e.scrollIntoView({block: "center"}), e.scrollWidth <= e.clientWidth))($(".tail"))`, true)
	p.expectInSight(`$(".tail div:last-child")`)
	p.click(".peer-card button")
	p.expectText(".picked", lastWords)
	p.expectInSight(`$(".picked")`)

	p.drag(rttPlot, 0.2, 0.25)
	p.drag(rttPlot, 0.3, 0.4)
	p.expect(`$$(".plot:first-child polyline").filter(l => [...l.points].every(p => p.y >= 0 && p.y <= 100) && l.points[0].x <= 0 && l.getBBox().width >= 100).length`, 3)
	p.look("zoomed")
}

func backAndReload(p tab) {
	p.click("#theme")
	p.click(".row.failed + .row.failed")
	p.click(".frame .title input")
	p.click(".row.failed")
	p.click(`[aria-label="Findings"] summary`)
	p.expectCount(".card.finding", 6)
	p.drag(".track", 0.5, 0.5) // the lane has the focus as the screen is clicked
	p.moveTo(".screen", 0.5)
	top := p.get(`Math.round($("main").scrollTop)`)
	p.click(".screen")
	p.expect("location.pathname.endsWith('step-2-host.jpg') && document.readyState", "complete")
	for _, comeBack := range []func(){p.back, p.reload} {
		comeBack()
		p.expectText(chosenCall, "lab:wait")
		p.expect(shownScreens, "2-host,2-alice,2-bob")
		p.expectCount("details[open] .finding", 1)
		p.expect(`Math.round($("main").scrollTop)`, top)
		p.expect(`getComputedStyle(document.body).colorScheme`, "dark")
	}
	p.click("#list .summary")
	p.expect(`$$(".members input").map(e => e.checked)`, "true,false,false")
	p.expectText(".accept", "Accept 1")
}

func longLog(p tab) {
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
	p.back()
	p.expectText("h1", "frame one")

	later := newSample(p.TB)
	for _, name := range []string{"new", "newer", "frame one #network"} {
		later.run(name, 1, func(*record.Recorder) error { return nil })
	}
	name := p.name + "-later.html" // both browsers have this folder
	must(p, os.WriteFile(filepath.Join(p.dir, name), []byte(read(p, later.write().dir, "index.html")), 0o644))
	p.page = strings.Replace(p.page, "index.html", name, 1)
	p.visit(link)
	p.expectText("h1", "frame one")
	p.visit("#test=t0")
	p.expectText(".notice", "does not have the test")
}

func byKeyboard(p tab) {
	const focused = "document.activeElement.dataset.key"
	p.keys(keyPageDown)
	p.expect(`$("main").scrollTop > 400`, true)
	p.typeIn(".jumps button:nth-child(2)", keyEnter+keyTab)
	p.expect(focused, "Timeline of host")
	p.keys(keyHome + strings.Repeat(keyRight, 25))
	p.expect(shownScreens, "2-host,2-alice,2-bob")
	// Alice's marks are at 3 s and 9 s, between two strides of 0.4 s.
	p.keys(keyTab + strings.Repeat(keyLeft, 3))
	p.expect("document.activeElement.ariaValueNow", 9)
	p.keys(keyHome + strings.Repeat(keyRight, 8))
	p.expect("document.activeElement.ariaValueNow", 3)
	p.keys("+")
	p.expectText(".controls", "0.000 s to 8.000 s")
	p.expect(focused, "Timeline of alice")
	p.get(`$("main").scrollBy(0, $(".track").getBoundingClientRect().top - $(".jumps").getBoundingClientRect().top - 8)`)
	p.keys(keyTab, keyShift)
	p.expect(focused, "Timeline of host")
	p.expectInSight("document.activeElement")
	p.typeIn(".timeline button", keyEnter)
	p.expect(focused, "Timeline of host")
	p.typeIn(".area", keyRight)
	p.expectTip("alice")
	p.typeIn("[aria-pressed]", keyEnter)
	p.expect(focused+" + document.activeElement.ariaPressed", "peer hostfalse")
	p.typeIn("#statuses .failed", keyEnter)
	p.expectCount("#list .row", 5)
	p.expect(focused, "failed")
	p.typeIn("#search", keyTab+keyDown+keyEnter)
	p.expectText("h1", "frame one")
}

func tapsOnAPhone(p tab) {
	units := map[string]string{"rtt": "ms", "loss": "%", "bandwidth in": "kB/s", "bandwidth out": "kB/s"}
	for i, name := range []string{"rtt", "loss", "bandwidth in", "bandwidth out", "rtt", "loss"} {
		p.point("touch", p.moveTo(fmt.Sprintf(`[aria-label="Plot of %s"]`, name), []float64{0.5, 0.9}[i%2]), down, up)
		p.expect("document.activeElement.ariaLabel", "Plot of "+name) // the last plot has lost the focus by now
		p.expect(`/^\d+\.\d+ shost  [\d.]+ ?(\S+?)alice/.exec($("#tip:not([hidden])").textContent)[1]`, units[name])
	}
	p.point("touch", p.moveTo(rttPlot, 0.7), down, up)
	p.expectTip("bob line 14000")
	p.tap("#step-1")
	p.expectCount(".pointer:not([hidden])", 1)
	p.look("phone-steps")
	p.tap(".to-log")
	p.expectText(".entry.picked", "line 14000")
}

const closeUpsAtRealSize = `(all => all.length > 0 && all.every(e => e.clientWidth >= e.viewBox.baseVal.width))($$(".closeup svg").filter(e => e.checkVisibility()))`

func framesOnAPhone(p tab) {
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
}
