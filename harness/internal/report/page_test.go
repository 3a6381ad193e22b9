package report_test

import (
	"sync"
	"testing"
)

// A pageCase is something that a reader does with a report.
type pageCase struct {
	name  string
	dir   func() string
	hash  string
	width int
	test  func(tab)
}

const wide, phone = 1200, 390

// TestPage goes through each case in both browsers: from disk in one, and from a server in the other.
func TestPage(t *testing.T) {
	once := func(run func(testing.TB) *sample) func() string {
		return sync.OnceValue(func() string { return run(t).dir })
	}
	red := once(func(t testing.TB) *sample {
		s := redRun(t)
		s.report.Run.UnusedGoldens = []string{"golden/three_peers/old.png"}
		return s.write()
	})
	stepped, scores, study, hunt := once(steppedRun), once(scoredRun), once(studyRun), once(huntRun)
	treadlab := sync.OnceValues(func() (string, error) { return buildTreadlab(t.TempDir()) })
	// These depend on where the page lies: they go back, store, copy or download. So each browser has them in both ways.
	placed := []pageCase{
		{"from a figure to its seed", scores, "", wide, figureToSeed},
		{"regions of frames", once(regionsRun), "#test=0", wide, regionsOfFrames},
		{"back and reload", stepped, "#test=0", wide, backAndReload},
		{"accept", func() string { return reviewRun(t).dir }, "", wide, func(p tab) { acceptTicked(p, treadlab) }},
	}
	const quick = 3 // each case costs about a second of CPU, so `make stress` has the rest
	all := append([]pageCase{
		{"hostile text", once(hostileRun), "", wide, hostileText},
		{"hunt", hunt, "", wide, huntPage},
		{"three parameters", study, "", phone, threeParameters},
		{"a sweep on a phone", scores, "", phone, sweepOnAPhone},
		{"steps hold still", stepped, "#test=0", wide, stepsHoldStill},
		{"keyboard", stepped, "#test=0", wide, byKeyboard},
		{"taps", stepped, "#test=0", phone, tapsOnAPhone},
		{"failed frame", red, "", wide, failedFrame},
		{"desync", red, "", wide, desyncAndClock},
		{"filters", red, "", wide, filters},
		{"narrow", red, "", phone, narrow},
		{"steps", stepped, "#test=0", wide, stepView},
		{"crowd", once(crowdRun), "#test=0", wide, crowdPage},
		{"region of a step", stepped, "#test=0", wide, regionOfAStep},
		{"log", stepped, "#test=0", wide, longLog},
		{"links", stepped, "", wide, linksAndHistory},
		{"frames on a phone", stepped, "#test=3", phone, framesOnAPhone},
		{"experiment", once(func(t testing.TB) *sample { return experimentRun(t, 2).against(experimentRun(t, 0)).write() }), "", wide, experimentPage},
		{"sweep of 5000", once(func(t testing.TB) *sample { return sweepRun(t, 5000, 96).against(sweepRun(t, 90, 80)).write() }), "", wide, largeSweep},
	}, placed...)
	run := func(t *testing.T, b *browser, where string, at site, cases []pageCase) {
		for _, c := range cases {
			t.Run(where+"/"+c.name, func(t *testing.T) { c.test(open(t, b, at, c.dir(), c.hash, c.width)) })
		}
	}
	t.Run("chromium", func(t *testing.T) {
		t.Parallel()
		b := startChromium(t)
		if testing.Short() {
			run(t, b, "disk", onDisk, all[:quick])
			return
		}
		run(t, b, "disk", onDisk, all)
		run(t, b, "served", served, placed)
	})
	t.Run("firefox", func(t *testing.T) {
		if testing.Short() {
			t.Skip("`make stress` runs it")
		}
		t.Parallel()
		b := startFirefox(t)
		run(t, b, "disk", onDisk, placed)
		run(t, b, "served", served, all)
	})
}

func failedFrame(p tab) {
	p.expect(`[...document.querySelectorAll("#list .glyph[role]")].map(g => g.ariaLabel)`, "failed,failed,passed,skipped")
	p.expectText("h1", "three peers elect")
	p.expectText(".message", `net: "rtt 60 ms" became "rtt 210 ms"`)
	p.expectText(".line.failing", `alice:expect_frame("driving")`)
	p.expectCount(".command", 1) // none accepts what is not ticked
	p.expectText(".frame ins", "210")
	p.look("frame")
	for view, shown := range map[string]string{"Diff": "diff", "Actual": "actual", "Expected": "expected", "Side by side": "expected,actual"} {
		p.click(`[data-view="` + view + `"]`)
		p.expect(`[...document.querySelectorAll(".stage img")].map(i => i.naturalWidth && i.src.match(/-(\w+)\.png/)[1])`, shown)
	}
	p.click(`[data-view="Slider"]`)
	p.look("slider")
	p.drag(".slider", 0.5, 0.8)
	p.expect(`Math.round(100 * document.querySelector(".handle").offsetLeft / document.querySelector(".slider").offsetWidth)`, 80)
	p.expect(`/^inset\(0px (19\.5|20|20\.5)%/.test(getComputedStyle(document.querySelector(".layer.left")).clipPath)`, true)
	p.click("#theme")
	p.expect(`getComputedStyle(document.body).colorScheme`, "dark")
	p.look("slider-dark")
}

