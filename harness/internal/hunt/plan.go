// Package hunt draws plans of seeded faults, gives them to a lab, and cuts down one
// that fails. It knows no game: each describes itself in a [Profile].
package hunt

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A Profile is what chaos needs to know of a game.
type Profile struct {
	// Kinds are the faults that it can be given. A nil stands for one that does
	// not apply, so that the others are drawn as they would be with it.
	Kinds []*Kind
	// Everyone is a fault that each peer is given at the start. It may be nil.
	Everyone *Kind
	// Lasting are conditions that are not mended until the game has recovered. A plan has each or not, early on.
	Lasting []*Kind
	// LeadIn is a calm before the plan. With one, some plans have their faults further apart and longer.
	LeadIn time.Duration
	// KeepsBits has [Link] flip none. Only [Flips] does so then, which OnlyTCP says is of no use.
	KeepsBits, OnlyTCP bool
	// IsPlayer picks the peers of [Crowd] and [Visits].
	IsPlayer func(*rig.Peer) bool
	// Roles pick out peers that matter, such as a host. Faults go for them more often.
	Roles []func(*rig.Peer) bool
	// Keys are what Input may press.
	Keys []string
	// Holds has Input mostly hold keys down for a time, and not tap them.
	Holds bool
	// Recover requires that the game is well again, once every fault is mended. It may be nil.
	Recover func(*Storm) error
	// SetUp, if set, gives a shrunk script what the command line gave the game.
	SetUp *rig.Call
}

// Only leaves the kinds of some groups.
func (p *Profile) Only(groups []string) error {
	other := func(k *Kind) bool { return k == nil || !slices.Contains(groups, k.Group) }
	p.Everyone, p.Kinds, p.Lasting = nil, slices.DeleteFunc(slices.Clone(p.Kinds), other), slices.DeleteFunc(slices.Clone(p.Lasting), other)
	for _, group := range groups {
		if !slices.ContainsFunc(p.Kinds, func(k *Kind) bool { return k.Group == group }) {
			return fmt.Errorf("these peers cannot be given the faults %q", group)
		}
	}
	if len(groups) == 0 {
		return errors.New("faults names none; leave it out for all that apply")
	}
	return nil
}

// FlipBits gives the run over to flipped bits, if the game keeps them from its other runs. Restarts bring its handshakes under them too.
func (p *Profile) FlipBits() {
	if p.KeepsBits && !p.OnlyTCP && slices.Contains(p.Kinds, Link) {
		restarts := slices.DeleteFunc(slices.Clone(p.Kinds), func(k *Kind) bool { return k != Restart })
		p.Kinds, p.Lasting, p.Everyone = slices.Concat(restarts, []*Kind{Flips, Flips, Flips}), nil, nil
	}
}

// Lengthen is for a long run, which is judged against its calm start. So it has
// no input, and no condition that lasts through the recovery, since either may rightly change how a game goes.
func (p *Profile) Lengthen(leadIn time.Duration) {
	p.LeadIn, p.Kinds = leadIn, slices.DeleteFunc(p.Kinds, func(k *Kind) bool { return k == Input })
	p.Lasting = append(slices.DeleteFunc(p.Lasting, func(k *Kind) bool { return k != Vanish && k != SteadyServers }), Absence, Outage, LateRestart)
}

func (p *Profile) kindNamed(name KindName) (*Kind, error) {
	for _, k := range slices.Concat(p.Kinds, p.Lasting, []*Kind{p.Everyone}) {
		if k != nil && k.Name == name {
			return k, nil
		}
	}
	return nil, fmt.Errorf("these peers cannot be given the fault %q", name)
}

// A KindName is what a plan knows of a [Kind].
type KindName string

// A Kind is a sort of fault.
type Kind struct {
	Name KindName
	// Group is its name in the option faults, if it has one.
	Group string
	// Begin starts one, and puts its end on the agenda. One that makes no sense
	// by now, such as freezing a dead peer, does nothing.
	Begin func(s *Storm, p *rig.Peer, f Fault, dice *rand.Rand) error
	// Lasts and Counts say that the fault's For and Count matter.
	Lasts, Counts bool
}

