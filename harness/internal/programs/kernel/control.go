//go:build linux

package kernel

import (
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"
)

// control gives the control messages that the socket wants with a datagram, cut to a size.
func (s *datagramSocket) control(d *datagram, size int) (control []byte, isCut bool) {
	add := func(wanted Option, kind int, value func() []byte) {
		if !s.isOn(wanted) {
			return
		}
		data, room := value(), size-len(control)
		isCut = isCut || room < unix.CmsgLen(len(data))
		if room >= unix.SizeofCmsghdr {
			length := min(unix.CmsgLen(len(data)), room)
			whole := slices.Concat(le.AppendUint64(nil, uint64(length)), number(wanted.Level), number(kind), data, make([]byte, 8))
			control = append(control, whole[:min(unix.CmsgSpace(len(data)), room)]...)
		}
	}
	to := d.to.Addr()
	add(wantsInfo6, unix.IPV6_PKTINFO, func() []byte { ip := to.As16(); return append(ip[:], number(int(d.notedDevice()))...) })
	if to.Is6() {
		add(wantsHops, unix.IPV6_HOPLIMIT, func() []byte { return number(64) })
		add(wantsTClass, unix.IPV6_TCLASS, func() []byte { return number(0) })
		return control, isCut
	}
	add(wantsInfo, unix.IP_PKTINFO, func() []byte {
		return slices.Concat(number(int(d.notedDevice())), s.replyAddr(d).AsSlice(), to.AsSlice())
	})
	add(wantsTTL, unix.IP_TTL, func() []byte {
		if to.IsMulticast() {
			return number(1)
		}
		return number(64)
	})
	add(wantsTOS, unix.IP_TOS, func() []byte { return []byte{0} })
	return control, isCut
}

func (d *datagram) notedDevice() device {
	if d.isNoted || d.to.Addr().Is6() {
		return d.device
	}
	return 0
}

// replyAddr is the machine's own address for an answer to a datagram.
func (k *Kernel) replyAddr(d *datagram) netip.Addr {
	switch {
	case !d.isNoted:
		return any4
	case k.deviceOf(d.to.Addr()) != 0:
		return d.to.Addr()
	case d.from.Addr().IsLoopback():
		return loopback4
	}
	return k.own()
}

// readControl gives the source and the interface that a sender's control messages ask for.
func (s *datagramSocket) readControl(control []byte) (from netip.Addr, through device, errno Errno) {
	if len(control) < unix.SizeofCmsghdr {
		return from, 0, 0
	}
	messages, err := unix.ParseSocketControlMessage(control)
	if err != nil {
		return from, 0, unix.EINVAL
	}
	for _, m := range messages {
		switch o := (Option{int(m.Header.Level), int(m.Header.Type)}); {
		case o == wantsInfo && len(m.Data) == unix.SizeofInet4Pktinfo:
			from, through = netip.AddrFrom4([4]byte(m.Data[4:])), device(le.Uint32(m.Data))
		case o == Option{unix.IPPROTO_IPV6, unix.IPV6_PKTINFO} && len(m.Data) >= unix.SizeofInet6Pktinfo:
			from, through = netip.AddrFrom16([16]byte(m.Data)).Unmap(), device(le.Uint32(m.Data[16:]))
		case o == Option{unix.IPPROTO_IP, unix.IP_TOS}, o == Option{unix.IPPROTO_IPV6, unix.IPV6_TCLASS}:
			if slices.ContainsFunc(m.Data, func(b byte) bool { return b != 0 }) {
				s.warn("it gave a datagram an ECN or a type of service, which the lab's packets do not carry")
			}
		default:
			s.warn("it sent control message %d of level %d, which has no effect in virtual time", o.Name, o.Level)
		}
	}
	return from, through, 0
}
