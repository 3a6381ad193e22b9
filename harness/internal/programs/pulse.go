package programs

import (
	"slices"
	"time"
)

const (
	// A pulse has one beat at most in each slot.
	slot = 100 * time.Millisecond
	// A pace is taken over the short window and over the long one, so that a slow beat counts too.
	shortWindow, longWindow = 3 * time.Second, 30 * time.Second
	// A pulse that has fallen to one part in faint of its pace has stopped: so much comes of a client that is turned away once a second.
	faint = 8
	// steadyAfter is in how many different seconds a pulse must beat to be more than a greeting.
	steadyAfter = 5
)

// A pulse is the times at which something has happened that a living game keeps doing.
type pulse struct {
	recent []time.Duration // those of the long window, and perhaps older ones
	// These are since its process started.
	first, last    time.Duration
	beats, seconds int
	// steady says that it has kept going for a time, and usual is its pace before the chaos, or 0.
	steady bool
	usual  float64
	// strongAt is when it last had its usual pace.
	strongAt time.Duration
	// longestGap is since the chaos began.
	longestGap time.Duration
}

func (p *pulse) beat(now time.Duration) {
	if p.beats > 0 && now/slot == p.last/slot {
		return
	}
	if p.beats == 0 {
		p.first = now
	}
	if p.beats == 0 || now/time.Second != p.last/time.Second {
		p.seconds++
	}
	if len(p.recent) == int(2*longWindow/slot) {
		p.recent = slices.Delete(p.recent, 0, len(p.recent)/2)
	}
	if p.recent != nil {
		p.longestGap = max(p.longestGap, now-p.last)
	}
	p.recent, p.last, p.beats = append(p.recent, now), now, p.beats+1
	if p.steady = p.steady || p.seconds >= steadyAfter; p.usual == 0 || p.paceOver(now, shortWindow) >= p.usual/2 {
		p.strongAt = now
	}
}

// restart is for a new process, whose greeting must not add to those of the others.
func (p *pulse) restart() { p.beats, p.seconds = 0, 0 }

// pace is in beats a second, since its process started.
func (p *pulse) pace() float64 { return float64(p.beats) / (p.last - p.first + slot).Seconds() }

// settle takes what it has done so far as usual, if it is going on.
func (p *pulse) settle(now time.Duration) {
	const leastSpan = 900 * time.Millisecond
	p.usual, p.longestGap = 0, 0
	if span := p.last - p.first; p.beats >= 3 && span >= leastSpan && now-p.last <= 2*span/time.Duration(p.beats-1) {
		p.steady, p.usual = true, p.pace()
	}
}

func (p *pulse) beatsAfter(t time.Duration) int {
	i, _ := slices.BinarySearch(p.recent, t+1)
	return len(p.recent) - i
}

func (p *pulse) paceOver(now, window time.Duration) float64 {
	return float64(p.beatsAfter(now-window)) / window.Seconds()
}

// alive reports whether it beats now, going only by what came after since.
func (p *pulse) alive(now, since time.Duration) bool {
	return slices.ContainsFunc([]time.Duration{shortWindow, longWindow}, func(window time.Duration) bool {
		n := p.beatsAfter(max(now-window, since))
		return n >= 2 && float64(n) >= p.usual*window.Seconds()/faint
	})
}

// hasLapsed reports whether it was regular, and has now been silent for too long for that to be chance. What comes in bursts never lapses.
func (p *pulse) hasLapsed(now time.Duration) bool {
	return p.longestGap <= longWindow && now-p.last >= 10*p.longestGap
}
