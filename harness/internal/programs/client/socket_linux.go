package client

import (
	"encoding/binary"
	"fmt"
	"io"
	"net/netip"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/netsim"
)

type kernelSocket struct {
	kernel.Socket
	to     kernel.Sockaddr
	stream bool
}

func newDialer(sim *netsim.Network, host *netsim.Host, seed uint64, warn func(string)) (dialer, error) {
	k := kernel.New(sim, host, seed, warn)
	return func(to netip.AddrPort, stream bool, changed func()) (socket, error) {
		s, kind := &kernelSocket{to: make(kernel.Sockaddr, unix.SizeofSockaddrInet4), stream: stream}, unix.SOCK_DGRAM
		binary.LittleEndian.PutUint16(s.to, unix.AF_INET)
		binary.BigEndian.PutUint16(s.to[2:], to.Port())
		if copy(s.to[4:], to.Addr().AsSlice()); stream {
			kind = unix.SOCK_STREAM
		}
		s.Socket, _ = k.Open(unix.AF_INET, kind, 0) // it has both kinds
		if stream {
			_ = s.SetOption(kernel.Option{Level: unix.IPPROTO_TCP, Name: unix.TCP_NODELAY}, []byte{1, 0, 0, 0}) // as browsers and Go do
		}
		s.Watch(func(kernel.Events) { changed() })
		_, err := s.opened()
		return s, err
	}, nil
}

func (s *kernelSocket) opened() (bool, error) {
	errno := s.Connect(s.to)
	if errno == unix.EINPROGRESS || errno == unix.EALREADY {
		return false, nil
	}
	return errno == 0, errorOf(errno)
}

func (s *kernelSocket) read() ([]byte, error) {
	m, n, errno := s.Receive(1<<20, 0, unix.MSG_DONTWAIT)
	if s.stream && n == 0 && errno == 0 {
		return nil, io.EOF
	}
	return m.Data, errorOf(errno)
}

func (s *kernelSocket) write(data []byte) (int, error) {
	n, errno := s.Send(kernel.Message{Data: data, Flags: unix.MSG_DONTWAIT})
	return n, errorOf(errno)
}

func (s *kernelSocket) close() { s.Close() }

func errorOf(errno kernel.Errno) error {
	switch errno {
	case 0:
		return nil
	case unix.EAGAIN:
		return errWait
	case unix.ECONNREFUSED:
		return fmt.Errorf("%w: nothing listens on that port. If the server is still starting, wait for it with wait_output", errno)
	default:
		return errno
	}
}
