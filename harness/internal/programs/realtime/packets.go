//go:build linux

package realtime

import (
	"encoding/binary"
	"net"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

const (
	ethernetHeader = 14
	udpHeader      = 8
)

// carry hands the machine's packets to netsim until the wire is closed.
func (m *Machine) carry() {
	frame := make([]byte, ethernetHeader+mtu)
	for {
		size, err := m.wire.Read(frame)
		if err != nil {
			return
		}
		m.clock.Do(func() { m.send(frame[ethernetHeader:size]) })
	}
}

func (m *Machine) send(packet []byte) {
	const unreachable, closedPort = 3, 3
	var ip layers.IPv4
	if ip.DecodeFromBytes(packet, gopacket.NilDecodeFeedback) != nil || len(ip.Payload) < udpHeader {
		m.unsent++
		return
	}
	addr := netip.AddrFrom4([4]byte(ip.DstIP))
	if addr.IsMulticast() || addr == broadcastOf(subnet(m.addr)) {
		addr = netip.AddrFrom4([4]byte(net.IPv4bcast.To4())) // the one broadcast address that netsim knows
	}
	port, to := binary.BigEndian.Uint16(ip.Payload), netip.AddrPortFrom(addr, binary.BigEndian.Uint16(ip.Payload[2:]))
	switch {
	case ip.Protocol == layers.IPProtocolUDP:
		m.host.SendDatagram(port, to, ip.Payload[udpHeader:])
	case ip.Protocol == layers.IPProtocolTCP:
		m.host.SendSegment(port, to, ip.Payload)
	case ip.Protocol == layers.IPProtocolICMPv4 && ip.Payload[0] == unreachable && ip.Payload[1] == closedPort:
		m.refused++
	default:
		m.unsent++
	}
}

func (m *Machine) receiveDatagram(from netip.AddrPort, port uint16, payload []byte) {
	m.receive(from.Addr(), layers.IPProtocolUDP, &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(port)}, payload)
}

func (m *Machine) receiveSegment(from netip.AddrPort, port uint16, segment []byte) {
	tcp := new(layers.TCP)
	if tcp.DecodeFromBytes(segment, gopacket.NilDecodeFeedback) != nil {
		m.unheard++
		return
	}
	tcp.SrcPort, tcp.DstPort = layers.TCPPort(from.Port()), layers.TCPPort(port) // a NAT may have changed them
	m.receive(from.Addr(), layers.IPProtocolTCP, tcp, tcp.Payload)
}

type transport interface {
	gopacket.SerializableLayer
	SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
}

func (m *Machine) receive(from netip.Addr, protocol layers.IPProtocol, header transport, payload []byte) {
	ip := &layers.IPv4{Version: 4, TTL: 64, Protocol: protocol, SrcIP: from.AsSlice(), DstIP: m.addr.AsSlice()}
	link := &layers.Ethernet{DstMAC: m.hardware, SrcMAC: net.HardwareAddr{2, 0, 0, 0, 0, 1}, EthernetType: layers.EthernetTypeIPv4}
	err := header.SetNetworkLayerForChecksum(ip)
	if err == nil {
		err = gopacket.SerializeLayers(m.frame, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, link, ip, header, gopacket.Payload(payload))
	}
	if err == nil {
		_, err = m.wire.Write(m.frame.Bytes())
	}
	if err != nil {
		m.unheard++
	}
}

// subnet is the range that an interface's address is in: a LAN's, or netsim's public one.
func subnet(addr netip.Addr) netip.Prefix {
	if addr.IsPrivate() {
		return netip.PrefixFrom(addr, 24)
	}
	return netip.PrefixFrom(addr, 15)
}

func broadcastOf(subnet netip.Prefix) netip.Addr {
	ip := subnet.Addr().As4()
	binary.BigEndian.PutUint32(ip[:], binary.BigEndian.Uint32(ip[:])|(1<<(32-subnet.Bits())-1))
	return netip.AddrFrom4(ip)
}
