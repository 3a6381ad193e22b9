package main

import (
	"net/netip"

	"golang.org/x/sys/unix"
)

// No sequence has more than about 50 steps, so that it ends before TCP's minute does.

var (
	anywhere, anywhere6 = netip.IPv4Unspecified(), netip.IPv6Unspecified()
	loopback, loopback2 = netip.MustParseAddr("127.0.0.1"), netip.MustParseAddr("127.0.0.2")
	everyone, subnet    = netip.MustParseAddr("255.255.255.255"), netip.MustParseAddr("198.18.0.255")
	group, group2       = netip.MustParseAddr("239.1.2.3"), netip.MustParseAddr("224.0.0.251")
)

// A socket is a place for one. What the maker knows of it is only what it has asked for.
type socket struct {
	*maker
	host, index  int
	family, kind int
	isOnIPv6     bool // it has been connected to ::1
}

func (m *maker) sockets(n, kind int) (all []*socket) {
	var used [hosts]int
	for range n {
		if host := pick(m, 0, 0, 0, 1, 1, 2); used[host] < sockets {
			all = append(all, &socket{m, host, used[host], pick(m, unix.AF_INET, unix.AF_INET, unix.AF_INET6), kind, false})
			used[host]++
		}
	}
	return all
}

// weighted makes one step, of those that follow their weights.
func (m *maker) weighted(choices ...choice) {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	roll := m.IntN(total)
	for _, c := range choices {
		if roll -= c.weight; roll < 0 {
			c.make()
			return
		}
	}
}

type choice struct {
	weight int
	make   func()
}

func (s *socket) wildcard() netip.Addr {
	if s.family == unix.AF_INET6 && !s.oneIn(8) {
		return anywhere6
	}
	return anywhere
}

func (s *socket) own() netip.Addr {
	if s.family == unix.AF_INET6 && s.oneIn(6) {
		return netip.IPv6Loopback()
	}
	return pick(s.maker, s.wildcard(), s.wildcard(), s.wildcard(), s.wildcard(), addrOf(s.host), addrOf(s.host), loopback, pick(s.maker, loopback2, addrOf(s.IntN(hosts))))
}

func (s *socket) other() netip.Addr {
	// What :: means as a destination depends on addresses that the socket once had.
	if own := s.own(); s.oneIn(3) && own != anywhere6 {
		return own
	}
	return addrOf(pick(s.maker, 0, 0, 0, 1, 1, 2))
}

func (s *socket) port() int { return pick(s.maker, 0, 0, 0, 0, 1, 1, 2) }

func (s *socket) portOrAny() int {
	return pick(s.maker, s.port(), s.port(), s.port(), s.port(), anyPort)
}

func (s *socket) options(oneIn int, among ...option) (chosen []option) {
	for _, o := range among {
		if s.oneIn(oneIn) {
			chosen = append(chosen, o)
		}
	}
	if s.family == unix.AF_INET6 && s.oneIn(6) {
		chosen = append(chosen, v6Only)
	}
	return chosen
}

// connectAnywhere does not lead a socket from ::1 back to IPv4, after which Linux gives it two addresses.
func (s *socket) connectAnywhere() {
	addr := s.other()
	if s.isOnIPv6 = s.isOnIPv6 || addr.Is6(); s.isOnIPv6 {
		addr = netip.IPv6Loopback()
	}
	s.connect(to(addr, s.port()))
}

// disconnect leaves IPv6 sockets alone, of whose old addresses Linux forgets only some.
func (s *socket) disconnect() {
	if s.family == unix.AF_INET {
		s.connect(nowhere)
	}
}

// look is any call that should change little.
func (s *socket) look() {
	s.weighted(choice{3, s.names}, choice{4, s.poll}, choice{1, s.pendingError}, choice{1, s.unread}, choice{1, s.dup}, choice{2, s.watch}, choice{3, s.waitForEvents}, choice{1, s.anyOption})
}

func (m *maker) udp() {
	all := m.sockets(2+m.IntN(4), unix.SOCK_DGRAM)
	open := func(s *socket) {
		if s.open(append(s.options(2, reuseAddr), s.options(4, wantsInfo, wantsInfo6, wantsTTL)...)); !m.oneIn(5) {
			s.bind(s.own(), s.portOrAny())
		}
	}
	for _, s := range all {
		open(s)
	}
	for range 10 + m.IntN(25) {
		s := pick(m, all...)
		m.weighted(
			choice{20, func() { s.send(to(s.other(), s.port())) }}, choice{6, func() { s.send(nowhere) }}, choice{5, func() { s.send(lastSender) }},
			choice{20, s.receive}, choice{14, s.look},
			choice{5, s.connectAnywhere}, choice{1, s.disconnect},
			choice{1, func() { s.bind(s.own(), s.portOrAny()) }}, choice{1, s.shutDown}, choice{1, s.close}, choice{1, func() { open(s) }},
		)
	}
	for _, s := range all {
		s.drain()
	}
}

