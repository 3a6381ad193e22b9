package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	lockFile = ".treadlab-lock"
	// unfinishedFile exists from the start of a run until its report is written.
	// It lists the files that were there before, which are the user's however
	// much their names look like a run's.
	unfinishedFile   = ".treadlab-unfinished"
	unfinishedHeader = "# treadlab unfinished run v1\n"
)

var (
	scratchName    = regexp.MustCompile(`^\.treadlab-(probe-|sweep-|rows-|unfinished)\d+$`)
	temporaryName  = regexp.MustCompile(`^(report\.json|junit\.xml|report\.md|index\.html|[^/]+\.csv)\d+$`)
	testFolderName = regexp.MustCompile(`^` + result.ArtifactsDir + `/\d{4,}(-|/|$)`)
)

// lockedFolder is a report folder that this process alone may write. The system
// frees the lock if the process dies.
type lockedFolder struct {
	dir  string
	lock *flock.Flock
	// root keeps a link from leading a removal out of dir.
	root *os.Root
}

func lockFolder(dir string) (*lockedFolder, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, wholefile.Explain(dir, err)
	}
	lock := flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, wholefile.Explain(dir, err)
	}
	// A holder removes the file as it leaves, and a lock on a removed file is none.
	held, _ := lock.Stat()
	named, _ := os.Stat(lock.Path())
	if !locked || !os.SameFile(held, named) {
		return nil, errors.Join(fmt.Errorf("%s: another treadlab is writing a report there; wait for it or choose another folder", dir), lock.Unlock())
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, errors.Join(wholefile.Explain(dir, err), lock.Unlock())
	}
	return &lockedFolder{dir, lock, root}, nil
}

func (f *lockedFolder) unlock() {
	_ = f.root.Close()
	_ = os.Remove(f.lock.Path()) // Windows keeps a file that is open, which does no harm
	_ = f.lock.Unlock()          // the end of the process frees it too
}

// runFiles lists, parents first, the files and folders whose names a run might have made.
func (f *lockedFolder) runFiles() (names []string, err error) {
	err = fs.WalkDir(f.root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return wholefile.Explain(filepath.Join(f.dir, name), err)
		case scratchName.MatchString(name), temporaryName.MatchString(name), testFolderName.MatchString(name):
			names = append(names, name)
		case entry.IsDir() && name != "." && name != result.ArtifactsDir:
			return fs.SkipDir
		}
		return nil
	})
	return names, err
}

// markUnfinished also proves that the folder can be written.
func (f *lockedFolder) markUnfinished() error {
	names, err := f.runFiles()
	if err != nil {
		return err
	}
	var text strings.Builder
	text.WriteString(unfinishedHeader)
	for _, name := range names {
		if !scratchName.MatchString(name) {
			text.WriteString(strconv.Quote(name) + "\n")
		}
	}
	return wholefile.Write(filepath.Join(f.dir, unfinishedFile), []byte(text.String()))
}

// removeStrays removes what has been written since markUnfinished, by this run
// or by one that died, except for the artifacts in keep.
func (f *lockedFolder) removeStrays(keep map[string]bool) error {
	data, err := f.root.ReadFile(unfinishedFile)
	list, known := strings.CutPrefix(string(data), unfinishedHeader)
	if err != nil || !known {
		return nil // without the list, any file might be the user's
	}
	for line := range strings.Lines(list) {
		name, _ := strconv.Unquote(strings.TrimSpace(line))
		keep[name] = true
	}
	names, err := f.runFiles()
	if err != nil {
		return err
	}
	for _, name := range slices.Backward(names) {
		// A folder stays if it still holds something.
		if !keep[name] && f.root.Remove(name) != nil && !isFolder(f.root, name) {
			return fmt.Errorf("cannot remove %s, which a run left behind", filepath.Join(f.dir, name))
		}
	}
	return f.root.Remove(unfinishedFile)
}
