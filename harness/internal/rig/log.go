package rig

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/report"
)

// maxLogLines bounds one peer's log. Past it the middle is let go: how a run
// began and how it ended tell the most.
const maxLogLines = 10_000

// A peerLog is the slog.Handler of a peer's processes. Its lines have the lab's time.
type peerLog struct {
	peer  *Peer
	lines []report.LogLine
	cut   int
}

func (g *peerLog) Enabled(_ context.Context, level slog.Level) bool { return level >= g.peer.LogLevel }

// The game logs through neither of these.
func (g *peerLog) WithAttrs([]slog.Attr) slog.Handler { panic("a peer's log has no fixed attributes") }
func (g *peerLog) WithGroup(string) slog.Handler      { panic("a peer's log has no groups") }

func (g *peerLog) Handle(_ context.Context, r slog.Record) error {
	line := append(make([]byte, 0, 256), r.Message...)
	r.Attrs(func(a slog.Attr) bool {
		line = append(append(append(line, ' '), a.Key...), '=')
		if value := a.Value.Resolve().String(); value == "" || strings.ContainsAny(value, " \"=\n") {
			line = strconv.AppendQuote(line, value)
		} else {
			line = append(line, value...)
		}
		return true
	})
	g.add(r.Level, string(line))
	return nil
}

func (g *peerLog) add(level slog.Level, text string) {
	if len(g.lines) == maxLogLines {
		const from, to = maxLogLines / 4, maxLogLines / 2
		g.lines, g.cut = slices.Delete(g.lines, from+1, to+1), g.cut+to-from
		g.lines[from].Level, g.lines[from].Text = "info", fmt.Sprintf("[lab] %d lines are left out here", g.cut+1)
	}
	g.lines = append(g.lines, report.LogLine{At: report.SecondsOf(g.peer.lab.Now()), Peer: g.peer.Name, Level: strings.ToLower(level.String()), Text: text})
}

// Log is the log of all the peer's processes.
func (p *Peer) Log() string {
	var text strings.Builder
	for _, line := range p.log.lines {
		fmt.Fprintf(&text, "%.3f %s %s\n", float64(line.At), strings.ToUpper(line.Level), line.Text)
	}
	return text.String()
}
