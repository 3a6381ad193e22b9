// Package lan finds this machine's local networks, and carries the beacon by
// which the peers on them find each other.
package lan

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"net"
	"net/netip"
	"runtime"
	"slices"

	"github.com/treadlab/treadlab/game"
)

// Broadcast is the address that a peer is given for its beacon.
var Broadcast = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), game.DefaultPort)

// A beaconConn sends what is for Broadcast to each local network in turn. Left to
// itself the system picks one interface, and none on a LAN with no gateway.
type beaconConn struct {
	net.PacketConn
	bound netip.AddrPort
}

// WithBeacon makes the socket at bound send and hear broadcasts.
func WithBeacon(conn net.PacketConn, bound netip.AddrPort, log *slog.Logger) net.PacketConn {
	b := beaconConn{conn, bound}
	targets := b.targets(localNetworks())
	switch {
	case len(targets) == 0:
		log.Warn("there is no local network for the beacon; name a player with --peer, or use --introducer", "addr", bound)
	case !bound.Addr().IsUnspecified() && runtime.GOOS != "windows":
		// Except on Windows, a socket that is bound to one address hears no broadcast.
		second, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(targets[0].Addr(), bound.Port())))
		if err == nil {
			return mergeReads(b, second)
		}
		log.Warn("this peer sends its beacon, but cannot hear those of others", "cause", err)
	}
	return b
}

func (b beaconConn) WriteTo(payload []byte, to net.Addr) (n int, err error) {
	if udp, ok := to.(*net.UDPAddr); !ok || !udp.IP.Equal(net.IPv4bcast) {
		return b.PacketConn.WriteTo(payload, to)
	}
	// The networks are read each time, since a cable or Wi-Fi may come up late.
	for _, target := range b.targets(localNetworks()) {
		_, failed := b.PacketConn.WriteTo(payload, net.UDPAddrFromAddrPort(target))
		err = errors.Join(err, failed)
	}
	return len(payload), err
}

// targets has the usual port, and this socket's own for friends who all chose another.
func (b beaconConn) targets(networks []netip.Prefix) (targets []netip.AddrPort) {
	for _, network := range networks {
		if ip := b.bound.Addr(); network.Bits() > 30 || !ip.IsUnspecified() && ip != network.Addr() {
			continue
		}
		last := network.Addr().As4()
		binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|^uint32(0)>>network.Bits())
		for _, port := range []uint16{game.DefaultPort, b.bound.Port()} {
			if target := netip.AddrPortFrom(netip.AddrFrom4(last), port); !slices.Contains(targets, target) {
				targets = append(targets, target)
			}
		}
	}
	return targets
}

// A mergedConn writes to its own socket, and reads from a second one as well.
type mergedConn struct {
	net.PacketConn
	second net.PacketConn
	reads  chan readResult
	closed chan struct{}
}

type readResult struct {
	data []byte
	from net.Addr
	err  error
}

func mergeReads(conn, second net.PacketConn) *mergedConn {
	m := &mergedConn{conn, second, make(chan readResult), make(chan struct{})}
	go m.listen(conn)
	go m.listen(second)
	return m
}

func (m *mergedConn) listen(conn net.PacketConn) {
	for buffer := make([]byte, 1<<16); ; {
		n, from, err := conn.ReadFrom(buffer)
		select {
		case m.reads <- readResult{slices.Clone(buffer[:n]), from, err}:
		case <-m.closed:
			return
		}
	}
}

func (m *mergedConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case r := <-m.reads:
		return copy(buffer, r.data), r.from, r.err
	case <-m.closed:
		return 0, nil, net.ErrClosed
	}
}

func (m *mergedConn) Close() error {
	if err := m.second.Close(); errors.Is(err, net.ErrClosed) {
		return err
	}
	close(m.closed)
	return m.PacketConn.Close()
}

// Addr is where a peer behind the same router finds the socket at bound.
func Addr(bound, introducer netip.AddrPort) netip.AddrPort {
	if !bound.Addr().IsUnspecified() {
		return bound
	}
	// Of several interfaces, the one that leads to the introducer is the LAN's.
	// Connecting a UDP socket looks that up, and sends nothing.
	if introducer.IsValid() && !introducer.Addr().IsLoopback() {
		if probe, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(introducer)); err == nil {
			defer func() { _ = probe.Close() }()
			return netip.AddrPortFrom(probe.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), bound.Port())
		}
	}
	if networks := localNetworks(); len(networks) > 0 {
		return netip.AddrPortFrom(networks[0].Addr(), bound.Port())
	}
	return netip.AddrPort{}
}

// localNetworks lists this machine's IPv4 addresses that can broadcast. A system
// that will not tell has none.
func localNetworks() (networks []netip.Prefix) {
	const usable = net.FlagUp | net.FlagBroadcast
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&usable != usable {
			continue
		}
		addrs, _ := i.Addrs()
		for _, addr := range addrs {
			if network, err := netip.ParsePrefix(addr.String()); err == nil && network.Addr().Is4() {
				networks = append(networks, network)
			}
		}
	}
	return networks
}
