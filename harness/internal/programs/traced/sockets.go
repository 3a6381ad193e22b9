//go:build linux && amd64

package traced

import (
	"bytes"
	"errors"
	"io"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

func (t *thread) openSocket() result {
	family, kind, protocol := t.arg(0), t.arg(1), t.arg(2)
	if family == unix.AF_UNIX || family == unix.AF_NETLINK && protocol != unix.NETLINK_ROUTE { // which reach nothing outside the machine
		return pass
	}
	s, errno := t.kernel.Open(family, kind&^(unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC), protocol)
	if errno != 0 {
		return fail(errno)
	}
	return t.standIn(s, kind)
}

func (t *thread) sockaddr(at address, size uint32) kernel.Sockaddr {
	if at == 0 {
		return nil
	}
	return t.peek(at, int(min(size, unix.SizeofSockaddrAny+16)))
}

func (t *thread) useSocket(d *descriptor) result {
	s, ok := d.model().(kernel.Socket)
	if !ok {
		return t.useUnixSocket(d)
	}
	a, option := &t.args, kernel.Option{Level: t.arg(1), Name: t.arg(2)}
	var errno unix.Errno
	switch t.number {
	case unix.SYS_BIND:
		errno = s.Bind(t.sockaddr(a[1], uint32(a[2])))
	case unix.SYS_CONNECT:
		return t.connect(d, s)
	case unix.SYS_LISTEN:
		errno = s.Listen(t.arg(1))
	case unix.SYS_ACCEPT, unix.SYS_ACCEPT4:
		return t.accept(d, s)
	case unix.SYS_SHUTDOWN:
		errno = s.Shutdown(t.arg(1))
	case unix.SYS_GETSOCKNAME:
		t.give(s.Name(), a[1], a[2])
	case unix.SYS_GETPEERNAME:
		var name kernel.Sockaddr
		if name, errno = s.PeerName(); errno == 0 {
			t.give(name, a[1], a[2])
		}
	case unix.SYS_SETSOCKOPT:
		errno = s.SetOption(option, t.peek(a[3], int(min(uint32(a[4]), pageSize))))
	case unix.SYS_GETSOCKOPT:
		var value []byte
		if value, errno = s.Option(option); errno == 0 {
			t.give(value[:min(len(value), int(load[uint32](t, a[4])))], a[3], a[4])
		}
	}
	return fail(errno)
}

func (t *thread) useUnixSocket(d *descriptor) result {
	switch t.stirred = true; {
	case d.kind == standIn:
		return fail(unix.ENOTSOCK)
	case t.number == unix.SYS_CONNECT:
		d.isPainter = t.display != nil && !t.isDisplay && bytes.Contains(t.sockaddr(t.args[1], uint32(t.args[2])), []byte(displaySocket))
		return t.retry(0, restartable)
	case t.number == unix.SYS_BIND:
		if name := t.sockaddr(t.args[1], uint32(t.args[2])); len(name) > 2 && name[2] != 0 {
			path, _, _ := bytes.Cut(name[2:], []byte{0})
			return t.change(t.locate(unix.AT_FDCWD, string(path)))
		}
	case (t.number == unix.SYS_ACCEPT || t.number == unix.SYS_ACCEPT4) && !d.has(unix.EPOLLIN):
		return t.waitFor(d, 0, unix.SO_RCVTIMEO)
	}
	return pass
}

func (t *thread) connect(d *descriptor, s kernel.Socket) result {
	errno := s.Connect(t.sockaddr(t.args[1], uint32(t.args[2])))
	if errno != unix.EINPROGRESS && errno != unix.EALREADY || !d.blocks(0) {
		return fail(errno)
	}
	if d.has(unix.EPOLLOUT) { // as on loopback
		return fail(s.Connect(t.sockaddr(t.args[1], uint32(t.args[2]))))
	}
	if r := t.waitFor(d, 0, unix.SO_SNDTIMEO); r != fail(unix.EAGAIN) {
		return r
	}
	return fail(unix.EINPROGRESS)
}

func (t *thread) accept(d *descriptor, s kernel.Socket) result {
	accepted, from, errno := s.Accept()
	if errno != 0 {
		return t.goOnWith(d, errno, 0, unix.SO_RCVTIMEO)
	}
	t.give(from, t.args[1], t.args[2])
	if t.number == unix.SYS_ACCEPT {
		return t.standIn(accepted, 0)
	}
	return t.standIn(accepted, t.arg(3))
}

// eachMessage sends or receives one, or a batch.
func (t *thread) eachMessage(d *descriptor, s kernel.Socket, move func(*descriptor, kernel.Socket, transfer, int) result) result {
	flags := t.messageFlags()
	if !t.isBatch() {
		return move(d, s, t.transfer(), flags)
	}
	for ; t.messages < t.arg(2); t.messages++ {
		if t.messages > 0 && t.number == unix.SYS_RECVMMSG && d.events()&(unix.EPOLLIN|unix.EPOLLERR) != unix.EPOLLIN &&
			(flags&unix.MSG_WAITFORONE != 0 || !d.blocks(flags)) {
			break // an error stays for the next call
		}
		x := t.transfer()
		r := move(d, s, x, flags&^unix.MSG_WAITFORONE)
		if r == parked || r < 0 && t.messages == 0 {
			return r
		} else if r < 0 {
			break
		}
		t.answer.put(x.at+unix.SizeofMsghdr, bytesOf(uint32(r)))
		t.moved = 0
	}
	return result(t.messages)
}

func isStream(s kernel.Socket) bool {
	kind, _ := s.Option(kernel.Option{Level: unix.SOL_SOCKET, Name: unix.SO_TYPE}) // every socket has it
	return le.Uint32(kind) == unix.SOCK_STREAM
}

func (t *thread) receive(d *descriptor, s kernel.Socket, x transfer, flags int) result {
	size := x.data.size()
	if size == 0 && (t.number == unix.SYS_READ || t.number == unix.SYS_READV) {
		return 0
	}
	if !d.blocks(flags) {
		flags |= unix.MSG_DONTWAIT
	}
	wantsAll := flags&(unix.MSG_WAITALL|unix.MSG_DONTWAIT|unix.MSG_PEEK) == unix.MSG_WAITALL && isStream(s)
	for {
		m, n, errno := s.Receive(size-t.moved, int(min(x.controlSize, pageSize)), flags)
		if errno != 0 {
			return t.goOnWith(d, errno, flags, unix.SO_RCVTIMEO)
		}
		t.answer.add(m.Data, x.data.after(t.moved)...)
		if t.moved += n; wantsAll && n > 0 && t.moved < size {
			continue
		}
		if x.addr != 0 {
			if x.at == 0 {
				x.addrSize = load[uint32](t, x.addrSizeAt)
			}
			t.answer.add(m.Addr, place(x.addr, int(x.addrSize)))
			t.answer.put(x.addrSizeAt, bytesOf(uint32(len(m.Addr))))
		}
		if x.at != 0 {
			t.answer.put(x.control, m.Control)
			t.answer.put(x.at+address(unsafe.Offsetof(x.controlSize)), bytesOf(uint32(len(m.Control)), 0, uint32(m.Flags)))
		}
		return result(t.moved)
	}
}

func (t *thread) send(d *descriptor, s kernel.Socket, x transfer, flags int) result {
	m := kernel.Message{Addr: t.sockaddr(x.addr, x.addrSize), Control: t.peek(x.control, int(min(x.controlSize, pageSize))), Flags: flags}
	for size := x.data.size(); ; {
		if m.Data = t.gather(x.data.after(t.moved)); t.faulted {
			return 0
		}
		n, errno := s.Send(m)
		if t.moved += n; errno != 0 || t.moved >= size {
			return t.sent(d, errno, flags)
		}
	}
}

func (t *thread) sent(d *descriptor, errno unix.Errno, flags int) result {
	if errno == unix.EPIPE && t.moved == 0 && flags&unix.MSG_NOSIGNAL == 0 && isStream(d.model().(kernel.Socket)) {
		t.raise(unix.SIGPIPE, t, fromQueue, 0, 0)
	}
	return t.goOnWith(d, errno, flags, unix.SO_SNDTIMEO)
}

func (t *thread) sendFile(d *descriptor, s kernel.Socket) result {
	from, offsetAt := t.descriptor(t.arg(1)), t.args[2]
	if from == nil || from.kind != plain {
		return fail(unix.EINVAL)
	}
	offset, _ := unix.Seek(from.fd, 0, io.SeekCurrent) // the read tells of an error
	if offsetAt != 0 {
		offset = load[int64](t, offsetAt)
	}
	data := make([]byte, min(t.args[3], 64<<10))
	size, err := unix.Pread(from.fd, data, offset)
	if errno, _ := errors.AsType[unix.Errno](err); size <= 0 {
		return fail(errno)
	}
	var errno unix.Errno
	if t.moved, errno = s.Send(kernel.Message{Data: data[:size]}); offsetAt != 0 {
		store(t, offsetAt, offset+int64(t.moved))
	} else {
		_, _ = unix.Seek(from.fd, int64(t.moved), io.SeekCurrent)
	}
	return t.sent(d, errno, 0)
}

const fionbio, fionclex, fioclex, wirelessRequests = 0x5421, 0x5450, 0x5451, 0x8b

func (t *thread) ioctl(d *descriptor) result {
	s, isSocket := d.model().(kernel.Socket)
	switch request, at := uint(uint32(t.args[1])), t.args[2]; {
	case request == unix.SIOCGIFCONF:
		type list struct {
			size int32
			at   address
		}
		l, all := load[list](t, at), t.kernel.ListInterfaces()
		if l.at != 0 {
			all = all[:min(len(all), max(int(l.size), 0)/kernel.RequestSize*kernel.RequestSize)]
		}
		t.poke(l.at, all)
		store(t, at, int32(len(all)))
		return 0
	case request >= unix.SIOCGIFNAME && request <= unix.SIOCGIFTXQLEN:
		answer := t.peek(at, kernel.RequestSize)
		errno := t.kernel.DescribeInterface(request, answer)
		t.poke(at, answer)
		return fail(errno)
	case request == unix.SIOCETHTOOL || request>>8 == wirelessRequests:
		return fail(unix.EOPNOTSUPP)
	case !isSocket || request == fionbio || request == fionclex || request == fioclex:
		t.stirred = true
		return pass
	case request>>8 == 'T' && request != unix.SIOCINQ && request != unix.SIOCOUTQ: // is it a terminal?
		return fail(unix.ENOTTY)
	default:
		n, errno := s.Ioctl(request)
		if errno == 0 {
			store(t, at, int32(n))
		}
		return fail(errno)
	}
}
