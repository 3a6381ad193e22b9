package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"os"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// shelf is a scratch file that holds a sweep's results, so that memory holds
// only where each one lies. Until Shelve it has no file, and is empty.
type shelf struct {
	scratch
	slots []slot
	// goldensSkipped counts, by reason, the goldens of these results.
	goldensSkipped map[string]int
	// err is the first failure to read back. It fails Write.
	err error
}

// slot holds a result without its Detail, and then the Detail, which most
// readers do not need.
type slot struct {
	index           int
	offset          int64
	brief, detail   uint32
	failed, printed bool
}

// Shelve makes Add keep results in a scratch file in dir rather than in Tests,
// until Close. Each needs an Index of its own.
func (r *Report) Shelve(dir string) error {
	file, err := newScratch(dir, ".treadlab-sweep-")
	r.shelf = shelf{scratch: file, goldensSkipped: map[string]int{}}
	return err
}

// scratch is a file that lasts until close. The zero scratch has none.
type scratch struct {
	file    *os.File
	removed bool
	size    int64
}

func newScratch(dir, prefix string) (scratch, error) {
	file, err := os.CreateTemp(dir, prefix)
	if err != nil {
		return scratch{}, wholefile.Explain(dir, err)
	}
	// Where an open file can be removed, not even a killed run leaves it behind.
	return scratch{file: file, removed: os.Remove(file.Name()) == nil}, nil
}

func (s *scratch) close() {
	if s.file == nil {
		return
	}
	_ = s.file.Close() // nothing in it is needed any more
	if !s.removed {
		_ = os.Remove(s.file.Name())
	}
}

// Add takes a result. One that used a golden stays in Tests, because a name
// clash may yet fail it. So does one that a full disk has no room for.
func (r *Report) Add(t result.Test) {
	usedGolden := slices.ContainsFunc(t.Goldens, func(g result.GoldenUse) bool { return g.State != result.GoldenSkipped })
	if s := &r.shelf; s.file != nil && !usedGolden {
		if at, err := s.put(t); err == nil {
			s.slots = append(s.slots, at)
			for _, g := range t.Goldens {
				s.goldensSkipped[skipReason(g)]++
			}
			return
		}
	}
	r.Tests = append(r.Tests, t)
}

// Len counts the results, shelved or not.
func (r *Report) Len() int { return len(r.Tests) + len(r.shelf.slots) }

func (s *shelf) put(t result.Test) (slot, error) {
	t.DeriveCause()
	detail, detailErr := json.Marshal(&t.Detail)
	printed := t.Output != ""
	t.Detail = result.Detail{}
	brief, err := json.Marshal(&t)
	if err := errors.Join(err, detailErr); err != nil {
		return slot{}, err
	}
	at := slot{t.Index, s.size, uint32(len(brief)), uint32(len(detail)), t.Status == result.Failed, printed}
	n, err := s.file.WriteAt(append(brief, detail...), s.size)
	s.size += int64(n)
	return at, err
}

func (s *shelf) find(t *result.Test) (i int, shelved bool) {
	return slices.BinarySearchFunc(s.slots, t.Index, func(s slot, index int) int { return cmp.Compare(s.index, index) })
}

func (s *shelf) get(offset int64, length uint32, into any) {
	if int(length) == len("{}") {
		return
	}
	data := make([]byte, length)
	_, err := s.file.ReadAt(data, offset)
	if err == nil {
		err = json.Unmarshal(data, into)
	}
	s.err = cmp.Or(s.err, err)
}

// results gives every result of a summarized report in order. A shelved one is
// a copy, and lacks its Detail until it has been through inFull.
func (r *Report) results() iter.Seq[*result.Test] { return r.resultsWith(r.shelf.slots) }

// resultsWith is results, with only these of the shelved ones.
func (r *Report) resultsWith(slots []slot) iter.Seq[*result.Test] {
	return func(yield func(*result.Test) bool) {
		held, slots := r.Tests, slots
		for len(held)+len(slots) > 0 {
			var t *result.Test
			if len(slots) == 0 || len(held) > 0 && held[0].Index <= slots[0].index {
				t, held = &held[0], held[1:]
			} else {
				t = new(result.Test)
				r.shelf.get(slots[0].offset, slots[0].brief, t)
				slots = slots[1:]
			}
			if !yield(t) {
				return
			}
		}
	}
}

// inFull returns a copy of t, so that whoever keeps t does not keep its Detail.
func (r *Report) inFull(t *result.Test) result.Test {
	full := *t
	if i, shelved := r.shelf.find(t); shelved {
		at := r.shelf.slots[i]
		r.shelf.get(at.offset+int64(at.brief), at.detail, &full.Detail)
	}
	return full
}

// printing gives those of the results that may have printed something.
func (r *Report) printing() iter.Seq[*result.Test] {
	return r.resultsWith(slices.DeleteFunc(slices.Clone(r.shelf.slots), func(s slot) bool { return !s.printed }))
}

// reshelve keeps a change to a result, if it is a shelved one's copy.
func (r *Report) reshelve(t *result.Test) {
	if i, shelved := r.shelf.find(t); shelved {
		if at, err := r.shelf.put(r.inFull(t)); err != nil {
			r.shelf.err = err
		} else {
			r.shelf.slots[i] = at
		}
	}
}
