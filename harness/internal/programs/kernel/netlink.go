//go:build linux

package kernel

import (
	"math"
	"net/netip"

	"golang.org/x/sys/unix"
)

// A netlinkSocket answers the requests that list interfaces and their addresses.
type netlinkSocket struct{ *datagramSocket }

func (*netlinkSocket) Bind(Sockaddr) Errno    { return 0 }
func (*netlinkSocket) Connect(Sockaddr) Errno { return 0 }
func (*netlinkSocket) Room() int              { return 0 }

func (*netlinkSocket) Repeatable(Message) bool      { return false }
func (*netlinkSocket) Foresee(int) (Message, Errno) { return Message{}, unix.EOPNOTSUPP }

func (*netlinkSocket) Name() Sockaddr {
	return append(le.AppendUint16(nil, unix.AF_NETLINK), make([]byte, unix.SizeofSockaddrNetlink-2)...)
}

func (s *netlinkSocket) Receive(size, _, flags int) (Message, int, Errno) {
	m, n, errno := s.datagramSocket.Receive(size, math.MaxInt, flags)
	m.Addr = s.Name()
	return m, n, errno
}

func (s *netlinkSocket) Send(m Message) (int, Errno) {
	if len(m.Data) < unix.SizeofNlMsghdr {
		return 0, unix.EINVAL
	}
	var answer []byte
	add := func(kind uint16, body []byte) {
		answer = le.AppendUint16(le.AppendUint16(le.AppendUint32(answer, uint32(unix.SizeofNlMsghdr+len(body))), kind), unix.NLM_F_MULTI)
		answer = append(le.AppendUint32(append(answer, m.Data[8:12]...), 0), body...)
	}
	address := func(l link, prefix netip.Prefix) {
		addr, family, scope := prefix.Addr(), byte(unix.AF_INET6), byte(unix.RT_SCOPE_UNIVERSE)
		if addr.IsLoopback() {
			scope = unix.RT_SCOPE_HOST
		}
		facts := appendAttribute(nil, unix.IFA_ADDRESS, addr.AsSlice())
		if addr.Is4() {
			family, facts = unix.AF_INET, appendAttribute(appendAttribute(facts, unix.IFA_LOCAL, addr.AsSlice()), unix.IFA_LABEL, append([]byte(l.name), 0))
		}
		if l.broadcast != any4 {
			facts = appendAttribute(facts, unix.IFA_BROADCAST, l.broadcast.AsSlice())
		}
		if len(m.Data) == unix.SizeofNlMsghdr || m.Data[unix.SizeofNlMsghdr] == unix.AF_UNSPEC || m.Data[unix.SizeofNlMsghdr] == family {
			add(unix.RTM_NEWADDR, append(le.AppendUint32([]byte{family, byte(prefix.Bits()), unix.IFA_F_PERMANENT, scope}, uint32(l.index)), facts...))
		}
	}
	switch kind, links := le.Uint16(m.Data[4:]), s.links(); kind {
	case unix.RTM_GETLINK:
		const hasCarrier = 1 << 16
		for _, l := range links {
			info := le.AppendUint32(le.AppendUint16([]byte{0, 0}, l.kind), uint32(l.index))
			info = le.AppendUint32(le.AppendUint32(info, l.flags|hasCarrier), 0)
			info = appendAttribute(appendAttribute(info, unix.IFLA_IFNAME, append([]byte(l.name), 0)), unix.IFLA_MTU, number(l.mtu))
			add(unix.RTM_NEWLINK, appendAttribute(info, unix.IFLA_ADDRESS, l.hardware))
		}
	case unix.RTM_GETADDR:
		for _, l := range links {
			address(l, l.prefix)
		}
		address(links[0], netip.PrefixFrom(loopback6, 128))
	default:
		s.warn("it made netlink request %d, and in virtual time only interfaces and addresses are listed", kind)
	}
	add(unix.NLMSG_DONE, number(0))
	s.enqueue(datagram{to: s.local, data: answer})
	return len(m.Data), 0
}

func appendAttribute(b []byte, kind uint16, value []byte) []byte {
	b = append(le.AppendUint16(le.AppendUint16(b, uint16(unix.SizeofRtAttr+len(value))), kind), value...)
	return append(b, make([]byte, -len(b)&3)...)
}
