package main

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

// everyone is the address that a peer is given for its beacon.
var everyone = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), game.DefaultPort)

// A beaconConn sends what is for everyone to each local network in turn. Left to
// itself the system picks one interface, and none on a LAN with no gateway.
type beaconConn struct {
	net.PacketConn
	bound netip.AddrPort
}

func newBeaconConn(conn net.PacketConn, bound netip.AddrPort, log *slog.Logger) net.PacketConn {
	b := beaconConn{conn, bound}
	targets := b.targets(localNetworks())
	switch {
	case len(targets) == 0:
		log.Warn("there is no local network for the beacon; name a player with --peer, or use --introducer", "addr", bound)
	case !bound.Addr().IsUnspecified() && runtime.GOOS != "windows":
		// Except on Windows, a socket that is bound to one address hears no broadcast.
		ear, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(targets[0].Addr(), bound.Port())))
		if err == nil {
			return withEar(b, ear)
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

// An earConn reads from a second socket as well as from its own.
type earConn struct {
	net.PacketConn
	ear    net.PacketConn
	heard  chan reading
	closed chan struct{}
}

type reading struct {
	data []byte
	from net.Addr
	err  error
}

func withEar(conn, ear net.PacketConn) *earConn {
	e := &earConn{conn, ear, make(chan reading), make(chan struct{})}
	go e.listen(conn)
	go e.listen(ear)
	return e
}

func (e *earConn) listen(conn net.PacketConn) {
	for buffer := make([]byte, 1<<16); ; {
		n, from, err := conn.ReadFrom(buffer)
		select {
		case e.heard <- reading{slices.Clone(buffer[:n]), from, err}:
		case <-e.closed:
			return
		}
	}
}

func (e *earConn) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case r := <-e.heard:
		return copy(buffer, r.data), r.from, r.err
	case <-e.closed:
		return 0, nil, net.ErrClosed
	}
}

func (e *earConn) Close() error {
	if err := e.ear.Close(); errors.Is(err, net.ErrClosed) {
		return err
	}
	close(e.closed)
	return e.PacketConn.Close()
}
