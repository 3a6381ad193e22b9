//go:build linux

package kernel

import (
	"errors"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/internal/tcp"
)

// A stream is a TCP socket. Each of its calls settles what it has sent to its own machine, as Linux's do.
type stream struct {
	socket
	listener
	parent *stream // the listener, during a handshake
	phase  phase
	conn   *tcp.Conn // nil until it connects
	isLoop bool
	// Linux lets no socket change its role.
	hasListened, hasDialled bool
	seen                    progress
	unread                  int // of what has arrived, the part that its reader can see
	// isStuck says that a writer has found it full, and waits to be woken.
	isStuck bool
	gate    gate
}

// A phase is what connect knows of a socket, which lags behind its connection.
type phase int

const (
	unconnected phase = iota
	connecting
	connected
	abandoned // shut down before connect had told of a failure
)

// progress is how far a connection has come.
type progress struct{ established, ended, finished, done bool }

func (k *Kernel) newStream(family int) *stream {
	s := &stream{socket: k.newSocket(family)}
	s.stream = s
	return s
}

// isActive is false in Linux's state CLOSE.
func (s *stream) isActive() bool  { return s.listening || s.conn != nil && !s.conn.Done() }
func (s *stream) isOpening() bool { return s.conn != nil && !s.conn.Done() && !s.conn.Established() }
func (s *stream) isOpen() bool    { return s.conn != nil && !s.conn.Done() && s.conn.Established() }

func (s *stream) Connect(addr Sockaddr) Errno {
	defer s.tcp.Settle()
	switch {
	case addr.family() == unix.AF_UNSPEC:
		s.disconnect()
		return 0
	case s.phase == connected || s.listening:
		return unix.EISCONN
	case s.phase == abandoned || s.hasListened:
		return unix.EINVAL
	case s.phase == unconnected:
		return s.dial(addr)
	case s.isOpening():
		return unix.EALREADY
	case s.isOpen():
		s.phase = connected
		return 0
	}
	errno := s.takeError()
	if s.disconnect(); errno == 0 {
		return unix.ECONNABORTED
	}
	return errno
}

func (s *stream) dial(addr Sockaddr) Errno {
	to, errno := s.destination(addr)
	if errno != 0 {
		return errno
	}
	r, errno := s.route(s.source(), to.Addr(), 0)
	switch {
	case errno != 0:
		return errno
	case r.isForAll:
		return unix.ENETUNREACH
	case s.needPort() != 0:
		return unix.EADDRNOTAVAIL
	}
	to = withAddr(to, r.to)
	conn := s.tcp.Dial(r.ends(s.local.Port(), to), s.connOptions())
	if s.moveTo(r.from); conn != nil {
		s.phase, s.remote, s.err, s.hasDialled = connecting, to, 0, true
		s.attach(conn)
	}
	if !s.keepsPort { // the connection holds it from now on
		s.dropPort()
	}
	if conn == nil {
		return unix.EADDRNOTAVAIL
	}
	return unix.EINPROGRESS
}

func (s *stream) attach(conn *tcp.Conn) {
	held := s.hold(&claim{portID{s.local.Port(), true}, &s.socket, s.local.Addr()})
	s.conn, s.seen, s.unread, s.isLoop = conn, progress{}, 0, s.deviceOf(s.remote.Addr()) != 0
	conn.Owner, conn.Changed = s, func() {
		if conn.Gone() {
			s.release(held)
		}
		if s.conn == conn {
			s.update()
		}
	}
}

// disconnect makes it as good as new.
func (s *stream) disconnect() {
	conn := s.conn
	if s.conn = nil; conn != nil && !conn.Done() {
		s.err = unix.ECONNRESET
		conn.Abort()
	}
	if s.stopListening(); !s.keepsPort {
		s.dropPort()
	}
	if !s.keepsAddr {
		s.moveTo(s.wildcard())
	}
	s.phase, s.remote, s.readShut, s.sendShut = unconnected, netip.AddrPort{}, false, false
	s.notify(anything)
}

