//go:build linux

package gosim

import (
	"fmt"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	maxSockets = 4096
	// Linux's range of ports for sockets that ask for none.
	firstEphemeral, ephemerals = 32768, 28232
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// A kernel answers one process's system calls on sockets.
type kernel struct {
	process  *Process
	sockets  []socket // by slot; the first stands for standard input, and is nil
	news     []socket // those with something to tell
	ports    map[portID]bool
	lastPort int
}

type portID struct {
	number uint16
	stream bool
}

// A socket is UDP, TCP or netlink.
type socket interface {
	base() *socketBase
	// call does what socketBase does not.
	call(m message) (result int, answer []byte, errno unix.Errno)
	send(to netip.AddrPort, data []byte)
	// took says that the program has read so much.
	took(n int)
	close()
}

type socketBase struct {
	*kernel
	slot          int
	stream        bool
	local, remote netip.AddrPort // zero until it has them
	borrowsPort   bool           // from the socket that accepted it
	options       map[[2]int][]byte
	outbox        []byte
	hasNews       bool
}

func (s *socketBase) base() *socketBase { return s }

func (k *kernel) init(p *Process) {
	*k = kernel{process: p, sockets: []socket{nil}, ports: map[portID]bool{}, lastPort: int(le.Uint32(p.Seed[28:]) % ephemerals)}
}

func (k *kernel) add(s socket) (slot int, errno unix.Errno) {
	slot = 1 + slices.Index(k.sockets[1:], nil)
	if slot == 0 && len(k.sockets) > maxSockets {
		k.process.Owner.Warn(fmt.Sprintf("it has reached the limit of %d open sockets", maxSockets))
		return 0, unix.EMFILE
	} else if slot == 0 {
		slot, k.sockets = len(k.sockets), append(k.sockets, nil)
	}
	b := s.base()
	k.sockets[slot], b.kernel, b.slot, b.options = s, k, slot, map[[2]int][]byte{}
	return slot, 0
}

func (k *kernel) open(domain, kind, protocol int) (int, unix.Errno) {
	switch {
	case domain == unix.AF_INET6: // package net then goes on with IPv4
		return 0, unix.EAFNOSUPPORT
	case protocol == unix.IPPROTO_MPTCP: // likewise
		return 0, unix.EPROTONOSUPPORT
	case domain == unix.AF_INET && kind == unix.SOCK_STREAM:
		return k.add(newStream())
	case domain == unix.AF_INET && kind == unix.SOCK_DGRAM && (protocol == 0 || protocol == unix.IPPROTO_UDP):
		return k.add(new(datagramSocket))
	case domain == unix.AF_NETLINK && protocol == unix.NETLINK_ROUTE:
		return k.add(new(netlinkSocket))
	}
	k.process.refuse(fmt.Sprintf("open a socket that is neither UDP nor TCP (family %d, type %d)", domain, kind))
	return 0, unix.EAFNOSUPPORT
}

func (k *kernel) socket(slot int) socket {
	if slot < len(k.sockets) {
		return k.sockets[slot]
	}
	return nil
}

func (k *kernel) transfer(m message) {
	switch s := k.socket(m.slot); {
	case s == nil:
	case m.op == opTook:
		s.took(int(m.a))
	case len(m.data) >= addrSize:
		s.send(addrOf(m.data), m.data[addrSize:])
	}
}

func (k *kernel) call(m message) (result int, answer []byte, errno unix.Errno) {
	s := k.socket(m.slot)
	switch {
	case m.op == unix.SYS_SOCKET:
		result, errno = k.open(int(m.a>>32), int(m.b), int(int32(m.a)))
		return result, nil, errno
	case s == nil:
		return 0, nil, unix.EBADF
	case m.op == unix.SYS_CLOSE:
		k.remove(s)
		return 0, nil, 0
	}
	return s.call(m)
}

func (k *kernel) remove(s socket) {
	b := s.base()
	k.sockets[b.slot], b.outbox = nil, nil
	if !b.borrowsPort {
		delete(k.ports, portID{b.local.Port(), b.stream})
	}
	s.close()
}

func (k *kernel) closeAll() {
	for _, s := range k.sockets {
		if s != nil {
			k.remove(s)
		}
	}
}

// tell queues a message for the program's next turn.
func (s *socketBase) tell(m message) {
	m.slot = s.slot
	s.outbox = m.appendTo(s.outbox)
	if !s.hasNews {
		s.hasNews, s.news = true, append(s.news, s.sockets[s.slot])
	}
}

func (k *kernel) appendNews(batch []byte) []byte {
	for _, s := range k.news {
		b := s.base()
		batch, b.outbox, b.hasNews = append(batch, b.outbox...), b.outbox[:0], false
	}
	k.news = k.news[:0]
	return batch
}

// bind takes an address, unless the socket has one. Port 0 means any.
func (s *socketBase) bind(addr netip.AddrPort) unix.Errno {
	ip, id := addr.Addr(), portID{addr.Port(), s.stream}
	switch {
	case s.local.IsValid() || !ip.IsValid():
		return unix.EINVAL
	case !ip.IsUnspecified() && !ip.IsLoopback() && !ip.IsMulticast() && ip != s.process.Host.Addr():
		return unix.EADDRNOTAVAIL
	case s.ports[id]:
		return unix.EADDRINUSE
	}
	for id.number == 0 || s.ports[id] {
		s.lastPort = (s.lastPort + 1) % ephemerals
		id.number = uint16(firstEphemeral + s.lastPort)
	}
	s.ports[id] = true
	s.local = netip.AddrPortFrom(ip, id.number)
	return 0
}

func (s *socketBase) bindAny() { _ = s.bind(netip.AddrPortFrom(netip.IPv4Unspecified(), 0)) }

// connect sets the other end, and so which of the machine's addresses this one has.
func (s *socketBase) connect(to netip.AddrPort) {
	s.bindAny()
	s.remote, s.local = reachable(to), netip.AddrPortFrom(s.process.Host.Addr(), s.local.Port())
	if s.remote.Addr().IsLoopback() {
		s.local = netip.AddrPortFrom(loopback, s.local.Port())
	}
}

// reachable takes 0.0.0.0 for this machine, as Linux does.
func reachable(to netip.AddrPort) netip.AddrPort {
	if to.Addr().IsUnspecified() {
		return netip.AddrPortFrom(loopback, to.Port())
	}
	return to
}

// option is the whole number that was last set, if any was.
func (s *socketBase) option(level, name, fallback int) int {
	if value := s.options[[2]int{level, name}]; len(value) >= 4 {
		return int(int32(le.Uint32(value)))
	}
	return fallback
}

func number(n int) []byte { return le.AppendUint32(nil, uint32(n)) }

// call does what is the same for UDP and TCP. Options are kept, and most have no effect.
func (s *socketBase) call(m message) (int, []byte, unix.Errno) {
	option := [2]int{int(m.a), int(m.b)}
	switch {
	case m.op == unix.SYS_BIND:
		return 0, nil, s.bind(addrOf(m.data))
	case m.op == unix.SYS_GETSOCKNAME && !s.local.IsValid():
		return 0, sockaddr(netip.AddrPortFrom(netip.IPv4Unspecified(), 0)), 0
	case m.op == unix.SYS_GETSOCKNAME:
		return 0, sockaddr(s.local), 0
	case m.op == unix.SYS_GETPEERNAME && s.remote.IsValid():
		return 0, sockaddr(s.remote), 0
	case m.op == unix.SYS_GETPEERNAME:
		return 0, nil, unix.ENOTCONN
	case m.op != unix.SYS_SETSOCKOPT && m.op != unix.SYS_GETSOCKOPT:
		return 0, nil, unix.EOPNOTSUPP
	case option[0] == unix.IPPROTO_UDP, option[0] == unix.IPPROTO_IPV6: // so it sends and takes one datagram at a time
		return 0, nil, unix.ENOPROTOOPT
	case m.op == unix.SYS_SETSOCKOPT:
		s.options[option] = slices.Clone(m.data)
		return 0, nil, 0
	case option == [2]int{unix.SOL_SOCKET, unix.SO_TYPE} && s.stream:
		return 0, number(unix.SOCK_STREAM), 0
	case option == [2]int{unix.SOL_SOCKET, unix.SO_TYPE}:
		return 0, number(unix.SOCK_DGRAM), 0
	}
	return 0, number(s.option(option[0], option[1], 0)), 0
}
