package runner

import (
	"os"
	"os/exec"
	"syscall"
)

// isolate gives a worker a process group of its own, so that Ctrl-C reaches the parent alone.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func kill(worker *os.Process) {
	_ = worker.Kill() // fails if it has ended
}
