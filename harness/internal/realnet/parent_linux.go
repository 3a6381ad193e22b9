package realnet

import "syscall"

// diesWithParent is for a process that is frozen, and so cannot see its input end.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
