package report

import (
	"encoding/json"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A script decides how much a result holds, and how many results there are.
// report.json keeps all of it. The other files have room for so much, and past
// that each result adds only its brief form.
const (
	// maxTitle bounds a test's name, which joins the names of all its blocks.
	maxTitle = 2000
)

// usedBytes counts what a file has spent on the results of each status, so
// that passing tests cannot use up the room for failures.
type usedBytes map[result.Status]int

// take counts size bytes, and reports true, if they keep the status within limit.
func (u usedBytes) take(status result.Status, size, limit int) bool {
	if u[status]+size > limit {
		return false
	}
	u[status] += size
	return true
}

// briefOf is the result with nothing in it that a script can make large.
func briefOf(t *result.Test) result.Test {
	b := result.Test{
		Name: result.Clip(t.Name, maxTitle), File: t.File, Line: t.Line, Seed: t.Seed, Index: t.Index, Params: t.Params, Status: t.Status,
		VirtualSeconds: t.VirtualSeconds, WallSeconds: t.WallSeconds, Digest: t.Digest, RealTime: t.RealTime, Repeat: t.Repeat,
		Error: result.Clip(t.Error, result.MaxBrief), SkipReason: result.Clip(t.SkipReason, result.MaxBrief),
	}
	// Part of a command would be of no use.
	if len(t.Repro) <= maxTitle {
		b.Repro = t.Repro
	}
	return b
}

// fitList cuts a list of the page's summary to maxPageList bytes of JSON, and
// counts what it cut in omitted[name].
func fitList[T any](list []T, name string, omitted map[string]int) []T {
	size := 0
	for i, item := range list {
		data, _ := json.Marshal(item) // encoding the whole summary reports any error
		size += len(data)
		if size > maxPageList {
			omitted[name] = len(list) - i
			return list[:i]
		}
	}
	return list
}
