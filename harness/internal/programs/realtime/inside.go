//go:build linux

package realtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
)

// A keeper starts here, so that any program that imports this package can be one.
// Go runs init on the main thread and keeps it there, which start relies on.
func init() {
	if os.Getenv(keeperMark) == "" {
		return
	}
	fmt.Fprintln(os.Stderr, keep())
	os.Exit(2)
}

// everyone, as the target of a signal from a keeper, is every other process in its namespace.
const everyone = -1

// leaveLimit is how long the rest of a program may take to obey a signal that has
// ended its first process. That one is often only a shell script that started the game.
const leaveLimit = 2 * time.Second

// inside is the state of a keeper, in the keeper.
type inside struct {
	lab      channel
	display  *xdisplay.Server // or nil
	program  int              // its pid and process group, or 0
	signaled bool
	// fault is the exit code of a process that it left behind, and that crashed after the signal.
	fault int
}

// keep serves the lab until the lab has gone, and returns only on a failure.
func keep() error {
	if os.Getpid() != 1 { // anywhere else, a signal to everyone would reach all of the user's processes
		return fmt.Errorf("%s is for the lab's own use: unset it", keeperMark)
	}
	lab, err := newChannel(os.NewFile(3, "the lab's socket"))
	if err != nil {
		return err
	}
	k := &inside{lab: lab}
	type received struct {
		request
		files []*os.File
	}
	requests, children := make(chan received), make(chan os.Signal, 1)
	signal.Notify(children, unix.SIGCHLD)
	go func() {
		for {
			var r received
			var err error
			if r.files, err = lab.receive(&r.request); err != nil {
				os.Exit(0)
			}
			requests <- r
		}
	}()
	for err == nil {
		select {
		case <-children:
			err = k.reap()
		case r := <-requests:
			a, failure := k.serve(r.request, r.files)
			if failure != nil {
				a = answer{Error: failure.Error()}
			}
			closeAll(r.files)
			err = lab.send(a, a.files...)
			closeAll(a.files)
		}
	}
	return err
}

func (k *inside) serve(r request, files []*os.File) (a answer, err error) {
	switch {
	case r.SetUp != nil:
		return setUpMachine(*r.SetUp)
	case r.Address.IsValid():
		err = setAddress(r.Address)
	case r.Display != nil:
		return k.startDisplay(*r.Display)
	case r.Start != nil:
		err = k.start(*r.Start, files)
	case k.program == 0: // it has ended, which the lab is about to hear
	case r.Signal != 0:
		k.signaled = true
		err = unix.Kill(-k.program, r.Signal)
	case r.Freeze:
		if err = unix.Kill(everyone, unix.SIGSTOP); k.display != nil {
			k.display.Resume()
		}
	case r.Thaw:
		err = unix.Kill(everyone, unix.SIGCONT)
	case r.Kill:
		err = unix.Kill(everyone, unix.SIGKILL)
	}
	return a, err
}

func (k *inside) startDisplay(r displayRequest) (a answer, err error) {
	k.endAll()
	if k.display, err = xdisplay.Start(context.Background(), xdisplay.Config{Size: r.Size, Env: r.Env, Private: true}); err != nil {
		return a, err
	}
	conn, err := k.display.Dial()
	if err != nil {
		return a, err
	}
	defer func() { _ = conn.Close() }()
	socket, err := conn.File()
	return answer{files: []*os.File{socket}}, err
}

func (k *inside) start(r startRequest, files []*os.File) (err error) {
	if k.display != nil {
		r.Env = append(k.display.Env(), r.Env...)
	}
	// What this thread starts is to have none of the keeper's powers.
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	var fds []uintptr
	for _, f := range files {
		fds = append(fds, f.Fd())
	}
	if err := unix.SetNonblock(int(fds[0]), false); err != nil {
		return err
	}
	k.signaled, k.fault = false, 0
	k.program, err = syscall.ForkExec(r.Path, r.Args, &syscall.ProcAttr{
		Dir: r.Dir, Env: r.Env, Files: fds, Sys: &syscall.SysProcAttr{Setsid: true},
	})
	if err == nil {
		return nil
	}
	k.endAll()
	return driver.CannotRun(r.Path, err)
}

// reap collects the processes that have ended, orphans included. When the program
// is among them it ends the rest, and tells the lab.
func (k *inside) reap() error {
	status, ended := k.collect()
	if !ended {
		return nil
	}
	for limit := time.Now().Add(leaveLimit); k.signaled && unix.Kill(-k.program, 0) == nil && time.Now().Before(limit); {
		time.Sleep(5 * time.Millisecond)
		k.collect()
	}
	k.endAll()
	return k.lab.send(answer{Ended: &ending{Code: cmp.Or(k.fault, child.ExitCode(syscall.WaitStatus(status)))}})
}

func (k *inside) collect() (program unix.WaitStatus, ended bool) {
	for {
		var status unix.WaitStatus
		pid, _ := unix.Wait4(everyone, &status, unix.WNOHANG, nil) // it fails when there are no children
		if pid <= 0 {
			return program, ended
		}
		if pid == k.program {
			program, ended = status, true
		} else if code := child.ExitCode(syscall.WaitStatus(status)); k.signaled && crash.Fault(code) != "" {
			k.fault = code
		}
	}
}

// endAll kills every other process in the namespace, and waits until they have gone.
func (k *inside) endAll() {
	_ = unix.Kill(everyone, unix.SIGKILL) // it fails when there are none
	if k.display != nil {
		k.display.Close()
	}
	for {
		if _, err := unix.Wait4(everyone, nil, 0, nil); errors.Is(err, unix.ECHILD) {
			break
		}
	}
	k.display, k.program = nil, 0
}
