//go:build linux

package gosim

import (
	"errors"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/internal/tcp"
)

type streamSocket struct {
	socketBase
	listener *tcp.Listener
	conn     *tcp.Conn
	// room and told are as the program will have them at its next turn.
	room        int
	onTheWay    int // the part of room that is in the outbox
	told, state streamState
}

type streamState struct {
	ended            bool
	readErr, sendErr unix.Errno
}

func (s streamState) bits() int32 {
	bits := int32(s.readErr)<<8 | int32(s.sendErr)<<16
	if s.ended {
		bits |= 1
	}
	return bits
}

func newStream() *streamSocket { return &streamSocket{socketBase: socketBase{stream: true}} }

func errnoOf(err error) unix.Errno {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, tcp.ErrRefused):
		return unix.ECONNREFUSED
	case errors.Is(err, tcp.ErrTimedOut):
		return unix.ETIMEDOUT
	}
	return unix.ECONNRESET
}

func (s *streamSocket) call(m message) (int, []byte, unix.Errno) {
	switch {
	case m.op == unix.SYS_LISTEN && s.listener == nil && s.conn == nil:
		s.bindAny()
		s.listener = s.process.TCP.Listen(s.local.Port(), s.local.Addr().IsLoopback(), func() {
			s.tell(message{op: opState})
			s.process.wake()
		})
		return 0, nil, 0
	case m.op == unix.SYS_ACCEPT4 && s.listener != nil:
		return s.accept()
	case m.op == unix.SYS_CONNECT && s.conn == nil && addrOf(m.data).IsValid():
		s.connect(addrOf(m.data))
		s.attach(s.process.TCP.Dial(s.local.Port(), s.remote))
		return 0, nil, unix.EINPROGRESS
	case s.conn == nil:
	case m.op == unix.SYS_GETSOCKOPT && m.a == unix.SOL_SOCKET && m.b == unix.SO_ERROR:
		return 0, number(int(errnoOf(s.conn.Err()))), 0
	case m.op == unix.SYS_GETPEERNAME && !s.conn.Established():
		return 0, nil, unix.ENOTCONN
	case m.op == unix.SYS_SHUTDOWN:
		s.state.ended = s.state.ended || m.a != unix.SHUT_WR
		if m.a != unix.SHUT_RD {
			s.state.sendErr = unix.EPIPE
			s.conn.CloseWrite()
		}
		s.update()
		return 0, nil, 0
	case m.op == unix.SYS_SETSOCKOPT:
		defer s.applyOptions()
	}
	return s.socketBase.call(m)
}

func (s *streamSocket) accept() (int, []byte, unix.Errno) {
	conn := s.listener.Accept()
	if conn == nil {
		return 0, nil, unix.EAGAIN
	}
	accepted := newStream()
	slot, errno := s.add(accepted)
	if errno != 0 {
		conn.Abort()
		return 0, nil, errno
	}
	accepted.local, accepted.borrowsPort = s.local, true
	accepted.connect(conn.Remote())
	accepted.attach(conn)
	return slot, sockaddr(conn.Remote()), 0
}

func (s *streamSocket) attach(conn *tcp.Conn) {
	s.conn, conn.Changed = conn, s.update
	s.applyOptions()
	s.update()
}

func (s *streamSocket) applyOptions() {
	seconds := func(name, fallback int) time.Duration {
		return time.Duration(max(s.option(unix.IPPROTO_TCP, name, fallback), 1)) * time.Second
	}
	var keepAlive tcp.KeepAlive
	if s.option(unix.SOL_SOCKET, unix.SO_KEEPALIVE, 0) != 0 {
		keepAlive = tcp.KeepAlive{Idle: seconds(unix.TCP_KEEPIDLE, 7200), Interval: seconds(unix.TCP_KEEPINTVL, 75), Count: s.option(unix.IPPROTO_TCP, unix.TCP_KEEPCNT, 9)}
	}
	s.conn.SetKeepAlive(keepAlive)
	s.conn.Nagle = s.option(unix.IPPROTO_TCP, unix.TCP_NODELAY, 0) == 0
}

// update passes on what has changed, and wakes the program unless that is only more room where it had some.
func (s *streamSocket) update() {
	if !s.hasNews {
		s.onTheWay = 0
	}
	data, ended := s.conn.Take()
	if len(data) > 0 {
		s.tell(message{op: opData, data: data})
	}
	s.state.ended = s.state.ended || ended
	if errno := errnoOf(s.conn.Err()); errno != 0 && s.state.ended {
		s.state.sendErr = max(s.state.readErr, unix.EPIPE)
	} else if errno != 0 {
		s.state = streamState{true, errno, errno}
	}
	more, matters := max(s.conn.Room()-s.room, 0), s.state != s.told
	if matters || more > 0 {
		s.tell(message{op: opState, a: int64(more), b: s.state.bits()})
	}
	s.room, s.onTheWay, s.told = s.room+more, s.onTheWay+more, s.state
	if matters || len(data) > 0 || s.isStuck() {
		s.process.wake()
	}
}

// isStuck reports whether the program has used all the room that it knows of, and there is more.
func (s *streamSocket) isStuck() bool { return s.hasNews && s.room > 0 && s.room == s.onTheWay }

func (s *streamSocket) send(_ netip.AddrPort, data []byte) {
	if s.conn == nil {
		return
	}
	s.room -= len(data)
	s.conn.Write(data)
	if s.isStuck() {
		s.process.wake()
	}
}

func (s *streamSocket) took(n int) {
	if s.conn != nil {
		s.conn.Release(n)
	}
}

func (s *streamSocket) close() {
	linger := s.options[[2]int{unix.SOL_SOCKET, unix.SO_LINGER}]
	switch {
	case s.listener != nil:
		s.listener.Close()
	case s.conn == nil:
	case len(linger) == 8 && le.Uint32(linger) != 0 && le.Uint32(linger[4:]) == 0:
		s.conn.Changed = func() {}
		s.conn.Abort()
	default:
		s.conn.Close()
	}
}
