package child

import "syscall"

func isolate(attr *syscall.SysProcAttr) { attr.CreationFlags = syscall.CREATE_NEW_PROCESS_GROUP }

// Kill ends the process.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails if it has ended
}
