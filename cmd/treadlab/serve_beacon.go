package main

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"net"
	"net/netip"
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
	if len(b.targets(localNetworks())) == 0 {
		log.Warn("there is no local network for the beacon; name a player with --peer, or use --introducer", "addr", bound)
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
