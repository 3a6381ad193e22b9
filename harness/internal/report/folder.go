package report

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// DefaultDir is the report folder unless a command is given another.
const DefaultDir = "reports/latest"

// The names in a report folder.
const (
	JSONFile = "report.json"
	pageFile = "index.html"
)

// output is one of the files of a report.
type output struct {
	name  string
	write func(*bufio.Writer, *document) error
	// signature, near its start, tells the file from another's of the same name.
	signature *regexp.Regexp
}

// report.json comes first, because it lists what a later run may clear away.
var outputs = []output{
	{JSONFile, writeJSON, regexp.MustCompile(`"generator":\s*"treadlab"`)},
	{"junit.xml", writeJUnit, regexp.MustCompile(`<testsuites name="treadlab"`)},
	{"report.md", writeMarkdown, regexp.MustCompile(`<!-- treadlab report -->`)},
	{pageFile, writePage, regexp.MustCompile(`<meta name="generator" content="treadlab">`)},
}

// Prepare makes dir ready before any test runs. It locks the folder until Close,
// checks that files can be written there, and removes an earlier report with its
// artifacts. So load a baseline first.
func (r *Report) Prepare(dir string) (err error) {
	r.folder, err = lockFolder(dir)
	if err == nil {
		err = r.folder.prepare()
	}
	if err != nil {
		r.Close()
		return fmt.Errorf("cannot use the report folder: %w", err)
	}
	return nil
}

// Close gives up the shelved results and the lock on the folder.
func (r *Report) Close() {
	r.shelf.close()
	r.rows.close()
	if r.folder != nil {
		r.folder.unlock()
		r.folder = nil
	}
}

func (f *lockedFolder) prepare() error {
	for _, o := range outputs {
		if err := o.checkOurs(f.dir); err != nil {
			return err
		}
	}
	if err := f.removeStrays(map[string]bool{}); err != nil {
		return err
	}
	if err := f.clearEarlier(); err != nil {
		return err
	}
	return f.markUnfinished()
}

func (o output) checkOurs(dir string) error {
	file := filepath.Join(dir, o.name)
	head, err := wholefile.Head(file, 512)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return wholefile.Explain(file, err)
	}
	if len(head) > 0 && !o.signature.Match(head) {
		return fmt.Errorf("%s was not written by treadlab and would be replaced; move it or choose another folder", file)
	}
	return nil
}

// clearEarlier removes the earlier report and the artifacts and tables that it lists.
func (f *lockedFolder) clearEarlier() error {
	dir, root := f.dir, f.root
	var own []string
	// A report that cannot be read lists nothing, and its artifacts stay.
	if earlier, err := scanFile(filepath.Join(dir, JSONFile), func(t *result.Test) { own = append(own, artifactPaths(t)...) }); err != nil {
		own = nil
	} else {
		own = append(own, earlier.Experiment.Files...)
		for _, table := range earlier.Experiment.Tables {
			if table.output().checkOurs(dir) == nil {
				own = append(own, table.File)
			}
		}
	}
	for _, o := range outputs {
		own = append(own, o.name)
	}
	for _, name := range own {
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return wholefile.Explain(filepath.Join(dir, name), err)
		}
		for parent := path.Dir(name); parent != "." && isFolder(root, parent) && root.Remove(parent) == nil; {
			parent = path.Dir(parent)
		}
	}
	return nil
}

func isFolder(root *os.Root, name string) bool {
	info, err := root.Lstat(name)
	return err == nil && info.IsDir()
}

func artifactPaths(t *result.Test) []string {
	var paths []string
	for _, a := range t.Artifacts {
		paths = append(paths, a.Path)
	}
	return paths
}

// isArtifactPath reports whether p stays within a report's artifacts.
func isArtifactPath(p string) bool {
	return fs.ValidPath(p) && strings.HasPrefix(p, result.ArtifactsDir+"/") && !strings.ContainsAny(p, "\\:\x00")
}

// Write writes the files of a summarized report into dir.
func (r *Report) Write(dir string) error {
	r.Run.ID = r.identify()
	r.offerAccept(dir)
	write := func(o output) error {
		return wholefile.Stream(filepath.Join(dir, o.name), func(out *bufio.Writer) error {
			err := o.write(out, &document{r, dir})
			return cmp.Or(err, r.shelf.err)
		})
	}
	for _, o := range slices.Concat(outputs, r.extras) {
		if err := write(o); err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
	}
	tablesErr := r.rows.err
	for _, table := range r.Experiment.Tables {
		err := cmp.Or(r.rows.err, table.output().checkOurs(dir))
		if err == nil {
			err = write(table.output())
		}
		tablesErr = cmp.Or(tablesErr, err)
	}
	if tablesErr = cmp.Or(tablesErr, r.rows.tooMany); tablesErr != nil {
		tablesErr = fmt.Errorf("cannot write the tables of rows: %w", tablesErr)
	}
	return errors.Join(tablesErr, r.removeStrays())
}

func (r *Report) removeStrays() error {
	if r.folder == nil {
		return nil
	}
	// A test whose worker died has left files that no result lists.
	listed := map[string]bool{}
	// Windows cannot remove the scratch files while they are open, so Close does.
	for _, s := range []scratch{r.shelf.scratch, r.rows.scratch} {
		if s.file != nil && !s.removed {
			listed[filepath.Base(s.file.Name())] = true
		}
	}
	for _, path := range r.Experiment.Files {
		listed[path] = true
	}
	for t := range r.results() {
		for _, a := range t.Artifacts {
			listed[a.Path] = true
		}
	}
	if r.shelf.err != nil {
		return r.shelf.err
	}
	return r.folder.removeStrays(listed)
}
