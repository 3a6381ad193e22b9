package chaos

import (
	"context"
	"slices"
	"testing"
	"time"
)

func TestEachSeedHasItsOwnMixAndAllKindsOccur(t *testing.T) {
	var seedsWith [kinds]int
	const seeds = 200
	for seed := range uint64(seeds) {
		plan := NewPlan(seed, 0, 2*time.Minute, 5, false)
		if again := NewPlan(seed, 0, 2*time.Minute, 5, false); !slices.Equal(plan.Faults, again.Faults) {
			t.Fatalf("seed %d gives two plans", seed)
		}
		for kind := range kinds {
			if slices.ContainsFunc(plan.Faults, func(f Fault) bool { return f.Kind == kind }) {
				seedsWith[kind]++
			}
		}
		if slices.ContainsFunc(NewPlan(seed, 0, time.Minute, 1, true).Faults, func(f Fault) bool { return f.Kind < Stall }) {
			t.Errorf("seed %d gives a solo game a fault of the network", seed)
		}
	}
	for kind, n := range seedsWith {
		if n < seeds/2 || n > seeds*9/10 {
			t.Errorf("kind %d is in %d of %d plans", kind, n, seeds)
		}
	}
}

// killWhileStalled is a bug that shows a second after a kill in a stall that is 3 s old.
func killWhileStalled(p Plan) (time.Duration, bool) {
	for _, kill := range p.Faults {
		for _, stall := range p.Faults {
			if kill.Kind == Kill && stall.Kind == Stall && kill.At >= stall.At+3*time.Second && kill.At < stall.At+stall.For && kill.At+time.Second <= p.Duration {
				return kill.At + time.Second, true
			}
		}
	}
	return 0, false
}

func TestShrinkFindsTheFewestFaultsAndTheShortestTime(t *testing.T) {
	shrunk := 0
	for seed := range uint64(100) {
		plan := NewPlan(seed, 0, 2*time.Minute, 5, false)
		after, fails := killWhileStalled(plan)
		if !fails {
			continue
		}
		shrunk++
		best := Shrink(t.Context(), plan, after, killWhileStalled)
		if _, fails := killWhileStalled(best); !fails || len(best.Faults) != 2 || best.Duration > 4*time.Second+2*shortest {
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
	plan := Plan{time.Minute, []Fault{{Kind: Stall, For: time.Minute}, {Kind: Death, At: time.Second}, {Kind: Kill, At: 9 * time.Second}}}
	trials := 0
	best := Shrink(ctx, plan, 10*time.Second, func(p Plan) (time.Duration, bool) {
		if trials++; trials == 2 {
			stop()
		}
		return killWhileStalled(p)
	})
	if _, fails := killWhileStalled(best); !fails || trials != 2 {
		t.Errorf("after %d trials it kept %+v", trials, best)
	}
}
