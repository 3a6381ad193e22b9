package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// huntProgress is how far a hunt has got.
type huntProgress struct {
	elapsed, given time.Duration
	causes         int
}

// NewHuntConsole reports on out a hunt that has been given some time.
func NewHuntConsole(out io.Writer, given time.Duration) *Console {
	c := NewConsole(out, 0, true)
	c.hunt = &huntProgress{given: given}
	return c
}

// Hunted counts a run of a hunt.
func (c *Console) Hunted(t *result.Test, elapsed time.Duration, causes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counts.Add(t)
	c.hunt.elapsed, c.hunt.causes = min(elapsed, c.hunt.given), causes
	c.progress()
}

// Found tells of the first failure of a cause.
func (c *Console) Found(t *result.Test) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.print(c.colors.paint(red, "FAIL") + "  " + titleOf(t, true) + "  " + c.colors.paint(faint, "("+result.OneLine(t.Cause)+")") + "\n")
}

func (h *huntProgress) text(counts result.Summary) string {
	text := fmt.Sprintf("%v of %v, %s, %v of play", h.elapsed.Round(time.Second), h.given,
		result.Count(counts.Passed+counts.Failed+counts.Skipped, "run"), (counts.VirtualSeconds + counts.RealSeconds).Duration().Round(time.Second))
	if counts.Failed > 0 {
		text += fmt.Sprintf(", %d failing, with %s", counts.Failed, result.Count(h.causes, "cause"))
	}
	return text
}

// manySeeds reports whether a result needs its seed to tell it from the others of its test.
func (r *Report) manySeeds() bool { return r.Sweep != nil || r.Hunt != nil }

// sumUpHunt counts the runs that have left no result too.
func (r *Report) sumUpHunt() {
	if r.Hunt == nil {
		return
	}
	r.Chaos, r.Summary.VirtualSeconds, r.Summary.RealSeconds = result.Chaos{}, 0, 0
	for _, t := range r.Hunt.Tests {
		if r.Chaos.Add(t.Chaos); t.RealTime {
			r.Summary.RealSeconds += t.Seconds
		} else {
			r.Summary.VirtualSeconds += t.Seconds
		}
	}
}

// huntTables say what was tried, and what came of it.
func (r *Report) huntTables() []*table {
	tried := &table{title: "Hunted", head: []string{"test", "runs", "failed", "of each kind", "played", "longest calm"}}
	causes := &table{title: "Causes", head: []string{"test", "runs", "first after", "seed", "cause"}}
	h := cmp.Or(r.Hunt, &result.Hunt{})
	for _, t := range h.Tests {
		tried.add(t.Params.Titled(t.Name), fmt.Sprint(t.Runs), fmt.Sprint(t.Failed), countsText(t.Kinds), rounded(t.Seconds), rounded(t.LongestCalm))
	}
	for _, c := range h.Causes {
		causes.add(c.Params.Titled(c.Name), fmt.Sprintf("%d of %d", c.Count, c.Runs), rounded(c.After), fmt.Sprint(c.Seed), result.Clip(c.Cause, 120))
	}
	chaos := &table{title: "Chaos"}
	if len(r.Chaos.Faults) > 0 {
		chaos.add("faults: " + countsText(r.Chaos.Faults))
	}
	if len(r.Chaos.Exits) > 0 {
		chaos.add("started again, having exited when they lost a peer: " + countsText(r.Chaos.Exits))
	}
	for _, why := range slices.Sorted(maps.Keys(r.Chaos.Excused)) {
		chaos.add(fmt.Sprintf("in %s the game did not come back to life, and was not called stuck, since %s", result.Count(r.Chaos.Excused[why], "run"), why))
	}
	if h.Unfit > 0 {
		chaos.add(fmt.Sprintf("left out, with a fixed seed or no call of lab:chaos: %s", result.Count(h.Unfit, "test")))
	}
	return []*table{tried, chaos, causes}
}

func rounded(s result.Seconds) string { return s.Duration().Round(time.Second).String() }

func countsText(counts result.Counts) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(name, " ", counts[name]))
	}
	return strings.Join(parts, ", ")
}

// shrunkText has the first of the steps that are left of a failure's chaos.
func shrunkText(s *result.Shrunk) string {
	const most = 30
	if s == nil || len(s.Steps) == 0 {
		return ""
	}
	text := strings.Join(s.Steps[:min(len(s.Steps), most)], "\n")
	if more := len(s.Steps) - most; more > 0 {
		text += fmt.Sprintf("\n-- and %s", result.Count(more, "more line"))
	}
	return "shrunk to:\n" + indent(result.Visible(text), "  ")
}

// addHunt adds a shard's hunt, if it had one.
func (r *Report) addHunt(more *result.Hunt) {
	if more == nil {
		return
	}
	if r.Hunt == nil {
		r.Hunt = more
		return
	}
	h := r.Hunt
	key := func(file, name string, params result.Params) [3]string { return [3]string{file, name, params.String()} }
	for _, t := range more.Tests {
		i := slices.IndexFunc(h.Tests, func(o result.HuntedTest) bool { return key(o.File, o.Name, o.Params) == key(t.File, t.Name, t.Params) })
		if i < 0 {
			h.Tests = append(h.Tests, t)
			continue
		}
		sum := &h.Tests[i]
		sum.Runs, sum.Failed, sum.Seconds, sum.LongestCalm = sum.Runs+t.Runs, sum.Failed+t.Failed, sum.Seconds+t.Seconds, max(sum.LongestCalm, t.LongestCalm)
		sum.Kinds.Add(t.Kinds)
		sum.Add(t.Chaos)
	}
	for _, c := range more.Causes {
		i := slices.IndexFunc(h.Causes, func(o result.HuntCause) bool {
			return o.Cause == c.Cause && key(o.File, o.Name, o.Params) == key(c.File, c.Name, c.Params)
		})
		if i < 0 {
			h.Causes = append(h.Causes, c)
		} else {
			h.Causes[i].Count += c.Count
		}
	}
	for i, c := range h.Causes {
		for _, t := range h.Tests {
			if key(t.File, t.Name, t.Params) == key(c.File, c.Name, c.Params) {
				h.Causes[i].Runs = t.Runs
			}
		}
	}
}
