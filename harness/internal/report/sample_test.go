package report_test

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/basicfont"
	"golang.org/x/image/math/fixed"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// hostile holds what would break out of a page, XML, a table, a fence or a terminal.
const hostile = "</script><img src=//x onerror=alert(1)> ]]> a|b \x1b[31m \x00 \xff\xfe \u202e\uffff ``` [l](//x) [[ATTACHMENT|x]] <!--\n::error::# 'q' $(x)"

const sampleScript = `describe("three peers", function()
  it("elect the one with the best links #smoke", function()
    local alice = lab:peer("alice", { link = { delay = "30ms" } })
    lab:start() -- until all are playing
    alice:click_tile(12, 8)
    lab:wait("5s")
    alice:expect_frame("driving")
    lab:expect_hashes("three-peers")
  end)
end)
`

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	must(t, err)
	return string(data)
}

func sampleFrame(rtt, tankX int) golden.Frame {
	img := image.NewRGBA(image.Rect(0, 0, 800, 480))
	box := func(r image.Rectangle, c color.RGBA) {
		draw.Draw(img, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	for i := range 40 * 24 {
		box(image.Rect(0, 0, 20, 20).Add(image.Pt(i%40*20, i/40*20)), color.RGBA{40, uint8(90 + i*i%5*6), 50, 255})
	}
	box(image.Rect(tankX, 200, tankX+16, 212), color.RGBA{240, 200, 60, 255})
	f := golden.Frame{Image: img, Panels: []golden.Panel{
		{Name: "net", Rect: image.Rect(620, 0, 800, 240), Text: fmt.Sprintf("rtt %d ms\nloss 0%%", rtt)},
		{Name: "roster", Rect: image.Rect(620, 240, 800, 480), Text: "host\nalice\nbob"},
	}}
	for _, p := range f.Panels {
		box(p.Rect, color.RGBA{20, 24, 30, 255})
		for i, line := range strings.Split(p.Text, "\n") {
			(&font.Drawer{Dst: img, Src: image.White, Face: basicfont.Face7x13, Dot: fixed.P(p.Rect.Min.X+10, p.Rect.Min.Y+20+16*i)}).DrawString(line)
		}
	}
	return f
}

// observe records what a lab would see of three peers in 20 seconds.
func observe(rec *record.Recorder, text string) {
	peers := []string{"host", "alice", "bob"}
	random := rand.New(rand.NewPCG(1, 2))
	var lanes []result.Lane
	var series []result.Series
	var logs []result.LogLine
	for i, peer := range peers {
		lanes = append(lanes, result.Lane{Peer: peer, Spans: []result.Span{{Phase: "lobby", To: 2}, {Phase: "joining", From: 2, To: 2.5}, {Phase: "playing", From: 2.5, To: 20}}})
		for _, plot := range []result.Series{{Name: "rtt", Unit: "ms"}, {Name: "loss", Unit: "%"}, {Name: "bandwidth in", Unit: "kB/s"}, {Name: "bandwidth out", Unit: "kB/s"}} {
			for at := 2.5; at <= 20; at += 0.5 {
				plot.Peer, plot.Points = peer, append(plot.Points, result.Point{at, float64(30*i) + 8*random.Float64()})
			}
			series = append(series, plot)
		}
		for n := range 100 {
			level := []string{"info", "debug", "warn"}[min(n%25/12, 2)]
			logs = append(logs, result.LogLine{At: result.Seconds(n) / 5, Peer: peer, Level: level, Text: fmt.Sprintf("%s n=%d", text, n)})
		}
	}
	lanes[0].Spans[2].Phase = "hosting"
	lanes[1].Marks = []result.Mark{{Kind: result.InputMark, At: 3, Text: text}, {Kind: "death", At: 9, Text: "destroyed by bob"}}
	lanes[2].Marks = []result.Mark{{Kind: result.FaultMark, At: 6, Text: "killed"}, {Kind: result.FindingMark, At: 14, Text: "desync"}}
	lanes[2].Spans = append(lanes[2].Spans, result.Span{Phase: "down", From: 6, To: 8})
	lanes[1].Spans = append(lanes[1].Spans, result.Span{Phase: "frozen", From: 11, To: 12}, result.Span{Phase: "lobby", From: 16, To: 17})
	rec.SetLanes(lanes)
	rec.SetSeries(series)
	rec.SetLogs(logs)
	rec.AddTable(result.Table{Title: "Election", Caption: text, Head: peers[:2], Rows: [][]result.Cell{
		{{Text: "host", Badge: "host"}, {Text: "60 ms", Heat: new(60.0), Note: "4% lost"}}, {{Text: text}, {Text: "no answer", Bad: true}},
	}})
	rec.SetDigest("9f2c41d07be3a655")
	rec.SetVirtualTime(20 * time.Second)
}

// sample gathers results as a runner does.
type sample struct {
	t      testing.TB
	dir    string
	store  golden.Store
	report report.Report
	base   *report.Baseline
}

func newSample(t testing.TB) *sample {
	s := &sample{t: t, dir: t.TempDir(), store: golden.Store{Dir: t.TempDir(), Script: "scripts/lua/three_peers.lua"}}
	s.report.Run = result.Run{Command: "treadlab run", ToolVersion: "0.1.0", Started: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)}
	return s
}

func (s *sample) run(name string, seed uint64, body func(*record.Recorder) error) {
	test := result.Test{
		Name: name, File: s.store.Script, Line: 2, Seed: seed, Index: s.report.Len(), Status: result.Passed, WallSeconds: 0.04,
		Repro: result.Command("treadlab", "run", s.store.Script, "--grep", name, "--seed", fmt.Sprint(seed)),
	}
	test.Accept = test.Repro + " --update"
	rec := record.New(record.Options{Name: name, Seed: seed, Index: test.Index, ReportDir: s.dir, Goldens: s.store, Sweep: s.report.Run.Selection.Sweep})
	if err := body(rec); err != nil {
		test.Status, test.Error = result.Failed, test.File+":7: "+err.Error()
		test.Excerpt = result.ExcerptOf(test.File, sampleScript, 7)
	}
	must(s.t, rec.Finish(&test))
	s.report.Add(test)
}

// against makes before the baseline.
func (s *sample) against(before *sample) *sample {
	var err error
	s.base, err = report.LoadBaseline(before.write().dir)
	must(s.t, err)
	return s
}

func (s *sample) write() *sample {
	s.report.Summarize(0.5, s.base)
	must(s.t, s.report.Write(s.dir))
	return s
}

var desync = result.Finding{
	Kind: "desync", Peer: "bob", Tick: 412, Message: "bob's world differs from the host's", Sections: []string{"tanks"},
	Fields: []result.Field{{Path: "tanks[0].armor", Host: "40", Peer: "35"}, {Path: "tanks[0].alive", Host: "true", Peer: "false"}},
}

// redRun has a pass, a failed frame, a desync and a skip.
func redRun(t testing.TB) *sample {
	s := newSample(t)
	_, err := golden.Store{Dir: s.store.Dir, Script: s.store.Script, Update: true}.CheckFrame("driving", sampleFrame(60, 300), golden.FrameOptions{})
	must(t, err)
	s.run("a lone tank drives to the click #smoke", 1, func(rec *record.Recorder) error {
		rec.Note("Alice has a 30 ms link each way, so her round trip to the host should read 60 ms.")
		must(t, rec.Metric("rtt", result.Metric{Value: 60.4, Unit: "ms", Min: new(55.0), Max: new(65.0)}))
		must(t, rec.Metric("orders", result.Metric{Value: 3}))
		observe(rec, "snapshot applied")
		return rec.Capture("arrived", sampleFrame(60, 420))
	})
	s.run("three peers elect the one with the best links #smoke", 1, func(rec *record.Recorder) error {
		observe(rec, "snapshot applied")
		return rec.ExpectFrame("driving", sampleFrame(210, 330), golden.FrameOptions{})
	})
	s.run("a witness keeps in step with the host", 1, func(rec *record.Recorder) error {
		observe(rec, "snapshot applied")
		rec.Print("bob is a witness")
		rec.SetFindings([]result.Finding{{Kind: "mispredict", Peer: "alice", Tick: 90, Message: "off by 2", Allowed: true}, desync})
		rec.Attach("desync.bundle", "bundle", []byte("bundle"))
		return fmt.Errorf("desync: %s", desync.Message)
	})
	s.report.Tests = append(s.report.Tests, result.Test{Name: "boats float", File: "scripts/lua/boats.lua", Line: 9, Seed: 1, Index: 3, Status: result.Skipped, SkipReason: "pending"})
	return s.write()
}

// hostileRun puts hostile text wherever a script can put any.
func hostileRun(t testing.TB) *sample {
	s := newSample(t)
	s.run(hostile, 1, func(rec *record.Recorder) error {
		observe(rec, hostile)
		rec.Note(hostile)
		rec.Print(hostile)
		must(t, rec.Metric(hostile, result.Metric{Unit: hostile}))
		must(t, rec.Capture("../"+hostile, golden.Frame{Image: image.NewRGBA(image.Rect(0, 0, 2, 2))}))
		rec.SetFindings([]result.Finding{{Kind: hostile, Peer: hostile, Message: hostile, Fields: []result.Field{{Path: hostile, Host: hostile}}}})
		return fmt.Errorf("%s", hostile)
	})
	s.report.Tests = append(s.report.Tests, result.Test{Name: hostile, File: hostile, Index: 1, Status: result.Skipped, SkipReason: hostile})
	s.against(newSample(t)).base.File = hostile
	return s.write()
}

// sweepRun desyncs on every 50th seed, and its metric is centred on mean.
func sweepRun(t testing.TB, seeds int, mean float64) *sample {
	return newSample(t).sweep(seeds, mean)
}

// shelved keeps its results on disk, as the runner does in a sweep.
func (s *sample) shelved() *sample {
	must(s.t, s.report.Shelve(s.dir))
	s.t.Cleanup(s.report.Close)
	return s
}

func (s *sample) sweep(seeds int, mean float64) *sample {
	t := s.t
	s.report.Run.Selection.Sweep = true
	random := rand.New(rand.NewPCG(uint64(mean), 2))
	for seed := 1; seed <= seeds; seed++ {
		s.run("five peers survive chaos", uint64(seed), func(rec *record.Recorder) error {
			rec.SetVirtualTime(2 * time.Minute)
			must(t, rec.Metric("match length", result.Metric{Value: mean + 10*random.NormFloat64(), Unit: "s"}))
			must(t, rec.Metric("deaths", result.Metric{Value: float64(seed % 7)}))
			findings := []result.Finding{{Kind: "stale_view", Allowed: true}}
			rec.SetFindings(findings)
			switch {
			case seed%50 == 0:
				rec.Note("bob drifted")
				rec.Print("bob is a witness")
				rec.SetFindings(append(findings, desync))
				return fmt.Errorf("desync at tick %d", seed)
			case seed%99 == 0:
				return fmt.Errorf("still not playing after %d.5 s", seed)
			}
			return nil
		})
	}
	return s
}
