package hunt

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

var everything = Profile{Kinds: []*Kind{Link, Blackout, Cut, Partition, Rebind, Kill, Restart, Leave, Freeze, Input}}

func TestEachSeedHasItsOwnMixAndAllKindsOccur(t *testing.T) {
	seedsWith := make([]int, len(everything.Kinds))
	const seeds = 200
	for seed := range uint64(seeds) {
		plan := NewPlan(seed, 0, 2*time.Minute, 5, everything)
		if again := NewPlan(seed, 0, 2*time.Minute, 5, everything); !slices.Equal(plan.Faults, again.Faults) {
			t.Fatalf("seed %d gives two plans", seed)
		}
		for i, kind := range everything.Kinds {
			if slices.ContainsFunc(plan.Faults, func(f Fault) bool { return f.Kind == kind.Name }) {
				seedsWith[i]++
			}
		}
		if slices.ContainsFunc(NewPlan(seed, 0, time.Minute, 1, Profile{Kinds: []*Kind{nil, Kill, nil}}).Faults, func(f Fault) bool { return f.Kind != Kill.Name }) {
			t.Errorf("seed %d gives a kind that does not apply", seed)
		}
	}
	for kind, n := range seedsWith {
		if n < seeds/2 || n > seeds*9/10 {
			t.Errorf("kind %d is in %d of %d plans", kind, n, seeds)
		}
	}
}

// killWhileFrozen is a bug that shows a second after a kill in a freeze that is 3 s old.
func killWhileFrozen(p Plan) (time.Duration, bool) {
	for _, kill := range p.Faults {
		for _, freeze := range p.Faults {
			if kill.Kind == Kill.Name && freeze.Kind == Freeze.Name && kill.At >= freeze.At+3*time.Second && kill.At < freeze.At+freeze.For && kill.At+time.Second <= p.Duration {
				return kill.At + time.Second, true
			}
		}
	}
	return 0, false
}

func TestShrinkFindsTheFewestFaultsAndTheShortestTime(t *testing.T) {
	shrunk := 0
	for seed := range uint64(100) {
		plan := NewPlan(seed, 0, 2*time.Minute, 5, everything)
		after, fails := killWhileFrozen(plan)
		if !fails {
			continue
		}
		shrunk++
		best := (&Search{Plan: plan, After: after, Suspects: plan.Faults, Timed: true}).Shrink(t.Context(), killWhileFrozen)
		if _, fails := killWhileFrozen(best); !fails || len(best.Faults) != 2 || best.Duration > 4*time.Second+2*shortest {
			t.Errorf("seed %d shrank to %+v", seed, best)
		}
	}
	if shrunk < 10 {
		t.Errorf("only %d plans had the bug", shrunk)
	}
}

func TestASearchKnowsWhatItWillTryUntilSomethingFails(t *testing.T) {
	for seed := range uint64(20) {
		search := &Search{Plan: NewPlan(seed, 0, 2*time.Minute, 5, everything)}
		var fails bool
		if search.After, fails = killWhileFrozen(search.Plan); !fails {
			continue
		}
		var foretold []Plan
		search.Shrink(t.Context(), func(p Plan) (after time.Duration, _ bool) {
			if fails {
				foretold = slices.Collect(search.Ahead)
			}
			if len(foretold) == 0 || !reflect.DeepEqual(foretold[0], p) {
				t.Fatalf("seed %d tries %v, and not the first of %v", seed, p, foretold)
			}
			foretold = foretold[1:]
			after, fails = killWhileFrozen(p)
			return after, fails
		})
	}
}

func TestAGoodGuessEndsTheSearch(t *testing.T) {
	plan, tried := NewPlan(1, 0, time.Minute, 5, everything), 0
	search := &Search{Plan: plan, After: 50 * time.Second, Timed: true, Suspects: []Fault{{Kind: Rebind.Name}, {Kind: Kill.Name, At: 40 * time.Second, For: 9 * time.Second}}}
	best := search.Shrink(t.Context(), func(p Plan) (time.Duration, bool) {
		if len(p.Faults) == 0 {
			return 0, false
		}
		tried++
		return p.Faults[0].At + p.Faults[0].For + time.Second, p.Faults[0].Kind == Kill.Name
	})
	if tried != 2 || len(best.Faults) != 1 || best.Duration > time.Second+shortest {
		t.Errorf("after %d trials it kept %+v", tried, best)
	}
}

func TestAStoppedShrinkKeepsAPlanThatFails(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	plan := Plan{time.Minute, []Fault{{Kind: Freeze.Name, For: time.Minute}, {Kind: Rebind.Name, At: time.Second}, {Kind: Kill.Name, At: 9 * time.Second}}}
	trials := 0
	best := (&Search{Plan: plan, After: 10 * time.Second}).Shrink(ctx, func(p Plan) (time.Duration, bool) {
		if trials++; trials == 2 {
			stop()
		}
		return killWhileFrozen(p)
	})
	if _, fails := killWhileFrozen(best); !fails || trials != 2 {
		t.Errorf("after %d trials it kept %+v", trials, best)
	}
}

func TestAPlanIsTheSameAfterItIsStored(t *testing.T) {
	plan, read := NewPlan(1, 0, time.Minute, 5, everything), Plan{}
	data, err := json.Marshal(plan)
	if err := cmp.Or(err, json.Unmarshal(data, &read)); err != nil || len(plan.Faults) == 0 || !reflect.DeepEqual(plan, read) {
		t.Errorf("%v came back as %v: %v", plan, read, err)
	}
}

func TestActionsAreWrittenAsLua(t *testing.T) {
	peer := func(name string) *rig.Peer {
		return &rig.Peer{PeerConfig: rig.PeerConfig{HostConfig: netsim.HostConfig{Name: name}}}
	}
	ann, odd, j := peer("ann"), peer("end"), new(Journal)
	for _, c := range []struct {
		action rig.Action
		want   string
	}{
		{rig.Freeze{Peer: ann, For: 1500 * time.Millisecond}, `ann:freeze("1.5s")`},
		{rig.Partition{{ann}, {odd}}, `lab:partition({ ann }, { peer_2 })`},
		{rig.SetLink{Peer: ann}, `ann:set_link {}`},
		{rig.SetLink{Peer: ann, Link: netsim.Link{Up: netsim.Settings{Delay: time.Second, MTU: 500}}}, `ann:set_link { up = { delay = "1s", mtu = 500 }, down = {} }`},
		{rig.Keystroke{Peer: odd, Motion: rig.Hold, Key: `"`}, `peer_2:press("\"")`},
		{rig.Click{Peer: ann, X: 3, Y: 4.5, Button: "left"}, `ann:click(3, 4.5, "left")`},
	} {
		if got := j.Lua(c.action.Call()); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
