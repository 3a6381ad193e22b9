package main

import (
	"fmt"
	"hash/crc32"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

const anyPort = -1

type option struct {
	name          string
	level, number int
}

func (o option) String() string { return o.name }

var (
	reuseAddr      = option{"SO_REUSEADDR", unix.SOL_SOCKET, unix.SO_REUSEADDR}
	reusePort      = option{"SO_REUSEPORT", unix.SOL_SOCKET, unix.SO_REUSEPORT}
	mayBroadcast   = option{"SO_BROADCAST", unix.SOL_SOCKET, unix.SO_BROADCAST}
	wantsInfo      = option{"IP_PKTINFO", unix.IPPROTO_IP, unix.IP_PKTINFO}
	wantsTTL       = option{"IP_RECVTTL", unix.IPPROTO_IP, unix.IP_RECVTTL}
	wantsTOS       = option{"IP_RECVTOS", unix.IPPROTO_IP, unix.IP_RECVTOS}
	multicastLoop  = option{"IP_MULTICAST_LOOP", unix.IPPROTO_IP, unix.IP_MULTICAST_LOOP}
	multicastAll   = option{"IP_MULTICAST_ALL", unix.IPPROTO_IP, unix.IP_MULTICAST_ALL}
	v6Only         = option{"IPV6_V6ONLY", unix.IPPROTO_IPV6, unix.IPV6_V6ONLY}
	wantsInfo6     = option{"IPV6_RECVPKTINFO", unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO}
	multicastLoop6 = option{"IPV6_MULTICAST_LOOP", unix.IPPROTO_IPV6, unix.IPV6_MULTICAST_LOOP}
	noDelay        = option{"TCP_NODELAY", unix.IPPROTO_TCP, unix.TCP_NODELAY}
)

// noise is what is sent.
var noise = func() (b []byte) {
	for i := range 70_000 {
		b = append(b, byte(i*i>>3))
	}
	return b
}()

var buffer = make([]byte, 1<<17)

func (s *socket) step(name string, do func(h *host, fd int) any) {
	index := s.index
	s.steps = append(s.steps, step{s.host, fmt.Sprintf("#%d %s", index, name), func(h *host) string {
		if h.fds[index] == 0 {
			return "closed"
		}
		return fmt.Sprint(do(h, h.fds[index]))
	}})
}

func outcome(values ...any) any {
	if err := values[len(values)-1]; err != nil {
		return err
	}
	return values[:len(values)-1]
}

func (h *host) put(index, fd int) {
	if h.fds[index] != 0 {
		must(0, unix.Close(h.fds[index]))
	}
	h.fds[index] = fd
}

func closeAll(h *host) string {
	for index := range h.fds {
		h.put(index, 0)
	}
	if h.epoll != 0 {
		must(0, unix.Close(h.epoll))
	}
	h.epoll, h.lastSender = 0, netip.AddrPort{}
	return ""
}

func (s *socket) open(options []option) {
	family, kind, index := s.family, s.kind, s.index
	s.steps = append(s.steps, step{s.host, fmt.Sprintf("#%d socket(%d, %d) %v", index, family, kind, options), func(h *host) (result string) {
		h.enter()
		h.put(index, must(unix.Socket(family, kind|unix.SOCK_NONBLOCK, 0)))
		for _, o := range options {
			result += fmt.Sprint(outcome(unix.SetsockoptInt(h.fds[index], o.level, o.number, 1)))
		}
		return result
	}})
}

func (s *socket) close() {
	index := s.index
	s.step("close", func(h *host, _ int) any { h.put(index, 0); return "" })
}

func (s *socket) abort() {
	s.step("SO_LINGER 0", func(_ *host, fd int) any {
		return unix.SetsockoptLinger(fd, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
	})
	s.close()
}

func (s *socket) dup() {
	index := s.index
	s.step("dup, and close the first", func(h *host, fd int) any {
		if h.epoll != 0 { // or it would watch the socket under a number that differs between the two
			_ = unix.EpollCtl(h.epoll, unix.EPOLL_CTL_DEL, fd, nil)
		}
		h.put(index, must(unix.Dup(fd)))
		return outcome(unix.FcntlInt(uintptr(h.fds[index]), unix.F_GETFL, 0))
	})
}

// A destination is an address and one of the sequence's ports, or else nowhere or lastSender.
type destination struct {
	addr netip.Addr
	port int
}

var nowhere, lastSender = destination{}, destination{port: 1}

func to(addr netip.Addr, port int) destination { return destination{addr, port} }

func (d destination) String() string {
	if d == nowhere {
		return "nowhere"
	} else if d == lastSender {
		return "the last sender"
	}
	return fmt.Sprint(d.addr, " port ", d.port)
}

func (h *host) sockaddr(family int, d destination) unix.Sockaddr {
	addr, port := d.addr, h.port+d.port
	switch {
	case d == lastSender && h.lastSender.IsValid():
		addr, port = h.lastSender.Addr().Unmap(), int(h.lastSender.Port())
	case !addr.IsValid():
		return nil
	case d.port == anyPort:
		port = 0
	}
	if family == unix.AF_INET && addr.Is4() {
		return &unix.SockaddrInet4{Addr: addr.As4(), Port: port}
	}
	return &unix.SockaddrInet6{Addr: addr.As16(), Port: port}
}

func addrPort(addr unix.Sockaddr) netip.AddrPort {
	switch a := addr.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr), uint16(a.Port))
	}
	return netip.AddrPort{}
}

