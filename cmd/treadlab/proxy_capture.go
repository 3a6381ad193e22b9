package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/natefinch/atomic"
)

// proxyCapture grows beside its path and takes that name once it is whole, so
// a proxy that cannot start leaves an earlier capture alone.
type proxyCapture struct {
	path string
	file *os.File
}

func createProxyCapture(path string) (*proxyCapture, error) {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--pcap: %q is not the name of a plain file", path)
	}
	file, err := os.OpenFile(fmt.Sprintf("%s.%d.part", path, os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--pcap: cannot write %s: %w", path, errors.Unwrap(err))
	}
	return &proxyCapture{path, file}, nil
}

func (c *proxyCapture) keep() error {
	if err := c.file.Close(); err != nil {
		return err
	}
	return atomic.ReplaceFile(c.file.Name(), c.path)
}

// discard has nothing left to do after keep, so its errors mean nothing.
func (c *proxyCapture) discard() {
	_ = c.file.Close()
	_ = os.Remove(c.file.Name())
}
