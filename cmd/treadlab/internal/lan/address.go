package lan

import (
	"net"
	"net/netip"
)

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
