// Package chaos gives a lab seeded faults of every kind, and cuts a failing set
// of them down to a short script.
package chaos

import (
	"math/rand/v2"
	"time"
)

// Kind is a sort of fault.
type Kind uint8

// The kinds. Those before Stall need a network.
const (
	Link Kind = iota
	Blackout
	Cut // one way
	Partition
	Drop
	Rebind
	Kill
	Restart
	Leave
	Freeze
	Stall
	Death
	Input

	kinds
)

// A Target is a peer by its index, or by the part that it plays when the fault begins.
type Target int

// The parts.
const (
	TheHost Target = -1 - iota
	AWitness
)

// A Fault is one thing that goes wrong, and is mended after For.
type Fault struct {
	Kind    Kind
	At, For time.Duration
	Target  Target
	// Count is how many deaths, inputs or dropped datagrams there are.
	Count int
	// Dice seeds the fault's details, so that it stays the same when others are taken away.
	Dice uint64
}

// A Plan is the faults of one call of lab:chaos, in order of time.
type Plan struct {
	Duration time.Duration
	Faults   []Fault
}

// NewPlan draws the nth plan of a seed. Each has its own mix: a few kinds at a
// high rate reach states that all kinds at a low rate seldom do.
func NewPlan(seed uint64, nth int, duration time.Duration, peers int, solo bool) Plan {
	dice := rand.New(rand.NewPCG(seed, uint64(nth)))
	var bag []Kind
	for len(bag) == 0 {
		for kind := range kinds {
			if weight := pick(dice, 0, 0, 1, 1, 2, 4, 8); !solo || kind >= Stall {
				for range weight {
					bag = append(bag, kind)
				}
			}
		}
	}
	gap := pick(dice, 500*time.Millisecond, time.Second, 2*time.Second, 4*time.Second)
	longest := pick(dice, 2*time.Second, 8*time.Second, 20*time.Second, 45*time.Second)
	atHead := pick(dice, 1, 3, 6) // faults in ten that go for the host or a witness

	plan := Plan{Duration: duration}
	for at := upTo(dice, 2*gap); at < duration; at += upTo(dice, 2*gap) {
		f := Fault{Kind: pick(dice, bag...), At: at, For: upTo(dice, pick(dice, longest/8, longest/2, longest)),
			Target: Target(dice.IntN(peers)), Count: pick(dice, 1, 1, 2, 4, 8), Dice: dice.Uint64()}
		if dice.IntN(10) < atHead {
			f.Target = pick(dice, TheHost, AWitness)
		}
		plan.Faults = append(plan.Faults, f)
	}
	return plan
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// upTo draws a whole number of milliseconds, from 1. So processes begin, and
// tick, out of step with each other.
func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(1+dice.Int64N(most.Milliseconds())) * time.Millisecond
}
