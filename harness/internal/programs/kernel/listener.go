//go:build linux

package kernel

import (
	"maps"
	"net/netip"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/internal/tcp"
)

// maxBacklog is Linux's somaxconn.
const maxBacklog = 4096

// A listener is the part of a stream that completes handshakes, whether or not anyone calls Accept.
type listener struct {
	listening      bool
	backlog        int
	opening, ready []*stream
}

func (s *stream) Listen(backlog int) Errno {
	switch {
	case s.phase != unconnected || s.hasDialled:
		return unix.EINVAL
	case s.claim != nil && !s.listening && s.conflicts(s.claim):
		return unix.EADDRINUSE
	}
	errno := s.needPort()
	s.listening, s.backlog = errno == 0, int(min(uint32(backlog), maxBacklog))
	s.hasListened = s.hasListened || s.listening
	return errno
}

func (k *Kernel) incoming(at tcp.Ends, open func(tcp.Options) *tcp.Conn) (listening bool) {
	local := at.Local
	if own := k.own(); !local.Addr().IsValid() {
		local = withAddr(local, own)
	}
	found := k.lookUp(at.Remote, local, true)
	if found == nil {
		return false
	}
	l := found.stream
	if len(l.ready) > l.backlog || len(l.opening) > maxBacklog {
		k.warn("TCP port %d has more connections waiting than its backlog of %d, so it ignores new ones", local.Port(), l.backlog)
		return true
	}
	s := k.newStream(l.family)
	s.options, s.parent, s.phase = maps.Clone(l.options), l, connected
	s.local, s.remote, s.keepsAddr = local, at.Remote, l.keepsAddr
	l.opening = append(l.opening, s)
	s.attach(open(s.connOptions()))
	return true
}

// opened is called when a handshake has succeeded or failed.
func (l *stream) opened(s *stream) {
	l.opening, s.parent = slices.DeleteFunc(l.opening, func(other *stream) bool { return other == s }), nil
	if s.conn.Established() {
		l.ready = append(l.ready, s)
		l.notify(readable)
	}
}

func (s *stream) Accept() (Socket, Sockaddr, Errno) {
	switch {
	case !s.listening:
		return nil, nil, unix.EINVAL
	case len(s.ready) == 0:
		return nil, nil, unix.EAGAIN
	}
	accepted := s.ready[0]
	s.ready = s.ready[1:]
	return accepted, sockaddr(s.family, accepted.remote), 0
}

// stopListening resets the connections that were never accepted.
func (s *stream) stopListening() {
	waiting := slices.Concat(s.opening, s.ready)
	s.listener = listener{}
	for _, w := range waiting {
		w.parent = nil
		w.conn.Abort()
	}
}

func (r route) ends(port uint16, to netip.AddrPort) tcp.Ends {
	if r.isLocal {
		return tcp.Ends{Local: netip.AddrPortFrom(r.from, port), Remote: to}
	}
	return tcp.Ends{Local: netip.AddrPortFrom(netip.Addr{}, port), Remote: to}
}
