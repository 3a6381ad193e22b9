package filediff

import (
	"path/filepath"
	"slices"
	"strings"
)

// PairSides goes over the result of two folders. Where one alone holds NAME-host
// and the other alone NAME-peer, both of this kind, it compares the two: they
// are what two machines wrote of one desync.
func (k *Kind) PairSides(r *Result) {
	if len(r.Files) == 0 {
		return
	}
	inB := map[string]int{}
	for i, f := range r.Files {
		if stem, ok := k.stem(r.B, f.B); ok && f.A == "" {
			inB[stem] = i
		}
	}
	for i, f := range r.Files {
		stem, ok := k.stem(r.A, f.A)
		j, paired := inB[stem]
		if !ok || !paired || f.B != "" {
			continue
		}
		both, err := k.run(f.A, r.Files[j].B, Options{})
		if err != nil {
			both.Equal, both.Message, both.Error = false, "cannot be compared", err.Error()
		}
		r.Files[i], r.Files[j] = both, Result{}
		delete(inB, stem)
	}
	r.Files = slices.DeleteFunc(r.Files, func(f Result) bool { return f.Kind == "" })
	r.summarize()
}

// stem is a file's path within its folder, less its side and ending.
func (k *Kind) stem(folder, path string) (string, bool) {
	name, err := filepath.Rel(folder, path)
	for _, side := range []string{"-host", "-peer"} {
		if stem, ok := strings.CutSuffix(strings.ToLower(name), side+k.Ext); ok && err == nil {
			return stem, true
		}
	}
	return "", false
}
