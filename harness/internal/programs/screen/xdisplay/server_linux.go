package xdisplay

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

func memoryFile(name string) (*os.File, error) {
	fd, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	return os.NewFile(uintptr(fd), name), nil
}

// Resume lets a server that has been stopped go on.
func (s *Server) Resume() { s.process.Signal(syscall.SIGCONT) }
