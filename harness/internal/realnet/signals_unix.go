//go:build unix

package realnet

import (
	"os"
	"syscall"
)

// These fail only for a process that has ended, which the queue tells.
func suspend(p *os.Process) { _ = p.Signal(syscall.SIGSTOP) }
func resume(p *os.Process)  { _ = p.Signal(syscall.SIGCONT) }
