package checks

import (
	"maps"
	"time"
)

// spells times conditions that must not last. One that is not confirmed in a
// round of looks is over.
type spells[K comparable] struct {
	open map[K]spell
}

type spell struct {
	since, seen time.Duration
	reported    bool
}

// lasted confirms a condition. It is true once in a spell: when that reaches limit.
func (s *spells[K]) lasted(key K, now, limit time.Duration) bool {
	if s.open == nil {
		s.open = map[K]spell{}
	}
	sp, known := s.open[key]
	if !known {
		sp.since = now
	}
	due := !sp.reported && now-sp.since >= limit
	s.open[key] = spell{sp.since, now, sp.reported || due}
	return due
}

// endRound ends the spells that were not confirmed now.
func (s *spells[K]) endRound(now time.Duration) {
	maps.DeleteFunc(s.open, func(_ K, sp spell) bool { return sp.seen != now })
}
