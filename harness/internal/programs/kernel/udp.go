//go:build linux

package kernel

import (
	"cmp"
	"math"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/internal/fifo"
)

const (
	maxDatagram = 65507
	// maxUnsplit is the most that fits in one packet of eth0's.
	maxUnsplit = 1472
)

type datagramSocket struct {
	socket
	queue   fifo.Queue[datagram]
	memory  int // that the queue takes
	dropped int
	// foreseen is the most that it will take, as the nth of the kernel's foresights has it.
	foreseen struct{ nth, memory int }
	// connectedAt orders its connection among the machine's.
	connectedAt int

	groups           []membership
	multicastFrom    netip.Addr
	multicastThrough device
}

type datagram struct {
	from, to netip.AddrPort
	device   device
	data     []byte
	// isNoted says that the socket wanted IP_PKTINFO when it came. Otherwise Linux keeps only a part of that.
	isNoted bool
}

// memory is what Linux counts against the receive buffer.
func (d *datagram) memory() int {
	switch size := len(d.data); {
	case size <= 197:
		return 832
	case size <= 645:
		return 1280
	case size <= maxUnsplit:
		return 2304
	default:
		return (size/maxUnsplit + 1) * 2304
	}
}

func (k *Kernel) newDatagramSocket(family int) *datagramSocket {
	s := &datagramSocket{socket: k.newSocket(family), multicastFrom: any4}
	s.datagrams = s
	return s
}

// A wire is the kernel as netsim sees it.
type wire Kernel

func (w *wire) Datagram(from, to netip.AddrPort, payload []byte) {
	k, d := (*Kernel)(w), datagram{from: from, to: to, device: eth0, data: payload}
	if to.Addr() != k.own() {
		k.deliverToAll(d)
	} else if !k.deliver(d) {
		k.explainRefusal(from, to)
		k.host.Refuse(to.Port(), from)
	}
}

func (w *wire) Refused(port uint16, by netip.AddrPort) {
	k := (*Kernel)(w)
	k.refused(netip.AddrPortFrom(k.own(), port), by)
}

func (k *Kernel) deliver(d datagram) (isOpen bool) {
	s := k.lookUp(d.from, d.to, false)
	if s != nil {
		s.datagrams.enqueue(d)
	}
	return s != nil
}

func (k *Kernel) explainRefusal(from, to netip.AddrPort) {
	for _, c := range k.claims[portID{number: to.Port()}] {
		if c.addr.IsLoopback() {
			k.warn("UDP port %d is bound to loopback, so it drops what other peers send", to.Port())
		} else if c.owner.remote.IsValid() {
			k.warn("UDP port %d is connected to %v, so it drops what %v sends", to.Port(), c.owner.remote, from.Addr())
		}
	}
}

func (k *Kernel) refused(sender, by netip.AddrPort) {
	if s := k.lookUp(by, sender, false); s != nil && (s.remote.IsValid() || s.isOn(wantsErrors) && by.Addr().Is4()) {
		s.err = unix.ECONNREFUSED
		s.notify(failed)
	}
}

func (s *datagramSocket) enqueue(d datagram) {
	if s.queue.Len() > 0 && s.memory+d.memory() > s.number(receiveBuffer) {
		s.dropped++
		return
	}
	d.data, d.isNoted = slices.Clone(d.data), s.notesArrivals()
	s.queue.Push(d)
	s.memory += d.memory()
	s.notify(readable)
}

func (s *datagramSocket) notesArrivals() bool {
	return s.wantsControl && (s.isOn(wantsInfo) || s.isOn(wantsInfo6))
}

func (s *datagramSocket) reportDrops() {
	if s.dropped > 0 {
		s.warn("UDP port %d dropped %d datagrams, since too many were unread", s.local.Port(), s.dropped)
		s.dropped = 0
	}
}

