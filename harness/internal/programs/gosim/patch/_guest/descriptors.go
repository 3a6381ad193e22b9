//go:build faketime

// This file is added to package syscall in a program in virtual time. It keeps the descriptors of the lab's
// sockets and epolls. Each has a real eventfd or epoll as its stand-in, so that Linux keeps its number and its flags.

package syscall

import (
	"runtime"
	"unsafe"
)

// The table of package syscall lacks these. Those that arm64 does not have get numbers that no call has.
const (
	simSendmmsg    = 269 + 38*simOnAMD64
	simEpollPwait2 = 441
	simOldPoll     = 500 - 493*simOnAMD64
	simOldSelect   = 501 - 478*simOnAMD64
	simOldDup2     = 502 - 469*simOnAMD64
	simOldAccept   = 202 - 159*simOnAMD64
	simOldEpoll    = 503 - 290*simOnAMD64
	simOldWait     = 504 - 272*simOnAMD64
	simOldEventfd  = 505 - 221*simOnAMD64

	// simFirstFD is where stand-ins begin, so that their numbers do not depend on what else the machine has open.
	simFirstFD  = 100
	simOnSocket = 1 << 6
)

// simSocketCalls is as simCalls.
var simSocketCalls = [512]uint8{
	SYS_SOCKET: simAlways, SYS_SOCKETPAIR: simAlways, SYS_TIMERFD_CREATE: simAlways, SYS_SPLICE: simAlways | 1<<1 | 1<<3,
	SYS_PIPE2: simAlways | 1<<0, SYS_EVENTFD2: simAlways, simOldEventfd: simAlways, SYS_DUP3: simAlways, simOldDup2: simAlways,
	SYS_EPOLL_CREATE1: simAlways, simOldEpoll: simAlways, simEpollPwait2: simAlways, SYS_MMAP: simAlways,
	SYS_PPOLL: simAlways | 1<<0 | 1<<2, simOldPoll: simAlways | 1<<0, SYS_PSELECT6: simAlways | 0b11110, simOldSelect: simAlways | 0b11110,

	SYS_CLOSE: simOnSocket, SYS_DUP: simOnSocket, SYS_FCNTL: simOnSocket, SYS_IOCTL: simOnSocket | 1<<2,
	SYS_EPOLL_CTL: simOnSocket | 1<<3, SYS_EPOLL_PWAIT: simOnSocket | 1<<1, simOldWait: simOnSocket | 1<<1,
	SYS_LISTEN: simOnSocket, SYS_SHUTDOWN: simOnSocket, SYS_SENDFILE: simOnSocket | 1<<2,
	SYS_BIND: simOnSocket | 1<<1, SYS_CONNECT: simOnSocket | 1<<1, SYS_SETSOCKOPT: simOnSocket | 1<<3, SYS_GETSOCKOPT: simOnSocket | 1<<3 | 1<<4,
	SYS_ACCEPT4: simOnSocket | 1<<1 | 1<<2, simOldAccept: simOnSocket | 1<<1 | 1<<2, SYS_GETSOCKNAME: simOnSocket | 1<<1 | 1<<2, SYS_GETPEERNAME: simOnSocket | 1<<1 | 1<<2,
	SYS_READ: simOnSocket | 1<<1, SYS_READV: simOnSocket | 1<<1, SYS_RECVFROM: simOnSocket | 1<<1 | 1<<4 | 1<<5, SYS_RECVMSG: simOnSocket | 1<<1, SYS_RECVMMSG: simOnSocket | 1<<1,
	SYS_WRITE: simOnSocket | 1<<1, SYS_WRITEV: simOnSocket | 1<<1, SYS_SENDTO: simOnSocket | 1<<1 | 1<<4, SYS_SENDMSG: simOnSocket | 1<<1, simSendmmsg: simOnSocket | 1<<1,
}

type simKind uint8

const (
	simStream simKind = iota
	simDatagrams
	simEpoll
	// simPipe is a pipe or an eventfd. Those are Linux's own, but to block on one would stop the only thread.
	simPipe
)

// A simSocket is the program's end of one of the lab's files.
type simSocket struct {
	kind     simKind
	slot     int32 // -1 once it is closed
	fds      []int32
	blocking bool
	timeouts [2]int64      // SO_RCVTIMEO and SO_SNDTIMEO
	changed  chan struct{} // while a call waits
	hasPipes bool          // an epoll's stand-in watches the descriptors that are Linux's own

	// These let it read and send without asking. See gosim/descriptors.go.
	bytes      []byte
	parcels    [][]byte
	isDrained  bool
	room       int
	repeatable map[string]bool // by the head of a parcel
}

