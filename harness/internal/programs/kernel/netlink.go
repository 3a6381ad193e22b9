//go:build linux

package kernel

import (
	"math"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/netsim"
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
	link := func(index device, name string, kind uint16, flags uint32, mtu int, hardware []byte) {
		info := le.AppendUint32(le.AppendUint16([]byte{0, 0}, kind), uint32(index))
		info = le.AppendUint32(le.AppendUint32(info, unix.IFF_UP|unix.IFF_RUNNING|flags), 0)
		info = appendAttribute(appendAttribute(info, unix.IFLA_IFNAME, append([]byte(name), 0)), unix.IFLA_MTU, number(mtu))
		add(unix.RTM_NEWLINK, appendAttribute(info, unix.IFLA_ADDRESS, hardware))
	}
	address := func(index device, family, bits byte, addr netip.Addr) {
		if len(m.Data) == unix.SizeofNlMsghdr || m.Data[unix.SizeofNlMsghdr] == unix.AF_UNSPEC || m.Data[unix.SizeofNlMsghdr] == family {
			add(unix.RTM_NEWADDR, appendAttribute(le.AppendUint32([]byte{family, bits, 0, 0}, uint32(index)), unix.IFA_ADDRESS, addr.AsSlice()))
		}
	}
	switch kind := le.Uint16(m.Data[4:]); kind {
	case unix.RTM_GETLINK:
		link(lo, "lo", unix.ARPHRD_LOOPBACK, unix.IFF_LOOPBACK, 65536, make([]byte, 6))
		link(eth0, "eth0", unix.ARPHRD_ETHER, unix.IFF_BROADCAST|unix.IFF_MULTICAST, 1500, le.AppendUint64([]byte{2}, s.seed)[:6])
	case unix.RTM_GETADDR:
		address(lo, unix.AF_INET, 8, loopback4)
		address(eth0, unix.AF_INET, netsim.SubnetBits, s.own())
		address(lo, unix.AF_INET6, 128, loopback6)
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