func desyncAndClock(p tab) {
	p.keys("j")
	p.expectText(".finding.bad", "tanks[0].armor4035")
	p.expectCount(".command", 1)
	p.expectCount(".track", 3)
	p.expectCount(".plot polyline", 18) // bob's are cut where he was down, and alice's round trip twice
	p.expectText(".matrix", "60 ms4% lost")
	p.expectText(".matrix .bad", "no answer")
	p.expectText(".controls", "300 lines")
	p.look("desync")
	p.drag(".track", 0.254, 0.504)
	p.expectText(".controls", "75 of 300 lines")
	p.click(".timeline button")
	p.typeIn(".controls input", "n=77")
	p.expect(`[...document.querySelectorAll(".entry .peer")].map(e => e.textContent)`, "host,alice,bob")
	p.drag(".track", 0.7, 0.7)
	p.expectCount(".entry.picked", 1)
	p.click(".legend [aria-pressed]")
	p.expectCount(".plot polyline", 14)
	p.click("#theme")
	p.look("desync-dark")
}

func filters(p tab) {
	const results = "#list .row:not(.summary)"
	p.click("#statuses .failed")
	p.expectCount(results, 2)
	p.typeIn("#search", "#smoke")
	p.expectCount(results, 1)
	p.click("#statuses .all")
	p.expectCount(results, 2)
	p.typeIn("#search", " -elect")
	p.expectCount(results, 1)
	p.visit(p.get("location.hash"))
	p.expectText(".note", "Alice has a 30 ms link")
	p.expect(`document.querySelector(".gallery img").naturalWidth`, 800)
	p.look("passed")
	p.click("#list .summary")
	p.expectText("h1", "1 passed, 2 failed, 1 skipped")
	p.expectCount(".failures .card", 2)
	p.expectText(".failures", "in net and outside the panels")
	p.expectText(".goldens", "unused golden/three_peers/old.png")
	p.look("summary")
}

func narrow(p tab) {
	p.expect(`document.querySelector("main").checkVisibility()`, false)
	p.look("narrow-list")
	p.click(".row.failed")
	p.expect(`document.querySelector("#list").checkVisibility()`, false)
	p.look("narrow-frame")
	p.click(".back a")
	p.click(".row.failed + .row.failed")
	p.expectCount(".card.finding", 2)
	p.look("narrow-desync")
	p.click("#next")
	p.expectText("h1", "a lone tank")
	p.click("#theme")
	p.look("narrow-passed-dark")
}

func hostileText(p tab) {
	const shown = `</script><img src=//x onerror=alert(1)> ]]> a|b \x1b[31m \x00`
	p.click(".row.failed")
	for _, selector := range []string{"h1", ".message", ".note", ".finding", ".tile", ".entry", ".row.skipped"} {
		p.expectText(selector, shown)
	}
	p.expect(`[...document.images].map(i => (i.scrollIntoView(), i.naturalWidth))`, "2") // it loads lazily
	p.look("hostile")
}

func largeSweep(p tab) {
	p.expectText("main", "desync in tanks")
	p.expectText("main", "2% 100 of 5,000")
	// However long the run, the page draws only what is near the reader.
	p.expect(`document.querySelectorAll("*").length < 2000`, true)
	p.look("sweep")
	p.click(`[aria-label="Failures by cause"] a`)
	p.expectText("#statuses .failed", "100")
	p.expectText(".facts", "seed 50")
	p.click("#statuses .all")
	p.get(`location.hash = "test=4997"`)
	p.expectText("#list [aria-current]", "seed 4998")
	p.expect(`document.querySelectorAll("*").length < 2000`, true)
	p.look("sweep-late")
	p.click(".earlier")
	p.expectText(".earlier", "4,878 above")
	p.get(`location.hash = "q=seed:4999"`)
	p.expectText(".facts", "seed 4999")
	p.expectCount("#list .row.passed", 1)
}
