//go:build linux && amd64

package traced

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// A machine's first process is this program again. It sets up the namespaces, and then starts afresh, so as to have
// one thread. The lab stops it there for good, and makes it fork each program. To those it is init.

// bootMark, in the environment, makes this program a machine's first process. Its value is the layout.
const bootMark = "TREADLAB_TRACED_MACHINE"

// Go runs init on the main thread and keeps it there, which is the one that the lab traces.
func init() {
	if layout := os.Getenv(bootMark); layout != "" {
		fmt.Fprintln(os.Stderr, boot(layout))
		os.Exit(2)
	}
}

// boot returns only on a failure.
func boot(text string) error {
	var layout namespaces.Layout
	if os.Getpid() != 1 || json.Unmarshal([]byte(text), &layout) != nil {
		return fmt.Errorf("%s is for the lab's own use: unset it", bootMark)
	}
	if err := namespaces.Enter(layout); err != nil {
		return err
	}
	signal.Notify(make(chan os.Signal, 1)) // so that none stays ignored, as under nohup
	if _, err := os.Stdout.WriteString("\n"); err != nil {
		return err
	}
	if _, err := os.Stdin.Read(make([]byte, 1)); err != nil { // the lab attaches meanwhile
		return err
	}
	const noRandomAddresses = 0x40000
	if _, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, noRandomAddresses, 0, 0); errno != 0 {
		return os.NewSyscallError("personality", errno)
	}
	rules := filter()
	program := unix.SockFprog{Len: uint16(len(rules)), Filter: &rules[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return os.NewSyscallError("prctl", err)
	}
	if _, _, errno := unix.RawSyscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return syscall.Exec("/proc/self/exe", []string{"init"}, nil)
}

const (
	// project is the name that a program has for the folder of its manifest.
	project = "/project"
	// notepadSize is that of the memory in which the lab writes the arguments of init's calls.
	notepadSize = 4 << 20
	options     = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_EXITKILL
)

func (m *machine) boot(layout namespaces.Layout, firstPID int) error {
	text, _ := json.Marshal(layout) // it has only strings
	cmd := child.Self()
	cmd.Env, cmd.SysProcAttr = []string{bootMark + "=" + string(text), "GOMAXPROCS=1", "GOGC=off"}, namespaces.Attr()
	booting, goOn, ready, err := child.StartPiped(cmd)
	if err != nil {
		return namespaces.Denied(cmp.Or(errors.Unwrap(err), err))
	}
	m.booted = booting
	if _, err := ready.Read(make([]byte, 1)); err != nil {
		booting.Wait()
		return namespaces.Denied(errors.New(strings.TrimSpace(booting.Stderr.Take())))
	}
	t := &thread{process: &process{machine: m, pid: cmd.Process.Pid, table: &table{}}, tid: cmd.Process.Pid}
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, unix.PTRACE_SEIZE, uintptr(t.tid), 0, options, 0, 0); errno != 0 {
		return denied(os.NewSyscallError("ptrace", errno))
	}
	m.init, m.byID[t.tid] = t, t
	_, _ = goOn.Write([]byte{0}) // a failure shows as its end
	for s := t.await(); s.event() != unix.PTRACE_EVENT_EXEC; s = t.resume(unix.PTRACE_CONT, 0) {
		if t.isDead {
			booting.Wait()
			return denied(errors.New(strings.TrimSpace(booting.Stderr.Take())))
		}
	}
	t.setMask(^signalSet(0))
	t.toCallEdge()
	t.ptrace(unix.PTRACE_SETOPTIONS, options|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACEFORK|unix.PTRACE_O_TRACEVFORK)
	if t.pidfd, err = unix.PidfdOpen(t.pid, 0); err != nil {
		return denied(os.NewSyscallError("pidfd_open", err))
	}
	return m.setUpInit(firstPID)
}

