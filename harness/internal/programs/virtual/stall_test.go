//go:build linux

package virtual

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestOnlyItsOwnTimeCountsTowardsAHang(t *testing.T) {
	const looks = 4 * 60
	for name, c := range map[string]struct {
		cpuEach   time.Duration
		states    string
		isAwaited bool
		want      time.Duration
	}{
		"a spin":                     {WatchEvery, "RS", true, time.Minute},
		"a turn on a busy machine":   {WatchEvery / 50, "RS", true, 1200 * time.Millisecond},
		"a turn under a limiter":     {WatchEvery / 50, "TT", true, 1200 * time.Millisecond},
		"a wait for a slow disk":     {0, "DS", true, 0},
		"a wait for a lab that lags": {0, "SS", false, 0},
		"a call that never returns":  {0, "SS", true, time.Minute},
		"a loop of real sleeps":      {time.Microsecond, "SS", true, time.Minute},
		"a stop for good":            {0, "TT", true, time.Minute},
	} {
		var s Stall
		var used time.Duration
		for i := range time.Duration(looks) {
			used = s.add((i+1)*c.cpuEach, c.states, c.isAwaited)
		}
		if used != c.want {
			t.Errorf("a minute of %s counts as %v, want %v", name, used, c.want)
		}
	}
}

func TestAProcessIsSeenToCompute(t *testing.T) {
	if cpu, states := cpuTime(os.Getpid()), statesOf(os.Getpid()); cpu <= 0 || !strings.Contains(states, "R") {
		t.Errorf("this process has used %v, and its threads are %q", cpu, states)
	}
}
