package analysis

import (
	"iter"
	"maps"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A result has only the parameters that it read, and stands for every value of the others. Seeds
// may differ in what they read, as when one fails early. Such a seed counts in each case that it
// stands for, or the cases would lack the very seeds that went wrong.

// completions gives p with each combination of values for those of all that it lacks.
func completions(p result.Params, all []result.Param) []result.Params {
	list := []result.Params{p}
	for _, param := range all {
		if _, has := p[param.Name]; has {
			continue
		}
		var longer []result.Params
		for _, start := range list {
			for _, value := range param.Values {
				next := result.Params{param.Name: value}
				maps.Copy(next, start)
				longer = append(longer, next)
			}
		}
		list = longer
	}
	return list
}

// casesOf takes the distinct Params of one test's results. For each that is not a case by
// itself, it gives the cases that it counts in. A case has what any seed read under its values.
func casesOf(read map[string]result.Params, all []result.Param) map[string][]result.Params {
	whole, covers := map[string]result.Params{}, map[string][]string{}
	for id, p := range read {
		for _, full := range completions(p, all) {
			combination := full.String()
			if whole[combination] == nil {
				whole[combination] = result.Params{}
			}
			maps.Copy(whole[combination], p)
			covers[id] = append(covers[id], combination)
		}
	}
	cases := map[string][]result.Params{}
	for id, combinations := range covers {
		seen := map[string]bool{}
		for _, combination := range combinations {
			if c := whole[combination]; !seen[c.String()] {
				seen[c.String()], cases[id] = true, append(cases[id], c)
			}
		}
		if len(seen) == 1 && seen[id] {
			delete(cases, id)
		}
	}
	return cases
}

// AssignCases sets CountsIn wherever it is needed, and tells changed of each such result.
func AssignCases(run result.Run, results iter.Seq[*result.Test], changed func(*result.Test)) {
	if len(run.Selection.Params) == 0 {
		return
	}
	read := map[TestKey]map[string]result.Params{}
	for t := range results {
		if run.Interrupted && t.Status == result.Skipped {
			continue // it may have been stopped before it could tell what it read
		}
		key := KeyOf(t)
		if read[key.test()] == nil {
			read[key.test()] = map[string]result.Params{}
		}
		read[key.test()][key.params] = t.Params
	}
	cases := map[TestKey][]result.Params{}
	for test, distinct := range read {
		for params, in := range casesOf(distinct, run.Selection.Params) {
			cases[TestKey{test.file, test.name, params}] = in
		}
	}
	if len(cases) == 0 {
		return
	}
	for t := range results {
		if in := cases[KeyOf(t)]; !slices.EqualFunc(in, t.CountsIn, maps.Equal) {
			t.CountsIn = in
			changed(t)
		}
	}
}
