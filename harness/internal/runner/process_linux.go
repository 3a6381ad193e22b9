package runner

import "syscall"

// dieWithParent keeps the workers of a killed run from writing into the next run's report.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
