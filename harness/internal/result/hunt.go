package result

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A HuntKind is a sort of run that a hunt makes.
type HuntKind string

// The kinds of run.
const (
	// Wild is short, and has every fault but flipped bits.
	Wild HuntKind = "wild"
	// Calm is long, and has no fault that starts a process anew, so that counters wrap.
	Calm HuntKind = "calm"
	// Long is wild after a calm start, from which the game's habits are learnt. Its outages outlast most timeouts.
	Long HuntKind = "long"
	// Aged is as Long, with one fault at its end: the servers restart, and count from 0 what their players have seen go far.
	Aged HuntKind = "aged"
	// Corrupt flips bits in datagrams. For programs, only a crash counts in it.
	Corrupt HuntKind = "corrupt"
)

// Learns reports whether such a run begins with a calm, against which its end is judged.
func (k HuntKind) Learns() bool { return k == Long || k == Aged }

// A HuntRun is all that a hunt has picked for one run, apart from its seed. Outside a hunt it is zero.
type HuntRun struct {
	Kind HuntKind `json:"kind"`
	// Length is that of each call of lab:chaos.
	Length Seconds `json:"length"`
}

// MaxChaos is the longest that chaos may last.
const MaxChaos = 24 * time.Hour

// On reports whether this is a run of a hunt, or repeats one.
func (h HuntRun) On() bool { return h.Kind != "" }

// String is as --hunt-run takes it: "wild:20s".
func (h HuntRun) String() string { return fmt.Sprintf("%s:%v", h.Kind, h.Length.Duration()) }

// ParseHuntRun reads what String writes.
func ParseHuntRun(text string) (HuntRun, error) {
	kind, length, _ := strings.Cut(text, ":")
	d, err := time.ParseDuration(length)
	if err != nil || d < time.Millisecond || d > MaxChaos || !slices.Contains([]HuntKind{Wild, Long, Aged, Calm, Corrupt}, HuntKind(kind)) {
		return HuntRun{}, fmt.Errorf("a run of a hunt is wild, long, aged, calm or corrupt, and a time of up to 24h, as in wild:20s, and not %q", text)
	}
	return HuntRun{HuntKind(kind), SecondsOf(d)}, nil
}

// Counts has a number for each name.
type Counts map[string]int

// Add adds more to it.
func (c *Counts) Add(more Counts) {
	for name, n := range more {
		if *c == nil {
			*c = Counts{}
		}
		(*c)[name] += n
	}
}

// Chaos is what the calls of lab:chaos have done, in one run or in many.
type Chaos struct {
	// Faults counts those that were given, by kind.
	Faults Counts `json:"faults,omitempty"`
	// Exits counts, by peer, the programs that exited after losing a peer, and were started again.
	Exits Counts `json:"exits,omitempty"`
	// Excused counts, by the reason, the times that a game did not come back to life and was not stuck.
	Excused Counts `json:"excused,omitempty"`
	// FixedSeed says that the script has chosen the seed, so that every run is the same.
	FixedSeed bool `json:"fixed_seed,omitempty"`
}

// Add adds more to it.
func (c *Chaos) Add(more Chaos) {
	c.Faults.Add(more.Faults)
	c.Exits.Add(more.Exits)
	c.Excused.Add(more.Excused)
	c.FixedSeed = c.FixedSeed || more.FixedSeed
}

// A Hunt sums up a run under --hunt. Of its runs, the report's results have only
// the first failure of each cause, and one run of each test that never failed.
type Hunt struct {
	// Seconds is the time that it was given.
	Seconds Seconds      `json:"seconds"`
	Tests   []HuntedTest `json:"tests"`
	// Causes are in the order found.
	Causes []HuntCause `json:"causes"`
	// Unfit counts the tests that it left out, since they do not call lab:chaos, or fix their seed.
	Unfit int `json:"unfit,omitempty"`
}

// A HuntedTest is what a hunt has tried on one test, under one set of parameters.
type HuntedTest struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Params Params `json:"params,omitempty"`
	Runs   int    `json:"runs"`
	Failed int    `json:"failed"`
	// Kinds counts the Runs by their HuntKind.
	Kinds Counts `json:"kinds"`
	// Seconds is the length of all its runs, and LongestCalm that of its longest calm.
	Seconds     Seconds `json:"seconds"`
	LongestCalm Seconds `json:"longest_calm"`
	RealTime    bool    `json:"real_time,omitempty"`
	Chaos
}

// A HuntCause is the failed runs of one test that have a cause in common.
type HuntCause struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Params Params `json:"params,omitempty"`
	Cause  string `json:"cause"`
	// Count of the test's Runs have it.
	Count int `json:"count"`
	Runs  int `json:"runs"`

	// The rest is of the first. Index is that of its result.
	Index int     `json:"index"`
	Seed  uint64  `json:"seed"`
	Run   HuntRun `json:"run"`
	// After is how much of the hunt's time had passed.
	After Seconds `json:"after"`
	Repro string  `json:"repro"`
	// Shrunk is nil if it could not be shrunk. The result's error then says why.
	Shrunk *Shrunk `json:"shrunk,omitempty"`
}

// Shrunk is a failure, cut down to a script.
type Shrunk struct {
	// Size is such as "2 of 31 faults, and 4s of 1m0s".
	Size string `json:"size"`
	// Steps are the calls that are left in place of the chaos.
	Steps []string `json:"steps"`
	// Path leads from the report folder to the whole script.
	Path string `json:"path"`
}
