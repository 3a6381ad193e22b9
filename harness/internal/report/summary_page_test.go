package report_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	longLabel     = "a pillbox that its own side had built, and then abandoned to the swarm"
	japaneseLabel = "地雷を踏んで戦車が大破した場合（味方の地雷を含む）"
)

// scoredRun is a sweep of 2,500 seeds against a baseline. Only seed 1,234 scores 800, and only seed 7 fails, with no score.
func scoredRun(t testing.TB) *sample {
	sweep := func(budget float64, weapons int) *sample {
		s := newSample(t)
		s.report.Run.Selection.Sweep = true
		for i := range 2500 {
			test := result.Test{Name: "match", File: "a.lua", Index: i, Seed: uint64(i + 1), Status: result.Passed}
			test.Metrics = map[string]result.Metric{"budget": {Value: budget}, "score": {Value: float64(100 + i%500)}}
			test.Tallies = []result.Tally{
				{Name: "weapon", Labels: []string{[]string{"shell", longLabel, japaneseLabel}[i%weapons]}, Counts: []int{1}},
				{Name: "ending", Labels: []string{"won"}, Counts: []int{1}},
			}
			switch test.Seed {
			case 1:
				var points result.Grid
				points.Add(3, 4)
				points.Add(30, 20)
				test.Heatmaps = []result.Heatmap{{Name: japaneseLabel, Cells: points.Cells()}}
				test.Rows = []result.RowSet{{Name: "said", Columns: []string{"formula", "quote"}, Count: 1}}
				row := result.AppendRow(nil, []result.CSVCell{result.TextCell("=1+1"), result.TextCell("'tis")})
				must(t, os.WriteFile(filepath.Join(s.dir, "spool"), row, 0o644))
				s.report.TakeRows(&test, s.dir, []string{"spool"})
			case 7:
				test.Status, test.Error, test.Tallies[1].Labels[0] = result.Failed, "a.lua:1: it never ended", "stuck"
				delete(test.Metrics, "score")
			case 1234:
				test.Metrics["score"] = result.Metric{Value: 800}
			}
			s.report.Add(test)
		}
		t.Cleanup(s.report.Close)
		return s
	}
	return sweep(1000.3, 3).against(sweep(1000, 2)).write()
}

func TestTheTextsLeadFromAFigureToItsSeed(t *testing.T) {
	t.Parallel()
	s := scoredRun(t)
	for _, text := range []string{s.console(), read(t, s.dir, "report.md")} {
		contains(t, text, "100 (seed 1)", "800 (seed 1234)", "1000 → 1000.3", "+0.3 (+0.03%)", "99.96% (was 99.96%)", "33.4% (was 50%)")
	}
	contains(t, s.markdownAsHTML(), "<summary>score · match</summary>", ">100 to 149</a>", ">249</td>\n<td>1 2 3 4 5 6 8 9 10 11 …</td>")
}

const (
	scoreCard = `[aria-label="Metrics"] .metric:last-child `
	firstRow  = "#list .row:not(.summary)"
)

func figureToSeed(p tab) {
	p.expectTexts(".moved .metric td:nth-child(2)", "1,000|1,000.3")
	p.expectText(".moved .badge", "+0.3 (+0.03%)")
	p.expectTexts(".tally:last-child tr:first-child :is(td:nth-child(3), b)", "99.96%|99.96%")
	p.expectTexts(".rows td", "match|1|=1+1|'tis")
	p.download(".rows a", "said.csv")

	p.moveTo(scoreCard+"td:last-child a", 0.5)
	top := p.get(`Math.round($("main").scrollTop)`)
	p.click(scoreCard + "td:last-child a")
	p.expectText(".facts", "seed 1234")
	p.expectText(firstRow+"[aria-current] .value", "800")
	p.back()
	p.expect(`$(".metric") && Math.round($("main").scrollTop)`, top)
	p.click(scoreCard + "td:nth-child(2) a")
	p.expectTexts(".tile b", "1,000|100")
	p.back()
	p.click(scoreCard + ".bins a")
	p.expectText(".chip", "score 100 to 149")
	p.expectText("#statuses .all", "249")
	p.expectText(firstRow, "149seed 50")
	p.click(`[data-key="order"]`)
	p.expectText(firstRow, "100seed 1 ")
	p.click(".chip button")
	p.expectText("#statuses .all", "2,500")

	p.get(`location.hash = "all"`)
	p.expectCount(".value", 0)
	p.get(`(e => (e.value = "score", e.dispatchEvent(new Event("change"))))($("#order select"))`)
	p.expectText(firstRow, "800seed 1234")
	p.look("sorted")
	p.get(fmt.Sprintf("location.hash = %q", regexp.MustCompile(`\[most: 800]\(index.html#(.*?)\)`).FindStringSubmatch(read(p, p.dir, "report.md"))[1]))
	p.expectText(".facts", "seed 1234")
	p.expectCount(firstRow, 1)
}

