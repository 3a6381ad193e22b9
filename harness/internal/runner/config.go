package runner

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// DefaultTimeout is that of `treadlab run`.
	DefaultTimeout = 2 * time.Minute
	// maxSeed is the largest that Lua and every reader of JSON hold exactly.
	maxSeed   = 1<<53 - 1
	maxSeeds  = 1_000_000_000
	maxShards = 10_000
	maxJobs   = 1024
	maxRepeat = 1_000_000
)

// Config has the arguments and flags of `treadlab run`, whose help says
// what each does. An empty path or a zero Jobs takes its default.
type Config struct {
	Paths                    []string
	Grep, Tags, ExcludeTags  []string
	Seed, Seeds, Shard       string   // "7", "1..100", "2/4"
	Repeat                   string   // "20"
	Rules                    []string // each NAME=VALUE
	Golden, Report, Baseline string
	Jobs                     int
	Timeout                  time.Duration // 0 is none
	Hunt                     time.Duration // 0 is none
	HuntRun                  string        // "wild:20s"
	List, Watch, FailFast    bool
	Update, Prune            bool
	PCAP, Shrink, Show, Real bool
	Steps, NoSteps, Debug    bool
	Race, Cover              bool

	// WorkerArgs are the arguments that make this program call Work.
	WorkerArgs []string
	// Command and Version tell the report's reader what wrote it.
	Command []string
	Version string

	// Params are each NAME=A,B,C.
	Params []string
}

// plan is a Config that has been checked, with its defaults filled in.
type plan struct {
	Config
	filter  filter
	seeds   seedRange
	shard   result.Shard
	repeat  int
	huntRun result.HuntRun
	params  []result.Param
	options Options
	fixture Fixture
	// watched is set under --watch, anew for each run.
	watched *watchList
}

type seedRange struct{ first, last uint64 }

func (r seedRange) count() int { return int(r.last-r.first) + 1 }

func newPlan(c Config) (*plan, error) {
	p := &plan{Config: c, options: Options{PCAP: c.PCAP, Show: c.Show, Real: c.Real, Shrink: c.Shrink, Steps: c.Steps, Debug: c.Debug, Race: c.Race, Cover: c.Cover}}
	if err := cmp.Or(p.checkFlags(), p.readSeeds(), p.readShard(), p.readRepeat(), p.readOverrides(), p.readParams(), p.readHunt()); err != nil {
		return nil, err
	}
	if len(p.Paths) == 0 {
		p.Paths = []string{golden.DefaultScripts}
	}
	p.Golden, p.Report = cmp.Or(p.Golden, golden.DefaultDir), cmp.Or(p.Report, report.DefaultDir)
	p.Jobs = cmp.Or(p.Jobs, defaultJobs())
	if p.Show || p.Debug {
		p.Jobs, p.Timeout = 1, 0
	}
	p.filter = newFilter(c)
	return p, nil
}

func (p *plan) sweep() bool { return p.Seeds != "" }

func (p *plan) checkFlags() error {
	switch {
	case p.Jobs < 0 || p.Jobs > maxJobs:
		return fmt.Errorf("--jobs %d: give 1 to %d, or 0 for one on each core", p.Jobs, maxJobs)
	case p.Timeout < 0:
		return fmt.Errorf("--timeout %s: give a time such as 30s, or 0 for none", p.Timeout)
	case p.Prune && !p.Update:
		return errors.New("--prune removes goldens, so it needs --update too")
	case p.Update && len(p.Rules) > 0 && realPath(cmp.Or(p.Golden, golden.DefaultDir)) == realPath(golden.DefaultDir):
		return errors.New("--update under --rule would write goldens that a plain run fails on; give them a folder of their own with --golden")
	case p.Steps && p.NoSteps:
		return errors.New("give --steps or --no-steps, not both")
	case p.Seed != "" && p.sweep():
		return errors.New("give --seed or --seeds, not both")
	}
	return nil
}

func (p *plan) readSeeds() error {
	parse := func(text string) (uint64, bool) {
		seed, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
		return seed, err == nil && seed <= maxSeed
	}
	if !p.sweep() {
		seed, ok := parse(cmp.Or(p.Seed, strconv.Itoa(golden.Seed)))
		if !ok {
			return fmt.Errorf("--seed %q: give a whole number from 0 to %d; for a range there is --seeds A..B", p.Seed, uint64(maxSeed))
		}
		p.seeds = seedRange{seed, seed}
		return nil
	}
	a, b, _ := strings.Cut(p.Seeds, "..")
	first, firstOK := parse(a)
	last, lastOK := parse(b)
	switch {
	case !firstOK || !lastOK || first > last:
		return fmt.Errorf("--seeds %q: give the first and the last seed, such as 1..100", p.Seeds)
	case last-first >= maxSeeds:
		return fmt.Errorf("--seeds %s: a sweep may have up to %d seeds", p.Seeds, maxSeeds)
	}
	p.seeds = seedRange{first, last}
	return nil
}

func (p *plan) readShard() error {
	if p.Shard == "" {
		return nil
	}
	i, n, _ := strings.Cut(p.Shard, "/")
	index, indexErr := strconv.Atoi(i)
	count, countErr := strconv.Atoi(n)
	if indexErr != nil || countErr != nil || index < 1 || index > count || count > maxShards {
		return fmt.Errorf("--shard %q: give I/N, such as 1/4, where I counts from 1 to N and N is at most %d", p.Shard, maxShards)
	}
	p.shard = result.Shard{Index: index, Count: count}
	return nil
}

func (p *plan) readRepeat() (err error) {
	if p.repeat, err = strconv.Atoi(cmp.Or(p.Repeat, "1")); err != nil || p.repeat < 1 || p.repeat > maxRepeat {
		return fmt.Errorf("--repeat %q: give how many times to run each test, from 1 to %d", p.Repeat, maxRepeat)
	}
	return nil
}

func (p *plan) readOverrides() error {
	for _, rule := range p.Rules {
		name, value, _ := strings.Cut(rule, "=")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if name == "" || value == "" {
			return fmt.Errorf("--rule %q: give NAME=VALUE", rule)
		}
		p.options.Overrides = append(p.options.Overrides, Override{name, value})
	}
	return nil
}
