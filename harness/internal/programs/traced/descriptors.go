//go:build linux && amd64

package traced

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// A descriptor is the lab's copy of one of a program's. The lab makes it when a call first needs
// it, and drops it when the program closes its own, so that no file stays open for the lab's sake.
type descriptor struct {
	machine *machine
	fd      int
	kind    kind
	inode   inode
	holders int
	// knownFlags hold until any descriptor's change, since several may share them.
	knownFlags, flagsEdition int
	// file is nil until someone waits for it, unless it is a stand-in.
	file          *file
	stopListening func()
	// isPainter says that it is connected to the display.
	isPainter bool
	// path and text are for a file in /proc, and entries for a folder.
	path    string
	text    []byte
	entries []entry
}

// A kind says who answers a descriptor's calls, and whether they can wait.
type kind int

const (
	plain    kind = iota // a file, or a device that never waits
	stream               // a pipe, a Unix socket, an eventfd or the like
	terminal             // one of the program's own
	signals              // a signalfd, which is ready only for its own process
	output               // the terminal that leads to the lab
	chance               // /dev/random and /dev/urandom
	procFile
	standIn // a Unix socket in the place of a file of the lab's: an Internet socket, an epoll or a timerfd
)

// A file is something to wait for.
type file struct {
	model   kernel.File
	waiters []*thread
}

func newFile(model kernel.File) *file {
	f := &file{model: model}
	model.Watch(func(woken kernel.Events) {
		for woken != 0 && len(f.waiters) > 0 {
			f.waiters[0].wake()
		}
	})
	return f
}

// A table has the descriptors of a process, as far as the lab has met them.
type table struct {
	descriptors []*descriptor
	signalFiles []*descriptor
	sharers     int // other processes
}

// share gives the table of a new process.
func (tb *table) share(same bool) *table {
	if same {
		tb.sharers++
		return tb
	}
	copied := &table{descriptors: slices.Clone(tb.descriptors)}
	for fd, d := range copied.descriptors {
		if d != nil && d.kind == signals {
			copied.descriptors[fd] = nil
		} else if d != nil {
			d.holders++
		}
	}
	return copied
}

func (tb *table) drop(fd int) {
	if fd < 0 || fd >= len(tb.descriptors) || tb.descriptors[fd] == nil {
		return
	}
	d := tb.descriptors[fd]
	tb.descriptors[fd], tb.signalFiles = nil, slices.DeleteFunc(tb.signalFiles, func(other *descriptor) bool { return other == d })
	d.release()
}

func (p *process) leaveTable() {
	if p.sharers > 0 {
		p.sharers--
		return
	}
	for fd := range p.descriptors {
		p.drop(fd)
	}
}

// dropClosed follows a call that may have closed any of them, and has opened none.
func (p *process) dropClosed() {
	if p.stirred = true; p.sharers > 0 {
		p.sharers--
		p.table = p.share(false)
	}
	for fd, d := range p.descriptors {
		if d == nil {
			continue
		}
		if own, err := unix.PidfdGetfd(p.pidfd, fd, 0); err == nil {
			_ = unix.Close(own)
		} else {
			p.drop(fd)
		}
	}
}

func (t *thread) close() result {
	switch t.stirred = true; t.number {
	case unix.SYS_CLOSE:
		t.drop(t.arg(0))
		return pass
	case unix.SYS_CLOSE_RANGE:
		defer t.dropClosed()
		return t.finish()
	}
	r := t.finish()
	if !r.failed() && t.arg(0) != t.arg(1) {
		t.drop(t.arg(1))
	}
	return r
}

func (d *descriptor) release() {
	if d.holders--; d.holders > 0 {
		return
	}
	m := d.machine
	if d.stopListening != nil {
		d.stopListening()
		d.file.model.Close()
	}
	m.stirred, m.terminals = true, slices.DeleteFunc(m.terminals, func(other *descriptor) bool { return other == d })
	_ = unix.Close(d.fd)
}

// descriptor gives nil if the process has no such one.
func (t *thread) descriptor(fd int) *descriptor {
	if fd >= 0 && fd < len(t.descriptors) && t.descriptors[fd] != nil {
		return t.descriptors[fd]
	}
	own, err := unix.PidfdGetfd(t.pidfd, fd, 0)
	if err != nil {
		if !errors.Is(err, unix.EBADF) && !errors.Is(err, unix.ESRCH) {
			t.watch.condemn(fmt.Errorf("the lab cannot follow its descriptors (%w)", err))
		}
		return nil
	}
	d := &descriptor{machine: t.machine, fd: own, holders: 1}
	t.descriptors = append(t.descriptors, make([]*descriptor, max(fd+1-len(t.descriptors), 0))...)
	t.descriptors[fd] = d
	t.classify(d)
	return d
}

func (t *thread) classify(d *descriptor) {
	var info unix.Stat_t
	_ = unix.Fstat(d.fd, &info) // it is open
	d.inode = inodeOf(&info)
	name := func() string {
		name, _ := os.Readlink(fmt.Sprint("/proc/self/fd/", d.fd)) // it is open
		return name
	}
	const memoryDevices = 1
	switch format := info.Mode & unix.S_IFMT; {
	case format == unix.S_IFSOCK && t.standIns[d.inode] != nil:
		d.kind, d.file = standIn, t.standIns[d.inode]
	case format == unix.S_IFSOCK, format == unix.S_IFIFO:
		d.kind = stream
	case d.inode == t.terminal:
		d.kind = output
	case format == unix.S_IFCHR && (info.Rdev == unix.Mkdev(memoryDevices, 8) || info.Rdev == unix.Mkdev(memoryDevices, 9)):
		d.kind = chance
	case format == unix.S_IFCHR && unix.Major(info.Rdev) != memoryDevices:
		d.kind, t.terminals = terminal, append(t.terminals, d)
	case format == unix.S_IFREG && info.Dev == t.procDevice:
		d.kind, d.path = procFile, name()
	case format == 0 || format == unix.S_IFREG && info.Size == 0 && info.Nlink == 1:
		if name := name(); name == "anon_inode:[signalfd]" {
			t.watchSignals(d)
		} else if strings.HasPrefix(name, "anon_inode:") {
			d.kind = stream
		}
	}
}

