package rig

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// The kinds of finding that any game can have.
const (
	Desync    result.FindingKind = "desync"
	Panic     result.FindingKind = "panic"
	Invariant result.FindingKind = "invariant"
)

// maxFindings bounds those of one kind and peer, since a broken game can have one on every tick.
const maxFindings = 1000

// A class is the findings of one kind about one peer. With no peer, it is all of that kind.
type class struct {
	kind result.FindingKind
	peer string
}

// Findings has what a test's checks have found, and which of it may pass.
type Findings struct {
	// OnlyCrashes allows every kind but Panic.
	OnlyCrashes bool

	lab     *Lab
	list    []result.Finding
	counts  map[class]int
	allowed []class
	firsts  []firstFinding
}

// A firstFinding is the first of its class.
type firstFinding struct {
	class
	mishap
}

// culprit is the first finding that is not allowed, or nil.
func (fs *Findings) culprit() *mishap {
	for i, f := range fs.firsts {
		if !fs.Allows(f.kind, f.class.peer) {
			return &fs.firsts[i].mishap
		}
	}
	return nil
}

// Add files a finding, with the present time and place in the script.
func (fs *Findings) Add(f result.Finding) {
	f.At = result.Seconds(fs.lab.Now().Seconds())
	if fs.lab.Where.File != "" {
		f.Where = fs.lab.Where.String()
	}
	if f.Kind == Panic && f.Cause == "" {
		if origin, found := crash.GoOrigin(f.Message); found {
			f.Cause = fmt.Sprintf("panic in %s, at %s", origin.Function, origin.Place)
		}
	}
	p := fs.lab.peerNamed(f.Peer)
	if p != nil {
		p.Mark(result.FindingMark, string(f.Kind)+": "+f.Message)
	}
	c := class{f.Kind, f.Peer}
	if fs.counts[c]++; fs.counts[c] == 1 {
		m := fs.lab.mishapNow(fmt.Sprintf("%s finding: %s", f.Kind, f.Message), fs.lab.Now())
		m.peer = p
		fs.firsts = append(fs.firsts, firstFinding{c, m})
	}
	if fs.counts[c] <= maxFindings {
		fs.list = append(fs.list, f)
	}
}

// SetCause mends that of a peer's latest finding of a kind.
func (fs *Findings) SetCause(peer string, kind result.FindingKind, cause string) {
	for i, f := range slices.Backward(fs.list) {
		if f.Peer == peer && f.Kind == kind {
			fs.list[i].Cause = cause
			return
		}
	}
}

// Has reports whether any finding so far is of some sort.
func (fs *Findings) Has(sort func(result.Finding) bool) bool {
	return slices.ContainsFunc(fs.list, sort)
}

// List gives the findings so far, in the order found.
func (fs *Findings) List() []result.Finding {
	list := slices.Clone(fs.list)
	for i, f := range list {
		list[i].Allowed = fs.Allows(f.Kind, f.Peer)
	}
	return list
}

// Allows reports whether that kind may pass, about that peer.
func (fs *Findings) Allows(kind result.FindingKind, peer string) bool {
	return fs.OnlyCrashes && kind != Panic || slices.Contains(fs.allowed, class{kind, ""}) || slices.Contains(fs.allowed, class{kind, peer})
}

// Verdict is the error of the findings that are not allowed, or nil.
func (fs *Findings) Verdict() error {
	var failed []result.Finding
	for _, f := range fs.list {
		if !fs.Allows(f.Kind, f.Peer) {
			failed = append(failed, f)
		}
	}
	if failed == nil {
		return nil
	}
	return &Found{failed}
}

// Found is the error of findings that are not allowed. There is one at least.
type Found struct{ Findings []result.Finding }

func (e *Found) Error() string {
	first := e.Findings[0]
	when := fmt.Sprint(" at tick ", first.Tick)
	if strings.Contains(first.Message, when) {
		when = ""
	} else if first.Tick == 0 {
		when = fmt.Sprint(" at ", first.At.Duration().Round(time.Millisecond))
	}
	if first.Peer != "" {
		when = " on " + first.Peer + when
	}
	text := fmt.Sprintf("%s finding%s: %s", first.Kind, when, first.Message)
	if first.Where != "" {
		text = first.Where + ": " + text
	}
	counts := map[result.FindingKind]int{}
	for _, f := range e.Findings[1:] {
		counts[f.Kind]++
	}
	var more []string
	for _, kind := range slices.Sorted(maps.Keys(counts)) {
		more = append(more, fmt.Sprintf("%d %s", counts[kind], kind))
	}
	if len(more) > 0 {
		text += "\n  and more findings: " + strings.Join(more, ", ")
	}
	return text
}

// Allow lets a kind of finding pass: about one peer or, with none, about any.
type Allow struct {
	Kind result.FindingKind
	Peer *Peer
}

func (a Allow) Call() Call {
	if a.Peer == nil {
		return Call{nil, "allow", []any{string(a.Kind)}}
	}
	return Call{nil, "allow", []any{string(a.Kind), a.Peer}}
}

func (a Allow) Apply(l *Lab) error {
	allowed := class{kind: a.Kind}
	if a.Peer != nil {
		allowed.peer = a.Peer.Name
	}
	if !slices.Contains(l.Findings.allowed, allowed) {
		l.Findings.allowed = append(l.Findings.allowed, allowed)
	}
	return nil
}
