package netsim

import (
	"net/netip"
	"time"
)

// A Machine is the UDP of a host whose sockets are kept elsewhere, as in a kernel.
type Machine interface {
	// Datagram takes each datagram for a port that no [Socket] has open. It was sent to the host's
	// own address, a broadcast address or a multicast group. The payload is valid only in the call.
	Datagram(from, to netip.AddrPort, payload []byte)
	// Refused says that a datagram from one of the host's ports has met a closed port.
	Refused(port uint16, by netip.AddrPort)
}

// Attach gives the host a machine, in place of the function of [Host.ReceiveDatagrams].
func (h *Host) Attach(m Machine) { h.machine = m }

// SetPower switches the host on or off. While it is off, all that it sends or is sent is dropped, as by a closed socket.
func (h *Host) SetPower(on bool) { h.isOff = !on }

// SubnetBits is the length of the prefix that a host's interface has.
const SubnetBits = 24

// Broadcast gives the broadcast address of the subnet that a host's address is in.
func Broadcast(addr netip.Addr) netip.Addr {
	ip := addr.As4()
	ip[3] = 255
	return netip.AddrFrom4(ip)
}

// SendToLAN sends a copy of payload to the machine of every other host on the LAN.
// The address, which is a broadcast's or a group's, is for them to judge.
func (h *Host) SendToLAN(port uint16, to netip.AddrPort, payload []byte) {
	n, f := h.network, &flow{source: h.port(portID{number: port}), to: to, local: true, toAll: true}
	for _, other := range h.lan.hosts {
		if other != h && other.machine != nil {
			n.local.send(n.pool.get(payload, addressing{flow: f, from: netip.AddrPortFrom(h.addr, port), target: other.port(portID{number: to.Port()})}), n.clock.now)
		}
	}
}

// As Linux does, a host refuses six datagrams from one address at once, and then one a second.
const refusalEvery, refusalBurst = time.Second, 6

// refusalPayload makes a refusal as long as ICMP's shortest, which quotes two headers.
var refusalPayload [28]byte

// Refuse counts a datagram that came for a closed port, and answers its sender with
// ICMP's "port unreachable". That crosses links, NATs and cuts as a reply would.
func (h *Host) Refuse(port uint16, sender netip.AddrPort) {
	h.link.down.counters.Dropped.NoListener++
	now := h.network.clock.now
	if paidAt := max(h.refusals[sender.Addr()], now) + refusalEvery; paidAt <= now+refusalBurst*refusalEvery {
		h.refusals[sender.Addr()] = paidAt
		h.port(portID{number: port}).sendPacket(sender, refusalPayload[:], true)
	}
}

// deliverToMachine takes a packet that is for no socket.
func (n *Network) deliverToMachine(p *packet) {
	h, to := p.target.host, p.flow.to
	if !p.flow.toAll {
		to = netip.AddrPortFrom(h.addr, p.target.number)
	}
	n.record(p)
	if p.refusal {
		h.machine.Refused(to.Port(), p.from)
	} else {
		h.machine.Datagram(p.from, to, p.payload)
	}
}
