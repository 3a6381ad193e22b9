//go:build linux

package virtual

import (
	"math/bits"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

const (
	// epoch is what a true clock shows when a test begins: the start of 2026, in Unix nanoseconds.
	epoch = 1767225600 * int64(time.Second)
	// uptime is what a monotonic clock shows then.
	uptime = int64(time.Hour)
)

// A Clock is a machine's monotonic clock and its wall clock.
type Clock struct {
	// The monotonic clock showed reading at the lab's time since, and has had this drift from then on.
	since   time.Duration
	reading int64
	drift   rig.Drift
	toWall  int64
}

// Read gives the monotonic clock at a time of the lab's.
func (c *Clock) Read(t time.Duration) int64 {
	hi, lo := bits.Mul64(uint64(t-c.since), uint64(1e9+c.drift))
	scaled, _ := bits.Div64(hi, lo, 1e9)
	return c.reading + int64(scaled)
}

// Reaches gives the lab's time at which the monotonic clock has got that far.
func (c *Clock) Reaches(reading int64) time.Duration {
	const never = 100 * 365 * 24 * time.Hour
	hi, lo := bits.Mul64(uint64(min(max(reading-c.reading, 0), int64(never))), 1e9)
	t, rest := bits.Div64(hi, lo, uint64(1e9+c.drift))
	return c.since + time.Duration(t+min(rest, 1))
}

// ToWall is what the wall clock is ahead of the monotonic one.
func (c *Clock) ToWall() int64 { return c.toWall }
