package tcp

import (
	"math"
	"sort"
	"time"
)

const firstWindow = 10

// congestion is CUBIC (RFC 9438), in whole packets and milliseconds.
type congestion struct {
	packets, threshold int
	// filledTo is where the window last held the sender back. One that is not used does not grow.
	filledTo offset

	peak     int           // the window before the last loss
	since    time.Duration // when it began to grow after that; or 0
	toPeak   int64         // ms
	credit   int           // acknowledgements toward one packet more
	friendly int           // in thousandths: what Reno would have by now
}

func newCongestion() congestion { return congestion{packets: firstWindow, threshold: math.MaxInt} }

func (c *congestion) slowStart() bool { return c.packets < c.threshold }

// cubic is 0.4 packets times the cube of the seconds.
func cubic(ms int64) int { return int(4 * ms * ms * ms / 1e10) }

func (c *congestion) grow(now time.Duration, acked int, rtt time.Duration) {
	const longest = 100_000 // ms, whose cube still fits
	if c.slowStart() {
		c.packets = min(c.packets+acked, c.threshold)
		return
	}
	if c.since == 0 {
		c.since, c.peak, c.friendly, c.credit = now, max(c.peak, c.packets), 1000*c.packets, 0
		c.toPeak = int64(sort.Search(longest, func(ms int) bool { return cubic(int64(ms)) >= c.peak-c.packets }))
	}
	c.friendly += 529 * acked / c.packets
	target := max(c.peak+cubic(min((now-c.since+rtt).Milliseconds()-c.toPeak, longest)), c.friendly/1000)
	if target > c.packets {
		each := max(c.packets/(target-c.packets), 2)
		c.credit = min(c.credit, each) + acked
		c.packets, c.credit = c.packets+c.credit/each, c.credit%each
	} else {
		c.credit += acked
	}
}

func (c *congestion) lose() {
	if c.packets < c.peak {
		c.peak = c.packets * 85 / 100
	} else {
		c.peak = c.packets
	}
	c.threshold, c.since = max(c.packets*7/10, 2), 0
	c.packets = c.threshold
}

func (c *congestion) timeOut(first bool) {
	if first {
		c.lose()
	}
	c.packets, c.peak, c.since = 1, 0, 0
}

// restart comes after a silence.
func (c *congestion) restart() { c.packets, c.since = min(c.packets, firstWindow), 0 }