var (
	simStdin     = simSocket{blocking: true, isDrained: true}
	simSlots     = []*simSocket{&simStdin}
	simSockets   []*simSocket // by descriptor
	simIsPassing bool
)

//go:nosplit
func simSocketAt(fd uintptr) *simSocket {
	if fd := uint(uint32(fd)); fd < uint(len(simSockets)) {
		return simSockets[fd]
	}
	return nil
}

func simIsVirtual(fd uintptr) bool { return simSocketAt(fd) != nil && simSocketAt(fd).kind != simPipe }

func init() { runtime.SimIsVirtual = simIsVirtual }

//go:nosplit
func simIsSocketCall(trap, fd uintptr) bool {
	if simIsPassing {
		simIsPassing = false
		return false
	}
	when := simSocketCalls[trap%512]
	return when&simAlways != 0 || when&simOnSocket != 0 && (simSocketAt(fd) != nil || trap == SYS_READ && fd == 0)
}

// simPass has Linux make a call.
//
//go:uintptrkeepalive
//go:nosplit
func simPass(trap, a1, a2, a3, a4 uintptr) (int, Errno) {
	simIsPassing = true
	result, _, errno := RawSyscall6(trap, a1, a2, a3, a4, 0, 0)
	return int(result), errno
}

func simPassOn(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	var plain [6]uintptr
	for i := range plain {
		if p[i] == nil {
			plain[i] = n[i]
		}
	}
	simIsPassing = true
	result, _, errno := RawSyscall6(trap, plain[0]|uintptr(p[0]), plain[1]|uintptr(p[1]), plain[2]|uintptr(p[2]), plain[3]|uintptr(p[3]), plain[4]|uintptr(p[4]), plain[5]|uintptr(p[5]))
	return int(result), errno
}

func simServeSocket(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	s := simSocketAt(n[0])
	switch trap {
	case SYS_SOCKETPAIR:
		return 0, simRefuse("make a socket pair")
	case SYS_TIMERFD_CREATE:
		return 0, simRefuse("make a timerfd")
	case simEpollPwait2:
		return 0, ENOSYS // as on older kernels
	case SYS_SPLICE:
		if simIsVirtual(n[0]) || simIsVirtual(n[2]) {
			simRefuse("splice a socket by itself")
			return 0, EINVAL
		}
		return simPassOn(trap, n, p)
	case SYS_MMAP:
		if n[2]&PROT_WRITE != 0 && n[3]&(MAP_SHARED|MAP_ANON) == MAP_SHARED {
			simWarn("it mapped a file for writing, and what it writes there gives the file the machine's date")
		}
		return simPassOn(trap, n, p)
	case SYS_SOCKET:
		if n[0] == AF_UNIX {
			simRefuse("open a Unix socket")
			return 0, EAFNOSUPPORT
		}
		slot, _, errno := simAsk(simHeader{Op: SYS_SOCKET, A: int64(n[0])<<32 | int64(uint32(n[2])), B: int32(n[1] & 0xf)}, nil)
		if n[1]&0xf == SOCK_STREAM {
			return simOpen(slot, simStream, n[1], errno)
		}
		return simOpen(slot, simDatagrams, n[1], errno)
	case SYS_EPOLL_CREATE1, simOldEpoll:
		slot, _, errno := simAsk(simHeader{Op: SYS_EPOLL_CREATE1}, nil)
		return simOpen(slot, simEpoll, n[0]&O_CLOEXEC, errno)
	case SYS_PIPE2, SYS_EVENTFD2, simOldEventfd:
		fd, errno := simPassOn(trap, n, p)
		if errno == 0 && trap == SYS_PIPE2 {
			(&simSocket{kind: simPipe}).attach(int((*[2]int32)(p[0])[0]))
			(&simSocket{kind: simPipe}).attach(int((*[2]int32)(p[0])[1]))
		} else if errno == 0 {
			(&simSocket{kind: simPipe}).attach(fd)
		}
		return fd, errno
	case SYS_DUP, SYS_DUP3, simOldDup2, SYS_FCNTL:
		result, errno := simPassOn(trap, n, p)
		if errno == 0 && (trap != SYS_FCNTL || n[1] == F_DUPFD || n[1] == F_DUPFD_CLOEXEC) && result != int(n[0]) {
			if result == 1 || result == 2 {
				simWarn("it redirected its standard output or error, which in virtual time still go to the lab")
			}
			if simDetach(uintptr(result)); s != nil {
				s.attach(result)
			}
		} else if s != nil {
			s.readFlags()
		}
		return result, errno
	case SYS_CLOSE:
		simDetach(n[0])
		return simPassOn(trap, n, p)
	case SYS_PPOLL, simOldPoll, SYS_PSELECT6, simOldSelect:
		return simServePoll(trap, n, p)
	case SYS_IOCTL:
		const fionbio, fionclex, fioclex = 0x5421, 0x5450, 0x5451
		if s.kind >= simEpoll || n[1] == fionbio || n[1] == fionclex || n[1] == fioclex {
			result, errno := simPassOn(trap, n, p)
			s.readFlags()
			return result, errno
		}
	}
	switch {
	case s == nil:
		return simStdin.serve(trap, n, p)
	case s.kind == simEpoll:
		return s.serveEpoll(trap, n, p)
	case s.kind == simPipe:
		return s.servePipe(trap, n, p)
	}
	return s.serve(trap, n, p)
}

