package rig

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// The step view lists a test's first and last calls, so many of each.
const firstCalls, lastCalls = 200, 800

// A callCount is all that a run notes for its step view. A second run draws that.
type callCount struct {
	// begun counts the script's calls, without those made from within another.
	begun, depth int
	// deeds counts what was done to the peers, and changes the calls that did something or let time pass.
	deeds, changes int
	// waitBegan is the start of the latest call that let time pass.
	waitBegan time.Duration

	// These are set at the end.
	digest string
	length time.Duration
}

// A version is equal at two points of a run if nothing has happened between them.
type version struct {
	at    time.Duration
	deeds int
}

func (l *Lab) version() version { return version{l.Now(), l.calls.deeds} }

// Step makes one call of the script's. For the step view, describe spells the call and its result.
func (l *Lab) Step(where Place, do func() error, describe func() (call, result string)) error {
	l.Where = where
	l.calls.depth++
	defer func() { l.calls.depth-- }()
	if l.calls.depth > 1 {
		return do()
	}
	l.calls.begun++
	before := l.version()
	err := do()
	if l.version() != before {
		l.calls.changes++
	}
	if l.Now() > before.at {
		l.calls.waitBegan = before.at
	}
	if l.realTime && l.steps == nil {
		l.steps = &stepper{lab: l, album: album{recorder: l.Recorder, sparing: !l.KeepScreens}, every: time.Second}
	}
	if l.steps != nil {
		step := result.Step{Line: where.Line, From: result.SecondsOf(before.at), Failed: err != nil}
		if step.Call, step.Result = describe(); step.Failed {
			step.Result = err.Error()
		}
		l.steps.called(step, l.version() != before)
	}
	return err
}

// DrawSteps gives the recorder a step view. Unless the test was in real time, rerun
// must run it again, and hand the new lab to follow before that starts.
func (l *Lab) DrawSteps(rerun func(follow func(*Lab))) {
	s, note := l.steps, ""
	switch {
	case len(l.peers) == 0:
		return
	case l.realTime && !l.KeepScreens:
		note = "A test in real time cannot be run again, so it has only the screens of its failure and its end. --steps keeps more."
		if s != nil && len(s.moments) == 0 { // it failed only once its peers had been ended
			s.keepEnd()
		}
	case !l.realTime:
		s = &stepper{album: album{recorder: l.Recorder}, first: l, featured: l.Featured()}
		s.every = (l.calls.length/time.Duration(s.share()) + Step).Truncate(Step)
		rerun(func(again *Lab) { s.lab, again.steps = again, s })
	}
	if s == nil || s.lab == nil {
		return
	}
	steps := &result.Steps{Calls: s.list, Moments: s.moments, Digest: s.lab.calls.digest, Note: note}
	if steps.Digest != l.calls.digest {
		steps.Note = fmt.Sprintf("These steps are from a second run, which went differently: its digest is %s, and the test's %s. They may not show what happened.", steps.Digest, l.calls.digest)
	} else if s.full {
		steps.Note = "The screens reached their limit, so some moments have none."
	}
	l.Recorder.SetSteps(steps)
}

// A stepper lists the calls of a run, and chooses the moments to keep. Its methods do nothing on nil.
type stepper struct {
	album
	lab   *Lab
	first *Lab // the run that lab repeats, or nil in real time
	// featured are the first run's.
	featured []*Peer
	list     []result.Step

	every, due time.Duration // of the moments that are kept as time passes
	glanceAt   time.Duration
	kept       version // that of the latest moment
	pointer    *result.Pointer
	failure    *result.Step // once it has come
	listed     bool         // the failure is in the list
}

// share is how many moments are kept for calls, and again how many as time passes.
func (s *stepper) share() int { return min(max(screensKept/2/len(s.featured), 4), 40) }

// shown lists the peers that a moment has.
func (s *stepper) shown() (peers []*Peer) {
	if s.first == nil || !s.first.IsCrowd() {
		return s.lab.Featured()
	}
	for _, p := range s.featured {
		if p.Index < len(s.lab.peers) {
			peers = append(peers, s.lab.peers[p.Index])
		}
	}
	return peers
}

