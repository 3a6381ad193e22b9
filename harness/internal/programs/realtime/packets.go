//go:build linux

package realtime

import (
	"encoding/binary"
	"net"
	"net/netip"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/treadlab/treadlab/netsim"
)

const (
	ethernetHeader = 14
	udpHeader      = 8
	icmpHeader     = 8
)

var closedPort = layers.CreateICMPv4TypeCode(layers.ICMPv4TypeDestinationUnreachable, layers.ICMPv4CodePort)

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
	ip, from, to, ok := decode(packet)
	switch {
	case ip.Protocol == layers.IPProtocolIGMP: // every host of a LAN gets each multicast, and its Linux judges
	case !ok:
		m.unsent++
	case ip.Protocol == layers.IPProtocolUDP && m.isForAll(to.Addr()):
		m.host.SendToLAN(from.Port(), to, ip.Payload[udpHeader:])
	case ip.Protocol == layers.IPProtocolUDP:
		m.host.SendDatagram(from.Port(), to, ip.Payload[udpHeader:])
	case ip.Protocol == layers.IPProtocolTCP:
		m.host.SendSegment(from.Port(), to, ip.Payload)
	case ip.Protocol == layers.IPProtocolICMPv4 && layers.CreateICMPv4TypeCode(ip.Payload[0], ip.Payload[1]) == closedPort:
		if _, sender, closed, ok := decode(ip.Payload[icmpHeader:]); ok {
			m.host.Refuse(closed.Port(), sender)
		}
	default:
		m.unsent++
	}
}

// decode reads an IP packet. The ports mean something only for UDP and TCP.
func decode(packet []byte) (ip layers.IPv4, from, to netip.AddrPort, ok bool) {
	if ip.DecodeFromBytes(packet, gopacket.NilDecodeFeedback) != nil || len(ip.Payload) < udpHeader {
		return ip, from, to, false
	}
	from = netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip.SrcIP)), binary.BigEndian.Uint16(ip.Payload))
	return ip, from, netip.AddrPortFrom(netip.AddrFrom4([4]byte(ip.DstIP)), binary.BigEndian.Uint16(ip.Payload[2:])), true
}

func (m *Machine) isForAll(addr netip.Addr) bool {
	return addr.IsMulticast() || addr == netsim.Broadcast(m.addr) || addr.As4() == [4]byte{255, 255, 255, 255}
}

// Datagram implements netsim.Machine.
func (m *Machine) Datagram(from, to netip.AddrPort, payload []byte) {
	if to.Addr() == m.host.Addr() {
		to = netip.AddrPortFrom(m.addr, to.Port())
	}
	ip, udp := headers(from, to)
	m.receive(ip, udp, gopacket.Payload(payload))
}

// Refused implements netsim.Machine.
func (m *Machine) Refused(port uint16, by netip.AddrPort) {
	ip, udp := headers(netip.AddrPortFrom(m.addr, port), by)
	m.receive(ipHeader(by.Addr(), m.addr, layers.IPProtocolICMPv4), &layers.ICMPv4{TypeCode: closedPort}, ip, udp)
}

func (m *Machine) receiveSegment(from netip.AddrPort, port uint16, segment []byte) {
	tcp := new(layers.TCP)
	if tcp.DecodeFromBytes(segment, gopacket.NilDecodeFeedback) != nil {
		m.unheard++
		return
	}
	tcp.SrcPort, tcp.DstPort = layers.TCPPort(from.Port()), layers.TCPPort(port) // a NAT may have changed them
	ip := ipHeader(from.Addr(), m.addr, layers.IPProtocolTCP)
	_ = tcp.SetNetworkLayerForChecksum(ip) // it is IP
	m.receive(ip, tcp, gopacket.Payload(tcp.Payload))
}

func ipHeader(from, to netip.Addr, protocol layers.IPProtocol) *layers.IPv4 {
	return &layers.IPv4{Version: 4, TTL: 64, Protocol: protocol, SrcIP: from.AsSlice(), DstIP: to.AsSlice()}
}

func headers(from, to netip.AddrPort) (*layers.IPv4, *layers.UDP) {
	ip, udp := ipHeader(from.Addr(), to.Addr(), layers.IPProtocolUDP), &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}
	_ = udp.SetNetworkLayerForChecksum(ip) // it is IP
	return ip, udp
}

func (m *Machine) receive(packet ...gopacket.SerializableLayer) {
	link := &layers.Ethernet{DstMAC: m.hardware, SrcMAC: net.HardwareAddr{2, 0, 0, 0, 0, 1}, EthernetType: layers.EthernetTypeIPv4}
	err := gopacket.SerializeLayers(m.frame, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, append([]gopacket.SerializableLayer{link}, packet...)...)
	if err == nil {
		_, err = m.wire.Write(m.frame.Bytes())
	}
	if err != nil {
		m.unheard++
	}
}
