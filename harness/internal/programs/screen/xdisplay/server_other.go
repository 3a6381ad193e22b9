//go:build !linux

package xdisplay

import (
	"errors"
	"os"
)

func memoryFile(string) (*os.File, error) { return nil, errors.New("a program's screen needs Linux") }
