//go:build linux

package gosim

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// answer makes a system call for the program. What it has changed is told first.
func (p *Process) answer(m message) {
	result, data, errno := p.call(m)
	if d := p.at(m.slot); d != nil {
		p.touch(d)
	}
	p.reply = message{a: int64(result), b: int32(errno), data: data}.appendTo(p.appendNews(p.reply[:0], true))
	p.send(p.reply)
}

func (p *Process) call(m message) (result int, answer []byte, errno unix.Errno) {
	d := p.at(m.slot)
	switch {
	case (m.op == unix.SYS_SOCKET || m.op == unix.SYS_EPOLL_CREATE1 || m.op == unix.SYS_ACCEPT4) && p.isFull():
		return 0, nil, unix.EMFILE
	case m.op == unix.SYS_SOCKET:
		socket, errno := p.Open(int(m.a>>32), int(m.b), int(int32(m.a)))
		if errno != 0 {
			return 0, nil, errno
		}
		return p.open(socket), nil, 0
	case m.op == unix.SYS_EPOLL_CREATE1:
		return p.open(new(kernel.Epoll)), nil, 0
	case m.op == unix.SYS_PPOLL:
		return 0, p.poll(m.data), 0
	case d == nil:
		return 0, nil, unix.EBADF
	case m.op == unix.SYS_CLOSE:
		p.close(d)
		return 0, nil, 0
	case d.socket == nil:
		return p.callEpoll(d.file.(*kernel.Epoll), m)
	}
	return p.callSocket(d, m)
}

// poll gives the events of each of a list of slots.
func (p *Process) poll(slots []byte) (events []byte) {
	for slot := range slices.Chunk(slots, 4) {
		if d := p.at(int(le.Uint32(slot))); d != nil {
			events = le.AppendUint32(events, uint32(d.file.Events()))
		} else {
			events = le.AppendUint32(events, unix.POLLNVAL)
		}
	}
	return events
}

func (p *Process) callEpoll(epoll *kernel.Epoll, m message) (result int, answer []byte, errno unix.Errno) {
	switch member := p.at(int(m.b)); {
	case m.op == unix.SYS_EPOLL_PWAIT:
		for _, e := range epoll.Wait(int(m.a)) {
			answer = le.AppendUint64(le.AppendUint32(answer, uint32(e.Events)), e.Data)
		}
		return 0, answer, 0
	case m.op == unix.SYS_EPOLL_CTL && member != nil && len(m.data) == 12:
		return 0, nil, epoll.Control(int(m.a>>32), int(int32(m.a)), member.file, kernel.Event{Events: kernel.Events(le.Uint32(m.data)), Data: le.Uint64(m.data[4:])})
	}
	return 0, nil, unix.ENOTSOCK
}

func (p *Process) callSocket(d *descriptor, m message) (result int, answer []byte, errno unix.Errno) {
	switch s, option := d.socket, (kernel.Option{Level: int(m.a), Name: int(m.b)}); m.op {
	case unix.SYS_BIND:
		errno = s.Bind(m.data)
	case unix.SYS_CONNECT:
		errno = s.Connect(m.data)
	case unix.SYS_LISTEN:
		errno = s.Listen(int(m.a))
	case unix.SYS_ACCEPT4:
		var accepted kernel.Socket
		if accepted, answer, errno = s.Accept(); errno == 0 {
			result = p.open(accepted)
		}
	case unix.SYS_SHUTDOWN:
		errno = s.Shutdown(int(m.a))
	case unix.SYS_GETSOCKNAME:
		answer = s.Name()
	case unix.SYS_GETPEERNAME:
		answer, errno = s.PeerName()
	case unix.SYS_SETSOCKOPT:
		d.withdraw()
		errno = s.SetOption(option, m.data)
	case unix.SYS_GETSOCKOPT:
		answer, errno = s.Option(option)
	case unix.SYS_IOCTL:
		result, errno = s.Ioctl(uint(m.a))
	case unix.SYS_SENDMSG:
		parcel := parcelOf(m.data)
		if result, errno = s.Send(parcel); errno == 0 && s.Repeatable(parcel) {
			answer = []byte{1}
		}
	case unix.SYS_RECVMSG:
		var parcel kernel.Message
		d.withdraw()
		parcel, result, errno = s.Receive(int(m.a>>32), int(int32(m.a)), int(m.b))
		answer = appendParcel(nil, parcel)
	default:
		errno = unix.EINVAL
	}
	return result, answer, errno
}
