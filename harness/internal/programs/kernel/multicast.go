//go:build linux

package kernel

import (
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

const maxMemberships = 20

type membership struct {
	group  netip.Addr
	device device
}

var allHosts = netip.AddrFrom4([4]byte{224, 0, 0, 1})

func (k *Kernel) isMember(m membership) bool { return m.group == allHosts || k.members[m] > 0 }

func (s *datagramSocket) SetOption(o Option, value []byte) Errno {
	const groupRequest = 8 + 128 // an interface, and any sockaddr
	switch o {
	case Option{unix.IPPROTO_IP, unix.IP_ADD_MEMBERSHIP}, Option{unix.IPPROTO_IP, unix.IP_DROP_MEMBERSHIP}:
		if len(value) < unix.SizeofIPMreq {
			return unix.EINVAL
		}
		_, through := s.interfaceOf(value)
		return s.setMember(o.Name == unix.IP_ADD_MEMBERSHIP, netip.AddrFrom4([4]byte(value)), through)
	case Option{unix.IPPROTO_IP, unix.MCAST_JOIN_GROUP}, Option{unix.IPPROTO_IP, unix.MCAST_LEAVE_GROUP}:
		if len(value) < groupRequest || Sockaddr(value[8:]).family() != unix.AF_INET {
			return unix.EINVAL
		}
		return s.setMember(o.Name == unix.MCAST_JOIN_GROUP, Sockaddr(value[8:]).as(unix.AF_INET).Addr(), device(le.Uint32(value)))
	case Option{unix.IPPROTO_IP, unix.IP_MULTICAST_IF}:
		if len(value) < 4 {
			return unix.EINVAL
		} else if len(value) < unix.SizeofIPMreq { // only the interface's address
			value = append(make([]byte, 4), value[:4]...)
		}
		addr, through := s.interfaceOf(value)
		if through > eth0 {
			return unix.EADDRNOTAVAIL
		}
		s.multicastFrom, s.multicastThrough = addr, through
		s.options[o] = addr.AsSlice()
		return 0
	case Option{unix.IPPROTO_IPV6, unix.IPV6_JOIN_GROUP}, Option{unix.IPPROTO_IPV6, unix.IPV6_LEAVE_GROUP},
		Option{unix.IPPROTO_IPV6, unix.MCAST_JOIN_GROUP}, Option{unix.IPPROTO_IPV6, unix.MCAST_LEAVE_GROUP}:
		if s.hasLevel(o) { // nothing can send to such a group, and the sender is told
			return 0
		}
	}
	return s.socket.SetOption(o, value)
}

// interfaceOf reads an ip_mreq or an ip_mreqn. The device is 0 if it names none, and past eth0 if there is no such one.
func (k *Kernel) interfaceOf(request []byte) (netip.Addr, device) {
	addr := netip.AddrFrom4([4]byte(request[4:]))
	switch {
	case len(request) >= unix.SizeofIPMreqn && le.Uint32(request[8:]) != 0:
		return addr, device(le.Uint32(request[8:]))
	case addr != any4 && k.deviceOf(addr) == 0:
		return addr, eth0 + 1
	}
	return addr, k.deviceOf(addr)
}

func (s *datagramSocket) setMember(join bool, group netip.Addr, through device) Errno {
	m := membership{group, through}
	if through == 0 {
		m.device = eth0
	}
	i := slices.Index(s.groups, m)
	switch {
	case !join && i < 0:
		return unix.EADDRNOTAVAIL
	case !join:
		s.groups = slices.Delete(s.groups, i, i+1)
		s.members[m]--
	case !group.IsMulticast():
		return unix.EINVAL
	case through > eth0:
		return unix.ENODEV
	case i >= 0:
		return unix.EADDRINUSE
	case len(s.groups) == maxMemberships:
		return unix.ENOBUFS
	default:
		s.groups = append(s.groups, m)
		s.members[m]++
	}
	return 0
}

// hearsItself goes by the socket's family, even if the group is of the other.
func (s *datagramSocket) hearsItself() bool {
	if s.family == unix.AF_INET6 {
		return s.isOn(multicastLoop6)
	}
	return s.isOn(multicastLoop)
}

// deliverToAll gives a broadcast or a multicast to each socket that it is for. As on Linux,
// an IPv4 socket that has not joined a group hears it too, once another on its machine has.
func (k *Kernel) deliverToAll(d datagram) {
	m := membership{d.to.Addr(), d.device}
	isGroup := m.group.IsMulticast()
	if isGroup && !k.isMember(m) {
		return
	}
	for _, c := range k.claims[portID{number: d.to.Port()}] {
		if s := c.owner.datagrams; c.hears(d.from, d.to) > 0 && (!isGroup || s.isOn(multicastAll) || slices.Contains(s.groups, m)) {
			s.enqueue(d)
		}
	}
}
