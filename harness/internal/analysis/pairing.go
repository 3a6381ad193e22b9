package analysis

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A script is one file of a run, with its histories by test.
type script struct {
	file  string
	id    result.ScriptID
	tests map[string][]*history
	// parts are those of its path, in any system's spelling.
	parts []string
	// here is the file that the path leads to from the working folder, if there is one, and real is the parts of its real path.
	here os.FileInfo
	real []string
}

func partsOf(file string) []string {
	parts := strings.Split(strings.ToLower(path.Clean(strings.ReplaceAll(file, `\`, "/"))), "/")
	return slices.DeleteFunc(parts, func(part string) bool { return part == ".." })
}

func (all *Histories) scripts() (list []*script) {
	byFile := map[string]*script{}
	for _, h := range all.list {
		s := byFile[h.key.file]
		if s == nil {
			s = &script{file: h.key.file, id: all.Scripts[h.file], tests: map[string][]*history{}, parts: partsOf(h.key.file)}
			s.here, _ = os.Stat(h.file)
			if abs, err := filepath.Abs(h.file); err == nil && s.here != nil {
				resolved, _ := filepath.EvalSymlinks(abs)
				s.real = partsOf(resolved)
			}
			byFile[s.file], list = s, append(list, s)
		}
		s.tests[h.key.name] = append(s.tests[h.key.name], h)
	}
	return list
}

// commonEnd counts the last parts that two paths share.
func commonEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// A likeness is the evidence that a script of the baseline is one of this run.
type likeness struct {
	was, now *script
	// score has the strongest evidence first.
	score []int
	// guess says that no more than the ends of the paths agree.
	guess bool
}

func likenessOf(was, now *script) (l likeness, possible bool) {
	shared := 0
	for name := range now.tests {
		shared += min(len(was.tests[name]), 1)
	}
	if shared == 0 {
		return l, false
	}
	sameID, sameFile := was.id != "" && was.id == now.id, os.SameFile(was.here, now.here)
	typed, resolved := commonEnd(was.parts, now.parts), commonEnd(was.parts, now.real)
	nested := typed == min(len(was.parts), len(now.parts)) || resolved == len(was.parts)
	twoFiles, end, point := was.here != nil && now.here != nil, max(typed, resolved), map[bool]int{true: 1}
	l = likeness{was, now, []int{point[sameID], point[was.file == now.file], point[sameFile], end, shared}, !sameID && !sameFile && (!nested || twoFiles)}
	return l, !l.guess || nested || end > 0 && !twoFiles
}

// A pairing gives, for a test of this run, the baseline's histories of it.
type pairing map[TestKey][]*history

// pairScripts finds each script in the baseline, which may come from another folder, checkout or system.
func pairScripts(before, after []*script) (p pairing, warnings []string) {
	var all []likeness
	for _, now := range after {
		for _, was := range before {
			if l, possible := likenessOf(was, now); possible {
				all = append(all, l)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b likeness) int { return slices.Compare(b.score, a.score) })
	p, taken := pairing{}, map[*script]bool{}
	for i, l := range all {
		if taken[l.was] || taken[l.now] {
			continue
		}
		rival := slices.IndexFunc(all[i+1:], func(o likeness) bool {
			return (o.was == l.was || o.now == l.now) && !taken[o.was] && !taken[o.now] && slices.Equal(o.score, l.score)
		})
		if taken[l.was], taken[l.now] = true, true; rival >= 0 {
			o := all[i+1+rival]
			taken[o.was], taken[o.now] = true, true
			warnings = append(warnings, fmt.Sprintf("the script %s was not compared: its path fits the baseline's %s no better than %s fits %s", l.now.file, l.was.file, o.now.file, o.was.file))
			continue
		}
		if l.guess {
			warnings = append(warnings, fmt.Sprintf("the script %s was taken for the baseline's %s, by its name and its tests", l.now.file, l.was.file))
		}
		for name, cases := range l.was.tests {
			p[TestKey{file: l.now.file, name: name}] = cases
		}
	}
	return p, warnings
}

// matches gives the baseline's histories that ran as now did: each parameter that they were
// given and read has the same value. They are all alike, so any one of them will do.
func (p pairing) matches(now *history) (found []*history) {
	for _, h := range p[now.key.test()] {
		differs := func(name string) bool { value, given := h.params[name]; return given && value != now.params[name] }
		if h.key.params == now.key.params {
			found = slices.Insert(found, 0, h)
		} else if !slices.ContainsFunc(h.paramsRead, differs) {
			found = append(found, h)
		}
	}
	return found
}

// match is the first of matches, or nil.
func (p pairing) match(now *history) *history { return cmp.Or(p.matches(now)...) }
