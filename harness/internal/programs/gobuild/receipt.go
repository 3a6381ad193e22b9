package gobuild

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// coarsestClock is the longest step of any file system's dates.
const coarsestClock = 2 * time.Second

// A receipt says what a build was made from. While all that is as it was, `go build` need not run:
// it takes longer to find that it has nothing to do than many tests take.
type receipt struct {
	Packages   []listed
	Inputs     uint64 // their checksum
	Binary     string // its checksum, which names it in the cache
	Ebitengine bool
}

// A ledger keeps the latest receipt of one way to build one program.
type ledger struct {
	path, settings string
	tools          []string
	opened         time.Time
}

// ledger is nil for a build with inputs that it cannot list: a C compiler's, a workspace's, or a file that a flag names.
func (t *tool) ledger(kind Kind, cache string) *ledger {
	isPlain := func(flag string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		return slices.Contains([]string{"mod", "modcacherw", "tags", "trimpath", "buildvcs"}, name)
	}
	self, err := os.Executable() // which has the patch
	_, mainFile := t.mainFile()
	if err != nil || kind.Clock != Virtual || kind.Race || kind.Cover || mainFile == "work" ||
		len(slices.DeleteFunc(strings.Fields(t.goEnv.GOFLAGS), isPlain)) > 0 {
		return nil
	}
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "GO") })
	slices.Sort(variables)
	return &ledger{
		path: cache + ".json", settings: fmt.Sprintf("%q %q", t.goEnv, variables), opened: time.Now(),
		tools: []string{self, t.goEnv.GOENV, filepath.Join(t.goEnv.GOROOT, "go.env"), filepath.Join(t.goEnv.GOROOT, "bin", "go")},
	}
}

// valid gives the last receipt if it still holds. It tells depends of the files before it reads them.
func (l *ledger) valid(depends func(string)) (r receipt, holds bool) {
	if l == nil {
		return r, false
	}
	data, _ := os.ReadFile(l.path)
	if json.Unmarshal(data, &r) != nil {
		return r, false
	}
	for _, p := range r.Packages {
		p.tellFiles(depends)
	}
	return r, l.inputsOf(r.Packages).sum.Sum64() == r.Inputs
}

// record keeps a receipt, unless an input may have changed while Go was reading it.
func (l *ledger) record(r receipt) {
	if l == nil {
		return
	}
	if in := l.inputsOf(r.Packages); in.newest.Before(l.opened.Add(-coarsestClock)) {
		r.Inputs = in.sum.Sum64()
		data, _ := json.Marshal(r)        // it has only strings and numbers
		_ = wholefile.Write(l.path, data) // to go without costs only time
	}
}

// inputs sums up files: the contents of those that people edit, and the size and date of the rest.
type inputs struct {
	sum    *xxhash.Digest
	newest time.Time
}

func (l *ledger) inputsOf(packages []listed) *inputs {
	in := &inputs{sum: xxhash.New()}
	fmt.Fprintln(in.sum, l.settings)
	for _, path := range l.tools {
		in.addFile(path, false)
	}
	seen := map[string]bool{}
	for _, p := range packages {
		in.addPackage(p)
		for dir := p.Dir; p.isEditable() && !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			for _, name := range []string{"go.mod", "go.sum", "vendor/modules.txt"} {
				in.addFile(filepath.Join(dir, name), true)
			}
		}
	}
	return in
}

func (in *inputs) addPackage(p listed) {
	_, _ = in.date(p.Dir) // one that has gone has no entries
	entries, _ := os.ReadDir(p.Dir)
	for _, entry := range entries {
		name := entry.Name()
		if slices.Contains([]string{".go", ".s", ".c", ".h", ".syso", ".pgo"}, filepath.Ext(name)) && !strings.HasSuffix(name, "_test.go") {
			in.addFile(filepath.Join(p.Dir, name), p.isEditable())
		}
	}
	files := os.DirFS(p.Dir)
	for _, pattern := range p.EmbedPatterns {
		matches, _ := fs.Glob(files, strings.TrimPrefix(pattern, "all:")) // Go has taken the pattern
		for _, match := range matches {
			_ = fs.WalkDir(files, match, func(path string, _ fs.DirEntry, _ error) error {
				in.addFile(filepath.Join(p.Dir, path), p.isEditable())
				return nil
			})
		}
	}
}

func (in *inputs) date(path string) (fs.FileInfo, error) {
	info, err := os.Stat(path)
	if err == nil && info.ModTime().After(in.newest) {
		in.newest = info.ModTime()
	}
	return info, err
}

func (in *inputs) addFile(path string, whole bool) {
	switch info, err := in.date(path); {
	case err != nil:
	case whole && info.Mode().IsRegular():
		fmt.Fprintln(in.sum, path, info.Size())
		if file, err := os.Open(path); err == nil {
			_, _ = io.Copy(in.sum, io.LimitReader(file, info.Size())) // if it fails, the sum differs
			_ = file.Close()
		}
	default:
		fmt.Fprintln(in.sum, path, info.Size(), info.ModTime().UnixNano())
	}
}
