//go:build faketime

// This file is added to package syscall in a program in virtual time. It takes the system calls
// on sockets. It answers plain reads and sends by itself where it can, and asks the lab for the rest.

package syscall

import (
	"runtime"
	"unsafe"
)

const (
	simReceiving, simSending = 0, 1
	// simMostAsked is more than any datagram, and the most of a stream that one question carries.
	simMostAsked  = 64 << 10
	simParcelHead = 8
)

func simAppend32(b []byte, n uint32) []byte {
	return append(b, byte(n), byte(n>>8), byte(n>>16), byte(n>>24))
}

func simRead32(b []byte) uint32 {
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

// A simParcel is a kernel.Message.
type simParcel struct {
	addr, control, data []byte
	flags               int
}

func simParcelOf(b []byte) simParcel {
	if len(b) < simParcelHead {
		return simParcel{}
	}
	sizes, flags := simRead32(b), simRead32(b[4:])
	addr, control := simParcelHead+sizes&0xffff, simParcelHead+sizes&0xffff+sizes>>16
	return simParcel{b[simParcelHead:addr], b[addr:control], b[control:], int(flags)}
}

// simGive copies an answer to a buffer whose length is behind a pointer.
func simGive(answer []byte, to, length unsafe.Pointer) {
	if to != nil {
		copy(simBytes(to, uintptr(*(*uint32)(length))), answer)
		*(*uint32)(length) = uint32(len(answer))
	}
}

// retries waits if the call may, and reports whether to try it again. The deadline starts at 0.
func (s *simSocket) retries(errno Errno, flags, way int, deadline *int64) bool {
	if errno != EAGAIN {
		return false
	} else if !s.blocking || flags&MSG_DONTWAIT != 0 {
		runtime.SimFailed()
		return false
	}
	if *deadline == 0 {
		if *deadline = simForever; s.timeouts[way] > 0 {
			*deadline = simAfter(s.timeouts[way])
		}
	}
	return simAwait(&s.changed, nil, *deadline)
}

func (s *simSocket) serve(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (int, Errno) {
	switch trap {
	case SYS_READ:
		if n[2] == 0 {
			return 0, 0
		}
		_, size, errno := s.receive(simBytes(p[1], n[2]), 0, 0)
		return size, errno
	case SYS_RECVFROM:
		got, size, errno := s.receive(simBytes(p[1], n[2]), 0, int(n[3]))
		if errno == 0 {
			simGive(got.addr, p[4], p[5])
		}
		return size, errno
	case SYS_WRITE:
		return s.send(simParcel{data: simBytes(p[1], n[2])})
	case SYS_SENDTO:
		return s.send(simParcel{addr: simBytes(p[4], n[5]), data: simBytes(p[1], n[2]), flags: int(n[3])})
	case SYS_READV, SYS_WRITEV:
		return s.message(trap == SYS_READV, &Msghdr{Iov: (*Iovec)(p[1]), Iovlen: uint64(n[2])}, 0)
	case SYS_RECVMSG, SYS_SENDMSG:
		return s.message(trap == SYS_RECVMSG, (*Msghdr)(p[1]), int(n[2]))
	case SYS_RECVMMSG, simSendmmsg:
		return s.messages(trap == SYS_RECVMMSG, unsafe.Slice((*simBatched)(p[1]), uint32(n[2])), int(n[3]))
	case SYS_SENDFILE:
		return s.sendFile(int(n[1]), (*int64)(p[2]), int(n[3]))
	}
	s.repeatable = nil
	result, answer, errno := s.control(trap, n, p)
	switch {
	case errno != 0:
	case trap == SYS_GETSOCKOPT:
		simGive(answer[:min(len(answer), int(*(*uint32)(p[4])))], p[3], p[4])
	case trap == SYS_GETSOCKNAME, trap == SYS_GETPEERNAME:
		simGive(answer, p[1], p[2])
	case trap == SYS_IOCTL:
		*(*int32)(p[2]), result = int32(result), 0
	case trap == SYS_SETSOCKOPT && n[1] == SOL_SOCKET && (n[2] == SO_RCVTIMEO || n[2] == SO_SNDTIMEO):
		s.timeouts[n[2]-SO_RCVTIMEO] = (*Timeval)(p[3]).Nano()
	case trap == SYS_ACCEPT4, trap == simOldAccept:
		if simGive(answer, p[1], p[2]); trap == simOldAccept {
			n[3] = 0
		}
		if result, errno = simOpen(result, simStream, n[3], 0); errno == 0 {
			simSockets[result].timeouts = s.timeouts
		}
	}
	return result, errno
}

// control asks the lab for a call that moves no data.
func (s *simSocket) control(trap uintptr, n *[6]uintptr, p *[6]unsafe.Pointer) (result int, answer []byte, errno Errno) {
	var deadline int64
	switch trap {
	case SYS_ACCEPT4, simOldAccept:
		for again := true; again; again = s.retries(errno, 0, simReceiving, &deadline) {
			result, answer, errno = s.ask(SYS_ACCEPT4, 0, 0)
		}
		return result, answer, errno
	case SYS_CONNECT:
		_, _, errno = s.ask(trap, 0, 0, simBytes(p[1], n[2]))
		for first := errno; s.blocking && (errno == EINPROGRESS || errno == EALREADY); {
			if !s.retries(EAGAIN, 0, simSending, &deadline) {
				return 0, nil, first
			}
			_, _, errno = s.ask(trap, 0, 0, simBytes(p[1], n[2]))
		}
		return 0, nil, errno
	case SYS_BIND:
		return s.ask(trap, 0, 0, simBytes(p[1], n[2]))
	case SYS_SETSOCKOPT:
		return s.ask(trap, int64(int32(n[1])), int32(n[2]), simBytes(p[3], n[4]))
	case SYS_GETSOCKNAME, SYS_GETPEERNAME:
		return s.ask(trap, 0, 0)
	case SYS_GETSOCKOPT:
		return s.ask(trap, int64(int32(n[1])), int32(n[2]))
	}
	return s.ask(trap, int64(int32(n[1])), 0)
}

type simBatched struct {
	header Msghdr
	size   uint32
}

func (s *simSocket) messages(receive bool, batch []simBatched, flags int) (int, Errno) {
	for i := range batch {
		if receive && i > 0 && len(s.parcels) == 0 && (!s.blocking || flags&(MSG_DONTWAIT|MSG_WAITFORONE) != 0) {
			return i, 0 // an error stays for the next call
		}
		size, errno := s.message(receive, &batch[i].header, flags&^MSG_WAITFORONE)
		if errno != 0 && i == 0 {
			return 0, errno
		} else if errno != 0 {
			return i, 0
		}
		batch[i].size = uint32(size)
	}
	return len(batch), 0
}

func (s *simSocket) message(receive bool, h *Msghdr, flags int) (int, Errno) {
	var whole []byte
	parts, control := unsafe.Slice(h.Iov, h.Iovlen), simBytes(unsafe.Pointer(h.Control), uintptr(h.Controllen))
	if len(parts) == 1 {
		whole = unsafe.Slice(parts[0].Base, parts[0].Len)
	} else {
		for _, part := range parts {
			whole = append(whole, unsafe.Slice(part.Base, part.Len)...)
		}
	}
	if !receive {
		return s.send(simParcel{simBytes(unsafe.Pointer(h.Name), uintptr(h.Namelen)), control, whole, flags})
	}
	got, size, errno := s.receive(whole, len(control), flags)
	if errno != 0 {
		return 0, errno
	}
	for i := 0; len(parts) > 1 && i < len(parts); i++ {
		whole = whole[copy(unsafe.Slice(parts[i].Base, parts[i].Len), whole):]
	}
	simGive(got.addr, unsafe.Pointer(h.Name), unsafe.Pointer(&h.Namelen))
	h.Controllen, h.Flags = uint64(copy(control, got.control)), int32(got.flags)
	return size, 0
}

func (s *simSocket) sendFile(file int, offset *int64, most int) (int, Errno) {
	const fromHere = 1
	at, err := Seek(file, 0, fromHere)
	if offset != nil {
		at = *offset
	}
	data := make([]byte, min(most, simMostAsked))
	size, readErr := Pread(file, data, at)
	if err != nil || readErr != nil {
		return 0, EINVAL // so io.Copy reads and writes
	} else if size == 0 {
		return 0, 0
	}
	size, errno := s.send(simParcel{data: data[:size]})
	if offset != nil {
		*offset += int64(size)
	} else {
		Seek(file, int64(size), fromHere)
	}
	return size, errno
}

func (s *simSocket) send(m simParcel) (sent int, errno Errno) {
	var room [128]byte
	var deadline int64
	m.addr, m.control = m.addr[:min(len(m.addr), SizeofSockaddrAny)], m.control[:min(len(m.control), 0xffff)]
	head := simAppend32(simAppend32(room[:0], uint32(len(m.addr)|len(m.control)<<16)), uint32(m.flags))
	for head = append(append(head, m.addr...), m.control...); ; {
		rest, size := m.data[sent:], 0
		// A stream may have more room than it has been told of, so that must not be what cuts a small message in two.
		if fits := len(rest) <= s.room && s.room > 0; s.kind == simStream && (fits || s.room >= simMostAsked) || fits && s.repeatable[string(head)] {
			size, errno = min(len(rest), s.room), 0
			if simTell(simHeader{Op: simOpSend, FD: s.slot}, head, rest[:size]); s.kind == simStream {
				s.room -= size
			}
		} else {
			var isRepeatable []byte
			if size, isRepeatable, errno = s.ask(SYS_SENDMSG, 0, 0, head, rest[:min(len(rest), simMostAsked)]); len(isRepeatable) > 0 {
				if s.repeatable == nil || len(s.repeatable) == 4096 {
					s.repeatable = map[string]bool{}
				}
				s.repeatable[string(head)] = true
			}
		}
		switch sent += size; {
		case errno == 0 && sent == len(m.data):
			return sent, 0
		case errno == 0 || s.retries(errno, m.flags, simSending, &deadline):
		case sent > 0:
			return sent, 0
		default:
			return 0, errno
		}
	}
}

func (s *simSocket) receive(into []byte, controlSize, flags int) (got simParcel, size int, errno Errno) {
	if !s.blocking {
		flags |= MSG_DONTWAIT
	}
	wantsAll := s.kind == simStream && flags&(MSG_WAITALL|MSG_DONTWAIT|MSG_PEEK) == MSG_WAITALL
	for deadline := int64(0); ; {
		var more int
		got, more, errno = s.take(into[size:], controlSize, flags)
		switch size += more; {
		case errno == 0 && (!wantsAll || more == 0 || size == len(into)):
			return got, size, 0
		case errno == 0 || s.retries(errno, flags, simReceiving, &deadline):
		case size > 0:
			return got, size, 0
		default:
			return got, 0, errno
		}
	}
}

// take does not wait.
func (s *simSocket) take(into []byte, controlSize, flags int) (got simParcel, size int, errno Errno) {
	if len(s.parcels) > 0 {
		got = simParcelOf(s.parcels[0])
	}
	switch {
	case flags&^(MSG_DONTWAIT|MSG_WAITALL|MSG_CMSG_CLOEXEC) != 0:
	case len(s.bytes) > 0 && (s.isDrained || len(s.bytes) >= len(into)):
		size = copy(into, s.bytes)
		s.bytes = s.bytes[size:]
		simTell(simHeader{Op: simOpTook, FD: s.slot, A: int64(size)}, nil, nil)
		return got, size, 0
	case len(s.parcels) > 0 && (len(got.control) <= controlSize || controlSize == 0):
		if size = copy(into, got.data); size < len(got.data) {
			got.flags |= MSG_TRUNC
		}
		if len(got.control) > controlSize {
			got.flags |= MSG_CTRUNC
		}
		s.parcels[0], s.parcels = nil, s.parcels[1:]
		simTell(simHeader{Op: simOpTook, FD: s.slot}, nil, nil)
		return got, size, 0
	case len(s.bytes) == 0 && len(s.parcels) == 0 && s.isDrained:
		return got, 0, EAGAIN
	}
	size, answer, errno := s.ask(SYS_RECVMSG, int64(min(len(into), 8<<20))<<32|int64(controlSize), int32(flags))
	got = simParcelOf(answer)
	copy(into, got.data)
	return got, size, errno
}
