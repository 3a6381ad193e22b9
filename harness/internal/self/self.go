// Package self starts this program again, as a worker or as a real peer.
package self

import (
	"os"
	"os/exec"
)

// Launcher is the variable that names a program to start it with, as `go test
// -exec` does. An emulator needs it, since the kernel cannot start a foreign binary.
const Launcher = "TREADLAB_WORKER_EXEC"

// Command is this program with other arguments.
func Command(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0] // a bare chroot has no /proc to ask
	}
	if launcher := os.Getenv(Launcher); launcher != "" {
		return exec.Command(launcher, append([]string{self}, args...)...)
	}
	return exec.Command(self, args...)
}
