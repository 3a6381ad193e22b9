package runner

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

var (
	wildLengths = []time.Duration{5 * time.Second, 10 * time.Second, 20 * time.Second, 20 * time.Second, 40 * time.Second, time.Minute}
	longLengths = []time.Duration{10 * time.Second, 20 * time.Second, 20 * time.Second, 40 * time.Second, 90 * time.Second, 3 * time.Minute, 7 * time.Minute}
	// In 75 minutes, 32 bits of microseconds wrap, and 16 bits of ticks at 15 a second.
	calmLengths = []time.Duration{2 * time.Minute, 5 * time.Minute, 10 * time.Minute, 20 * time.Minute, 40 * time.Minute, 75 * time.Minute, 2 * time.Hour, 5 * time.Hour}
)

const (
	// One short run in corruptEvery flips bits.
	corruptEvery = 8
	// One run in longEvery is long, if it is likely to take no more than one part in longShare of the time that is left.
	longEvery, longShare = 3, 8
	// longExtra is about what a long run plays before its faults and after them.
	longExtra = 45 * time.Second
	// wildFirst is how many short runs come before any calm, since most bugs need no more.
	wildFirst = 6
	// Short runs get wildShare times as much time as calm ones.
	wildShare = 3
)

// A pace picks the runs of one test, by how long the earlier ones took. A seed
// alone settles a short run. Which seeds get a long one or a calm, and of what length, depends on the machine.
type pace struct {
	dealt int
	// short and calm are the runs that have ended, and running the others.
	short, calm effort
	running     []result.HuntRun
	longestCalm time.Duration
	hasAged     bool
	// closing is the part of the short runs' time that came after their scripts.
	closing time.Duration
}

// An effort is some runs, their length in the test, and the wall time that they took.
type effort struct {
	runs         int
	length, took time.Duration
}

// cost is the wall time that a run is likely to take.
func (p *pace) cost(run result.HuntRun) time.Duration {
	e := p.short
	if run.Kind.Learns() && e.runs > 0 {
		return time.Duration(float64(e.took) * float64(run.Length.Duration()+longExtra) / float64(e.length))
	}
	if run.Kind != result.Calm || e.runs == 0 {
		return e.took / time.Duration(max(e.runs, 1))
	}
	if p.calm.runs > 0 {
		e = p.calm
	}
	return time.Duration(float64(e.took) * float64(run.Length.Duration()) / float64(e.length))
}

// promised is the likely cost of the runs in progress.
func (p *pace) promised() (sum time.Duration) {
	for _, run := range p.running {
		sum += p.cost(run)
	}
	return sum
}

func (p *pace) used() time.Duration { return p.short.took + p.calm.took + p.promised() }

// pick gives the next run. A calm must fit well within the time that is left to the test.
func (p *pace) pick(seed uint64, left time.Duration) result.HuntRun {
	dice := rand.New(rand.NewPCG(seed, 0x68756e74))
	run := result.HuntRun{Kind: result.Wild, Length: result.SecondsOf(wildLengths[dice.IntN(len(wildLengths))])}
	if dice.IntN(corruptEvery) == 0 {
		run.Kind = result.Corrupt
	}
	if p.short.runs >= wildFirst && dice.IntN(longEvery) == 0 {
		for _, length := range slices.Backward(longLengths[:1+dice.IntN(len(longLengths))]) {
			if long := (result.HuntRun{Kind: result.Long, Length: result.SecondsOf(length)}); p.cost(long) <= left/longShare {
				run = long
				break
			}
		}
	}
	isCalm := func(r result.HuntRun) bool { return r.Kind == result.Calm }
	if calm := p.longestThatFits(left * 2 / 3); calm.On() && p.short.runs >= wildFirst && !slices.ContainsFunc(p.running, isCalm) &&
		p.calm.took*wildShare+p.cost(calm)/2 <= p.short.took {
		run = calm
	}
	// With its calm start, this is longer than a game has to recover, so a player cannot just wait for the count to catch up.
	if aged := (result.HuntRun{Kind: result.Aged, Length: result.SecondsOf(80 * time.Second)}); !p.hasAged && p.short.runs >= wildFirst && p.cost(aged) <= left/3 {
		run, p.hasAged = aged, true
	}
	p.dealt, p.running = p.dealt+1, append(p.running, run)
	return run
}

// hurries reports whether the next run is to end with its script. The checks that follow one can take hours of play, so they get half the time at most.
func (p *pace) hurries() bool { return p.short.runs < wildFirst || 2*p.closing > p.short.took }

// longestThatFits gives a calm, or zero. The first is short, and tells the speed of the rest.
func (p *pace) longestThatFits(most time.Duration) result.HuntRun {
	for _, length := range slices.Backward(calmLengths) {
		run := result.HuntRun{Kind: result.Calm, Length: result.SecondsOf(length)}
		tooSoon := p.calm.runs == 0 && length > calmLengths[0] || length > 75*time.Minute && p.longestCalm < length/3
		if !tooSoon && p.cost(run) <= most {
			return run
		}
	}
	return result.HuntRun{}
}

func (p *pace) ended(run result.HuntRun, played, took time.Duration) {
	e, i := &p.short, slices.Index(p.running, run)
	if p.running = slices.Delete(p.running, i, i+1); run.Kind == result.Calm {
		e, p.longestCalm = &p.calm, max(p.longestCalm, run.Length.Duration())
	}
	e.runs, e.length, e.took = e.runs+1, e.length+max(played, time.Second), e.took+took
}