func (s *datagramSocket) Connect(addr Sockaddr) Errno {
	if addr.family() == unix.AF_UNSPEC {
		if s.remote = (netip.AddrPort{}); !s.keepsAddr {
			s.moveTo(s.wildcard())
		}
		if !s.keepsPort {
			s.dropPort()
			s.local = netip.AddrPortFrom(s.local.Addr(), 0)
		}
		return 0
	}
	if s.needPort() != 0 {
		return unix.EAGAIN
	}
	to, errno := s.destination(addr)
	if errno != 0 {
		return errno
	}
	r, errno := s.routeTo(to.Addr(), s.source(), 0)
	if errno != 0 {
		return errno
	}
	if to = withAddr(to, r.to); to != s.remote {
		s.connects++
		s.remote, s.connectedAt = to, s.connects
	}
	if s.connectedFrom = r.from; s.local.Addr().IsUnspecified() {
		s.moveTo(r.from)
	}
	return 0
}

func (s *datagramSocket) routeTo(to, from netip.Addr, through device) (route, Errno) {
	if to.IsMulticast() {
		if through = cmp.Or(through, s.multicastThrough); from.IsUnspecified() {
			from = s.multicastFrom
		}
	}
	r, errno := s.route(from, to, through)
	if r.isForAll && !to.IsMulticast() && !s.isOn(mayBroadcast) {
		return r, unix.EACCES
	}
	return r, errno
}

// plan gives the way that a message takes, and its port.
func (s *datagramSocket) plan(m Message) (r route, port uint16, errno Errno) {
	to, family := s.remote, m.Addr.family()
	isHuge := len(m.Data) > math.MaxUint16
	switch {
	case isHuge && s.family == unix.AF_INET:
	case len(m.Addr) == 0 || family == unix.AF_UNSPEC && s.family == unix.AF_INET6:
		if !to.IsValid() {
			return r, 0, unix.EDESTADDRREQ
		}
	case s.family == unix.AF_INET && len(m.Addr) >= unix.SizeofSockaddrInet4 && family != unix.AF_INET && family != unix.AF_UNSPEC:
		return r, 0, unix.EAFNOSUPPORT
	default:
		if s.family == unix.AF_INET {
			family = unix.AF_INET
		}
		if to = m.Addr.as(family); !to.IsValid() {
			return r, 0, unix.EINVAL
		}
		if to, errno = s.inFamily(to); errno != 0 {
			return r, 0, errno
		} else if to.Port() == 0 {
			return r, 0, unix.EINVAL
		}
	}
	if isHuge {
		return r, 0, unix.EMSGSIZE
	}
	from, through, errno := s.readControl(m.Control)
	if errno == 0 {
		r, errno = s.routeTo(to.Addr(), cmp.Or(from, s.source()), through)
	}
	if errno == unix.EACCES && s.family == unix.AF_INET && len(m.Addr) == 0 && len(m.Control) == 0 { // connect has checked, and Linux keeps its route
		errno = 0
	}
	return r, to.Port(), errno
}

func (s *datagramSocket) Send(m Message) (int, Errno) {
	if s.checkFlags(m.Flags); s.needPort() != 0 {
		return 0, unix.EAGAIN
	}
	r, port, errno := s.plan(m)
	switch size := len(m.Data); {
	case errno != 0:
		return 0, errno
	case size > maxDatagram, size > maxUnsplit && !r.isLocal && r.device == eth0 && s.forbidsSplitting():
		return 0, unix.EMSGSIZE
	case s.err != 0:
		return 0, s.takeError()
	case s.sendShut:
		return 0, unix.EPIPE
	}
	d := datagram{from: withAddr(s.local, r.from), to: netip.AddrPortFrom(r.to, port), device: r.device, data: m.Data}
	switch isGroup := r.to.IsMulticast(); {
	case r.isForAll:
		if !isGroup || r.device == lo || s.hearsItself() {
			s.deliverToAll(d)
		}
		if r.device == eth0 && (!isGroup || s.isOn(multicastTTL)) {
			s.host.SendToLAN(s.local.Port(), d.to, d.data)
		}
	case !r.isLocal:
		s.host.SendDatagram(s.local.Port(), d.to, d.data)
	case !s.deliver(d):
		s.refused(d.from, d.to)
	}
	for _, i := range s.interests { // Linux has an edge of output whenever it frees a packet
		if i.Events&unix.EPOLLET != 0 && i.wanted()&writable != 0 {
			i.queue()
		}
	}
	return len(m.Data), 0
}

