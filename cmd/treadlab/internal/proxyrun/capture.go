package proxyrun

import (
	"errors"
	"fmt"
	"os"

	"github.com/natefinch/atomic"
)

// captureFile grows beside its path and takes that name once it is whole, so
// a proxy that cannot start leaves an earlier capture alone.
type captureFile struct {
	path string
	file *os.File
}

func createCapture(path string) (*captureFile, error) {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--pcap: %q is not the name of a plain file", path)
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.part", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--pcap: cannot write %s: %w", path, errors.Unwrap(err))
	}
	return &captureFile{path, file}, nil
}

func (c *captureFile) keep() error {
	if err := c.file.Close(); err != nil {
		return err
	}
	return atomic.ReplaceFile(c.file.Name(), c.path)
}

// discard has nothing left to do after keep, so its errors mean nothing.
func (c *captureFile) discard() {
	_ = c.file.Close()
	_ = os.Remove(c.file.Name())
}
