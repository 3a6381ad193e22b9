package rig

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// A broken game can have a finding on every tick. Past these bounds they are only counted.
const (
	maxFindings = 1000 // of one kind and peer
	maxBundles  = 20
)

// A Finding is something wrong that the lab saw without being asked.
type Finding struct {
	Kind     checks.Kind
	Peer     string
	Tick     game.Tick
	Message  string
	Sections []string
	Fields   []game.FieldChange
	// At is when it was found, and Where the place in the script at that time.
	At    time.Duration
	Where string
}

// A class is the findings of one kind about one peer. With no peer, it is all of that kind.
type class struct {
	kind checks.Kind
	peer string
}

// A ledger has a test's findings, and which of them may pass.
type ledger struct {
	// Where is the place in the script that is running.
	Where fmt.Stringer

	findings []Finding
	counts   map[class]int
	allowed  []class
	bundles  int
}

func (l *Lab) report(kind checks.Kind, peer game.ID, message string) {
	l.found(game.Finding{Kind: string(kind), Peer: peer, Tick: l.tick, Message: message})
}

func (l *Lab) reportOnce(kind checks.Kind, p *Peer, message string) {
	if !slices.ContainsFunc(l.findings, func(f Finding) bool { return f.Kind == kind && f.Peer == p.Name && f.Message == message }) {
		l.report(kind, p.ID, message)
	}
}

func (l *Lab) found(g game.Finding) {
	if l.over && (g.Kind != string(checks.Desync) || g.Tick > l.lastTick) {
		return
	}
	f := Finding{Kind: checks.Kind(g.Kind), Peer: g.Peer.String(), Tick: g.Tick, Message: g.Message, Sections: g.Sections, Fields: g.Fields, At: l.Now()}
	if p := l.peerWith(g.Peer); p != nil {
		f.Peer = p.Name
		p.mark(report.FindingMark, g.Kind+": "+g.Message)
	}
	if l.Where != nil {
		f.Where = l.Where.String()
	}
	if l.counts == nil {
		l.counts = map[class]int{}
	}
	if l.counts[class{f.Kind, f.Peer}]++; l.counts[class{f.Kind, f.Peer}] <= maxFindings {
		l.findings = append(l.findings, f)
	}
}

// unreported says that a witness knows of a desync, and no host has named it yet.
func (l *Lab) unreported(s *checks.Sight) bool {
	return s.LastDiverged != 0 && !slices.ContainsFunc(l.findings, func(f Finding) bool {
		return f.Kind == checks.Desync && f.Peer == s.Name && f.Tick == s.LastDiverged
	})
}

// reportDivergence takes a witness's own word, once no host can still get it.
func (l *Lab) reportDivergence(s *checks.Sight) {
	if l.unreported(s) {
		l.found(game.Finding{Kind: string(checks.Desync), Peer: s.ID, Tick: s.LastDiverged,
			Message: "its world differs from the host's, and no host has heard of it to compare the fields"})
	}
}

func (l *Lab) keepBundle(name string, data []byte) {
	if l.bundles++; l.bundles <= maxBundles {
		l.options.Recorder.Attach(name, "bundle", data)
	}
}

// Findings lists the findings so far, in the order found.
func (l *ledger) Findings() []Finding { return l.findings }

// Allow lets a kind of finding pass: about one peer or, with nil, about any.
func (l *ledger) Allow(kind checks.Kind, p *Peer) {
	c := class{kind: kind}
	if p != nil {
		c.peer = p.Name
	}
	if !slices.Contains(l.allowed, c) {
		l.allowed = append(l.allowed, c)
	}
}

// Allows reports whether that kind may pass, about that peer.
func (l *ledger) Allows(kind checks.Kind, peer string) bool {
	return slices.Contains(l.allowed, class{kind, ""}) || slices.Contains(l.allowed, class{kind, peer})
}

// Verdict is the error of the findings that are not allowed, or nil.
func (l *ledger) Verdict() error {
	var failed []Finding
	for _, f := range l.findings {
		if !l.Allows(f.Kind, f.Peer) {
			failed = append(failed, f)
		}
	}
	if failed == nil {
		return nil
	}
	return &Found{failed}
}

// Found is the error of findings that are not allowed. There is one at least.
type Found struct{ Findings []Finding }

func (e *Found) Error() string {
	first := e.Findings[0]
	when := fmt.Sprint(" at tick ", first.Tick)
	if strings.Contains(first.Message, when) {
		when = ""
	}
	text := fmt.Sprintf("%s finding on %s%s: %s", first.Kind, first.Peer, when, first.Message)
	if first.Where != "" {
		text = first.Where + ": " + text
	}
	var more []string
	for _, kind := range checks.Kinds {
		n := 0
		for _, f := range e.Findings[1:] {
			if f.Kind == kind {
				n++
			}
		}
		if n > 0 {
			more = append(more, fmt.Sprintf("%d %s", n, kind))
		}
	}
	if more != nil {
		text += "\n  and more findings: " + strings.Join(more, ", ")
	}
	return text
}
