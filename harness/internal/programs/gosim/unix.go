//go:build linux

package gosim

import (
	"bytes"
	"image"
	"net/netip"

	"golang.org/x/sys/unix"
)

// A windowSocket crosses no network, so what it carries is in no digest or counter.
type windowSocket struct {
	socketBase
	written []byte
}

func (s *windowSocket) call(m message) (int, []byte, unix.Errno) {
	p := s.process
	switch {
	case m.op == unix.SYS_GETSOCKNAME, m.op == unix.SYS_GETPEERNAME:
		return 0, le.AppendUint16(nil, unix.AF_UNIX), 0
	case m.op == unix.SYS_SETSOCKOPT:
		return 0, nil, 0
	case m.op != unix.SYS_CONNECT || p.window != nil || !bytes.Contains(m.data, []byte(WindowPath)):
		p.refuse("use a Unix socket")
		return 0, nil, unix.ENOENT
	}
	p.window = s
	s.tell(message{op: opState, a: 1 << 62})
	p.Window.Connected(image.Pt(int(m.a), int(m.b)))
	return 0, nil, 0
}

func (s *windowSocket) send(_ netip.AddrPort, data []byte) { s.written = append(s.written, data...) }
func (*windowSocket) took(int)                             {}

func (s *windowSocket) close() {
	if s.process.window == s {
		s.process.window = nil
	}
}

func (p *Process) isToWindow(m message) bool {
	return m.op == opSend && p.window != nil && m.slot == p.window.slot
}

// payload is the bytes of an opSend.
func (m message) payload() []byte { return m.data[addrSize:] }
