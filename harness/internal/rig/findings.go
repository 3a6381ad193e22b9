package rig

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// The kinds of finding that any game can have.
const (
	Desync    report.FindingKind = "desync"
	Panic     report.FindingKind = "panic"
	Invariant report.FindingKind = "invariant"
)

// maxFindings bounds those of one kind and peer, since a broken game can have one on every tick.
const maxFindings = 1000

// A class is the findings of one kind about one peer. With no peer, it is all of that kind.
type class struct {
	kind report.FindingKind
	peer string
}

// Findings has what a test's checks have found, and which of it may pass.
type Findings struct {
	lab     *Lab
	list    []report.Finding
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
		if !fs.Allows(f.kind, f.peer) {
			return &fs.firsts[i].mishap
		}
	}
	return nil
}

// Add files a finding, with the present time and place in the script.
func (fs *Findings) Add(f report.Finding) {
	f.At = report.Seconds(fs.lab.Now().Seconds())
	if fs.lab.Where.File != "" {
		f.Where = fs.lab.Where.String()
	}
	if f.Kind == Panic && f.Cause == "" {
		if origin, found := crash.GoOrigin(f.Message); found {
			f.Cause = fmt.Sprintf("panic in %s, at %s", origin.Function, origin.Place)
		}
	}
	if p := fs.lab.peerNamed(f.Peer); p != nil {
		p.Mark(report.FindingMark, string(f.Kind)+": "+f.Message)
	}
	c := class{f.Kind, f.Peer}
	if fs.counts[c]++; fs.counts[c] == 1 {
		fs.firsts = append(fs.firsts, firstFinding{c, fs.lab.mishapNow(fmt.Sprintf("%s finding: %s", f.Kind, f.Message), fs.lab.Now())})
	}
	if fs.counts[c] <= maxFindings {
		fs.list = append(fs.list, f)
	}
}

// SetCause mends that of a peer's latest finding of a kind.
func (fs *Findings) SetCause(peer string, kind report.FindingKind, cause string) {
	for i, f := range slices.Backward(fs.list) {
		if f.Peer == peer && f.Kind == kind {
			fs.list[i].Cause = cause
			return
		}
	}
}

// Has reports whether any finding so far is of some sort.
func (fs *Findings) Has(sort func(report.Finding) bool) bool {
	return slices.ContainsFunc(fs.list, sort)
}

// List gives the findings so far, in the order found.
func (fs *Findings) List() []report.Finding {
	list := slices.Clone(fs.list)
	for i, f := range list {
		list[i].Allowed = fs.Allows(f.Kind, f.Peer)
	}
	return list
}

// Allows reports whether that kind may pass, about that peer.
func (fs *Findings) Allows(kind report.FindingKind, peer string) bool {
	return slices.Contains(fs.allowed, class{kind, ""}) || slices.Contains(fs.allowed, class{kind, peer})
}

// Verdict is the error of the findings that are not allowed, or nil.
func (fs *Findings) Verdict() error {
	var failed []report.Finding
	for _, f := range fs.list {
		if !fs.Allows(f.Kind, f.Peer) {
			failed = append(failed, f)
		}
	}
	if failed == nil {
		return nil
	}
	return &Found{failed, fs.lab.NeedsScript}
}

// Found is the error of findings that are not allowed. There is one at least.
type Found struct {
	Findings []report.Finding
	// mayLackTicks has tick 0 stand for none.
	mayLackTicks bool
}

func (e *Found) Error() string {
	first := e.Findings[0]
	when := fmt.Sprint(" at tick ", first.Tick)
	if strings.Contains(first.Message, when) {
		when = ""
	} else if first.Tick == 0 && e.mayLackTicks {
		when = fmt.Sprint(" at ", first.At.Duration().Round(time.Millisecond))
	}
	if first.Peer != "" {
		when = " on " + first.Peer + when
	}
	text := fmt.Sprintf("%s finding%s: %s", first.Kind, when, first.Message)
	if first.Where != "" {
		text = first.Where + ": " + text
	}
	counts := map[report.FindingKind]int{}
	for _, f := range e.Findings[1:] {
		counts[f.Kind]++
	}
	more := script.Each(slices.Sorted(maps.Keys(counts)), func(kind report.FindingKind) string { return fmt.Sprintf("%d %s", counts[kind], kind) })
	if len(more) > 0 {
		text += "\n  and more findings: " + strings.Join(more, ", ")
	}
	return text
}

func findingCalls(kinds []report.FindingKind) labCalls {
	kindType := script.Alias("FindingKind", "What the lab checks every test for.", script.Enum(script.Each(kinds, func(k report.FindingKind) string { return string(k) })...))
	findingType := script.Record("Finding", "Something wrong that the lab saw without being asked.",
		req("kind", kindType, ""), req("peer", script.String, "Its name."),
		req("tick", script.Integer, "For a desync, the first that differs."), req("message", script.String, ""),
		req("at", script.Number, "When it was found, as `lab:now` has it."),
		req("sections", script.ListOf(script.String), "Of a desync or a stale view."),
		req("fields", script.ListOf(script.Record("FieldChange", "A field on which a witness and its host differ.",
			req("path", script.String, "Such as `tanks[0].armor`, which counts from 0."), req("host", script.Any, ""), req("peer", script.Any, ""),
		)), "Of a desync."),
	)
	return append(Acts(labCalls{{
		Name: "allow", Doc: "Lets a kind of finding pass in this test. Any other fails the test at its end.",
		Params: params{req("kind", kindType, ""), opt("peer", PeerType, "Only those about this peer.")},
		Do: func(l *Lab, c *script.Call) (any, error) {
			allowed := class{kind: report.FindingKind(c.Arg("kind").String())}
			if p := PeerOf(c.Arg("peer")); p != nil {
				allowed.peer = p.Name
			}
			if !slices.Contains(l.Findings.allowed, allowed) {
				l.Findings.allowed = append(l.Findings.allowed, allowed)
			}
			return nil, nil
		},
	}}), script.Method[*Lab]{
		Name: "findings", Doc: "The findings so far, allowed or not.",
		Params: params{opt("kind", kindType, "Default: any.")}, Returns: returns(script.ListOf(findingType), ""),
		Do: func(l *Lab, c *script.Call) (any, error) {
			list, kind := []script.Table{}, report.FindingKind(c.Arg("kind").String())
			for _, f := range l.Findings.list {
				if kind == "" || f.Kind == kind {
					list = append(list, script.Table{"kind", f.Kind, "peer", f.Peer, "tick", f.Tick, "message", f.Message, "at", f.At,
						"sections", f.Sections, "fields", script.Each(f.Fields, func(c report.Field) script.Table {
							return script.Table{"path", c.Path, "host", c.Host.Decoded(), "peer", c.Peer.Decoded()}
						})})
				}
			}
			return list, nil
		},
	})
}
