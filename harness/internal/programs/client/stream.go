package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// A stream is a TCP connection that reads and writes whenever the network runs, whatever the script is doing.
// But for openStream and Read, it may be used only within Network.Do.
type stream struct {
	client  *Client
	socket  socket
	timer   *netsim.Timer
	in, out bytes.Buffer
	// ended says why no more will come, and broken why no more can go.
	ended, broken error
	// arrived, if set, is called when there is more in.
	arrived func()
	// deadline is that of Read.
	deadline          time.Duration
	isOpen, isClosing bool
}

func (c *Client) openStream(to netip.AddrPort, deadline time.Duration) (s *stream, err error) {
	s = &stream{client: c, deadline: deadline}
	sim := c.lab.Network.Sim()
	c.lab.Network.Do(func() {
		s.timer = sim.NewTimer(s.pump) // since the kernel must not be called from within itself
		s.socket, s.ended = c.dial(to, true, func() { s.timer.Reset(sim.Now()) })
	})
	if err = c.await(deadline, func() bool { return s.isOpen || s.ended != nil }); errors.Is(err, errLate) {
		err = fmt.Errorf("%w with no answer to its attempt to connect", err)
	}
	c.lab.Network.Do(func() {
		if err == nil && !s.isOpen {
			err = s.ended
		}
		if err != nil {
			s.close()
		}
	})
	return s, err
}

func (s *stream) pump() {
	if s.socket != nil && !s.isOpen && s.ended == nil {
		s.isOpen, s.ended = s.socket.opened()
	}
	for s.socket != nil && s.isOpen && s.ended == nil && s.in.Len() <= maxHeld {
		data, err := s.socket.read()
		if errors.Is(err, errWait) {
			break
		}
		s.in.Write(data)
		s.ended = err
	}
	if s.arrived != nil {
		s.arrived()
	}
	s.flush()
}

func (s *stream) flush() {
	for s.socket != nil && s.isOpen && s.broken == nil && s.out.Len() > 0 {
		n, err := s.socket.write(s.out.Bytes())
		if errors.Is(err, errWait) {
			return
		}
		s.out.Next(n)
		s.broken = err
	}
	if s.isClosing && s.socket != nil {
		s.socket.close()
		s.socket = nil
	}
}

func (s *stream) send(data []byte) error {
	if s.out.Len()+len(data) > maxHeld {
		return fmt.Errorf("more than the limit of %d MiB would wait to be sent", maxHeld>>20)
	}
	s.out.Write(data)
	if s.flush(); s.broken != nil && s.ended != nil && !errors.Is(s.ended, io.EOF) {
		return s.ended // which says more than "broken pipe"
	}
	return s.broken
}

// close ends it once all has been sent.
func (s *stream) close() {
	s.isClosing = true
	s.flush()
}

// Read lets time pass until there is something to read.
func (s *stream) Read(into []byte) (n int, err error) {
	late := s.client.await(s.deadline, func() bool {
		if n, _ = s.in.Read(into); n == 0 { // its one error is that it is empty
			s.pump()
			n, _ = s.in.Read(into)
		}
		if n == 0 {
			err = s.ended
		}
		return n > 0 || err != nil
	})
	return n, cmp.Or(late, err)
}
