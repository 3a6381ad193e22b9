// Package keepfile writes a command's files without harm to those of an earlier run. The
// new file gets the name that was asked for, and the earlier one a number: match.replay
// becomes match-1.replay.
package keepfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// SetAside gives the plain file at path the first number that is free, and returns its new
// path. That is empty if there was no such file.
func SetAside(path string) (kept string, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", nil //nolint:nilerr // the write that follows says what is wrong with the path
	}
	ext := filepath.Ext(path)
	for n := 1; ; n++ {
		kept = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(path, ext), n, ext)
		// To make the file claims its name, which another process may want too.
		claim, err := os.OpenFile(kept, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if errors.Is(err, fs.ErrExist) {
			continue
		}
		if err == nil {
			if err = errors.Join(claim.Close(), atomic.ReplaceFile(path, kept)); err != nil {
				_ = os.Remove(kept) // it is empty
			}
		}
		switch {
		case errors.Is(err, fs.ErrNotExist): // another process has set it aside
			return "", nil
		case err != nil:
			return "", fmt.Errorf("cannot set the earlier file aside: %w", wholefile.Explain(path, err))
		}
		return kept, nil
	}
}

// Create makes a file that grows, and gives the new path of an earlier one. A pipe or a device is opened as it is.
func Create(path string) (file *os.File, kept string, err error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err = os.OpenFile(path, os.O_WRONLY, 0)
		return file, "", err
	}
	if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
		kept, err = SetAside(path)
	}
	if err == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	}
	return file, kept, err
}

// Write writes a file whole, and gives the new path of an earlier one that differs from it.
func Write(path string, data []byte) (kept string, err error) {
	if wholefile.Holds(path, data) {
		return "", nil
	}
	if kept, err = SetAside(path); err != nil {
		return "", err
	}
	return kept, wholefile.Write(path, data)
}
