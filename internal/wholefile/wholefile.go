// Package wholefile reads files up to a limit, and writes them whole or not at all.
package wholefile

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/natefinch/atomic"
)

// Read returns the file at path, unless it is longer than limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, Explain(path, err)
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, Explain(path, err)
	}
	var data bytes.Buffer
	if info.Size() <= limit {
		data.Grow(int(info.Size()) + bytes.MinRead)
		// A pipe has no size, so the reader is limited too.
		if _, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
			return nil, Explain(path, err)
		}
	}
	if max(info.Size(), int64(data.Len())) > limit {
		return nil, fmt.Errorf("%s: larger than the limit of %d MiB", path, limit>>20)
	}
	return data.Bytes(), nil
}

// Head returns the first n bytes of the file at path, or all of a shorter one.
func Head(path string, n int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(f, int64(n)))
}

// Write replaces the file at path, and makes its folder if need be.
func Write(path string, data []byte) error { return Copy(path, bytes.NewReader(data)) }

// Holds reports whether path is a plain file with just that data.
func Holds(path string, data []byte) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // to read a pipe would wait
		return false
	}
	old, err := Read(path, int64(len(data)))
	return err == nil && bytes.Equal(old, data)
}

// WriteIfChanged is Write, but leaves a file that holds the data as it is.
func WriteIfChanged(path string, data []byte) error {
	if Holds(path, data) {
		return nil
	}
	return Write(path, data)
}

// Stream is Write for what fill writes, so that a long file need not be in
// memory. fill may leave its write errors unchecked: the writer remembers them.
func Stream(path string, fill func(*bufio.Writer) error) error {
	from, to := io.Pipe()
	var filling sync.WaitGroup
	filling.Go(func() {
		out := bufio.NewWriterSize(to, 64<<10)
		to.CloseWithError(cmp.Or(fill(out), out.Flush()))
	})
	defer filling.Wait()
	defer from.CloseWithError(nil)
	return Copy(path, from)
}

// Copy is Write for what a reader holds.
func Copy(path string, from io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return Explain(path, err)
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return fmt.Errorf("%s: not a plain file", path)
	}
	if err := atomic.WriteFile(path, from); err != nil {
		return Explain(path, err)
	}
	if old == nil {
		// atomic makes new files private, which would hide them from a CI uploader.
		return os.Chmod(path, 0o644)
	}
	return nil
}

// Explain words err as "path: cause", and says what to do about a disk that is
// full or read-only.
func Explain(path string, err error) error {
	// atomic flattens its errors to text, so only the text tells the cause.
	is := func(cause syscall.Errno) bool { return strings.HasSuffix(err.Error(), cause.Error()) }
	switch {
	case is(syscall.ENOSPC), is(syscall.EDQUOT):
		return fmt.Errorf("%s: the disk is full; free some space or choose another folder", path)
	case is(syscall.EROFS):
		return fmt.Errorf("%s: the folder is read-only; choose another folder", path)
	case is(syscall.EACCES):
		return fmt.Errorf("%s: permission denied; change the permissions or choose another path", path)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
