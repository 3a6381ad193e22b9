package report_test

import (
	"fmt"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// crowdRun has a server, p0, and 255 clients, of which every tenth goes down halfway. The last has most of the log.
func crowdRun(t testing.TB) *sample {
	s := newSample(t)
	s.run("a crowd", 1, func(rec *record.Recorder) error {
		var lanes []result.Lane
		var series []result.Series
		var logs []result.LogLine
		for i := range 256 {
			peer, out := fmt.Sprint("p", i), float64(10+i%5)
			lane := result.Lane{Peer: peer, Spans: []result.Span{{Phase: "running", To: 20}}}
			if i == 0 {
				out = 3000
			} else if i%10 == 0 {
				lane.Spans = []result.Span{{Phase: "running", To: 10}, {Phase: "down", From: 10, To: 20}}
				lane.Marks = []result.Mark{{Kind: result.FaultMark, At: 10, Text: "killed"}}
			}
			line := result.Series{Peer: peer, Name: "bandwidth out", Unit: "KB/s"}
			for at := range 21 {
				line.Points = append(line.Points, result.Point{float64(at), out})
			}
			lanes, series = append(lanes, lane), append(series, line)
		}
		for n := range 5000 {
			logs = append(logs, result.LogLine{At: result.Seconds(n) / 250, Peer: "p255", Level: "info", Text: "chatter"})
		}
		rec.SetFeatured([]string{"p7", "p0"})
		rec.SetLanes(lanes)
		rec.SetSeries(series)
		rec.SetLogs(append(logs, result.LogLine{At: 9, Peer: "p7", Level: "info", Text: "its one line"}))
		return nil
	})
	return s.write()
}

func crowdPage(p tab) {
	p.expect(`$$(".lanes > span").map(e => e.textContent)`, "p7,p0,254 others,")
	p.expect(`$$(".crowd .mark").length`, 1)
	p.hover(".track.crowd", 0.75)
	p.expectText("#tip", "229 running, 25 down")
	p.expect(`$$(".plot b").map(e => e.textContent)`, "bandwidth out: p0,bandwidth out: the rest")
	p.hover(".plot:last-child .area", 0.5)
	p.expectText("#tip", "12 KB/s (10 to 14)")
	p.click(".timeline summary")
	p.expect(`$$(".crowd-lanes .track").length`, 254)
	p.look("crowd")
	p.typeIn(".controls input", "one line")
	p.expectText(".log .entry", "its one line")
}