// expectReadable requires that every label of these charts is the page's own text, large enough and not cut off.
func (p tab) expectReadable(charts string) {
	p.Helper()
	p.expect(fmt.Sprintf(`(all => all.length > 5 && all.filter(e => (r => r.left < 0 || r.right > innerWidth || e.scrollWidth > e.clientWidth + 1 && e.clientWidth > 0
		|| parseFloat(getComputedStyle(e).fontSize) < 11)(e.getBoundingClientRect())).map(e => e.textContent).join("|"))($$(":is(%s) :is(span, b, figcaption)").filter(e => e.textContent))`, charts), "")
	p.expectCount(":is("+charts+") img", 0)
}

func sweepOnAPhone(p tab) {
	p.expectText("h2", "Against the baseline")
	p.expectInSight(`$(".moved .title")`)
	p.expectReadable(".metric, .tally, .heatmap")
	p.expectTexts(scoreCard+".bins b", "249|250|250|250|249|250|250|250|250|250|1")
	p.look("phone-sweep")
	p.expectTexts(".jumps button:nth-child(4)", "Tallies")
	p.get(`$(".jumps").scrollLeft = $(".jumps button:nth-child(4)").offsetLeft - 100`)
	p.tap(".jumps button:nth-child(4)")
	p.expectInSight(`$(".tally .title")`)
	p.expectTexts(".tally:first-child tbody td:nth-child(3)", "50%|50%|0%")
	p.expectText(".tally", japaneseLabel)

	p.moveTo(".heatmap a", 0.5)
	top := p.get(`Math.round($("main").scrollTop)`)
	p.tap(".heatmap a")
	p.expect("location.pathname.endsWith('.png') && document.readyState", "complete")
	p.back()
	p.expect(`$(".heatmap") && Math.round($("main").scrollTop)`, top)
	p.tap(scoreCard + ".bins a:last-child")
	p.expect(`$("#list").checkVisibility()`, true)
	p.expectTexts(firstRow+" .value", "800")
}

// studyRun has three parameters, with long values. Its figure is ten times as large under the last mode.
func studyRun(t testing.TB) *sample {
	s := newSample(t)
	delays, losses, modes := []string{"10ms", "50ms", "200ms"}, []string{longLabel + " A", longLabel + " B"}, []string{"none", japaneseLabel}
	s.report.Run.Selection = result.Selection{Sweep: true, Params: []result.Param{{Name: "delay", Values: delays}, {Name: "loss", Values: losses}, {Name: "mode", Values: modes}}}
	for i := range 48 {
		seed, delay, loss, mode := i%4, i/4%3, i/12%2, i/24
		test := result.Test{Name: "study", Index: i, Seed: uint64(1 + seed), Status: result.Passed}
		test.Params, test.ParamsRead = result.Params{"delay": delays[delay], "loss": losses[loss], "mode": modes[mode]}, []string{"delay", "loss", "mode"}
		test.Metrics = map[string]result.Metric{"lag": {Value: float64((20*delay+10*loss+20)*(1+9*mode) + seed), Unit: "ms"}}
		s.report.Add(test)
	}
	return s.write()
}

