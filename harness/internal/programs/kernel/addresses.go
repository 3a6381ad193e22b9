//go:build linux

package kernel

import (
	"encoding/binary"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/netsim"
)

// A machine has lo, with 127.0.0.1 and ::1, and eth0, with one IPv4 address.
// Within this package an IPv4 address is never mapped, even on an IPv6 socket.
var (
	any4, any6           = netip.IPv4Unspecified(), netip.IPv6Unspecified()
	loopback4, loopback6 = netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()
	everyone             = netip.AddrFrom4([4]byte{255, 255, 255, 255})
	everyoneOnLoopback   = netip.AddrFrom4([4]byte{127, 255, 255, 255})
)

// A device is an interface's index, or 0 for none.
type device int

const (
	lo device = 1 + iota
	eth0
)

// A Sockaddr is an address in the bytes that a system call has.
type Sockaddr []byte

func (a Sockaddr) family() int {
	if len(a) < 2 {
		return -1
	}
	return int(le.Uint16(a))
}

// as reads the address as one of a family, whichever it claims to be of. It gives the zero value if it is too short.
func (a Sockaddr) as(family int) netip.AddrPort {
	const leastInet6 = 24 // the scope is a later addition
	switch {
	case family == unix.AF_INET && len(a) >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:]))
	case family == unix.AF_INET6 && len(a) >= leastInet6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:]))
	}
	return netip.AddrPort{}
}

// parse requires an address of one family.
func (a Sockaddr) parse(family int) (netip.AddrPort, Errno) {
	addr := a.as(family)
	if !addr.IsValid() {
		return addr, unix.EINVAL
	} else if a.family() != family {
		return addr, unix.EAFNOSUPPORT
	}
	return addr, 0
}

func sockaddr(family int, addr netip.AddrPort) Sockaddr {
	a, ip := make(Sockaddr, unix.SizeofSockaddrInet6), addr.Addr().As16()
	le.PutUint16(a, uint16(family))
	binary.BigEndian.PutUint16(a[2:], addr.Port())
	if family == unix.AF_INET6 {
		copy(a[8:], ip[:])
		return a
	}
	copy(a[4:], ip[12:])
	return a[:unix.SizeofSockaddrInet4]
}

func withAddr(at netip.AddrPort, addr netip.Addr) netip.AddrPort {
	return netip.AddrPortFrom(addr, at.Port())
}

// own is eth0's address. When a rebind changes it, the sockets that had it follow.
func (k *Kernel) own() netip.Addr {
	if old := k.addr; old != k.host.Addr() {
		k.addr = k.host.Addr()
		for _, claims := range k.claims {
			for _, c := range claims {
				if c.addr == old {
					c.addr = k.addr
				}
				if c.owner.local.Addr() == old {
					c.owner.local = withAddr(c.owner.local, k.addr)
				}
			}
		}
	}
	return k.addr
}

// deviceOf gives the interface that has an address.
func (k *Kernel) deviceOf(addr netip.Addr) device {
	switch {
	case addr == k.own():
		return eth0
	case addr.IsLoopback() && addr != everyoneOnLoopback:
		return lo
	}
	return 0
}

func (k *Kernel) isBroadcast(addr netip.Addr) bool {
	return addr == everyone || addr == everyoneOnLoopback || addr == netsim.Broadcast(k.own())
}

// A route is the way that a packet takes.
type route struct {
	from, to netip.Addr
	device   device
	// isLocal says that it is for one of the machine's own addresses, and isForAll that it is a broadcast or a multicast.
	isLocal, isForAll bool
}

// route chooses what the sender has left open: its own address, and the interface.
func (k *Kernel) route(from, to netip.Addr, through device) (route, Errno) {
	if to.Is6() {
		if to != loopback6 && to != any6 {
			k.warn("it tried to reach an IPv6 address, and the only one that the lab has is ::1")
			return route{}, unix.ENETUNREACH
		}
		return route{from: loopback6, to: loopback6, device: lo, isLocal: true}, 0
	}
	hasSource := from.Is4() && from != any4
	switch {
	case hasSource && (from.IsMulticast() || from == everyone):
		return route{}, unix.EINVAL
	case hasSource && k.deviceOf(from) == 0:
		return route{}, unix.ENETUNREACH
	case through > eth0 || through < 0:
		return route{}, unix.ENODEV
	case to == any4 && hasSource:
		return route{from: from, to: from, device: lo, isLocal: true}, 0
	case to == any4:
		to = loopback4
	}
	r := route{from: from, to: to, device: k.deviceOf(to), isForAll: to.IsMulticast() || k.isBroadcast(to)}
	r.isLocal = r.device != 0
	switch {
	case r.isLocal:
	case through != 0:
		r.device = through
	case hasSource && (to.IsMulticast() || to == everyone):
		r.device = k.deviceOf(from)
	case to == everyoneOnLoopback:
		r.device = lo
	default:
		r.device = eth0
	}
	switch {
	case hasSource && from.IsLoopback() && r.device == eth0 && !r.isLocal:
		return route{}, unix.EINVAL
	case hasSource:
	case r.device == lo && to.IsLoopback():
		r.from = loopback4
	default:
		r.from = k.own()
	}
	return r, 0
}
