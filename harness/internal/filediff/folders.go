package filediff

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// sides has the name of a file in each of the two folders, or "" where it is missing.
type sides [2]string

// list finds the files under both folders, less an output folder within them.
func list(folders [2]string, out string) (map[string]sides, error) {
	found := map[string]sides{}
	outInfo, _ := os.Stat(out) // an output that is not there yet holds nothing
	for side, dir := range folders {
		err := fs.WalkDir(os.DirFS(dir), ".", func(path string, e fs.DirEntry, err error) error {
			if err != nil {
				return wholefile.Explain(filepath.Join(dir, path), err)
			}
			if !e.IsDir() {
				s := found[path]
				s[side] = path
				found[path] = s
			} else if info, err := e.Info(); err == nil && outInfo != nil && os.SameFile(info, outInfo) {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (kinds Kinds) compareFolders(ctx context.Context, a, b string, o Options) (Result, error) {
	found, err := list([2]string{a, b}, o.Out)
	if err != nil {
		return Result{}, err
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(found)), func(name string) bool { return kinds.of(name) == nil })
	if len(names) == 0 {
		return Result{}, fmt.Errorf("nothing to compare: neither %s nor %s holds a file ending in %s", a, b, kinds.endings())
	}
	ignored := len(found) - len(names)
	names = kinds.pairSides(names, found)
	r := Result{Kind: "folder", A: a, B: b, Files: make([]Result, len(names))}
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		work.Go(func() error {
			if ctx.Err() == nil {
				r.Files[i] = kinds.of(name).compareIn(a, b, found[name], o)
			}
			return ctx.Err()
		})
	}
	if err := work.Wait(); err != nil {
		return Result{}, err
	}
	r.summarize(ignored)
	return r, nil
}

// pairSides joins the two Sides of each event under the name in the first folder, and gives the names that are left.
func (kinds Kinds) pairSides(names []string, found map[string]sides) []string {
	inB := map[string]string{}
	for _, name := range names {
		if event := kinds.of(name).event(name); event != "" && found[name][0] == "" {
			inB[event] = name
		}
	}
	for _, name := range names {
		if event := kinds.of(name).event(name); inB[event] != "" && found[name][1] == "" {
			found[name] = sides{name, inB[event]}
			delete(found, inB[event])
			delete(inB, event)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return found[name] == sides{} })
}

// event is a file's name without its side, or "" if it has none.
func (k *Kind) event(name string) string {
	for _, side := range k.Sides {
		if stem, ok := strings.CutSuffix(strings.ToLower(name), side+k.Ext); ok {
			return stem + k.Ext
		}
	}
	return ""
}

func (k *Kind) compareIn(a, b string, has sides, o Options) Result {
	switch {
	case has[1] == "":
		return Result{Kind: k.Name, A: filepath.Join(a, has[0]), Message: "only in " + a}
	case has[0] == "":
		return Result{Kind: k.Name, B: filepath.Join(b, has[1]), Message: "only in " + b}
	}
	o.inFolder = true
	if o.Out != "" {
		o.Out = filepath.Join(o.Out, has[0])
	}
	r, err := k.run(filepath.Join(a, has[0]), filepath.Join(b, has[1]), o)
	if err != nil {
		r.Equal, r.Message, r.Error = false, "cannot be compared", err.Error()
	}
	return r
}

func (r *Result) summarize(ignored int) {
	same, broken := 0, 0
	for _, f := range r.Files {
		if f.Equal {
			same++
		} else if f.Error != "" {
			broken++
		}
	}
	r.Equal = same == len(r.Files)
	r.Message = fmt.Sprintf("%s: %d the same, %d different", result.Count(len(r.Files), "file"), same, len(r.Files)-same-broken)
	if broken > 0 {
		r.Message += fmt.Sprintf(", %d unreadable", broken)
	}
	if ignored > 0 {
		r.Message += fmt.Sprintf("; %d of other kinds not compared", ignored)
	}
}
