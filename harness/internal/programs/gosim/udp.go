//go:build linux

package gosim

import (
	"fmt"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/netsim"
)

// minQueue is how many datagrams may wait unread. SO_RCVBUF allows one for each KiB, up to maxQueue.
const minQueue, maxQueue = 256, 8192

type datagramSocket struct {
	socketBase
	port            *netsim.Socket
	unread, dropped int
}

func (s *datagramSocket) call(m message) (result int, answer []byte, errno unix.Errno) {
	if m.op == unix.SYS_CONNECT && addrOf(m.data).IsValid() {
		s.connect(addrOf(m.data))
	} else {
		result, answer, errno = s.socketBase.call(m)
	}
	s.listen()
	return result, answer, errno
}

func (s *datagramSocket) listen() {
	if s.port == nil && s.local.IsValid() {
		s.port, _ = s.process.Host.Listen(s.local.Port(), s.receive) // bind has seen to it that the port is free
	}
}

func (s *datagramSocket) receive(from netip.AddrPort, data []byte) {
	switch {
	case s.remote.IsValid() && from != s.remote:
		s.process.Owner.Warn(fmt.Sprintf("UDP port %d is connected to %v, so it drops what %v sends", s.local.Port(), s.remote, from.Addr()))
	case s.local.Addr().IsLoopback() && !from.Addr().IsLoopback():
		s.process.Owner.Warn(fmt.Sprintf("UDP port %d is bound to loopback, so it drops what other peers send", s.local.Port()))
	case s.unread >= min(max(s.option(unix.SOL_SOCKET, unix.SO_RCVBUF, 0)>>10, minQueue), maxQueue):
		s.dropped++
	default:
		s.unread++
		s.tell(message{op: opData, data: append(sockaddr(from), data...)})
		s.process.wake()
	}
}

func (s *datagramSocket) send(to netip.AddrPort, data []byte) {
	s.bindAny()
	s.listen()
	if !to.IsValid() {
		to = s.remote
	}
	if ip := to.Addr(); ip.IsMulticast() || ip == broadcastOf(s.process.Host.Addr()) {
		to = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), to.Port())
	}
	s.port.Send(reachable(to), data)
}

func broadcastOf(addr netip.Addr) netip.Addr {
	ip := addr.As4()
	ip[3] = 255
	return netip.AddrFrom4(ip)
}

func (s *datagramSocket) took(int) {
	s.unread--
	s.reportDrops()
}

func (s *datagramSocket) reportDrops() {
	if s.dropped > 0 {
		s.process.Owner.Warn(fmt.Sprintf("UDP port %d dropped %d datagrams, since too many were unread", s.local.Port(), s.dropped))
		s.dropped = 0
	}
}

func (s *datagramSocket) close() {
	s.reportDrops()
	if s.port != nil {
		s.port.Close()
	}
}
