//go:build linux

package kernel

import (
	"net"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/netsim"
)

// A link is one of a machine's two interfaces.
type link struct {
	index    device
	name     string
	kind     uint16
	flags    uint32
	mtu      int
	hardware []byte
	// prefix has its IPv4 address.
	prefix    netip.Prefix
	broadcast netip.Addr
}

func (k *Kernel) links() []link {
	const up = unix.IFF_UP | unix.IFF_RUNNING
	return []link{
		{lo, "lo", unix.ARPHRD_LOOPBACK, up | unix.IFF_LOOPBACK, 65536, make([]byte, 6), netip.PrefixFrom(loopback4, 8), any4},
		{
			eth0, "eth0", unix.ARPHRD_ETHER, up | unix.IFF_BROADCAST | unix.IFF_MULTICAST, 1500, le.AppendUint64([]byte{2}, k.seed)[:6],
			netip.PrefixFrom(k.own(), netsim.SubnetBits), netsim.Broadcast(k.own()),
		},
	}
}

// RequestSize is that of Linux's ifreq, which has an interface's name and one fact about it.
const RequestSize = 40

// ListInterfaces gives the requests that SIOCGIFCONF fills in.
func (k *Kernel) ListInterfaces() (all []byte) {
	for _, l := range k.links() {
		request := make([]byte, RequestSize)
		copy(request, l.name)
		k.DescribeInterface(unix.SIOCGIFADDR, request)
		all = append(all, request...)
	}
	return all
}

// DescribeInterface fills in the request of an ioctl such as SIOCGIFADDR.
func (k *Kernel) DescribeInterface(question uint, request []byte) Errno {
	links, fact := k.links(), request[unix.IFNAMSIZ:]
	i := slices.IndexFunc(links, func(l link) bool {
		if question == unix.SIOCGIFNAME {
			return l.index == device(le.Uint32(fact))
		}
		return l.name == unix.ByteSliceToString(request[:unix.IFNAMSIZ])
	})
	if i < 0 {
		return unix.ENODEV
	}
	give := func(addr netip.Addr) { copy(fact, sockaddr(unix.AF_INET, netip.AddrPortFrom(addr, 0))) }
	switch l := links[i]; question {
	case unix.SIOCGIFNAME:
		copy(request, l.name+"\x00")
	case unix.SIOCGIFINDEX:
		copy(fact, number(int(l.index)))
	case unix.SIOCGIFFLAGS:
		le.PutUint16(fact, uint16(l.flags))
	case unix.SIOCGIFMTU:
		copy(fact, number(l.mtu))
	case unix.SIOCGIFHWADDR:
		copy(fact, append(le.AppendUint16(nil, l.kind), l.hardware...))
	case unix.SIOCGIFADDR, unix.SIOCGIFDSTADDR:
		give(l.prefix.Addr())
	case unix.SIOCGIFBRDADDR:
		give(l.broadcast)
	case unix.SIOCGIFNETMASK:
		give(netip.AddrFrom4([4]byte(net.CIDRMask(l.prefix.Bits(), 32))))
	case unix.SIOCGIFMETRIC, unix.SIOCGIFTXQLEN:
		copy(fact, number(0))
	default:
		k.warn("it tried ioctl %#x on an interface, which a program in virtual time cannot do", question)
		return unix.EPERM
	}
	return 0
}