func (p *process) watchSignals(d *descriptor) {
	d.kind, d.stopListening, p.signalFiles = signals, func() {}, append(p.signalFiles, d)
	d.file = newFile(&kernel.Source{Poll: func() kernel.Events {
		for _, t := range p.members {
			if pending, _ := t.pending(); pending != 0 {
				info, _ := os.ReadFile(fmt.Sprint("/proc/self/fdinfo/", d.fd)) // it is open
				if pending&status(info).signals("sigmask") != 0 {
					return unix.EPOLLIN
				}
			}
		}
		return 0
	}})
}

// model gives the lab's own file, if the descriptor stands in for one.
func (d *descriptor) model() kernel.File {
	if d.kind != standIn {
		return nil
	}
	return d.file.model
}

const anyEvent = unix.EPOLLIN | unix.EPOLLPRI | unix.EPOLLOUT | unix.EPOLLRDNORM | unix.EPOLLWRNORM | unix.EPOLLRDHUP

func (d *descriptor) poll() kernel.Events {
	request := unix.PollFd{Fd: int32(d.fd), Events: anyEvent}
	for errno := unix.EINTR; errno == unix.EINTR; {
		_, _, errno = unix.RawSyscall(unix.SYS_POLL, uintptr(unsafe.Pointer(&request)), 1, 0)
	}
	return kernel.Events(request.Revents)
}

func (d *descriptor) events() kernel.Events {
	if d.file != nil {
		return d.file.model.Events()
	}
	return d.poll()
}

// has reports whether a call that needs some events would go on.
func (d *descriptor) has(events kernel.Events) bool {
	return d.events()&(events|unix.EPOLLERR|unix.EPOLLHUP) != 0
}

// watched gives the file, whose changes wake those who wait.
func (d *descriptor) watched() *file {
	if d.file == nil {
		source := &kernel.Source{Poll: d.poll}
		d.file, d.stopListening = newFile(source), d.machine.listen(d.fd, anyEvent, source.Notify)
	}
	return d.file
}

func (d *descriptor) flags() int {
	if edition := d.machine.flagChanges + 1; d.flagsEdition != edition {
		flags, _, _ := unix.RawSyscall(unix.SYS_FCNTL, uintptr(d.fd), unix.F_GETFL, 0) // it is open
		d.knownFlags, d.flagsEdition = int(flags), edition
	}
	return d.knownFlags
}

// blocks reports whether a call with some MSG_ flags may wait.
func (d *descriptor) blocks(flags int) bool {
	return flags&unix.MSG_DONTWAIT == 0 && d.flags()&unix.O_NONBLOCK == 0
}

// waitFor is for a call on one descriptor that cannot be done yet. The option is that of a socket's timeout, or 0.
func (t *thread) waitFor(d *descriptor, flags, option int) result {
	if !d.blocks(flags) {
		t.tire()
		return fail(unix.EAGAIN)
	}
	if !t.hasWaited && option != 0 {
		if timeout := d.timeout(option); timeout > 0 {
			t.deadline = t.began + timeout
		}
	}
	if t.deadline != never {
		return t.wait(fail(unix.EAGAIN), interrupted, d)
	}
	return t.wait(0, restartable, d)
}

func (d *descriptor) timeout(option int) instant {
	if s, ok := d.model().(kernel.Socket); ok {
		value, _ := s.Option(kernel.Option{Level: unix.SOL_SOCKET, Name: option}) // every socket has it
		return spanOf([2]instant{instant(le.Uint64(value)), instant(le.Uint64(value[8:]))}, microsecond)
	}
	value, _ := unix.GetsockoptTimeval(d.fd, unix.SOL_SOCKET, option) // it is zero for a pipe
	return instant(value.Nano())
}

// standIn gives the program a descriptor for a file of the lab's. That is one of a pair of Unix sockets, and the lab
// keeps the other. So Linux does dup, fork and the rest, and tells the lab when the last descriptor has been closed.
func (t *thread) standIn(model kernel.File, flags int) result {
	const redZone = 128
	pair, gate := (t.entry.Rsp-redZone-8)&^7, t.entry.Rip-callSize
	defer t.blockSignals()()
	kept := t.peek(pair, 8) // a Go program may have no red zone, and its neighbour's stack there
	r := t.entry
	r.Orig_rax = unix.SYS_SOCKETPAIR
	setArguments(&r, unix.AF_UNIX, uint64(unix.SOCK_STREAM|flags&(unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)), 0, pair)
	t.setRegisters(r)
	if made := t.finish(); made != 0 || t.isDead {
		model.Close()
		return made
	}
	fds := load[[2]int32](t, pair)
	t.poke(pair, kept)
	far, err := unix.PidfdGetfd(t.pidfd, int(fds[1]), 0)
	t.inject(gate, unix.SYS_CLOSE, uint64(fds[1]))
	d, m := t.descriptor(int(fds[0])), t.machine
	if err != nil || d == nil {
		model.Close()
		return fail(unix.ENFILE)
	}
	d.kind, d.file = standIn, newFile(model)
	m.standIns[d.inode] = d.file
	var stop func()
	stop = m.listen(far, 0, func(kernel.Events) {
		stop()
		_ = unix.Close(far)
		delete(m.standIns, d.inode)
		model.Close()
	})
	return result(fds[0])
}