func (m *machine) setUpInit(firstPID int) error {
	t := m.init
	m.gate = t.registers().Rip // its own code never runs
	t.patch(m.gate, systemCall)
	s := &script{thread: t}
	m.notepad = s.do(unix.SYS_MMAP, 0, notepadSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS, ^uint64(0), 0)
	const reapsOrphans = 2
	s.do(unix.SYS_RT_SIGACTION, uint64(unix.SIGCHLD), s.put(bytesOf(action{flags: reapsOrphans})), 0, 8)
	s.do(unix.SYS_PRCTL, unix.PR_SET_TSC, unix.PR_TSC_SIGSEGV)
	pid := strconv.Itoa(firstPID)
	s.do(unix.SYS_WRITE, s.do(unix.SYS_OPEN, s.text("/proc/sys/kernel/ns_last_pid"), unix.O_WRONLY|unix.O_CLOEXEC), s.text(pid), uint64(len(pid)))
	for fd := range uint64(3) {
		s.do(unix.SYS_CLOSE, fd)
	}
	// These limits decide where things are in memory, and how many descriptors a program tries to close.
	for resource, want := range map[int]unix.Rlimit{unix.RLIMIT_STACK: {Cur: 8 << 20, Max: unix.RLIM_INFINITY}, unix.RLIMIT_NOFILE: {Cur: 1024, Max: 4096}, unix.RLIMIT_CORE: {}} {
		var has unix.Rlimit
		s.err = cmp.Or(s.err, unix.Prlimit(t.pid, resource, nil, &has), unix.Prlimit(t.pid, resource, &unix.Rlimit{Cur: min(want.Cur, has.Max), Max: min(want.Max, has.Max)}, nil))
	}
	// A terminal has programs write each line as it ends. Nothing reaches it, since the lab takes their writes.
	terminal := s.take(s.do(unix.SYS_OPEN, s.text("/dev/ptmx"), unix.O_RDWR|unix.O_NOCTTY))
	if s.err != nil {
		return denied(s.err)
	}
	m.closers = append(m.closers, terminal)
	var output, proc unix.Stat_t
	err := errors.Join(unix.IoctlSetPointerInt(terminal, unix.TIOCSPTLCK, 0), unix.IoctlSetWinsize(terminal, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 500}),
		unix.Stat(m.path(terminalPath), &output), unix.Stat(m.path("/proc"), &proc))
	m.terminal, m.procDevice = inodeOf(&output), proc.Dev
	return err
}

const terminalPath = "/dev/pts/0"

// path gives the lab's name for a file of the machine's.
func (m *machine) path(name string) string { return fmt.Sprint("/proc/", m.init.pid, "/root", name) }

// spawn starts a program. It gives its first thread, which has yet to run, and the other end of its standard input.
func (m *machine) spawn(command, env []string) (_ *thread, input int, err error) {
	s, born := &script{thread: m.init}, len(m.threads)
	if s.do(unix.SYS_FORK); s.err != nil {
		return nil, 0, s.err
	}
	t := m.threads[born]
	s = &script{thread: t}
	s.do(unix.SYS_SETSID)
	s.do(unix.SYS_PRCTL, unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	s.do(unix.SYS_CHDIR, s.text(virtual.Home))
	s.do(unix.SYS_PIPE2, s.put(make([]byte, 8)), 0) // it gets 0 and 1
	input = s.take(1)
	s.do(unix.SYS_DUP, s.do(unix.SYS_OPEN, s.text(terminalPath), unix.O_RDWR|unix.O_NOCTTY))
	s.do(unix.SYS_EXECVE, s.text(command[0]), s.list(command), s.list(env))
	if s.err != nil {
		_ = unix.Close(input)
		return nil, 0, driver.CannotRun(command[0], s.err)
	}
	t.beginProgram()
	t.setMask(0)
	return t, input, unix.SetNonblock(input, true)
}

// A script is system calls that the lab has init make, or a copy of it. It stops at the first error.
type script struct {
	*thread
	used uint64 // of the notepad
	err  error
}

func (s *script) do(number uint64, args ...uint64) uint64 {
	if s.err != nil {
		return 0
	}
	r := s.inject(s.gate, number, args...)
	if r.failed() {
		s.err = unix.Errno(-r)
	}
	return uint64(r)
}

func (s *script) put(b []byte) address {
	at := s.notepad + s.used
	if s.used += uint64(len(b)+7) &^ 7; s.used > notepadSize {
		s.err = cmp.Or(s.err, error(unix.E2BIG))
	}
	s.poke(at, b)
	return at
}

func (s *script) text(text string) address { return s.put(append([]byte(text), 0)) }

func (s *script) list(texts []string) address {
	pointers := make([]address, len(texts)+1)
	for i, text := range texts {
		pointers[i] = s.text(text)
	}
	return s.put(bytesOf(pointers...))
}

// take moves a descriptor to the lab.
func (s *script) take(fd uint64) (own int) {
	if s.err != nil {
		return -1
	}
	own, err := unix.PidfdGetfd(s.pidfd, int(fd), 0)
	s.err = os.NewSyscallError("pidfd_getfd", err)
	s.do(unix.SYS_CLOSE, fd)
	return own
}

func denied(cause error) error {
	return fmt.Errorf(`this machine does not let the lab trace a program (%w).
A command in virtual time runs under ptrace, on Linux 5.6 or later. To allow that:
  in Docker:       docker run --cap-add SYS_PTRACE --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  under Yama:      sudo sysctl kernel.yama.ptrace_scope=1
  under a tracer:  run the lab without strace -f or a debugger
Or run the test on the wall clock: call lab:real_time() before its first peer, or give --real`, cause)
}