// show leaves out which port a kernel has chosen.
func (h *host) show(addr unix.Sockaddr, err error) string {
	switch at := addrPort(addr); {
	case err != nil:
		return err.Error()
	case !at.IsValid():
		return "nobody"
	case at.Port() == 0:
		return fmt.Sprint(at.Addr(), " no port")
	case at.Port() >= 32768:
		return fmt.Sprint(at.Addr(), " some port")
	default:
		return fmt.Sprint(at.Addr(), " port ", int(at.Port())-h.port)
	}
}

func (s *socket) bind(addr netip.Addr, port int) {
	family := s.family
	s.step(fmt.Sprint("bind ", to(addr, port)), func(h *host, fd int) any { return unix.Bind(fd, h.sockaddr(family, to(addr, port))) })
}

func (s *socket) connect(d destination) {
	family := s.family
	s.step(fmt.Sprint("connect ", d), func(h *host, fd int) any {
		if d != nowhere {
			return unix.Connect(fd, h.sockaddr(family, d))
		}
		var unspecified unix.RawSockaddrInet6
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(fd), uintptr(unsafe.Pointer(&unspecified)), unsafe.Sizeof(unspecified))
		return errno
	})
}

func (s *socket) listen() { s.step("listen", func(_ *host, fd int) any { return unix.Listen(fd, 64) }) }

func (s *socket) accept(as *socket) {
	index := as.index
	s.step(fmt.Sprint("accept as #", index), func(h *host, fd int) any {
		accepted, from, err := unix.Accept4(fd, unix.SOCK_NONBLOCK)
		if err == nil {
			h.put(index, accepted)
		}
		return h.show(from, err)
	})
}

func (s *socket) shutDown() {
	how := pick(s.maker, unix.SHUT_WR, unix.SHUT_WR, unix.SHUT_RD, unix.SHUT_RDWR)
	s.step(fmt.Sprint("shutdown ", how), func(_ *host, fd int) any { return unix.Shutdown(fd, how) })
}

// send keeps to sizes at which no buffer fills, since how much one holds depends on the kernel's build.
func (s *socket) send(d destination) {
	family, size, start, way := s.family, pick(s.maker, 1, 5, 5, 40, 40, 1400, 3000), s.IntN(256), s.IntN(3)
	if s.kind == unix.SOCK_DGRAM && s.oneIn(10) {
		size = pick(s.maker, 0, 0, 65600)
	}
	var from netip.Addr
	if s.kind == unix.SOCK_DGRAM && s.oneIn(10) {
		from = pick(s.maker, addrOf(s.host), loopback, anywhere)
	}
	s.step(fmt.Sprintf("send %d to %v from %v, way %d", size, d, from, way), func(h *host, fd int) any {
		data, addr := noise[start:start+size], h.sockaddr(family, d)
		switch {
		case from.IsValid() && size > 0:
			return outcome(unix.SendmsgN(fd, data, unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: from.As4()}), addr, 0))
		case way == 0 && addr == nil:
			return outcome(unix.Write(fd, data))
		case way == 1 && addr != nil:
			return unix.Sendto(fd, data, 0, addr)
		}
		return outcome(unix.SendmsgBuffers(fd, [][]byte{data[:size/2], data[size/2:]}, nil, addr, unix.MSG_NOSIGNAL))
	})
}

func (s *socket) receive() {
	size, flags, room := pick(s.maker, 3, 100, 9000, 9000), pick(s.maker, 0, 0, 0, 0, unix.MSG_PEEK, unix.MSG_TRUNC), pick(s.maker, 0, 24, 40, 200, 200, 200)
	if s.oneIn(3) {
		s.step(fmt.Sprint("read ", size), func(_ *host, fd int) any {
			n, err := unix.Read(fd, buffer[:size])
			return outcome(n, crc32.ChecksumIEEE(buffer[:max(n, 0)]), err)
		})
		return
	}
	s.step(fmt.Sprintf("receive %d, flags %#x, control %d", size, flags, room), func(h *host, fd int) any { return h.receive(fd, size, flags, room) })
}

func (h *host) receive(fd, size, flags, room int) any {
	control := make([]byte, room)
	clear(buffer[:min(size, 9000)])
	n, controlSize, got, from, err := unix.RecvmsgBuffers(fd, [][]byte{buffer[:size/3], buffer[size/3 : size]}, control, flags)
	if err != nil {
		return err
	}
	if from != nil {
		h.lastSender = addrPort(from)
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlSize])
	for _, m := range messages { // the index of eth0 depends on what other interfaces a kernel makes
		if at := map[int32]int{unix.IP_PKTINFO: 1, unix.IPV6_PKTINFO: 17}[m.Header.Type] - 1; at >= 0 && at < len(m.Data) && int(m.Data[at]) == h.eth0 {
			m.Data[at] = 2
		}
	}
	return fmt.Sprint(n, crc32.ChecksumIEEE(buffer[:min(n, size)]), " from ", h.show(from, nil), " flags ", got, messages, err)
}

