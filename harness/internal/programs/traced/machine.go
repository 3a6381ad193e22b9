//go:build linux && amd64

package traced

import (
	"cmp"
	"context"
	"net/netip"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A machine is a peer's namespaces, and all that runs in them. It outlives a restart. It implements rig.Machine.
// Only the goroutine that made it may use it, since Linux ties a traced thread to one of the lab's.
type machine struct {
	*life // the latest
	clock
	disk
	faults
	peer   *rig.Peer
	owner  driver.Owner
	kernel *kernel.Kernel
	watch  watchdog

	booted *child.Process
	init   *thread
	// gate is where init has the instruction SYSCALL, and notepad where it has room for arguments.
	gate, notepad address
	terminal      inode
	procDevice    uint64
	closers       []int

	processes []*process // in order of birth, as are threads
	threads   []*thread
	byID      map[int]*thread
	zombies   []int
	queue     []*thread // those that may run, in order
	sleepers  []*thread // those that wait on a futex, in order
	alarms    []*alarm

	// changes is an epoll of the lab's, which tells of pipes and the like. It has news only if the machine has been stirred.
	changes   int
	stirred   bool
	listeners map[int32]func(kernel.Events)
	serial    int32
	standIns  map[inode]*file
	terminals []*descriptor
	// flagChanges counts the calls that may have changed a descriptor's flags.
	flagChanges int
	buffer      []byte
	answer      answer
}

func newMachine(l driver.Launch, p *manifest.Program, binary string) (_ *machine, err error) {
	runtime.LockOSThread()
	virtual.JoinHome()
	prepareSignals()
	computer := virtual.Boot(l, p)
	m := &machine{
		faults: faults{computer: computer},
		life:   &life{isOver: true}, peer: l.Peer, owner: l.Owner, kernel: computer.Kernel, disk: newDisk(),
		byID: map[int]*thread{}, listeners: map[int32]func(kernel.Events){}, standIns: map[inode]*file{},
	}
	watching, stop := context.WithCancel(context.Background())
	m.watch.stop = stop
	defer func() {
		if err != nil {
			m.Close()
		}
	}()
	if m.changes, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return nil, err
	}
	m.closers = append(m.closers, m.changes)
	layout := namespaces.Layout{
		Name: l.Peer.Name, Home: virtual.Home, Binds: map[string]string{virtual.Home: l.Home, project: p.Dir},
		Writable: []string{p.Dir}, Shown: driver.Needs(p, binary), Hidden: []string{"/sys"}, Files: hardwareFiles(),
	}
	layout.Files[clockPath], layout.Files[screenPath] = "", ""
	m.page = new(clockPage)
	if err := m.boot(layout, virtual.SeedOf(l.Peer).PID()); err != nil {
		return nil, err
	}
	go m.watch.watch(watching, l.Peer.Lab.Context())
	m.serveNames()
	return m, cmp.Or(m.openClock(m.path(clockPath), computer.Clock), m.follow(l.Home))
}

// AddDrops implements rig.Machine. The kernel tells of its own.
func (*machine) AddDrops(*netsim.Stats) {}

// Close implements rig.Machine.
func (m *machine) Close() {
	m.Kill()
	if m.booted != nil {
		m.booted.Kill()
		for m.init != nil && !m.init.isDead {
			m.init.await()
		}
		m.booted.Wait()
	}
	if m.init != nil && m.init.pidfd > 0 {
		m.closers = append(m.closers, m.init.pidfd)
	}
	for _, fd := range m.closers {
		_ = unix.Close(fd)
	}
	m.watch.stop()
	m.closeClock()
	virtual.LeaveHome()
	runtime.UnlockOSThread()
}

// stride is how far a machine's clock may get ahead of the lab's before the others have their turns.
const stride = 100 * microsecond

// turn runs the machine until it is at rest, or has used its stride.
func (m *machine) turn() {
	if m.peer.Lab.Context().Err() != nil {
		return
	}
	l := m.life
	l.isBusy, m.hold = true, m.computer.NextHold()
	end := m.catchUp(m.peer.Lab.Now()) + stride
	for m.now() < end && !l.isOver && m.step() {
	}
	if l.isBusy = false; l.rested != nil && !l.isOver && len(m.queue) == 0 {
		l.rested()
	}
	if next := m.next(); next != never && !l.isOver {
		l.WakeAt(virtual.WithSlack(m.Reaches(int64(max(next, m.now())))))
	}
}

// step runs the next thread, if any can run.
func (m *machine) step() bool {
	m.ringAlarms()
	m.stir()
	if m.display != nil && !m.isOver {
		m.display.catchUp()
	}
	if len(m.queue) == 0 {
		return false
	}
	t := m.queue[0]
	m.queue = append(m.queue[:0], m.queue[1:]...)
	t.run()
	return true
}

// next is when the machine has something to do.
func (m *machine) next() instant {
	if len(m.queue) > 0 || m.stirred || m.display != nil && m.display.hasNews {
		return m.now()
	}
	next := never
	for _, a := range m.alarms {
		next = min(next, a.at)
	}
	return next
}

// stir tells those who wait what has become of pipes, Unix sockets and the like.
func (m *machine) stir() {
	for m.stirred {
		m.stirred = false
		for range 2 { // Linux moves a terminal's bytes, and then their echo, in a thread of its own. A poll waits for that.
			for _, d := range m.terminals {
				d.poll()
			}
		}
		var room [32]unix.EpollEvent
		var all []unix.EpollEvent
		for n := uintptr(len(room)); n == uintptr(len(room)); all = append(all, room[:max(int(n), 0)]...) {
			n, _, _ = unix.RawSyscall6(unix.SYS_EPOLL_WAIT, uintptr(m.changes), uintptr(unsafe.Pointer(&room)), uintptr(len(room)), 0, 0, 0)
		}
		slices.SortFunc(all, func(a, b unix.EpollEvent) int { return cmp.Compare(a.Fd, b.Fd) }) // processes that are killed together end in any order
		for _, e := range all {
			if listener := m.listeners[e.Fd]; listener != nil {
				listener(kernel.Events(e.Events))
			}
		}
	}
}

// listen has stir call a function whenever one of the lab's descriptors gets some events.
func (m *machine) listen(fd int, events uint32, listener func(kernel.Events)) (stop func()) {
	m.serial++
	serial := m.serial
	if unix.EpollCtl(m.changes, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: events | unix.EPOLLET, Fd: serial}) == nil { // one that never waits has none
		m.listeners[serial] = listener
	}
	return func() {
		_ = unix.EpollCtl(m.changes, unix.EPOLL_CTL_DEL, fd, nil)
		delete(m.listeners, serial)
	}
}

// serveNames is the machine's DNS server.
func (m *machine) serveNames() {
	s, _ := m.kernel.Open(unix.AF_INET, unix.SOCK_DGRAM, 0) // a new kernel has it, and has the port free
	_ = s.Bind(bytesOf(unix.RawSockaddrInet4{Family: unix.AF_INET, Port: 53 << 8, Addr: [4]byte{127, 0, 0, 1}}))
	s.Watch(func(kernel.Events) {
		query, _, errno := s.Receive(1500, 0, unix.MSG_DONTWAIT)
		if errno != 0 {
			return
		}
		if query.Data = namespaces.AnswerQuery(query.Data, func(name string) netip.Addr {
			return virtual.Resolve(name, m.peer.Lab.Network.Lookup, m.owner.Warn)
		}); query.Data != nil {
			_, _ = s.Send(query) // the asker may have gone
		}
	})
}