func errnoOf(err error) Errno {
	switch {
	case err == nil:
		return 0
	case errors.Is(err, tcp.ErrRefused):
		return unix.ECONNREFUSED
	case errors.Is(err, tcp.ErrTimedOut):
		return unix.ETIMEDOUT
	case errors.Is(err, tcp.ErrBroken):
		return unix.EPIPE
	}
	return unix.ECONNRESET
}

// update takes in what has happened to the connection.
func (s *stream) update() {
	c, woken, unread := s.conn, Events(0), s.visible()
	now := progress{c.Established(), c.Ended() && unread == len(c.Unread()), c.Finished(), c.Done()}
	if now.done && !s.seen.done {
		s.err, s.readShut, s.sendShut = errnoOf(c.Err()), true, true
	}
	if now != s.seen {
		s.seen, s.readShut, woken = now, s.readShut || now.ended, anything
	}
	if unread > s.unread {
		woken |= readable
	}
	if s.unread = unread; s.isStuck && s.isWritable() {
		s.isStuck, woken = false, woken|writable
	} else if s.isStuck {
		c.WantRoom()
	}
	if s.parent != nil && (now.established || now.done) {
		s.parent.opened(s)
	}
	s.notify(woken)
}

// isWritable asks for a third of the buffer, so that a writer is not woken for each packet.
func (s *stream) isWritable() bool {
	return s.conn.Room() > 0 && s.conn.Room() >= s.conn.Unacknowledged()/2
}

func (s *stream) awaitRoom() {
	s.isStuck = true
	s.conn.WantRoom()
}

func (s *stream) Events() Events {
	events := s.commonEvents()
	switch {
	case s.listening && len(s.ready) > 0:
		return readable
	case s.listening:
		return 0
	case s.isOpening():
		return events
	case !s.isOpen():
		events |= hungUp | writable
	case s.sendShut || s.isWritable():
		events |= writable
	default:
		s.awaitRoom()
	}
	if s.unread > 0 && s.conn != nil {
		events |= readable
	}
	return events
}

func (s *stream) Send(m Message) (int, Errno) {
	defer s.tcp.Settle()
	switch s.checkFlags(m.Flags); {
	case s.err != 0:
		return 0, s.takeError()
	case s.isOpening():
		return 0, unix.EAGAIN
	case !s.isOpen() || s.sendShut:
		return 0, unix.EPIPE
	}
	n := min(len(m.Data), s.conn.Room())
	if s.conn.Write(m.Data[:n]); n < len(m.Data) {
		if s.awaitRoom(); n == 0 {
			return 0, unix.EAGAIN
		}
	}
	return n, 0
}

func (s *stream) Room() int {
	if !s.isOpen() || s.sendShut || s.isLoop {
		return 0
	}
	return s.conn.Room()
}

func (*stream) Repeatable(Message) bool { return false }

func (s *stream) Foresee(taken int) (Message, Errno) {
	switch {
	case s.conn != nil && taken < s.unread:
		return Message{Data: s.conn.Unread()[taken:s.unread]}, 0
	case s.conn == nil || s.readShut || s.err != 0:
		return Message{}, unix.ESHUTDOWN
	}
	return Message{}, unix.EAGAIN
}

func (s *stream) Receive(size, _, flags int) (m Message, n int, errno Errno) {
	defer s.tcp.Settle()
	switch s.checkFlags(flags); {
	case flags&unix.MSG_ERRQUEUE != 0:
		return m, 0, unix.EAGAIN
	case flags&unix.MSG_OOB != 0:
		return m, 0, unix.EINVAL
	case s.listening:
		return m, 0, unix.ENOTCONN
	case s.conn != nil && s.unread > 0:
	case s.conn != nil && s.conn.Ended() && len(s.conn.Unread()) == 0:
		return m, 0, 0
	case s.err != 0 || s.readShut:
		return m, 0, s.takeError()
	case s.conn == nil:
		return m, 0, unix.ENOTCONN
	default:
		return m, 0, unix.EAGAIN
	}
	if n = min(size, s.unread); flags&unix.MSG_TRUNC == 0 { // which throws the bytes away
		if m.Data = s.conn.Unread()[:n]; s.isLoop { // more may arrive in their place before this call ends
			m.Data = slices.Clone(m.Data)
		}
	}
	if flags&unix.MSG_PEEK == 0 {
		s.unread -= n
		s.conn.Consume(n)
	}
	return m, n, 0
}

