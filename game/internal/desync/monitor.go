// Package desync finds where two peers' states part: a Monitor pairs their
// hashes tick by tick, and a Bundle holds one side's state so that Compare can
// name the fields. It works on named sections, and knows nothing of the game.
package desync

// A Verdict is what came of handing a Monitor one hash.
type Verdict uint8

// The verdicts.
const (
	Waiting  Verdict = iota // for the other side's hash of that tick
	Agreed                  // the pair is equal
	Diverged                // the pair is the first to differ since they last agreed
	Apart                   // the pair differs, in a divergence that has been reported
	Repeated                // that side's hash of that tick had come before
	Outside                 // the tick is further from ours than hashes are kept
)

// A Monitor pairs our hashes with a peer's, whichever comes first. Its memory
// is fixed when it is made. H is a hash, or an array of them by section.
type Monitor[T ~int32, H comparable] struct {
	// Verdicts counts each verdict given.
	Verdicts [Outside + 1]int

	keep   T
	newest T // of ours
	slots  []slot[T, H]

	// latest is the pair of the highest tick, and dropped the same among those
	// that have been let go.
	latest, dropped outcome[T]
}

// An outcome is what came of a complete pair.
type outcome[T ~int32] struct {
	tick  T
	apart bool
}

type slot[T ~int32, H comparable] struct {
	tick   T
	has    [2]bool
	hashes [2]H
}

const ours, theirs = 0, 1

func (s *slot[T, H]) outcome() (_ outcome[T], complete bool) {
	return outcome[T]{s.tick, s.hashes[ours] != s.hashes[theirs]}, s.has[ours] && s.has[theirs]
}

// NewMonitor keeps hashes for keep ticks either side of our newest, at first now.
func NewMonitor[T ~int32, H comparable](now, keep T) *Monitor[T, H] {
	none := outcome[T]{tick: -1}
	return &Monitor[T, H]{keep: keep, newest: now, latest: none, dropped: none, slots: make([]slot[T, H], 2*keep+1)}
}

// Ours takes our own hash of a tick.
func (m *Monitor[T, H]) Ours(tick T, hash H) Verdict {
	m.newest = max(m.newest, tick)
	return m.count(m.put(ours, tick, hash))
}

// Theirs takes the peer's hash of a tick.
func (m *Monitor[T, H]) Theirs(tick T, hash H) Verdict { return m.count(m.put(theirs, tick, hash)) }

// Pair gives both hashes of a tick that has just had its verdict.
func (m *Monitor[T, H]) Pair(tick T) (our, their H) {
	s := &m.slots[int(tick)%len(m.slots)]
	return s.hashes[ours], s.hashes[theirs]
}

// Compared counts the pairs that were completed.
func (m *Monitor[T, H]) Compared() int {
	return m.Verdicts[Agreed] + m.Verdicts[Diverged] + m.Verdicts[Apart]
}

func (m *Monitor[T, H]) count(v Verdict) Verdict {
	m.Verdicts[v]++
	return v
}

func (m *Monitor[T, H]) put(side int, tick T, hash H) Verdict {
	if tick < 0 || tick < m.newest-m.keep || tick-m.keep > m.newest {
		return Outside
	}
	s := &m.slots[int(tick)%len(m.slots)]
	if s.tick != tick {
		if o, complete := s.outcome(); complete && o.tick > m.dropped.tick {
			m.dropped = o
		}
		*s = slot[T, H]{tick: tick}
	}
	if s.has[side] {
		return Repeated
	}
	s.has[side], s.hashes[side] = true, hash
	o, complete := s.outcome()
	if !complete {
		return Waiting
	}
	return m.judge(o)
}

func (m *Monitor[T, H]) judge(o outcome[T]) Verdict {
	known := m.latest.apart
	if o.tick > m.latest.tick {
		m.latest = o
	} else if o.apart {
		known = m.besideDivergence(o.tick)
	}
	switch {
	case !o.apart:
		return Agreed
	case known:
		return Apart
	}
	return Diverged
}

// besideDivergence reports whether the nearest pair on either side of a tick
// differs. A pair that completes out of turn is then part of that divergence.
func (m *Monitor[T, H]) besideDivergence(tick T) bool {
	before, after := m.dropped, m.latest
	for i := range m.slots {
		switch o, complete := m.slots[i].outcome(); {
		case !complete:
		case before.tick < o.tick && o.tick < tick:
			before = o
		case tick < o.tick && o.tick < after.tick:
			after = o
		}
	}
	return before.apart || after.apart
}
