package remote

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func listen(port uint16) (*net.UDPConn, error) {
	return net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(loopback, port)))
}

// A socket is the UDP socket under a child's link. It can move to another port,
// and ask the lab about each datagram before it sends it.
type socket struct {
	out      *uplink
	conn     atomic.Pointer[net.UDPConn]
	filtered atomic.Bool
	unruled  sync.WaitGroup
}

func (s *socket) bind(port uint16) (netip.AddrPort, error) {
	conn, err := listen(port)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if old := s.conn.Swap(conn); old != nil {
		err = old.Close()
	}
	return conn.LocalAddr().(*net.UDPAddr).AddrPort(), err
}

func (s *socket) ReadFrom(b []byte) (int, net.Addr, error) {
	for {
		conn := s.conn.Load()
		if n, from, err := conn.ReadFrom(b); err == nil || conn == s.conn.Load() {
			return n, from, err
		}
	}
}

func (s *socket) WriteTo(b []byte, to net.Addr) (int, error) {
	if !s.filtered.Load() {
		return s.conn.Load().WriteTo(b, to)
	}
	s.unruled.Add(1)
	s.out.send(message{Filtered: &datagram{To: to.(*net.UDPAddr).AddrPort(), Payload: b}})
	return len(b), nil
}

func (s *socket) obey(d *datagram) {
	defer s.unruled.Done()
	if d.Keep {
		_, _ = s.conn.Load().WriteToUDPAddrPort(d.Payload, d.To) // it fails only across a rebind, which loses datagrams anyway
	}
}

// Close waits for the rulings, since a goodbye may be among them.
func (s *socket) Close() error {
	s.unruled.Wait()
	return s.conn.Load().Close()
}

func (s *socket) LocalAddr() net.Addr { return s.conn.Load().LocalAddr() }

// The link above keeps its own deadlines.
func (s *socket) SetDeadline(time.Time) error      { return errors.ErrUnsupported }
func (s *socket) SetReadDeadline(time.Time) error  { return errors.ErrUnsupported }
func (s *socket) SetWriteDeadline(time.Time) error { return errors.ErrUnsupported }
