//go:build faketime

// This file is added to package syscall in a program in virtual time. It takes the
// system calls on sockets. Reads and writes go through queues, and the lab answers all the rest.

package syscall

import (
	"runtime"
	"unsafe"
)

const (
	simAddrSize   = SizeofSockaddrInet4
	simMaxPayload = 65507
	simSendmmsg   = 269 + 38*simOnAMD64
)

// simSocketCalls is as simCalls.
var simSocketCalls = [512]uint8{
	SYS_SOCKET: simAlways, SYS_SOCKETPAIR: simAlways, SYS_TIMERFD_CREATE: simAlways,

	SYS_CLOSE: simOnSocket, SYS_LISTEN: simOnSocket, SYS_SHUTDOWN: simOnSocket, SYS_FCNTL: simOnSocket, SYS_IOCTL: simOnSocket, SYS_SENDFILE: simOnSocket,
	SYS_BIND: simOnSocket | 1<<1, SYS_CONNECT: simOnSocket | 1<<1, SYS_SETSOCKOPT: simOnSocket | 1<<3, SYS_GETSOCKOPT: simOnSocket | 1<<3 | 1<<4,
	SYS_ACCEPT4: simOnSocket | 1<<1 | 1<<2, SYS_GETSOCKNAME: simOnSocket | 1<<1 | 1<<2, SYS_GETPEERNAME: simOnSocket | 1<<1 | 1<<2,
	SYS_READ: simOnSocket | 1<<1, SYS_RECVFROM: simOnSocket | 1<<1 | 1<<4 | 1<<5, SYS_RECVMSG: simOnSocket | 1<<1, SYS_RECVMMSG: simOnSocket | 1<<1,
	SYS_WRITE: simOnSocket | 1<<1, SYS_WRITEV: simOnSocket | 1<<1, SYS_SENDTO: simOnSocket | 1<<1 | 1<<4, SYS_SENDMSG: simOnSocket | 1<<1, simSendmmsg: simOnSocket | 1<<1,
}

const simOnSocket = 1 << 6

//go:nosplit
func simIsSocketCall(trap, fd uintptr) bool {
	when := simSocketCalls[trap%512]
	return when&simAlways != 0 || when&simOnSocket != 0 && (int32(fd) >= runtime.SimFirstFD || trap == SYS_READ && fd == 0)
}

// simGive copies an answer to a buffer whose length is behind a pointer.
func simGive(answer []byte, to, length unsafe.Pointer) {
	if to != nil {
		*(*uint32)(length) = uint32(copy(simBytes(to, uintptr(*(*uint32)(length))), answer))
	}
}

func simServeSocket(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	switch trap {
	case SYS_SOCKETPAIR:
		return 0, simRefuse("make a socket pair")
	case SYS_TIMERFD_CREATE:
		return 0, simRefuse("make a timerfd")
	case SYS_SOCKET:
		fd, _, errno := simAsk(simHeader{Op: SYS_SOCKET, A: int64(n[0])<<32 | int64(n[2]), B: int32(n[1] & 0xf)}, nil)
		return simOpen(fd, n[1]&0xf == SOCK_STREAM, n[1], errno)
	}
	if slot := max(int(n[0])-runtime.SimFirstFD, 0); slot < len(simSockets) && simSockets[slot] != nil {
		return simSockets[slot].serve(trap, n, p)
	}
	return 0, EBADF
}

// A simSocket is the program's end of one of the lab's. The first is standard input.
type simSocket struct {
	slot             int32
	stream, blocking bool
	inbox            [][]byte // a datagram starts with its sender's address
	room             int      // for writes to a stream
	ended            bool
	readErr, sendErr Errno
	changed          chan struct{} // while a blocking call waits
}

var (
	simSockets = []*simSocket{{stream: true, blocking: true}}
	simBlocked int // calls that wait
)

func simOpen(slot int, stream bool, flags uintptr, errno Errno) (int, Errno) {
	if errno != 0 {
		return 0, errno
	}
	if slot == len(simSockets) {
		simSockets = append(simSockets, nil)
	}
	simSockets[slot] = &simSocket{slot: int32(slot), stream: stream, blocking: flags&SOCK_NONBLOCK == 0}
	return runtime.SimFirstFD + slot, 0
}