func threeParameters(p tab) {
	p.expectTexts(".panel figcaption", "mode=none|mode="+japaneseLabel)
	p.expectTexts(".panel:first-child .legend span", "loss="+longLabel+" A|loss="+longLabel+" B")
	p.expectTexts(".panel .levels", "0200400600800|0200400600800")
	p.expectReadable(".trend")
	p.point("touch", p.moveTo(".panel + .panel .area", 0.9), down, up)
	p.expectTip(" B  701.5 ms")
	ink := `[$(".panel .now circle"), $(".panel .grid")].map(e => getComputedStyle(e).stroke).concat(getComputedStyle($(".levels")).color)`
	light := strings.SplitAfter(p.get(ink), "),")
	p.tap("#theme")
	for _, colour := range light {
		p.expect(fmt.Sprintf("String(%s).includes(%q)", ink, colour), false)
	}
	p.look("study-dark")
	p.tap(`.trend [data-key="loss"]`)
	p.expectTexts(".panel:first-child .values span", longLabel+" A|"+longLabel+" B")
	p.expectReadable(".trend")
	p.tap(".trend summary")
	p.tap(".trend tbody tr:last-child td:last-child a")
	p.expectTexts(".tile b", "703 ms")
}

// huntRun has one cause, whose result has what its program used.
func huntRun(t testing.TB) *sample {
	s := newSample(t)
	s.run("a lobby", 41, func(rec *record.Recorder) error {
		rec.SetVirtualTime(3e9)
		memory := result.Series{Peer: "server", Name: "memory", Unit: "MB", Noisy: true}
		for i := range 1000 { // so many that the recorder thins them
			memory.Points = append(memory.Points, result.Point{float64(i) / 400, float64(i * i % 7)})
		}
		rec.SetSeries([]result.Series{
			{Peer: "server", Name: "goroutines", Points: []result.Point{{1, 8}, {2, 12}, {3, 16}}},
			{Peer: "server", Name: "cpu", Unit: "ms/s", Noisy: true, Points: []result.Point{{1, 3}, {2, 4}, {2.1, 3}}}, // a short last step cuts no line
			memory,
		})
		rec.SetShrunk("1 of 31 faults", []string{`ann:kill() -- </script>`, `lab:wait("3s")`}, "-- the whole script\n")
		return fmt.Errorf("goroutines leak")
	})
	test := &s.report.Tests[0]
	test.Metrics = map[string]result.Metric{"server cpu": {Value: 3.3, Unit: "ms/s", Usage: true, Noisy: true}, "server goroutines": {Value: 16, Usage: true}}
	s.report.Hunt = &result.Hunt{
		Seconds: 600,
		Tests:   []result.HuntedTest{{File: test.File, Name: test.Name, Runs: 120, Failed: 3, Kinds: result.Counts{"wild": 120}, Chaos: result.Chaos{Faults: result.Counts{"cut": 7, "kill": 90}, Excused: result.Counts{"its match ended": 2}}}},
		Causes:  []result.HuntCause{{File: test.File, Name: test.Name, Cause: "leak at hub.go:12", Count: 3, Runs: 120, Run: result.HuntRun{Kind: result.Wild, Length: 20}, Repro: test.Repro, Shrunk: test.Shrunk}},
	}
	s.report.Coverage = &result.Coverage{Profile: "artifacts/cover.out", Reach: result.Reach{Statements: 40, Covered: 30},
		Packages: []result.PackageCoverage{{Path: "game/hub", Reach: result.Reach{Statements: 40, Covered: 30}}}}
	return s.write()
}

func huntPage(p tab) {
	p.expectText("h1", "The hunt found 1 cause in 120 runs")
	p.expectText("section", "Causesleak at hub.go:123 of 120 runs")
	p.expectTexts(".cause .shrunk .line", `ann:kill() -- </script>|lab:wait("3s")`)
	p.expectTexts(".counts > div", "kill90|cut7")
	p.expectText(".counts + .notice", "In 2 runs the game did not come back to life")
	p.expectTexts(".coverage td", "game/hub|40|10|75%")
	p.look("hunt")
	p.click(".cause .title a")
	const usage = `[aria-label="What each program used"] `
	p.expectTexts(usage+":is(th, td)", "peer|cpu|goroutines|server|3.3 ms/snoisy|16exact")
	p.expectTexts(usage+".plot .title", "goroutinesexact|cpums/snoisy|memoryMBnoisy")
	p.expectCount(usage+"polyline", 3)
	p.hover(usage+".area", 0.67)
	p.expectTip("server  12")
}
