package programs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// A wait is some goroutines that wait for one thing in one place.
type wait struct {
	state string
	at    crash.Frame
	count int
}

func (w wait) isForLock() bool { return strings.Contains(w.state, "Mutex") }

// waits has those of a Go program, with the ones for locks and for room first.
func (p *player) waits() (waits []wait, err error) {
	lister, ok := p.process.Life.(interface{ Goroutines() ([]crash.Stack, error) })
	if !ok {
		return nil, nil
	}
	stacks, err := lister.Goroutines()
	for _, s := range stacks {
		w := wait{s.State, crash.OwnFrame(s.Frames), 1}
		if own := slices.Index(s.Frames, w.at); own > 0 && s.State == "IO wait" {
			w.state = s.Frames[own-1].Function
		}
		if i := slices.IndexFunc(waits, func(o wait) bool { return o.state == w.state && o.at == w.at }); i >= 0 {
			waits[i].count++
		} else {
			waits = append(waits, w)
		}
	}
	rank := func(w wait) int {
		return slices.Index([]bool{w.isForLock(), w.state == "chan send" || strings.Contains(w.state, "Write"), true}, true)
	}
	slices.SortStableFunc(waits, func(a, b wait) int { return cmp.Compare(rank(a), rank(b)) })
	return waits, err
}

// waitsText has a line for each of the first few.
func (p *player) waitsText() (lines []string) {
	const most = 8
	waits, err := p.waits()
	if err != nil {
		return []string{err.Error()}
	}
	for _, w := range waits[:min(len(waits), most)] {
		lines = append(lines, fmt.Sprintf("%s in %s, called by %s, at %s", result.Count(w.count, "goroutine"), w.state, w.at.Function, w.at.Place))
	}
	if len(waits) > most {
		lines = append(lines, "and goroutines in "+result.Count(len(waits)-most, "more place"))
	}
	return lines
}

// locked lists the places where a program that is at rest waits for a mutex.
func (p *player) locked() (places []crash.Frame) {
	waits, _ := p.waits() // with no list, no lock is known of
	for _, w := range waits {
		if w.isForLock() {
			places = append(places, w.at)
		}
	}
	return places
}

// isDeadlocked reports whether some program waits for a mutex now, and still does a while later.
func (m *minder) isDeadlocked() (bool, error) {
	const while = 5321 * time.Millisecond // which is in step with no game's timer
	for _, p := range m.players {
		if before := p.locked(); before != nil {
			if err := m.lab.Wait(while); err != nil {
				return false, err
			}
			if slices.ContainsFunc(p.locked(), func(at crash.Frame) bool { return slices.Contains(before, at) }) {
				return true, nil
			}
		}
	}
	return false, nil
}