func (s *simSocket) deliver(h simHeader, data []byte) {
	if h.Op == simOpData {
		s.inbox = append(s.inbox, data)
	} else {
		s.room += int(h.A)
		s.ended, s.readErr, s.sendErr = h.B&1 != 0, Errno(h.B>>8&0xff), Errno(h.B>>16)
	}
	runtime.SimWake(runtime.SimFirstFD + uintptr(s.slot))
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

func (s *simSocket) serve(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	for {
		result, errno := s.try(trap, n, p)
		if errno != EAGAIN || !s.blocking {
			return result, errno
		}
		if s.changed == nil {
			s.changed = make(chan struct{})
		}
		simBlocked++
		<-s.changed
		simBlocked--
	}
}

func (s *simSocket) try(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	var given []byte
	switch trap {
	case SYS_READ, SYS_RECVFROM:
		return s.receive(simBytes(p[1], n[2]), p[4], p[5], trap == SYS_RECVFROM && n[3]&MSG_PEEK != 0)
	case SYS_WRITE, SYS_SENDTO:
		return s.send(simBytes(p[1], n[2]), p[4])
	case SYS_WRITEV:
		return s.message(false, &Msghdr{Iov: (*Iovec)(p[1]), Iovlen: uint64(n[2])})
	case SYS_RECVMSG, SYS_SENDMSG:
		return s.message(trap == SYS_RECVMSG, (*Msghdr)(p[1]))
	case SYS_RECVMMSG, simSendmmsg:
		type entry struct {
			header Msghdr
			size   uint32
		}
		batch := unsafe.Slice((*entry)(p[1]), n[2])
		for i := range batch {
			size, errno := s.message(trap == SYS_RECVMMSG, &batch[i].header)
			if errno != 0 && i == 0 {
				return 0, errno
			} else if errno != 0 {
				return i, 0
			}
			batch[i].size = uint32(size)
		}
		return len(batch), 0
	case SYS_SENDFILE:
		return 0, ENOSYS // so io.Copy reads and writes
	case SYS_FCNTL, SYS_IOCTL:
		return 0, simRefuse("use fcntl or ioctl on a socket")
	case SYS_BIND, SYS_CONNECT:
		given = simBytes(p[1], n[2])
	case SYS_SETSOCKOPT:
		given = simBytes(p[3], n[4])
	}
	h := simHeader{Op: int32(trap), FD: s.slot}
	if p[1] == nil { // or else they are addresses
		h.A, h.B = int64(n[1]), int32(n[2])
	}
	result, answer, errno := simAsk(h, given)
	switch {
	case errno != 0:
	case trap == SYS_GETSOCKOPT:
		simGive(answer, p[3], p[4])
	case trap == SYS_GETSOCKNAME, trap == SYS_GETPEERNAME:
		simGive(answer, p[1], p[2])
	case trap == SYS_ACCEPT4:
		simGive(answer, p[1], p[2])
		return simOpen(result, true, n[3], 0)
	case trap == SYS_CLOSE:
		simSockets[s.slot] = nil
	}
	return result, errno
}

func (s *simSocket) message(receive bool, h *Msghdr) (int, Errno) {
	var whole []byte
	parts := unsafe.Slice(h.Iov, h.Iovlen)
	if len(parts) == 1 {
		whole = unsafe.Slice(parts[0].Base, parts[0].Len)
	} else {
		for _, part := range parts {
			whole = append(whole, unsafe.Slice(part.Base, part.Len)...)
		}
	}
	if !receive {
		return s.send(whole, unsafe.Pointer(h.Name))
	}
	h.Controllen, h.Flags = 0, 0
	n, errno := s.receive(whole, unsafe.Pointer(h.Name), unsafe.Pointer(&h.Namelen), false)
	for _, part := range parts {
		whole = whole[copy(unsafe.Slice(part.Base, part.Len), whole):]
	}
	return n, errno
}

func (s *simSocket) send(data []byte, to unsafe.Pointer) (int, Errno) {
	var addr [simAddrSize]byte
	switch {
	case s.sendErr != 0:
		return 0, s.sendErr
	case s.stream && s.room == 0:
		return 0, EAGAIN
	case s.stream:
		data = data[:min(len(data), s.room, 1<<20)]
		s.room -= len(data)
	case len(data) > simMaxPayload:
		return 0, EMSGSIZE
	case to != nil:
		copy(addr[:8], simBytes(to, 8))
	}
	simTell(simHeader{Op: simOpSend, FD: s.slot}, addr[:], data)
	return len(data), 0
}

func (s *simSocket) receive(into []byte, from, fromSize unsafe.Pointer, peek bool) (n int, errno Errno) {
	switch {
	case len(s.inbox) == 0 && s.ended:
		return 0, s.readErr
	case len(s.inbox) == 0:
		return 0, EAGAIN
	case !s.stream:
		simGive(s.inbox[0][:simAddrSize], from, fromSize)
		n = copy(into, s.inbox[0][simAddrSize:])
	default:
		n = copy(into, s.inbox[0])
	}
	if peek {
		return n, 0
	}
	if s.inbox[0] = s.inbox[0][n:]; !s.stream || len(s.inbox[0]) == 0 {
		s.inbox[0], s.inbox = nil, s.inbox[1:]
	}
	simTell(simHeader{Op: simOpTook, FD: s.slot, A: int64(n)})
	return n, 0
}
