package golden

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
)

// FieldSums has, for each field, hashes of all its values up to the 1st, 2nd, 4th, 8th…
// checkpoint, and then up to the last. The items of a list share a path: units[].health.
type FieldSums map[string][]uint32

// maxFields bounds the paths of a trace. Any more are summed up as one.
const maxFields, otherFields = 2000, "(others)"

// A FieldLog works out FieldSums as a run goes on.
type FieldLog struct {
	checkpoints int
	running     map[string]*xxhash.Digest
	sums        FieldSums
}

var notInPath = lazy.Regexp(`[^\pL\pN_.\[\]#-]`)

// Add takes one value of the checkpoint that is being made. The order of the calls must repeat.
func (l *FieldLog) Add(path, value string) {
	if l.running == nil {
		l.running, l.sums = map[string]*xxhash.Digest{}, FieldSums{}
	}
	if l.running[path] == nil {
		if path = notInPath().ReplaceAllString(result.Clip(path, 200), "_"); path == "" || len(l.running) >= maxFields && l.running[path] == nil {
			path = otherFields
		}
	}
	if l.running[path] == nil {
		l.running[path], l.sums[path] = xxhash.New(), make([]uint32, bits.Len(uint(l.checkpoints)))
	}
	_, _ = l.running[path].WriteString(strconv.Itoa(l.checkpoints) + " " + value + "\n")
}

// EndCheckpoint follows the values of each checkpoint.
func (l *FieldLog) EndCheckpoint() {
	if l.checkpoints++; bits.OnesCount(uint(l.checkpoints)) == 1 {
		l.sums = l.Sums()
	}
}

// Sums is nil if no value was added.
func (l *FieldLog) Sums() FieldSums {
	sums := maps.Clone(l.sums)
	for path, hash := range l.running {
		sums[path] = append(slices.Clip(sums[path]), uint32(hash.Sum64()))
	}
	return sums
}

func (t Trace) fields() FieldSums {
	if len(t) == 0 {
		return nil
	}
	return t[0].Fields
}

// comments are its lines in a trace. They only help to explain a difference in the hashes.
func (f FieldSums) comments() string {
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(f)) {
		out.WriteString("# field " + path)
		for _, sum := range f[path] {
			fmt.Fprintf(&out, " %08x", sum)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// read takes a comment, if it is a field's.
func (f FieldSums) read(comment string) {
	words := strings.Fields(comment)
	if len(words) < 4 || len(words) > 70 || !strings.EqualFold(words[1], "field") || len(f) > maxFields {
		return
	}
	var sums []uint32
	for _, word := range words[3:] {
		sum, err := strconv.ParseUint(word, 16, 32)
		if err != nil {
			return
		}
		sums = append(sums, uint32(sum))
	}
	f[words[2]] = sums
}

// compareFields words how the fields of two traces differ, in lines and as a change. It gives nil unless both have any.
func compareFields(wasTrace, nowTrace Trace) (lines []string, change string) {
	was, now := wasTrace.fields(), nowTrace.fields()
	if was == nil || now == nil {
		return nil, ""
	}
	shared, sameLength := bits.Len(uint(min(len(wasTrace), len(nowTrace)))), len(wasTrace) == len(nowTrace)
	if sameLength {
		shared++
	}
	var added, gone, differ []string
	since := map[string]int{}
	for _, path := range slices.Sorted(maps.Keys(now)) {
		a, b := was[path], now[path]
		if a == nil {
			added = append(added, path)
		}
		for i := range min(shared, len(a), len(b)) {
			if a[i] != b[i] {
				differ, since[path] = append(differ, path), i
				break
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(was)) {
		if now[path] == nil {
			gone = append(gone, path)
		}
	}
	slices.SortStableFunc(differ, func(a, b string) int { return cmp.Compare(since[a], since[b]) })
	list := func(title string, paths []string) {
		if len(paths) > 0 {
			lines = append(lines, title+": "+listOf(paths, 8))
		}
	}
	list("new fields", added)
	list("fields that are gone", gone)
	switch {
	case differ != nil:
		list("fields whose values differ, the earliest first", differ)
		return lines, "values differ, first in " + differ[0]
	case !sameLength:
		return lines, "another length"
	case lines == nil:
		return []string{"every field has the values that it had, so only the way of hashing them has changed"}, "no field differs"
	}
	return append(lines, "every other field has the values that it had, at every checkpoint"), "no value differs; " + strings.Join(lines, "; ")
}

// listOf names so many items at most, and counts the rest.
func listOf(items []string, most int) string {
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return result.OneLine(strings.Join(items, ", "))
}
