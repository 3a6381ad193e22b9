package runner

import (
	"crypto/sha256"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// chosen is a test of the selection, or a script that does not load.
type chosen struct {
	job
	// settled is the result of one that needs no run, and so no seeds.
	settled *reply
}

// selection is the tests that a run is about, over all its shards.
type selection struct {
	*plan
	scripts []string
	// partial are the scripts that leave out some of their own tests.
	partial []string
	tests   []chosen
}

// choose filters the scripts' listings. A script that does not load passes any
// filter, since it may hold what was asked for.
func (p *plan) choose(scripts []string, listings []reply) (*selection, error) {
	s, rivals, listed := &selection{plan: p, scripts: scripts}, rivalsOf(scripts), 0
	for i, file := range scripts {
		if listing := &listings[i]; listing.Result.Status == result.Failed {
			s.tests = append(s.tests, chosen{job{File: file, Line: listing.Line}, listing})
		}
		for _, test := range listings[i].Tests {
			listed++
			if test.Only {
				s.partial = append(s.partial, file)
			}
			if !p.filter.takes(test.Name) {
				continue
			}
			c := chosen{job: job{File: file, Name: test.Name, Line: test.Line, Rival: rivals[file], Hunt: p.huntRun}}
			if test.Pending {
				c.settled = &reply{Result: result.Test{Status: result.Skipped, SkipReason: "pending"}}
			}
			s.tests = append(s.tests, c)
		}
	}
	if len(s.tests) == 0 && listed == 0 && len(scripts) > 0 {
		return nil, fmt.Errorf("no test matched %s: no script there has one, such as it(\"name\", function() ... end)", result.Command(p.choosingFlags()...))
	} else if len(s.tests) == 0 {
		return nil, fmt.Errorf("no test matched %s: it looked at %s in %s", result.Command(p.choosingFlags()...),
			result.Count(listed, "test"), result.Count(len(scripts), "script"))
	}
	return s, nil
}

// rivalsOf counts in the rest of the suite, so that a script run alone cannot
// take over another's goldens.
func rivalsOf(scripts []string) map[string]string {
	if !slices.ContainsFunc(scripts, func(script string) bool { return golden.Within(golden.DefaultScripts, script) }) {
		return golden.Rivals(scripts)
	}
	found, err := discover(append(slices.Clone(scripts), golden.DefaultScripts))
	if err != nil {
		return golden.Rivals(scripts) // what was not asked for need not be readable
	}
	return golden.Rivals(found.scripts)
}

func (s *selection) runsOf(c chosen) int {
	if c.settled != nil {
		return 1
	}
	return s.seeds.count() * s.combinations()
}

// results is how many there are over all shards, if none is spared.
func (s *selection) results() int {
	total := 0
	for _, c := range s.tests {
		total += s.runsOf(c)
	}
	return total
}

// seedsOf is how many of the units that shards share a test has. A unit is one
// seed under all the combinations, so that one shard knows which of those can be spared.
func (s *selection) seedsOf(c chosen) int {
	if c.settled != nil {
		return 1
	}
	return s.seeds.count()
}

// share says which of a test's units are this shard's, given how many the tests before it have: every
// stride-th from first. Dealt in turn, slow tests and the seeds of each spread evenly.
func (s *selection) share(before int) (first, stride int) {
	stride = max(s.shard.Count, 1)
	return (max(s.shard.Index-1, 0) + stride - before%stride) % stride, stride
}

func (s *selection) ownResults() int {
	total, units := 0, 0
	for _, c := range s.tests {
		first, stride := s.share(units)
		total += (s.seedsOf(c) - first + stride - 1) / stride * (s.runsOf(c) / s.seedsOf(c))
		units += s.seedsOf(c)
	}
	return total
}

// own gives this shard's tests under each of a round's combinations of parameters and each seed, in order.
func (s *selection) own(round int) iter.Seq[chosen] {
	return func(yield func(chosen) bool) {
		base, units := 0, 0
		for _, c := range s.tests {
			first, stride := s.share(units)
			for n := range s.runsOf(c) / s.seedsOf(c) {
				if c.settled == nil {
					c.Params = s.combination(n)
				}
				for i, due := first, roundOf(c.Params) == round; due && i < s.seedsOf(c); i += stride {
					if c.Index, c.Seed = base+n*s.seedsOf(c)+i, s.seeds.first+uint64(i); !yield(c) {
						return
					}
				}
			}
			base, units = base+s.runsOf(c), units+s.seedsOf(c)
		}
	}
}

// scriptIDs lets a later run find these scripts in its baseline, by whatever paths it has.
func (s *selection) scriptIDs() map[string]result.ScriptID {
	ids := map[string]result.ScriptID{}
	for _, file := range s.scripts {
		ids[file] = result.IDOf(realPath(file))
	}
	return ids
}

func (s *selection) describe() result.Selection {
	digest := sha256.New()
	var hunt []string
	if s.hunting() {
		hunt = []string{"--hunt", s.Hunt.String()}
	}
	fmt.Fprintf(digest, "%d %q\n", s.seeds, slices.Concat(s.outcomeFlags(), s.paramFlags(), hunt))
	for _, c := range s.tests {
		fmt.Fprintf(digest, "%q %q %d\n", c.File, c.Name, s.runsOf(c))
	}
	flags := s.choosingFlags()
	if s.sweep() {
		flags = append(flags, "--seeds", s.Seeds)
	} else {
		flags = append(flags, seedFlag(s.seeds.first)...)
	}
	return result.Selection{
		Flags:   result.Command(slices.Concat(flags, s.paramFlags(), s.outcomeFlags(), hunt)...),
		Digest:  fmt.Sprintf("%x", digest.Sum(nil)[:8]),
		Results: s.results(),
		Sweep:   s.sweep(),
		Params:  s.params,
	}
}

func (p *plan) choosingFlags() []string {
	return slices.Concat(p.Paths, repeated("--grep", p.Grep), repeated("--tags", p.Tags), repeated("--exclude-tags", p.ExcludeTags))
}

// outcomeFlags are those, other than the seed and the parameters, that change what a test does or whether it passes.
func (p *plan) outcomeFlags() []string {
	flags := repeated("--rule", p.Rules)
	if p.Real {
		flags = append(flags, "--real")
	}
	if p.Race {
		flags = append(flags, "--race")
	}
	if p.huntRun.On() {
		flags = append(flags, "--hunt-run", p.huntRun.String())
	}
	if p.repeat > 1 {
		flags = append(flags, "--repeat", strconv.Itoa(p.repeat))
	}
	return flags
}

func repeated(flag string, values []string) []string {
	var args []string
	for _, value := range values {
		args = append(args, flag, value)
	}
	return args
}

func seedFlag(seed uint64) []string {
	if seed == golden.Seed {
		return nil
	}
	return []string{"--seed", strconv.FormatUint(seed, 10)}
}

// repro is the command that runs j alone.
func (p *plan) repro(j job) string { return p.command(j, seedFlag(j.Seed)...) }

// command runs j's test under the seeds that the flags give.
func (p *plan) command(j job, seedFlags ...string) string {
	args := []string{"treadlab", "run", j.File}
	if strings.HasPrefix(j.File, "-") {
		args[2] = "./" + j.File
	}
	if j.Name != "" {
		args = append(args, "--grep", exactGrep(j.Name))
	}
	args = slices.Concat(args, seedFlags, j.paramFlags(), p.outcomeFlags())
	if p.hunting() && j.Name != "" {
		args = append(args, "--hunt-run", j.Hunt.String())
	}
	if p.Golden != golden.DefaultDir {
		args = append(args, "--golden", p.Golden)
	}
	if p.Timeout != DefaultTimeout && !p.Show {
		args = append(args, "--timeout", p.Timeout.String())
	}
	if p.Cover {
		args = append(args, "--cover")
	}
	if p.PCAP {
		args = append(args, "--pcap")
	}
	return result.Command(args...)
}
