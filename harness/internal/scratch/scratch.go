// Package scratch gives a run one temporary folder, which goes when the run does, however that ends.
package scratch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cespare/xxhash/v2"
	"github.com/gofrs/flock"
)

const (
	prefix   = "treadlab-run-"
	lockName = "lock"
)

// A Dir is the path of a run's folder, which all its workers share.
type Dir string

// Open makes a folder, and removes those of runs that have died.
// If it cannot, the error comes when something is put in the folder, since most runs never do that.
func Open() (dir Dir, remove func()) {
	base := base()
	sweep(base)
	path, err := os.MkdirTemp(base, prefix)
	if err != nil {
		return Dir(base), func() {}
	}
	// The lock is held before it has its name, or another run could take this one for dead.
	lock := flock.New(filepath.Join(path, "new"))
	if locked, _ := lock.TryLock(); locked {
		_ = os.Rename(lock.Path(), filepath.Join(path, lockName)) // without one, no other run removes the folder
	}
	dismiss := removeAtDeath(path)
	return Dir(path), func() {
		_ = lock.Close()
		_ = RemoveAll(path) // the janitor tries too
		dismiss()
	}
}

func sweep(base string) {
	locks, _ := fs.Glob(os.DirFS(base), prefix+"*/"+lockName) // the pattern is sound
	for _, name := range locks {
		lock := flock.New(filepath.Join(base, name), flock.SetFlag(os.O_RDONLY))
		if free, _ := lock.TryLock(); free {
			_ = lock.Close()
			_ = RemoveAll(filepath.Dir(lock.Path())) // the next run tries again
		}
	}
}

// RemoveAll is os.RemoveAll, for folders that a program has made read-only too.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Once gives the folder that fill has made for a key. The first to finish in the whole run counts.
func (d Dir) Once(key string, fill func(dir string) error) (string, error) {
	path := filepath.Join(string(d), fmt.Sprintf("%016x", xxhash.Sum64String(key)))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	draft, err := os.MkdirTemp(string(d), "draft")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft) //nolint:errcheck // it goes with the run's folder
	if err := fill(draft); err != nil {
		return "", err
	}
	if err := os.Rename(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return path, nil
}
