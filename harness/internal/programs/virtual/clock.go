//go:build linux

package virtual

import (
	"math/bits"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
)

const (
	// epoch is what a true clock shows when a test begins: the start of 2026, in Unix nanoseconds.
	epoch = 1767225600 * int64(time.Second)
	// uptime is what a monotonic clock shows then.
	uptime = int64(time.Hour)
)

// A Clock is how a machine's clock is wrong.
type Clock driver.Skew

// Read gives the monotonic clock at a time of the lab's.
func (c Clock) Read(t time.Duration) int64 {
	hi, lo := bits.Mul64(uint64(t), uint64(1e9+c.Drift))
	scaled, _ := bits.Div64(hi, lo, 1e9)
	return uptime + int64(scaled)
}

// Reaches gives the lab's time at which the monotonic clock has got that far.
func (c Clock) Reaches(reading int64) time.Duration {
	const never = 100 * 365 * 24 * time.Hour
	hi, lo := bits.Mul64(uint64(min(max(reading-uptime, 0), int64(never))), 1e9)
	t, rest := bits.Div64(hi, lo, uint64(1e9+c.Drift))
	return time.Duration(t + min(rest, 1))
}

// ToWall is what the wall clock is ahead of the monotonic one.
func (c Clock) ToWall() int64 { return epoch - uptime + int64(c.Offset) }
