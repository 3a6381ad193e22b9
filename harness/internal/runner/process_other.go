//go:build !linux

package runner

import "syscall"

// dieWithParent has nothing to ask for here. A worker stops when its input ends.
func dieWithParent(*syscall.SysProcAttr) {}
