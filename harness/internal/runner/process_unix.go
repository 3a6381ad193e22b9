//go:build unix

package runner

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a worker a process group of its own: Ctrl-C then reaches the
// parent alone, and kill reaches all that the worker has started.
func isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }

func kill(worker *os.Process) {
	_ = syscall.Kill(-worker.Pid, syscall.SIGKILL) // fails if none is left
}
