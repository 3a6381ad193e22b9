package wallclock

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// The tests run on synctest's clock, so their times are exact.

func TestTheNetworkRunsOnBetweenWaitsUntilItIsStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := network(t)
		c := New(t.Context(), sim)
		var fired atomic.Int32
		c.Do(func() {
			for _, at := range []time.Duration{time.Second, 3 * time.Second} {
				sim.NewTimer(func() { fired.Add(1) }).Reset(at)
			}
		})
		expect := func(now time.Duration, timers int32) {
			t.Helper()
			if time.Sleep(2 * time.Second); c.Now() != now || fired.Load() != timers {
				t.Errorf("at %v, %d timers have fired; want %v and %d", c.Now(), fired.Load(), now, timers)
			}
		}
		expect(0, 0)
		c.Start()
		expect(2*time.Second, 1)
		c.Stop()
		expect(4*time.Second, 1)
	})
}

func TestAWaitDeliversWhatIsPostedAndEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		c := New(ctx, network(t))
		defer c.Stop()
		var got []string
		note := func(name string) func() { return func() { got = append(got, fmt.Sprint(name, " ", c.Now())) } }
		c.Post(func() { note("a")(); c.Deliver() })
		c.Post(note("b"))
		time.AfterFunc(time.Second, func() { c.Post(note("c")) })
		c.RunUntil(2 * time.Second)
		note("the first wait")()
		c.RunUntil(time.Hour)
		note("the second")()
		if want := []string{"a 0s", "b 0s", "c 1s", "the first wait 2s", "the second 5s"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func network(t *testing.T) *netsim.Network {
	sim := netsim.New(1)
	t.Cleanup(func() {
		if err := sim.Close(); err != nil {
			t.Error(err)
		}
	})
	return sim
}