// A Target is a peer by its index, or from -1 down by the role that it has when the fault begins.
type Target int

// A Fault is one thing that goes wrong, and is mended after For.
type Fault struct {
	Kind KindName
	// For is 0 for a kind that does not last.
	At, For time.Duration
	Target  Target
	// Count is how many inputs, say, or dropped datagrams there are. It is 0 for a kind that has no count.
	Count int
	// Dice seeds the fault's details, so that it stays the same when others are taken away.
	Dice uint64
}

// A Plan is the faults of one call of lab:chaos, in order of time. It is plain data.
// A [Storm] turns each into actions, by the state that the peers are in by then.
type Plan struct {
	Duration time.Duration
	Faults   []Fault
}

// NewPlan draws the nth plan of a seed. Each has its own mix: a few kinds at a
// high rate reach states that all kinds at a low rate seldom do.
func NewPlan(seed uint64, nth int, duration time.Duration, peers int, profile Profile) Plan {
	dice := rand.New(rand.NewPCG(seed, uint64(nth)))
	var bag []*Kind
	for len(bag) == 0 {
		for _, kind := range profile.Kinds {
			if weight := pick(dice, 0, 0, 1, 1, 2, 4, 8); kind != nil {
				for range weight {
					bag = append(bag, kind)
				}
			}
		}
	}
	gap := pick(dice, 500*time.Millisecond, time.Second, 2*time.Second, 4*time.Second)
	longest := pick(dice, 2*time.Second, 8*time.Second, 20*time.Second, 45*time.Second)
	atRole := pick(dice, 1, 3, 6) // faults in ten that go for a role
	if profile.LeadIn > 0 {
		stretch := max(duration/pick(dice, 10*time.Second, 20*time.Second, time.Minute), 1)
		gap, longest = gap*stretch, longest*stretch
	}

	plan := Plan{Duration: duration}
	for i := 0; i < peers && profile.Everyone != nil; i++ {
		plan.Faults = append(plan.Faults, Fault{Kind: profile.Everyone.Name, Target: Target(i), Dice: dice.Uint64()})
	}
	for at := upTo(dice, 2*gap); at < duration; at += upTo(dice, 2*gap) {
		kind := pick(dice, bag...)
		f := Fault{Kind: kind.Name, At: at, For: upTo(dice, pick(dice, longest/8, longest/2, longest)),
			Target: Target(dice.IntN(peers)), Count: pick(dice, 1, 1, 2, 4, 8), Dice: dice.Uint64()}
		if dice.IntN(10) < atRole && len(profile.Roles) > 0 {
			f.Target = Target(-1 - dice.IntN(len(profile.Roles)))
		}
		if !kind.Lasts {
			f.For = 0
		}
		if !kind.Counts {
			f.Count = 0
		}
		plan.Faults = append(plan.Faults, f)
	}
	for _, kind := range profile.Lasting {
		if dice.IntN(3) == 0 {
			plan.Faults = append(plan.Faults, Fault{Kind: kind.Name, At: upTo(dice, duration/3+time.Millisecond), Target: Target(dice.IntN(peers)), Dice: dice.Uint64()})
		}
	}
	slices.SortStableFunc(plan.Faults, func(a, b Fault) int { return cmp.Compare(a.At, b.At) })
	return plan
}

// Of leaves only the faults of one kind.
func (p Plan) Of(kind *Kind) Plan {
	return Plan{p.Duration, slices.DeleteFunc(slices.Clone(p.Faults), func(f Fault) bool { return f.Kind != kind.Name })}
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }

// upTo draws a whole number of milliseconds, from 1. So processes begin, and
// tick, out of step with each other.
func upTo(dice *rand.Rand, most time.Duration) time.Duration {
	return time.Duration(1+dice.Int64N(most.Milliseconds())) * time.Millisecond
}
