// Package child starts other processes, and sees to it that none outlives this one.
package child

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
)

// launcherVariable is the variable that names a program to start it with, as `go test
// -exec` does. An emulator needs it, since the kernel cannot start a foreign binary.
const launcherVariable = "TREADLAB_WORKER_EXEC"

// Self is this program with other arguments.
func Self(args ...string) *exec.Cmd {
	self, err := os.Executable()
	if err != nil {
		self = os.Args[0] // a bare chroot has no /proc to ask
	}
	if launcher := os.Getenv(launcherVariable); launcher != "" {
		return exec.Command(launcher, append([]string{self}, args...)...)
	}
	cmd := exec.Command(self, args...)
	// If its file has been built again, Linux still has the one that is running.
	const running = "/proc/self/exe"
	named, _ := os.Stat(self)
	if own, err := os.Stat(running); err == nil && !os.SameFile(own, named) {
		cmd.Path = running
	}
	return cmd
}

// A Process is a running command, in a process group of its own. So Ctrl-C
// reaches its parent alone, and Kill reaches all that it has started.
type Process struct {
	cmd *exec.Cmd
	// Stderr has the start of what it wrote there, unless the command had a place for that.
	Stderr Spill
}

// starter runs functions on one thread that never ends. To Linux a process's
// parent is the thread that started it, and the process is killed when that ends.
var starter = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

// Start starts cmd.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{cmd: cmd}
	if cmd.Stderr == nil {
		cmd.Stderr = &p.Stderr
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = new(syscall.SysProcAttr)
	}
	cmd.WaitDelay = time.Second
	isolate(cmd.SysProcAttr)
	dieWithParent(cmd.SysProcAttr)
	started := make(chan error)
	starter() <- func() { started <- cmd.Start() }
	return p, <-started
}

// StartPiped starts cmd, and gives its standard input and output.
func StartPiped(cmd *exec.Cmd) (p *Process, input io.WriteCloser, output io.Reader, err error) {
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err = errors.Join(inputErr, outputErr); err == nil {
		p, err = Start(cmd)
	}
	return p, input, output, err
}

// Wait waits for its end, and then ends whatever it left behind.
func (p *Process) Wait() *os.ProcessState {
	_ = p.cmd.Wait() // ProcessState has the outcome
	p.Kill()
	return p.cmd.ProcessState
}

// A Spill holds the start of what is written to it.
type Spill struct {
	mu   sync.Mutex
	text bytes.Buffer
	lost int
}

func (s *Spill) Write(data []byte) (int, error) {
	const limit = 8 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	kept := min(len(data), limit-s.text.Len())
	s.text.Write(data[:kept])
	s.lost += len(data) - kept
	return len(data), nil
}

// Take gives what it holds, and empties it.
func (s *Spill) Take() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := s.text.String()
	if s.lost > 0 {
		text += fmt.Sprintf("\n(and %d bytes more)\n", s.lost)
	}
	s.text.Reset()
	s.lost = 0
	return text
}
