//go:build linux

package realtime

import (
	"net/netip"

	"github.com/treadlab/treadlab/internal/ip"
	"github.com/treadlab/treadlab/netsim"
)

const ethernetHeader = 14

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
	p, ok := ip.Parse(packet)
	if !ok {
		m.unsent++
		return
	}
	switch refused, refuses := p.Refused(); {
	case p.Protocol == ip.IGMP: // every host of a LAN gets each multicast, and its Linux judges
	case p.Protocol == ip.UDP && m.isForAll(p.To.Addr()):
		m.host.SendToLAN(p.From.Port(), p.To, p.Datagram())
	case p.Protocol == ip.UDP:
		m.host.SendDatagram(p.From.Port(), p.To, p.Datagram())
	case p.Protocol == ip.TCP:
		m.host.SendSegment(p.From.Port(), p.To, p.Payload)
	case refuses:
		m.host.Refuse(refused.To.Port(), refused.From)
	default:
		m.unsent++
	}
}

func (m *Machine) isForAll(addr netip.Addr) bool {
	return addr.IsMulticast() || addr == netsim.Broadcast(m.addr) || addr.As4() == [4]byte{255, 255, 255, 255}
}

// Datagram implements netsim.Machine.
func (m *Machine) Datagram(from, to netip.AddrPort, payload []byte) {
	if to.Addr() == m.host.Addr() {
		to = netip.AddrPortFrom(m.addr, to.Port())
	}
	m.receive(ip.AppendDatagram(m.newFrame(), from, to, payload), nil)
}

// Refused implements netsim.Machine.
func (m *Machine) Refused(port uint16, by netip.AddrPort) {
	m.receive(ip.AppendRefusal(m.newFrame(), by, netip.AddrPortFrom(m.addr, port)), nil)
}

func (m *Machine) receiveSegment(from netip.AddrPort, port uint16, segment []byte) {
	m.receive(ip.AppendSegment(m.newFrame(), from, netip.AddrPortFrom(m.addr, port), segment)) // a NAT may have changed the ports
}

// newFrame begins one of Ethernet, with whom it is for, whom it is from, and that it holds IPv4.
func (m *Machine) newFrame() []byte {
	return append(append(m.frame[:0], m.hardware...), 2, 0, 0, 0, 0, 1, 0x08, 0x00)
}

func (m *Machine) receive(frame []byte, err error) {
	if m.frame = frame; err == nil {
		_, err = m.wire.Write(frame)
	}
	if err != nil {
		m.unheard++
	}
}