func (s *socket) drain() {
	isStream := s.kind == unix.SOCK_STREAM
	s.step("drain", func(h *host, fd int) any {
		var all []any
		for len(all) < 3 || !isStream && all[len(all)-1] != unix.EAGAIN {
			all = append(all, h.receive(fd, len(buffer), 0, 200))
		}
		return all
	})
}

func (s *socket) names() {
	s.step("names", func(h *host, fd int) any { return h.show(unix.Getsockname(fd)) + ", " + h.show(unix.Getpeername(fd)) })
}

func (s *socket) poll() {
	s.step("poll", func(_ *host, fd int) any {
		fds := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN | unix.POLLOUT | unix.POLLRDHUP}}
		must(unix.Poll(fds, 0))
		return fmt.Sprintf("%#x", fds[0].Revents)
	})
}

func (s *socket) pendingError() {
	s.step("SO_ERROR", func(_ *host, fd int) any {
		return unix.Errno(must(unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_ERROR)))
	})
}

func (s *socket) unread() {
	s.step("FIONREAD", func(_ *host, fd int) any { return outcome(unix.IoctlGetUint32(fd, unix.SIOCINQ)) })
}

func (s *socket) set(o option, value int) {
	s.step(fmt.Sprint(o, " = ", value), func(_ *host, fd int) any {
		return []any{unix.SetsockoptInt(fd, o.level, o.number, value), outcome(unix.GetsockoptInt(fd, o.level, o.number))}
	})
}

func (s *socket) anyOption() {
	s.set(pick(s.maker, noDelay, mayBroadcast, wantsInfo, wantsInfo6,
		option{"SO_KEEPALIVE", unix.SOL_SOCKET, unix.SO_KEEPALIVE}, option{"SO_SNDBUF", unix.SOL_SOCKET, unix.SO_SNDBUF},
		option{"TCP_KEEPCNT", unix.IPPROTO_TCP, unix.TCP_KEEPCNT}, option{"SO_TYPE", unix.SOL_SOCKET, unix.SO_TYPE},
		option{"SO_ACCEPTCONN", unix.SOL_SOCKET, unix.SO_ACCEPTCONN}), pick(s.maker, 100_000, 200_000))
}

func (s *socket) device() netip.Addr {
	return pick(s.maker, anywhere, anywhere, addrOf(s.host), addrOf(s.host), loopback, addrOf(s.IntN(hosts)))
}

func (s *socket) member(join bool, group netip.Addr) {
	name, on := unix.IP_DROP_MEMBERSHIP, s.device()
	if join {
		name = unix.IP_ADD_MEMBERSHIP
	}
	s.step(fmt.Sprintf("member of %v on %v: %v", group, on, join), func(_ *host, fd int) any {
		return unix.SetsockoptIPMreq(fd, unix.IPPROTO_IP, name, &unix.IPMreq{Multiaddr: group.As4(), Interface: on.As4()})
	})
}

func (s *socket) multicastThrough() {
	on := s.device()
	s.step(fmt.Sprint("IP_MULTICAST_IF ", on), func(_ *host, fd int) any {
		return unix.SetsockoptInet4Addr(fd, unix.IPPROTO_IP, unix.IP_MULTICAST_IF, on.As4())
	})
}

// watch asks for edges only of input. Linux has one of output whenever it frees a packet.
func (s *socket) watch() {
	const in, out = unix.EPOLLIN | unix.EPOLLRDHUP, unix.EPOLLOUT
	op, index := pick(s.maker, unix.EPOLL_CTL_ADD, unix.EPOLL_CTL_ADD, unix.EPOLL_CTL_ADD, unix.EPOLL_CTL_MOD, unix.EPOLL_CTL_DEL), s.index
	events := pick[uint32](s.maker, in, in|out, in|unix.EPOLLET, in|unix.EPOLLET, in|unix.EPOLLONESHOT, 0)
	s.step(fmt.Sprintf("epoll_ctl %d %#x", op, events), func(h *host, fd int) any {
		if h.epoll == 0 {
			h.epoll = must(unix.EpollCreate1(0))
		}
		return unix.EpollCtl(h.epoll, op, fd, &unix.EpollEvent{Events: events, Fd: int32(index)})
	})
}

func (s *socket) waitForEvents() {
	s.step("epoll_wait", func(h *host, _ int) any {
		var events [len(h.fds)]unix.EpollEvent
		var byIndex [len(h.fds)]uint32
		if h.epoll != 0 {
			for _, e := range events[:must(unix.EpollWait(h.epoll, events[:], 0))] {
				byIndex[e.Fd] = e.Events
			}
		}
		return fmt.Sprintf("%#x", byIndex)
	})
}
