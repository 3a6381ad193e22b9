// Package pacing decides when a window draws, and how far each frame moves on.
package pacing

import (
	"cmp"
	"image"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	// activeGap lets every refresh of a 60 Hz display have a frame of its own, and
	// keeps a faster display from costing a whole core.
	activeGap = 12 * time.Millisecond
	// idleGap is for a screen that stands still, as a lobby does.
	idleGap = 50 * time.Millisecond
	// longestStep keeps a replay from leaping when the window was held up.
	longestStep = 250 * time.Millisecond
)

// A Limiter draws often while the picture changes, and seldom while it does not.
type Limiter struct {
	// Last is the last frame drawn, or nil.
	Last    *image.RGBA
	hash    uint64
	drawnAt time.Time
	gap     time.Duration
}

// Wake brings the next frame forward, as after an input.
func (l *Limiter) Wake() { l.gap = activeGap }

// Frame calls draw if a frame is due. It returns the latest frame, and whether
// that differs from the one before. If draw returns nil, the last frame stays.
func (l *Limiter) Frame(now time.Time, draw func() *image.RGBA) (img *image.RGBA, changed bool) {
	if now.Sub(l.drawnAt) < l.gap {
		return l.Last, false
	}
	l.drawnAt, l.gap = now, idleGap
	l.Last = cmp.Or(draw(), l.Last)
	if l.Last == nil {
		return nil, false
	}
	if hash := xxhash.Sum64(l.Last.Pix); hash != l.hash {
		l.hash, l.gap, changed = hash, activeGap, true
	}
	return l.Last, changed
}

// A Clock measures the time from one frame to the next.
type Clock struct{ last time.Time }

// Step returns the time since the last step, which is 0 for the first.
func (c *Clock) Step(now time.Time) time.Duration {
	elapsed := now.Sub(cmp.Or(c.last, now))
	c.last = now
	return min(elapsed, longestStep)
}
