//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
)

// keeperMark, in the environment, makes this program a keeper.
const keeperMark = "TREADLAB_NAMESPACE_KEEPER"

// A keeper is the lab's end of the first process in a machine's namespaces.
type keeper struct {
	process *child.Process
	channel channel
	pid     int
	exit    *os.ProcessState // to be read once answers is closed

	asking  sync.Mutex
	answers chan answer // closed when the keeper has gone, as is endings
	endings chan ending
}

func startKeeper() (*keeper, error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(pair[1]), "the keeper's socket")
	defer func() { _ = theirs.Close() }()
	cmd := child.Self()
	k := &keeper{answers: make(chan answer), endings: make(chan ending, 1)}
	if k.channel, err = newChannel(os.NewFile(uintptr(pair[0]), "the lab's socket")); err != nil {
		return nil, err
	}
	cmd.Env = []string{keeperMark + "=1", "PATH=" + os.Getenv("PATH"), "GOMAXPROCS=1"}
	cmd.ExtraFiles = []*os.File{theirs}
	cmd.SysProcAttr = namespaces.Attr()
	if k.process, err = child.Start(cmd); err != nil {
		_ = k.channel.Close()
		return nil, namespaces.Denied(errors.Unwrap(err))
	}
	k.pid = cmd.Process.Pid
	go k.listen()
	return k, nil
}

func (k *keeper) listen() {
	defer close(k.answers)
	defer close(k.endings)
	for {
		var a answer
		var err error
		switch a.files, err = k.channel.receive(&a); {
		case err != nil:
			k.process.Kill()
			k.exit = k.process.Wait() // this returns once every process in the namespace has gone
			return
		case a.Ended != nil:
			k.endings <- *a.Ended
		default:
			k.answers <- a
		}
	}
}

// ask may be called from any goroutine.
func (k *keeper) ask(r request, files ...*os.File) (answer, []*os.File, error) {
	k.asking.Lock()
	defer k.asking.Unlock()
	if err := k.channel.send(r, files...); errors.Is(err, unix.EMSGSIZE) {
		return answer{}, nil, errors.New("its arguments and environment are over the limit of about 200 kB")
	} else if err != nil {
		_ = k.channel.Close()
	}
	a, ok := <-k.answers
	switch {
	case !ok:
		return a, nil, k.gone()
	case a.Error != "":
		return a, nil, errors.New(a.Error)
	}
	return a, a.files, nil
}

// gone says what became of a keeper whose channels are closed.
func (k *keeper) gone() error {
	return fmt.Errorf("%w (%s) %s", errKeeperGone, k.exit, strings.TrimSpace(k.process.Stderr.Take()))
}

func (k *keeper) close() {
	_ = k.channel.Close()
	for range k.answers {
	}
}
