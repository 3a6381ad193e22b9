package checks

import (
	"maps"
	"time"
)

// timers time conditions that must not last. One that is not confirmed in a
// round of looks is over.
type timers[K comparable] struct {
	open map[K]timer
}

type timer struct {
	since, seen time.Duration
	reported    bool
}

// lasted confirms a condition. It is true once, when the condition has lasted for limit.
func (ts *timers[K]) lasted(key K, now, limit time.Duration) bool {
	if ts.open == nil {
		ts.open = map[K]timer{}
	}
	t, known := ts.open[key]
	if !known {
		t.since = now
	}
	due := !t.reported && now-t.since >= limit
	ts.open[key] = timer{t.since, now, t.reported || due}
	return due
}

// endRound stops the timers that were not confirmed now.
func (ts *timers[K]) endRound(now time.Duration) {
	maps.DeleteFunc(ts.open, func(_ K, t timer) bool { return t.seen != now })
}
