package rig_test

import (
	"errors"
	"log/slog"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A caller is a toy player. Ten times a second it calls every other peer, and it counts the calls that it gets.
type caller struct {
	peer   *rig.Peer
	socket *netsim.Socket
	timer  *netsim.Timer
	thawAt time.Duration
	heard  int
}

func (c *caller) Start(p *rig.Peer) (_ rig.Process, err error) {
	c.peer, c.thawAt = p, 0
	c.socket, err = p.Host.Listen(7, func(netip.AddrPort, []byte) { c.heard++ })
	c.timer = p.Lab.Network.Sim().NewTimer(c.call)
	c.timer.Reset(p.Lab.Now() + 10*time.Millisecond)
	return rig.Process{Life: c}, err
}

func (c *caller) call() {
	for _, other := range c.peer.Lab.Peers() {
		if other != c.peer && !c.Frozen() {
			c.socket.Send(netip.AddrPortFrom(other.Host.Addr(), 7), []byte("hello"))
		}
	}
	c.timer.Reset(c.peer.Lab.Now() + 100*time.Millisecond)
}

func (*caller) Status() rig.Status       { return rig.Status{Phase: "calling"} }
func (c *caller) Kill()                  { c.timer.Stop(); c.socket.Close() }
func (c *caller) Leave() bool            { c.Kill(); return true }
func (c *caller) Freeze(d time.Duration) { c.thawAt = c.peer.Lab.Now() + d }
func (c *caller) Frozen() bool           { return c.peer.Lab.Now() < c.thawAt }

// A table is a lab with the callers ann and bob.
type table struct {
	*rig.Lab
	t        *testing.T
	ann, bob *rig.Peer
	bobs     *caller
}

func newTable(t *testing.T) table {
	recorder := record.New(record.Options{Name: "t", Seed: 1, ReportDir: t.TempDir()})
	l := table{Lab: rig.New(t.Context(), rig.Config{Seed: 1, Recorder: recorder}), t: t, bobs: new(caller)}
	var err error
	l.ann, err = l.AddPeer(named("ann"), new(caller))
	l.must(err)
	l.bob, err = l.AddPeer(named("bob"), l.bobs)
	l.must(err)
	return l
}

func named(name string) rig.PeerConfig {
	return rig.PeerConfig{HostConfig: netsim.HostConfig{Name: name}}
}

func (l table) must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l table) refuses(err error, says string) {
	l.t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		l.t.Errorf("got the error %v, want %q", err, says)
	}
}

func (l table) finish() (test result.Test) {
	l.must(l.Finish(false))
	test.Status = result.Passed
	l.must(l.Recorder.Finish(&test))
	return test
}

func TestEachFaultHasItsEffect(t *testing.T) {
	t.Parallel()
	l := newTable(t)
	ann, bob := []*rig.Peer{l.ann}, []*rig.Peer{l.bob}
	for _, c := range []struct {
		action rig.Action
		heard  int // by bob, in the next second
		phase  string
	}{
		{rig.Heal{}, 10, "calling"},
		{rig.Cut{From: bob, To: ann}, 10, "calling"},
		{rig.Partition{ann, bob}, 0, "calling"},
		{rig.Heal{}, 10, "calling"},
		{rig.Freeze{Peer: l.ann, For: 1500 * time.Millisecond}, 0, "frozen"},
		{rig.Heal{}, 5, "calling"},
		{rig.Kill{Peer: l.ann}, 0, "down"},
		{rig.Restart{Peer: l.ann}, 10, "calling"},
		{rig.Restart{Peer: l.ann}, 10, "calling"},
		{rig.Leave{Peer: l.ann}, 0, "down"},
	} {
		l.bobs.heard = 0
		l.must(errors.Join(l.Do(c.action), l.Wait(time.Second)))
		if phase := l.ann.Status().Phase; l.bobs.heard != c.heard || phase != c.phase {
			t.Errorf("after %s at %v, bob heard %d and ann is %s; want %d and %s", c.action.Call().Method, l.FaultAt, l.bobs.heard, phase, c.heard, c.phase)
		}
	}
	if l.ann.Generation != 2 || !l.ann.Left() {
		t.Errorf("ann has had %d earlier processes; left: %v", l.ann.Generation, l.ann.Left())
	}
}

