package rig

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxLogLines bounds one peer's log. Past it the start, the end and the lines around findings are kept.
// A peer that joins a crowd has maxCrowdLogLines.
const maxLogLines, maxCrowdLogLines = 10_000, 1000

// A peerLog has the lines of all a peer's processes.
type peerLog struct {
	lines []result.LogLine
}

// Log adds a line to the peer's log, with the lab's time.
func (p *Peer) Log(level slog.Level, text string) {
	g, most := &p.log, maxLogLines
	if p.Index >= maxUncrowded {
		most = maxCrowdLogLines
	}
	if len(g.lines) == most {
		var around []result.Seconds
		for _, f := range p.Lab.Findings.firsts {
			around = append(around, result.SecondsOf(f.at))
		}
		g.lines = result.ThinLog(g.lines, most*3/4, around)
	}
	if isWarning(level, text) {
		p.warn(text)
	}
	g.lines = append(g.lines, result.LogLine{At: result.SecondsOf(p.Lab.Now()), Peer: p.Name, Level: strings.ToLower(level.String()), Text: text})
}

// LogText gives the log of all its processes.
func (p *Peer) LogText() string {
	var text strings.Builder
	for _, line := range p.log.lines {
		fmt.Fprintf(&text, "%.3f %s %s\n", float64(line.At), strings.ToUpper(line.Level), line.Text)
	}
	return text.String()
}

// NewLogHandler hands emit each record from a level up, as its message and then
// its attributes. It is for one goroutine at a time.
func NewLogHandler(from slog.Level, emit func(slog.Level, string)) slog.Handler {
	attrs := new(bytes.Buffer)
	return logHandler{slog.NewTextHandler(attrs, &slog.HandlerOptions{Level: from, ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
		if len(groups) == 0 && (a.Key == slog.TimeKey || a.Key == slog.LevelKey || a.Key == slog.MessageKey) {
			return slog.Attr{}
		}
		return slog.String(a.Key, a.Value.String())
	}}), attrs, emit}
}

type logHandler struct {
	slog.Handler
	attrs *bytes.Buffer
	emit  func(slog.Level, string)
}

func (h logHandler) WithAttrs(as []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(as), h.attrs, h.emit}
}
func (h logHandler) WithGroup(name string) slog.Handler {
	return logHandler{h.Handler.WithGroup(name), h.attrs, h.emit}
}

func (h logHandler) Handle(ctx context.Context, r slog.Record) error {
	h.attrs.Reset()
	err := h.Handler.Handle(ctx, r)
	h.emit(r.Level, strings.TrimRight(r.Message+" "+h.attrs.String(), " \n"))
	return err
}
