package wholefile

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/iotest"
)

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new folder", "f")
	if err := Write(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := Stream(path, func(out *bufio.Writer) error {
		_, _ = out.Write(make([]byte, 1<<20))
		return errors.New("gave up")
	})
	data, _ := Read(path, 3)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if err == nil || !strings.Contains(err.Error(), "gave up") || string(data) != "old" || len(entries) != 1 {
		t.Errorf("%v, leaving %q and %v", err, data, entries)
	}
}

func TestAStreamEndsWhenItsFileCannotBeWritten(t *testing.T) {
	err := Stream(t.TempDir(), func(out *bufio.Writer) error {
		_, _ = out.Write(make([]byte, 1<<20))
		return nil
	})
	if err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Error(err)
	}
}

func TestReadHasALimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	if _, err := Read(path, 1<<20); !errors.Is(err, fs.ErrNotExist) {
		t.Error(err)
	}
	if err := Write(path, make([]byte, 1<<20+1)); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path, 1<<20); err == nil || err.Error() != path+": larger than the limit of 1 MiB" {
		t.Error(err)
	}
}

func TestAFullOrClosedDiskSaysWhatToDo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f")
	for cause, want := range map[syscall.Errno]string{
		syscall.ENOSPC: "the disk is full; free some space",
		syscall.EROFS:  "the folder is read-only; choose another",
		syscall.EACCES: "permission denied; change the permissions",
	} {
		err := Copy(path, iotest.ErrReader(&fs.PathError{Op: "write", Path: path, Err: cause}))
		if err == nil || !strings.HasPrefix(err.Error(), path+": "+want) {
			t.Errorf("%v: %v", cause, err)
		}
	}
}