func TestWhatCannotBeDoneIsRefused(t *testing.T) {
	t.Parallel()
	l := newTable(t)
	_, err := l.AddPeer(named("ann"), new(caller))
	l.refuses(err, `named "ann" already`)
	l.refuses(l.Do(rig.Partition{{l.ann}, {l.ann, l.bob}}), "ann is named twice")
	l.refuses(l.FixSeed(2), "before the first peer")
	l.refuses(l.UseRealTime(), "has put it in virtual time")
	l.must(errors.Join(l.Do(rig.Freeze{Peer: l.ann, For: time.Second}), l.Do(rig.Kill{Peer: l.bob})))
	l.refuses(l.Do(rig.Leave{Peer: l.ann}), "ann is frozen")
	l.refuses(l.Do(rig.Kill{Peer: l.bob}), "bob is down")
}

func TestTheDigestTellsWhatWasDoneAndNotHowTheWaitsWereCut(t *testing.T) {
	t.Parallel()
	digest := func(rebinds bool, waits ...time.Duration) string {
		l := newTable(t)
		for _, d := range waits {
			l.must(l.Wait(d))
		}
		if rebinds {
			l.must(l.Do(rig.Rebind{Peer: l.bob}))
		}
		return l.finish().Digest
	}
	whole := digest(false, time.Second)
	if cut := digest(false, 7*time.Millisecond, 993*time.Millisecond); cut != whole {
		t.Errorf("one wait gives %s, and two give %s", whole, cut)
	}
	if digest(true, time.Second) == whole || digest(false, time.Second+1) == whole {
		t.Error("another run has the same digest")
	}
}

func TestAWaitEndsWhenItIsDoneOrSaysWhatIsLeft(t *testing.T) {
	t.Parallel()
	l := newTable(t)
	done, err := l.Until(time.Minute, func() (bool, error) { return l.bobs.heard == 3, nil })
	if !done || err != nil || l.Now() != 250*time.Millisecond {
		t.Errorf("done: %v at %v: %v", done, l.Now(), err)
	}
	l.refuses(l.Await(time.Second, "no answer", func() []string { return []string{"ann", "bob"} }), "no answer after 1s:\n  ann\n  bob")
}

func TestACrashEndsAWaitAndFailsTheTestUnlessItIsAllowed(t *testing.T) {
	t.Parallel()
	l := newTable(t)
	never := func() (bool, error) { return false, nil }
	l.bob.Log(slog.LevelWarn, "the disk is full")
	l.bob.Crashed("it broke")
	l.must(l.Do(rig.Allow{Kind: rig.Panic, Peer: l.ann}))
	_, err := l.Until(time.Minute, never)
	if l.refuses(err, "panic finding on bob at 0s: it broke"); l.Now() != rig.Step {
		t.Errorf("the wait went on until %v", l.Now())
	}
	l.refuses(l.Finish(false), "it broke\nnot long before:\n  bob at 0.00 s: the disk is full")

	l = newTable(t)
	l.bob.Crashed("it broke")
	l.must(l.Do(rig.Allow{Kind: rig.Panic, Peer: l.bob}))
	_, err = l.Until(time.Second, never)
	l.must(err)
	if found := l.finish().Findings; len(found) != 1 || !found[0].Allowed {
		t.Errorf("the findings are %+v", found)
	}
}

func TestAnInvariantOnlyLooksAndIsAskedUntilItBreaks(t *testing.T) {
	t.Parallel()
	l, asked := newTable(t), 0
	l.must(l.Always(func() bool {
		if !errors.Is(l.Wait(0), rig.ErrOnlyLook) || !errors.Is(l.Do(rig.Heal{}), rig.ErrOnlyLook) {
			t.Error("it may wait, or change the run")
		}
		asked++
		return l.Now() == 4*rig.Step
	}))
	if l.must(l.Wait(time.Second)); asked != 5 {
		t.Errorf("it was asked %d times", asked)
	}
}
