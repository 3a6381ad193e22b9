//go:build linux

package kernel

import (
	"hash/fnv"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// Linux's range of ports for sockets that ask for none.
const firstEphemeral, ephemerals = 32768, 28232

type portID struct {
	number uint16
	stream bool
}

// A claim is a hold on a port: a socket's, or a connection's, which may outlast its socket.
type claim struct {
	portID
	owner *socket
	addr  netip.Addr
}

// A socket is what UDP and TCP have in common.
type socket struct {
	watchers
	*Kernel
	// datagrams or stream is the whole of which this is a part.
	datagrams *datagramSocket
	stream    *stream

	family        int
	local, remote netip.AddrPort // remote is zero until it is connected
	claim         *claim         // nil if it has no port
	connectedFrom netip.Addr
	// These say that bind has named the address and the port, so that they outlast a connection.
	keepsAddr, keepsPort bool

	options            map[Option][]byte
	wantsControl       bool  // it has set an option that may add control messages
	err                Errno // for the next call
	readShut, sendShut bool
}

func (k *Kernel) newSocket(family int) socket {
	s := socket{Kernel: k, family: family, options: map[Option][]byte{}}
	s.local = netip.AddrPortFrom(s.wildcard(), 0)
	if family == unix.AF_INET6 {
		s.options[multicastAll] = number(0)
	}
	return s
}

func (s *socket) wildcard() netip.Addr {
	if s.family == unix.AF_INET6 {
		return any6
	}
	return any4
}

func (s *socket) takeError() (errno Errno) {
	errno, s.err = s.err, 0
	return errno
}

func (s *socket) Name() Sockaddr {
	s.own()
	return sockaddr(s.family, s.local)
}

func (s *socket) Bind(to Sockaddr) Errno {
	at, errno := to.parse(s.family)
	addr := at.Addr()
	isBound := s.claim != nil || s.stream != nil && s.stream.isActive()
	switch {
	case errno != 0:
		return errno
	case s.family == unix.AF_INET6 && (isBound || addr.Is4() && s.isOn(v6Only) || addr.Is6() && addr.IsMulticast() && s.stream != nil):
		return unix.EINVAL
	case !addr.IsUnspecified() && !addr.IsMulticast() && !s.isBroadcast(addr) && s.deviceOf(addr) == 0:
		return unix.EADDRNOTAVAIL
	case isBound:
		return unix.EINVAL
	case addr.Is6() && addr != any6:
		defer func() {
			if s.claim != nil {
				s.options[v6Only] = number(1)
			}
		}()
	}
	if errno := s.takePort(at); errno != 0 {
		if held := s.claims[portID{at.Port(), true}]; s.stream != nil && !s.isOn(reuseAddr) && !slices.ContainsFunc(held, func(c *claim) bool { return c.owner.claim == c }) {
			s.warn("TCP port %d is still held by an earlier connection, as on Linux for up to a minute. SO_REUSEADDR would let it bind", at.Port())
		}
		s.local = withAddr(s.local, s.wildcard())
		return errno
	}
	s.keepsAddr, s.keepsPort, s.remote = s.keepsAddr || addr != s.wildcard(), at.Port() != 0, netip.AddrPort{}
	return 0
}

// needPort gives it a port if it has none.
func (s *socket) needPort() Errno {
	if s.claim != nil {
		return 0
	}
	return s.takePort(netip.AddrPortFrom(s.local.Addr(), 0))
}

// takePort takes any that is unused if the port is 0.
func (s *socket) takePort(at netip.AddrPort) Errno {
	c := &claim{portID{at.Port(), s.stream != nil}, s, at.Addr()}
	for tries := 0; c.number == 0; tries++ {
		if tries == ephemerals {
			s.warn("it has used up its %d ports", ephemerals)
			return unix.EADDRINUSE
		}
		s.lastPort = (s.lastPort + 1) % ephemerals
		if id := (portID{uint16(firstEphemeral + s.lastPort), c.stream}); len(s.claims[id]) == 0 {
			c.portID = id
		}
	}
	if s.conflicts(c) {
		return unix.EADDRINUSE
	}
	s.claim, s.local = s.hold(c), netip.AddrPortFrom(c.addr, c.number)
	return 0
}

func (k *Kernel) hold(c *claim) *claim {
	k.claims[c.portID] = slices.Insert(k.claims[c.portID], 0, c)
	return c
}

func (k *Kernel) release(c *claim) {
	if c == nil {
		return
	}
	if k.claims[c.portID] = slices.DeleteFunc(k.claims[c.portID], func(other *claim) bool { return other == c }); len(k.claims[c.portID]) == 0 {
		delete(k.claims, c.portID)
	}
}

func (s *socket) dropPort() {
	s.release(s.claim)
	s.claim = nil
}

// moveTo changes its address, and keeps its port.
func (s *socket) moveTo(addr netip.Addr) {
	if s.local = withAddr(s.local, addr); s.claim != nil && s.claim.addr != addr {
		s.release(s.claim)
		s.hold(s.claim).addr = addr
	}
}

// source is the address that it sends from, if it has chosen one.
func (s *socket) source() netip.Addr {
	own, addr := s.own(), s.local.Addr()
	switch {
	// Only an IPv4 socket that is bound to a group or a broadcast address may still send.
	case addr != any6 && (s.family == unix.AF_INET6 || !addr.IsMulticast() && !s.isBroadcast(addr)):
		return addr
	case addr == any6 || !s.connectedFrom.IsValid():
		return any4
	case s.connectedFrom.IsLoopback():
		return s.connectedFrom
	}
	return own
}

func (c *claim) covers(addr netip.Addr) bool {
	return c.addr == addr || c.addr == any4 && addr.Is4() || c.addr == any6 && (addr.Is6() || !c.owner.isOn(v6Only))
}

func (c *claim) listens() bool { return c.stream && c.owner.stream.listening && c.owner.claim == c }

func (k *Kernel) conflicts(c *claim) bool {
	k.own()
	return slices.ContainsFunc(k.claims[c.portID], func(other *claim) bool {
		both := func(o Option) bool { return c.owner.isOn(o) && other.owner.isOn(o) }
		mayShare := both(reusePort) || both(reuseAddr) && !other.listens()
		return other != c && !mayShare && (c.covers(other.addr) || other.covers(c.addr))
	})
}

// hears reports whether a packet is for the claim's socket, and if so how well it fits.
func (c *claim) hears(from, to netip.AddrPort) (fit int) {
	s := c.owner
	switch {
	case !c.covers(to.Addr()), c.stream && !c.listens():
		return 0
	case c.stream || !s.remote.IsValid():
	case s.remote.Addr() != from.Addr() || s.remote.Port() != from.Port() && s.remote.Port() != 0:
		return 0
	case s.remote.Port() == 0:
		fit += 4
	default:
		return 32 + s.datagrams.connectedAt // the latest of those that fit exactly
	}
	if c.addr == to.Addr() {
		fit += 16
	}
	if s.family == unix.AF_INET {
		fit++
	}
	return fit + 1
}

// lookUp finds the socket that a packet fits best. Among those with SO_REUSEPORT, the sender and the seed choose.
func (k *Kernel) lookUp(from, to netip.AddrPort, stream bool) *socket {
	var room [4]*socket
	best, bestFit := room[:0], 1
	for _, c := range k.claims[portID{to.Port(), stream}] {
		if fit := c.hears(from, to); fit > bestFit || fit == bestFit && len(best) == 0 {
			best, bestFit = append(best[:0], c.owner), fit
		} else if fit == bestFit && best[0].isOn(reusePort) && c.owner.isOn(reusePort) {
			best = append(best, c.owner)
		}
	}
	switch len(best) {
	case 0:
		return nil
	case 1:
		return best[0]
	}
	hash := fnv.New64a()
	_, _ = hash.Write(le.AppendUint64(from.AppendTo(nil), k.seed)) // it cannot fail
	return best[hash.Sum64()>>32%uint64(len(best))]
}

// destination reads the address that connect is given.
func (s *socket) destination(to Sockaddr) (netip.AddrPort, Errno) {
	if s.datagrams != nil && to.family() == unix.AF_INET && !s.isOn(v6Only) {
		return to.parse(unix.AF_INET)
	} else if s.datagrams != nil && to.family() == unix.AF_INET {
		return netip.AddrPort{}, unix.EAFNOSUPPORT
	}
	at, errno := to.parse(s.family)
	if errno != 0 {
		return at, errno
	}
	return s.inFamily(at)
}

// inFamily refuses an address of a version of IP that the socket does not speak.
func (s *socket) inFamily(to netip.AddrPort) (netip.AddrPort, Errno) {
	if to.Addr() == any6 && s.local.Addr().Is4() {
		to = withAddr(to, loopback4)
	}
	switch {
	case to.Addr().Is4() && s.isOn(v6Only):
		return to, unix.ENETUNREACH
	case to.Addr().Is6() && s.local.Addr().Is4():
		return to, unix.EAFNOSUPPORT
	}
	return to, 0
}

func (s *socket) shut(how int) Errno {
	if how < unix.SHUT_RD || how > unix.SHUT_RDWR {
		return unix.EINVAL
	}
	s.readShut, s.sendShut = s.readShut || how != unix.SHUT_WR, s.sendShut || how != unix.SHUT_RD
	return 0
}

// commonEvents are those that follow from an error or a shutdown.
func (s *socket) commonEvents() (events Events) {
	if s.err != 0 {
		events |= failed
	}
	if s.readShut {
		events |= readable | readEnded
	}
	if s.readShut && s.sendShut {
		events |= hungUp
	}
	return events
}
