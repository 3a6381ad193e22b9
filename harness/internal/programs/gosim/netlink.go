//go:build linux

package gosim

import (
	"net/netip"

	"golang.org/x/sys/unix"
)

// A netlinkSocket answers the two requests behind net.Interfaces. A machine has lo and eth0.
type netlinkSocket struct{ socketBase }

func netlinkAddr() []byte { return append([]byte{unix.AF_NETLINK}, make([]byte, addrSize-1)...) }

func (*netlinkSocket) call(message) (int, []byte, unix.Errno) { return 0, netlinkAddr(), 0 }
func (*netlinkSocket) took(int)                               {}
func (*netlinkSocket) close()                                 {}

func (s *netlinkSocket) send(_ netip.AddrPort, request []byte) {
	if len(request) < unix.SizeofNlMsghdr {
		return
	}
	answer := netlinkAddr()
	add := func(kind uint16, body []byte) {
		answer = le.AppendUint16(le.AppendUint16(le.AppendUint32(answer, uint32(unix.SizeofNlMsghdr+len(body))), kind), unix.NLM_F_MULTI)
		answer = append(le.AppendUint32(append(answer, request[8:12]...), 0), body...)
	}
	for i, nic := range []struct {
		name  string
		flags uint32
		addr  netip.Prefix
	}{{"lo", unix.IFF_LOOPBACK, netip.PrefixFrom(loopback, 8)}, {"eth0", unix.IFF_BROADCAST | unix.IFF_MULTICAST, netip.PrefixFrom(s.process.Host.Addr(), 24)}} {
		switch le.Uint16(request[4:]) {
		case unix.RTM_GETLINK:
			info := le.AppendUint32(le.AppendUint16([]byte{0, 0}, unix.ARPHRD_ETHER), uint32(i+1))
			info = le.AppendUint32(le.AppendUint32(info, unix.IFF_UP|unix.IFF_RUNNING|nic.flags), 0)
			add(unix.RTM_NEWLINK, appendAttribute(appendAttribute(info, unix.IFLA_IFNAME, append([]byte(nic.name), 0)), unix.IFLA_MTU, number(1500)))
		case unix.RTM_GETADDR:
			info := le.AppendUint32([]byte{unix.AF_INET, byte(nic.addr.Bits()), 0, 0}, uint32(i+1))
			add(unix.RTM_NEWADDR, appendAttribute(info, unix.IFA_ADDRESS, nic.addr.Addr().AsSlice()))
		}
	}
	add(unix.NLMSG_DONE, number(0))
	s.tell(message{op: opData, data: answer})
	s.process.wake()
}

func appendAttribute(b []byte, kind uint16, value []byte) []byte {
	b = append(le.AppendUint16(le.AppendUint16(b, uint16(unix.SizeofRtAttr+len(value))), kind), value...)
	return append(b, make([]byte, -len(b)&3)...)
}