// simOpen gives a descriptor to a file that the lab has opened.
func simOpen(slot int, kind simKind, flags uintptr, errno Errno) (int, Errno) {
	if errno != 0 {
		return 0, errno
	}
	var fd int
	if kind == simEpoll {
		fd, errno = simPass(SYS_EPOLL_CREATE1, 0, 0, 0, 0)
	} else {
		fd, errno = simPass(SYS_EVENTFD2, 0, flags&SOCK_NONBLOCK, 0, 0)
	}
	if first, how := uintptr(fd), uintptr(F_DUPFD); errno == 0 {
		if flags&SOCK_CLOEXEC != 0 {
			how = F_DUPFD_CLOEXEC
		}
		fd, errno = simPass(SYS_FCNTL, first, how, simFirstFD, 0)
		simPass(SYS_CLOSE, first, 0, 0, 0)
	}
	if errno != 0 {
		simAsk(simHeader{Op: SYS_CLOSE, FD: int32(slot)}, nil)
		return 0, errno
	}
	for slot >= len(simSlots) {
		simSlots = append(simSlots, nil)
	}
	simSlots[slot] = &simSocket{kind: kind, slot: int32(slot)}
	simSlots[slot].attach(fd)
	return fd, 0
}

func (s *simSocket) attach(fd int) {
	for fd >= len(simSockets) {
		simSockets = append(simSockets, nil)
	}
	simSockets[fd], s.fds = s, append(s.fds, int32(fd))
	s.readFlags()
}

func (s *simSocket) readFlags() {
	flags, _ := simPass(SYS_FCNTL, uintptr(s.fds[0]), F_GETFL, 0, 0)
	s.blocking = flags&O_NONBLOCK == 0
}

// simDetach closes the lab's file with its last descriptor.
func simDetach(fd uintptr) {
	s := simSocketAt(fd)
	if s == nil {
		return
	}
	var others []int32
	for _, other := range s.fds {
		if other != int32(fd) {
			others = append(others, other)
		}
	}
	if simSockets[int32(fd)], s.fds = nil, others; len(others) == 0 && s.kind != simPipe {
		s.ask(SYS_CLOSE, 0, 0, nil)
		simSlots[s.slot] = nil
		*s = simSocket{kind: s.kind, slot: -1}
	}
}

func (s *simSocket) ask(trap uintptr, a int64, b int32, parts ...[]byte) (int, []byte, Errno) {
	return simAsk(simHeader{Op: int32(trap), FD: s.slot, A: a, B: b}, parts...)
}

// deliver takes an opData or an opState.
func (s *simSocket) deliver(h simHeader, data []byte) {
	const isDrained, isWoken, isStale = 1, 2, 4
	switch {
	case h.Op == simOpState:
		if h.A >= 0 {
			s.room = int(h.A)
		}
		if s.isDrained = h.B&isDrained != 0; h.B&isStale != 0 {
			s.bytes, s.parcels = nil, nil
		}
	case s.kind == simDatagrams:
		s.parcels = append(s.parcels, data)
	case len(s.bytes) == 0:
		s.bytes = data
	default:
		s.bytes = append(s.bytes, data...)
	}
	if h.B&isWoken != 0 || s == &simStdin {
		for _, fd := range s.fds {
			runtime.SimWake(uintptr(fd))
		}
		simRouse(&s.changed)
		simRouse(&simAnyChanged)
	}
}
