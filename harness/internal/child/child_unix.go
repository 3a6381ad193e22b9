//go:build unix

package child

import "syscall"

func isolate(attr *syscall.SysProcAttr) { attr.Setpgid = !attr.Setsid }

// Signal reaches the process and all that it has started.
func (p *Process) Signal(s syscall.Signal) {
	_ = syscall.Kill(-p.cmd.Process.Pid, s) // fails if none is left
}

// Kill ends the process and all that it has started.
func (p *Process) Kill() { p.Signal(syscall.SIGKILL) }

// ExitCode is as a shell gives it: 128 and its number for a signal.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
