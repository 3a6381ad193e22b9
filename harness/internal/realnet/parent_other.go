//go:build !linux

package realnet

import "syscall"

// diesWithParent has nothing to ask for here. A process that runs sees its input
// end, and POSIX hangs up on a frozen one when its group is orphaned.
func diesWithParent() *syscall.SysProcAttr { return nil }
