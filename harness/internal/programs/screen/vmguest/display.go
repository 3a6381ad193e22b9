package vmguest

import (
	"math/rand/v2"
	"time"
)

// maxSmooth is the most frames from one that is dropped to the next.
const maxSmooth = 240

// A display refreshes at a steady rate, from a moment of its own. Now and then a game misses a refresh, as on a real machine.
type display struct {
	fps       int64
	phase     time.Duration
	dice      *rand.Rand
	untilDrop int
}

func newDisplay(fps int, seed [32]byte) *display {
	d := &display{fps: int64(fps), dice: rand.New(rand.NewChaCha8(seed))}
	d.phase, d.untilDrop = time.Duration(d.dice.Int64N(int64(time.Second))), 1+d.dice.IntN(maxSmooth)
	return d
}

// next gives the refresh that ends the wait of a frame that is ready now.
func (d *display) next(now time.Duration) time.Duration {
	n := int64(now+d.phase)*d.fps/int64(time.Second) + 1
	if d.untilDrop--; d.untilDrop == 0 {
		n, d.untilDrop = n+1, 2+d.dice.IntN(maxSmooth-1)
	}
	return time.Duration((n*int64(time.Second)+d.fps-1)/d.fps) - d.phase
}