func (s *datagramSocket) forbidsSplitting() bool {
	return s.number(fragmenting) >= unix.IP_PMTUDISC_DO && s.number(fragmenting) != unix.IP_PMTUDISC_OMIT
}

func (s *datagramSocket) Repeatable(m Message) bool {
	r, _, errno := s.plan(m)
	return errno == 0 && !r.isLocal && !r.isForAll
}

func (s *datagramSocket) Room() int {
	if s.err != 0 || s.sendShut {
		return 0
	}
	return maxUnsplit
}

func (s *datagramSocket) message(d *datagram, size, controlSize int) Message {
	m := Message{Addr: sockaddr(s.family, d.from), Data: d.data[:min(size, len(d.data))]}
	if size < len(d.data) {
		m.Flags |= unix.MSG_TRUNC
	}
	if !s.wantsControl {
		return m
	}
	var isCut bool
	if m.Control, isCut = s.control(d, controlSize); isCut {
		m.Flags |= unix.MSG_CTRUNC
	}
	return m
}

func (s *datagramSocket) Receive(size, controlSize, flags int) (m Message, n int, errno Errno) {
	switch s.checkFlags(flags); {
	case flags&unix.MSG_ERRQUEUE != 0:
		return m, 0, unix.EAGAIN
	case s.err != 0:
		return m, 0, s.takeError()
	case s.queue.Len() == 0 && s.readShut && flags&unix.MSG_DONTWAIT == 0:
		return m, 0, 0
	case s.queue.Len() == 0:
		return m, 0, unix.EAGAIN
	}
	d := &s.queue.Items()[0]
	m = s.message(d, size, controlSize)
	if n = len(m.Data); flags&unix.MSG_TRUNC != 0 {
		n = len(d.data)
	}
	if flags&unix.MSG_PEEK == 0 {
		s.memory -= d.memory()
		*d = datagram{}
		s.queue.Drop(1)
		s.reportDrops()
	}
	return m, n, 0
}

func (s *datagramSocket) Foresee(taken int) (Message, Errno) {
	switch {
	case s.err != 0:
		return Message{}, s.err
	case taken < s.queue.Len():
		return s.message(&s.queue.Items()[taken], math.MaxInt, math.MaxInt), 0
	case s.readShut:
		return Message{}, unix.ESHUTDOWN
	}
	return Message{}, unix.EAGAIN
}

func (s *datagramSocket) Events() Events {
	if s.queue.Len() > 0 {
		return s.commonEvents() | writable | readable
	}
	return s.commonEvents() | writable
}

func (s *datagramSocket) Shutdown(how int) Errno {
	errno := s.shut(how)
	if s.notify(anything); errno == 0 && !s.remote.IsValid() {
		return unix.ENOTCONN
	}
	return errno
}

func (s *datagramSocket) PeerName() (Sockaddr, Errno) {
	if s.remote.Port() == 0 {
		return nil, unix.ENOTCONN
	}
	return sockaddr(s.family, s.remote), 0
}

func (s *datagramSocket) Ioctl(request uint) (int, Errno) {
	switch {
	case request == unix.SIOCINQ && s.queue.Len() > 0:
		return len(s.queue.Items()[0].data), 0
	case request == unix.SIOCINQ, request == unix.SIOCOUTQ:
		return 0, 0
	}
	return s.refuseIoctl(request)
}

func (*datagramSocket) Listen(int) Errno                  { return unix.EOPNOTSUPP }
func (*datagramSocket) Accept() (Socket, Sockaddr, Errno) { return nil, nil, unix.EOPNOTSUPP }

func (s *datagramSocket) Close() {
	s.unwatch()
	s.reportDrops()
	s.dropPort()
	for _, m := range s.groups {
		s.members[m]--
	}
}