func (s *stream) Shutdown(how int) (errno Errno) {
	defer s.tcp.Settle()
	if how < unix.SHUT_RD || how > unix.SHUT_RDWR {
		return unix.EINVAL
	}
	if s.phase == connecting {
		if s.phase = abandoned; s.isOpen() {
			s.phase = connected
		}
	}
	switch {
	case s.listening && how == unix.SHUT_WR:
	case s.listening || s.isOpening():
		s.disconnect()
	case s.shut(how) == 0 && !s.isOpen():
		errno = unix.ENOTCONN
	default:
		if s.readShut && how != unix.SHUT_WR {
			s.conn.CloseRead()
		}
		if how != unix.SHUT_RD {
			s.conn.CloseWrite()
		}
	}
	s.notify(anything)
	return errno
}

func (s *stream) PeerName() (Sockaddr, Errno) {
	if !s.isOpen() {
		return nil, unix.ENOTCONN
	}
	return sockaddr(s.family, s.remote), 0
}

func (s *stream) connOptions() tcp.Options {
	o := tcp.Options{Nagle: !s.isOn(noDelay), Timeout: time.Duration(s.number(userTimeout)) * time.Millisecond}
	if s.isOn(keepAlive) {
		o.KeepAlive = tcp.KeepAlive{Idle: time.Duration(s.number(keepIdle)) * time.Second, Interval: time.Duration(s.number(keepInterval)) * time.Second, Count: s.number(keepCount)}
	}
	if s.options[sendBuffer] != nil {
		o.SendBuffer = s.number(sendBuffer)
	}
	if s.options[receiveBuffer] != nil {
		o.ReceiveBuffer = s.number(receiveBuffer)
	}
	return o
}

func (s *stream) SetOption(o Option, value []byte) Errno {
	defer s.tcp.Settle()
	if o == v6Only && s.isActive() {
		return unix.EINVAL
	}
	errno := s.socket.SetOption(o, value)
	if errno == 0 && s.conn != nil {
		if s.conn.SetOptions(s.connOptions()); o == quickAck {
			s.conn.QuickAck(s.isOn(quickAck))
		}
		s.update()
	}
	return errno
}

func (s *stream) Option(o Option) ([]byte, Errno) {
	send, receive := 16<<10, 128<<10 // until it connects
	if s.conn != nil && s.conn.Established() {
		send, receive = s.conn.Buffers()
	}
	switch {
	case o == sendBuffer && s.options[o] == nil:
		return number(send), 0
	case o == receiveBuffer && s.options[o] == nil:
		return number(receive), 0
	}
	return s.socket.Option(o)
}

func (s *stream) Ioctl(request uint) (int, Errno) {
	switch {
	case request != unix.SIOCINQ && request != unix.SIOCOUTQ:
		return s.refuseIoctl(request)
	case s.listening:
		return 0, unix.EINVAL
	case s.conn == nil:
		return 0, 0
	case request == unix.SIOCINQ:
		return s.unread, 0
	}
	return s.conn.Unacknowledged(), 0
}

func (s *stream) Close() {
	defer s.tcp.Settle()
	s.unwatch()
	s.stopListening()
	s.dropPort()
	switch wait := s.options[linger]; {
	case s.conn == nil:
	case wait != nil && le.Uint32(wait) != 0 && le.Uint32(wait[4:]) == 0:
		s.conn.Abort()
	default:
		if wait != nil && le.Uint32(wait) != 0 && s.conn.Unacknowledged() > 0 {
			s.warn("it closed a socket with SO_LINGER, and in virtual time that does not wait")
		}
		s.conn.Close()
	}
}
