package hunt

import (
	"context"
	"slices"
	"testing"
	"time"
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
			if slices.ContainsFunc(plan.Faults, func(f Fault) bool { return f.Kind == kind }) {
				seedsWith[i]++
			}
		}
		if slices.ContainsFunc(NewPlan(seed, 0, time.Minute, 1, Profile{Kinds: []*Kind{nil, Kill, nil}}).Faults, func(f Fault) bool { return f.Kind != Kill }) {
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
			if kill.Kind == Kill && freeze.Kind == Freeze && kill.At >= freeze.At+3*time.Second && kill.At < freeze.At+freeze.For && kill.At+time.Second <= p.Duration {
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
		best := Shrink(t.Context(), plan, after, killWhileFrozen)
		if _, fails := killWhileFrozen(best); !fails || len(best.Faults) != 2 || best.Duration > 4*time.Second+2*shortest {
			t.Errorf("seed %d shrank to %+v", seed, best)
		}
	}
	if shrunk < 10 {
		t.Errorf("only %d plans had the bug", shrunk)
	}
}

func TestAStoppedShrinkKeepsAPlanThatFails(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	plan := Plan{time.Minute, []Fault{{Kind: Freeze, For: time.Minute}, {Kind: Rebind, At: time.Second}, {Kind: Kill, At: 9 * time.Second}}}
	trials := 0
	best := Shrink(ctx, plan, 10*time.Second, func(p Plan) (time.Duration, bool) {
		if trials++; trials == 2 {
			stop()
		}
		return killWhileFrozen(p)
	})
	if _, fails := killWhileFrozen(best); !fails || trials != 2 {
		t.Errorf("after %d trials it kept %+v", trials, best)
	}
}
