//go:build !linux

package child

import "syscall"

// dieWithParent has nothing to ask for here. A process that runs sees its input
// end, and POSIX hangs up on a suspended one when its group is orphaned.
func dieWithParent(*syscall.SysProcAttr) {}
