package tanks

import (
	"bytes"
	"io"
	"os"
)

// spoolAfter is how much of a replay waits in memory: a few minutes of a match.
const spoolAfter = 256 << 10

// A spool holds a replay until it is known whether the test failed. A long one
// goes to a scratch file, so that a long match takes no more memory.
type spool struct {
	file   *os.File
	latest bytes.Buffer
}

func (s *spool) Write(data []byte) (n int, err error) {
	if s.latest.Len() >= spoolAfter {
		if s.file == nil {
			if s.file, err = os.CreateTemp("", "treadlab-replay"); err != nil {
				return 0, err
			}
			_ = os.Remove(s.file.Name()) // where that works, not even a killed run leaves it behind
		}
		if _, err := s.latest.WriteTo(s.file); err != nil {
			return 0, err
		}
	}
	return s.latest.Write(data)
}

// bytes gives all that was written.
func (s *spool) bytes() (data []byte, err error) {
	if s.file != nil {
		data, err = io.ReadAll(io.NewSectionReader(s.file, 0, 1<<62))
	}
	return append(data, s.latest.Bytes()...), err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