// chosen reports whether the nth call that changes something gets a moment. The
// last ones before the failure do, and some of the others.
func (s *stepper) chosen(n int) bool {
	if s.first == nil || s.first.calls.changes <= s.share() {
		return true
	}
	last, half := s.first.calls.changes, s.share()/2
	if m := s.first.culprit(); m != nil {
		last = m.changes
	}
	return n > last-half && n <= last || n%(s.first.calls.changes/half+1) == 0
}

func (s *stepper) keep(detail detail) {
	if s.take(s.lab, s.shown(), detail) {
		s.kept = s.lab.version()
	}
}

func (s *stepper) timePassed() {
	if s == nil || s.lab.over {
		return
	}
	s.glanceIfDue()
	if s.lab.Now() >= s.due {
		s.due = (s.lab.Now() + s.every).Truncate(s.every)
		s.keep(overview)
	}
	s.lookForFailure(false)
}

// Pointed says that the script has moved the peer's cursor there, in its window's pixels.
// The moment is kept now, since a click may move the camera.
func (p *Peer) Pointed(x, y float64) {
	if s, w := p.Lab.steps, p.Window; s != nil && p.Lab.calls.depth == 1 && w.Width > 0 && s.chosen(p.Lab.calls.changes+1) {
		if s.take(p.Lab, s.shown(), closeUp) {
			s.pointer = &result.Pointer{Peer: p.Name, X: x / float64(w.Width), Y: y / float64(w.Height)}
		}
	}
}

func (s *stepper) called(step result.Step, changed bool) {
	if s.pointer != nil {
		s.kept = s.lab.version()
	} else if changed && s.kept != s.lab.version() && s.chosen(s.lab.calls.changes) {
		s.keep(overview)
	}
	step.Pointer, s.pointer = s.pointer, nil
	s.add(s.dated(step))
	s.lookForFailure(false)
	s.listFailure()
}

// dated ends a step now.
func (s *stepper) dated(step result.Step) result.Step {
	const most = 400
	step.Call, step.Result = result.Clip(step.Call, most), result.Clip(step.Result, most)
	step.To, step.Moment, step.Stale = result.SecondsOf(s.lab.Now()), len(s.moments)-1, s.kept != s.lab.version()
	return step
}

// add makes room by leaving out a call after the first ones or, once those are the last before the failure, after that.
func (s *stepper) add(step result.Step) {
	if s.list = append(s.list, step); len(s.list) <= firstCalls+lastCalls {
		return
	}
	cut := max(firstCalls, slices.IndexFunc(s.list[:len(s.list)-lastCalls/8], func(step result.Step) bool { return step.Failure })+1)
	s.list[cut+1].Gap += s.list[cut].Gap + 1
	s.list = slices.Delete(s.list, cut, cut+1)
}

// lookForFailure keeps the moment at which the first run went wrong, once this one has got there.
func (s *stepper) lookForFailure(atEnd bool) {
	m := cmp.Or(s.first, s.lab).culprit()
	if m == nil || s.failure != nil || !atEnd && (s.lab.calls.begun < m.call || s.lab.Now() < m.at) {
		return
	}
	s.keep(failure)
	s.failure = new(s.dated(result.Step{Line: m.line, From: result.SecondsOf(s.lab.Now()), Result: m.message, Failed: true, Failure: true}))
}

func (s *stepper) listFailure() {
	if s.failure != nil && !s.listed {
		s.listed = true
		s.add(*s.failure)
	}
}

func (s *stepper) finish(failed bool) {
	if s == nil {
		return
	}
	s.lookForFailure(true)
	s.listFailure()
	switch {
	case s.sparing && s.failure == nil && !failed:
		s.lab.glance()
	case s.sparing && (s.failure == nil || !s.list[len(s.list)-1].Failure):
		s.keepEnd()
	case s.kept != s.lab.version():
		s.keep(closeUp)
	}
}

// keepEnd gives the last call the screens of now.
func (s *stepper) keepEnd() {
	s.keep(failure)
	last := &s.list[len(s.list)-1]
	last.Moment, last.Stale = len(s.moments)-1, false
}
