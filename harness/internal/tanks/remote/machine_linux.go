package remote

import (
	"io"
	"os"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
	"github.com/treadlab/treadlab/harness/internal/programs/realtime"
)

// A Machine is a peer's namespaces. The zero value is ready.
type Machine struct{ namespaces *realtime.Machine }

func (m *Machine) spawn(p *Process) (_ io.ReadWriteCloser, err error) {
	if m.namespaces == nil {
		here, _ := os.Getwd() // it works in the lab's folder, if there is one, but needs no file
		if m.namespaces, err = realtime.NewMachine(p.peer, namespaces.Layout{Home: here, Shown: []string{here}}); err != nil {
			return nil, err
		}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(pair[0]), "a peer's socket"), os.NewFile(uintptr(pair[1]), "the lab's socket")
	defer theirs.Close() //nolint:errcheck // the child has its own
	// Its parent is a keeper, which is this program too.
	p.child, err = m.namespaces.Start(realtime.Config{
		Owner: p, Path: "/proc/self/exe", Args: []string{os.Args[0], "peer"}, Env: []string{mark + "=1", "GOMAXPROCS=2"}, Socket: theirs,
	})
	if err != nil {
		_ = ours.Close()
	}
	return ours, err
}
