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

func TestChecksAfterTheScriptGetHalfAHuntAtMost(t *testing.T) {
	var p pace
	checks := 0
	for seed := range uint64(1000) {
		run, hurried, took := p.pick(seed, 0), p.hurries(), time.Second
		if !hurried {
			if checks++; seed < wildFirst {
				t.Errorf("run %d has a check", seed)
			}
			took, p.closing = 101*time.Second, p.closing+100*time.Second
		}
		p.ended(run, time.Minute, took)
	}
	if checks < 9 || checks > 11 {
		t.Errorf("%d of 1000 runs had a check that takes as long as 100 do", checks)
	}
}
