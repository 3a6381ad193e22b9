//go:build linux

package virtual

import (
	"fmt"
	"os"
)

// Allocated is the bytes of private memory that a process may write to, used or not.
// Unlike what it has resident, that does not depend on what else the machine is doing.
func Allocated(pid int) int64 {
	var skipped, pages int64
	text, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/statm")) // it fails if the process has ended
	_, _ = fmt.Sscan(string(text), &skipped, &skipped, &skipped, &skipped, &skipped, &pages)
	return pages * int64(os.Getpagesize())
}
