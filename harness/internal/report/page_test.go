package report_test

import "testing"

func TestPageInChromium(t *testing.T) { testPage(t, startChromium(t)) }

func TestPageInFirefox(t *testing.T) {
	if testing.Short() {
		t.Skip("`make stress` runs it")
	}
	testPage(t, startFirefox(t))
}

func testPage(t *testing.T, browser *browser) {
	run := redRun(t)
	run.report.Run.UnusedGoldens = []string{"golden/three_peers/old.png"}
	red := run.write().dir
	t.Run("failed frame", func(t *testing.T) { failedFrame(open(t, browser, red, 1440, 1100)) })
	t.Run("desync", func(t *testing.T) { desyncAndClock(open(t, browser, red, 1440, 1900)) })
	t.Run("hostile text", func(t *testing.T) { hostileText(open(t, browser, hostileRun(t).dir, 1100, 1600)) })
	if testing.Short() {
		return // each view costs over a second of CPU, so `make stress` has the rest
	}
	t.Run("filters", func(t *testing.T) { filters(open(t, browser, red, 1440, 1000)) })
	t.Run("narrow", func(t *testing.T) { narrow(open(t, browser, red, 390, 2200)) })
	stepped := steppedRun(t).dir
	for name, test := range map[string]func(tab){
		"steps": stepView, "plots": plotsOfADeadPeer, "log": longLog, "links": linksAndHistory, "keyboard": byKeyboard, "review": review, "metric": metricNearItsBound,
	} {
		t.Run(name, func(t *testing.T) { test(open(t, browser, stepped, 1440, 1300)) })
	}
	t.Run("served", func(t *testing.T) { served(t, browser, stepped) })
	t.Run("phone", func(t *testing.T) { onAPhone(open(t, browser, stepped, 390, 1500)) })
	experiment := experimentRun(t, 2).against(experimentRun(t, 0)).write().dir
	t.Run("experiment", func(t *testing.T) { experimentPage(open(t, browser, experiment, 1440, 3000), "experiment") })
	t.Run("experiment on a phone", func(t *testing.T) { experimentPage(open(t, browser, experiment, 390, 3000), "experiment-narrow") })
	t.Run("sweep of 5000", func(t *testing.T) { largeSweep(t, browser) })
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
		p.expect(`[...document.querySelectorAll(".stage img")].map(i => i.naturalWidth && i.src.match(/-(\w+)\.png$/)[1])`, shown)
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
	p.expectCount(".plot polyline", 16) // bob's are cut where he was down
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
	p.expectCount(".plot polyline", 12)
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
	p.click(".back")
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

func largeSweep(t *testing.T, browser *browser) {
	s := sweepRun(t, 5000, 96).against(sweepRun(t, 90, 80))
	p := open(t, browser, s.write().dir, 1440, 1400)
	p.expectText("main", "desync in tanks")
	p.expectText("main", "2% 100 of 5,000")
	// However long the run, the page draws only what is near the reader.
	p.expect(`document.querySelectorAll("*").length < 2000`, true)
	p.look("sweep")
	p.click("main td a")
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