func (m *maker) groups() {
	all := m.sockets(2+m.IntN(4), unix.SOCK_DGRAM)
	many := func() netip.Addr { return pick(m, group, group, group, group2, everyone, subnet) }
	// With SO_REUSEPORT, Linux may hand a multicast that only one socket wants to another, by a secret.
	share, narrow := reuseAddr, multicastAll
	if m.oneIn(4) {
		share, narrow = reusePort, wantsInfo
	}
	for _, s := range all {
		if share == reusePort {
			s.family = unix.AF_INET
		}
		s.open(append(s.options(2, wantsInfo, wantsInfo6), pick(m, share, share, share, reuseAddr), pick(m, mayBroadcast, mayBroadcast, mayBroadcast, wantsTOS)))
		if s.bind(pick(m, s.wildcard(), s.wildcard(), s.wildcard(), s.own(), many()), pick(m, 0, 0, 0, 0, 1, anyPort)); m.oneIn(2) {
			s.member(true, pick(m, group, group, group2))
		}
	}
	for range 8 + m.IntN(18) {
		s := pick(m, all...)
		m.weighted(
			choice{20, func() { s.send(to(many(), pick(m, 0, 0, 0, 1))) }}, choice{2, func() { s.send(nowhere) }}, choice{10, s.receive}, choice{3, s.look},
			choice{4, func() { s.member(true, many()) }}, choice{3, func() { s.member(false, many()) }}, choice{2, s.multicastThrough},
			choice{4, func() {
				s.set(pick(m, multicastLoop, multicastLoop, multicastLoop6, narrow, mayBroadcast, wantsInfo), m.IntN(2))
			}},
			choice{2, func() { s.connect(to(many(), 0)) }}, choice{1, s.close},
		)
	}
	for _, s := range all {
		s.drain()
	}
}

// sharing sends nothing, since Linux picks among sockets with SO_REUSEPORT by a secret.
func (m *maker) sharing() {
	kind := pick(m, unix.SOCK_STREAM, unix.SOCK_DGRAM)
	for range 5 + m.IntN(10) {
		s := &socket{m, 0, m.IntN(sockets), pick(m, unix.AF_INET, unix.AF_INET6), kind, false}
		s.open(s.options(2, reuseAddr, reusePort))
		if s.bind(s.own(), pick(m, 0, 0, 0, 1)); m.oneIn(2) {
			s.index = pick(m, s.index, m.IntN(sockets))
			s.listen()
		}
	}
}

func (m *maker) tcp() {
	socketAt := func(host, index int) *socket {
		return &socket{m, host, index, pick(m, unix.AF_INET, unix.AF_INET, unix.AF_INET6), unix.SOCK_STREAM, false}
	}
	server, accepted, client := socketAt(0, 0), socketAt(0, 1), socketAt(pick(m, 0, 1, 1), 2)
	serve := func() {
		server.open(server.options(2, reuseAddr, noDelay))
		server.bind(pick(m, server.wildcard(), server.wildcard(), server.own()), 0)
		server.listen()
	}
	target := func(s *socket) destination {
		return pick(m, to(addrOf(0), 0), to(addrOf(0), 0), to(addrOf(0), 0), to(s.other(), s.port()))
	}
	// No two dial from one port, since a syn that meets an old connection must wait for a timer.
	unused := []int{1, 2}
	dial := func(s *socket) {
		if s.open(s.options(3, reuseAddr, noDelay)); m.oneIn(5) && len(unused) > 0 {
			s.bind(s.own(), pick(m, unused[0], unused[0], anyPort))
			unused = unused[1:]
		}
		s.connect(target(s))
	}
	// A listener that has been shut down may connect, or not, by the release of Linux. So none tries.
	connect := func(s *socket) {
		if s != server {
			s.connect(target(s))
		}
	}
	serve()
	if dial(client); !m.oneIn(6) {
		server.accept(accepted)
	}
	accepted.family = server.family
	second := socketAt(m.IntN(hosts), 3)
	for limit := 15 + m.IntN(30); len(m.steps) < limit; {
		s := pick(m, client, client, client, client, accepted, accepted, accepted, accepted, server, second)
		m.weighted(
			choice{20, func() { s.send(nowhere) }}, choice{20, s.receive}, choice{20, s.look}, choice{6, s.shutDown}, choice{4, s.close}, choice{1, s.abort},
			choice{3, func() { connect(s) }}, choice{3, func() { dial(pick(m, second, second, client)) }}, choice{3, func() { server.accept(accepted) }},
			choice{1, serve}, choice{1, server.listen}, choice{1, func() { s.bind(s.own(), s.portOrAny()) }},
		)
	}
	client.drain()
	accepted.drain()
}
