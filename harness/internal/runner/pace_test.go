package runner

import (
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestCalmsAreAsLongAsTheTimeAllows(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		speed          time.Duration // of play, over wall time
		given, longest time.Duration
	}{{1, time.Minute, 0}, {20, 4 * time.Minute, 40 * time.Minute}, {500, time.Minute, 75 * time.Minute}, {500, time.Hour, 5 * time.Hour}} {
		var p pace
		for seed := uint64(0); p.used() < c.given; seed++ {
			run := p.pick(seed, c.given-p.used())
			p.ended(run, run.Length.Duration(), run.Length.Duration()/c.speed)
			if run.Kind == result.Calm && p.used() > c.given {
				t.Errorf("%+v: a calm has overrun the time", c)
			}
		}
		if p.longestCalm < c.longest/2 || p.longestCalm > 2*c.longest || p.calm.took > c.given*2/3 {
			t.Errorf("%+v: the longest calm is %v, and calms took %v", c, p.longestCalm, p.calm.took)
		}
	}
}
