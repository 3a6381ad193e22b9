package rig

import (
	"cmp"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// A failure's message has the last warningsShown from warningsWithin before the latest wait began.
	warningsShown  = 5
	warningsWithin = 5 * time.Second
)

// A warning is a line of a peer's log that may explain a failure.
type warning struct {
	at         time.Duration
	peer, text string
}

var (
	warningWords = []string{"warn", "error", "refused", "rejected", "denied", "failed", "invalid"}
	// wholeWarning is slow, so it sees only lines that hold one of the words.
	wholeWarning = regexp.MustCompile(`(?i:\b(` + strings.Join(warningWords, "|") + `)(ing)?s?\b)|[a-z]Error\b`)
)

// isWarning goes by the words too, since what a program prints has no level.
func isWarning(level slog.Level, text string) bool {
	if level != slog.LevelInfo || strings.HasPrefix(text, "[lab] ") {
		return level >= slog.LevelWarn
	}
	lower := strings.ToLower(text)
	return slices.ContainsFunc(warningWords, func(word string) bool { return strings.Contains(lower, word) }) && wholeWarning.MatchString(text)
}

func (p *Peer) warn(text string) {
	l, text := p.Lab, result.Clip(text, 300)
	p.Mark(result.WarningMark, text)
	l.warnings = slices.DeleteFunc(l.warnings, func(w warning) bool { return w.peer == p.Name && w.text == text })
	l.warnings = append(l.warnings[max(len(l.warnings)-warningsShown+1, 0):], warning{l.Now(), p.Name, text})
}

// A mishap is a place in a run where something went wrong.
type mishap struct {
	// call and changes are as the callCount had them.
	call, changes int
	at            time.Duration
	line          int
	message       string
	// peer is the one that it is most likely about, or nil.
	peer *Peer
	// warnings is to follow the message. It may be empty.
	warnings string
}

// mishapNow lists the warnings since some time before from.
func (l *Lab) mishapNow(message string, from time.Duration) mishap {
	m := mishap{call: l.calls.begun, changes: l.calls.changes, at: l.Now(), line: l.Where.Line, message: message, peer: l.Subject}
	for _, w := range l.warnings {
		if w.at >= from-warningsWithin {
			m.warnings += fmt.Sprintf("\n  %s at %.2f s: %s", w.peer, w.at.Seconds(), w.text)
		}
	}
	if m.warnings != "" {
		m.warnings = "\nnot long before:" + m.warnings
	}
	return m
}

// Crash gives the verdict if a peer has crashed, which is not allowed, and has not been restarted.
func (l *Lab) Crash() error {
	if slices.ContainsFunc(l.peers, func(p *Peer) bool { return p.failure != "" && !l.Findings.Allows(p.failure, p.Name) }) {
		return l.Findings.Verdict()
	}
	return nil
}

// Explain adds what the lab knows to the script's error. It leads with a crash, of which the error is likely a result.
func (l *Lab) Explain(message string, line int) string {
	if crash := l.Crash(); crash != nil {
		if !strings.Contains(message, crash.Error()) {
			message = crash.Error() + "\nand then: " + message
		}
		return message + l.Findings.culprit().warnings
	}
	l.thrown = new(l.mishapNow(message, l.calls.waitBegan))
	l.thrown.line = line
	return message + l.thrown.warnings
}

// WillFail notes that something has just happened which fails the test at its end.
func (l *Lab) WillFail(why error) {
	if l.deferred == nil {
		l.deferred = new(l.mishapNow(why.Error(), l.Now()))
	}
}

// culprit is where the test went wrong, or nil if the lab does not know.
func (l *Lab) culprit() *mishap { return cmp.Or(l.thrown, l.Findings.culprit(), l.deferred) }

// Failing gives what has gone wrong so far, or "".
func (l *Lab) Failing() string {
	if m := l.culprit(); m != nil {
		return m.message + m.warnings
	}
	return ""
}
