//go:build linux

package gosim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"image"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/crash"
)

const (
	// WindowPath is the one Unix socket that a program can connect to. It leads to its [Window].
	WindowPath = "/treadlab/window"
	// maxToWindow bounds what a program sends there without a rest.
	maxToWindow = 256 << 20
	// lookAhead is how far a copy's clock may run on while it finishes what it is doing.
	lookAhead = 5 * time.Second
)

// A Window is the other end of an Ebitengine game's connection to its host.
type Window interface {
	// Connected gives the size that the game has asked for.
	Connected(own image.Point)
	// Heard takes all that the game has written in one turn.
	Heard(data []byte)
	// Close is called when the process has ended.
	Close()
}

// passToWindow comes at the end of a turn.
func (p *Process) passToWindow() {
	if s := p.window; s != nil && len(s.written) > 0 {
		written := s.written
		if s.written = written[:0]; cap(written) > 1<<20 {
			s.written = nil
		}
		p.Window.Heard(written)
	}
}

// Tell writes to the program's end of its window's connection.
func (p *Process) Tell(data []byte) {
	if p.window != nil {
		p.window.tell(message{op: opData, data: data})
		p.wake()
	}
}

// After gives the lab's time once so much has passed on the program's clock.
func (p *Process) After(d time.Duration) time.Duration {
	return p.Clock.reaches(p.Clock.read(p.Network.Now()) + int64(d))
}

// A look is the lab's time with a copy of the process. The copy has no network, and what it prints is not the program's.
type look struct {
	*Process
	news       []byte
	now, until int64 // on its clock
	output     []byte
	gone       bool
}

// Look forks the process, lets talk exchange bytes with the copy's end of the window's connection, and ends the copy.
func (p *Process) Look(talk func(exchange func([]byte) ([]byte, error)) error) error {
	if p.window == nil || p.ended {
		return errors.New("its window has closed")
	}
	l := &look{Process: p, news: bytes.Clone(p.window.outbox), now: p.Clock.read(p.Network.Now())}
	if p.Frozen() {
		l.now = 0 // its clock stays where it is
	}
	l.until = p.Clock.read(p.Network.Now()) + int64(lookAhead)
	p.send(message{op: opLook}.appendTo(nil))
	m, err := p.read()
	if err != nil || m.op != opCopied {
		return fmt.Errorf("cannot copy its process: %w", cmp.Or(err, error(syscall.Errno(m.b))))
	}
	p.copy.Store(m.a)
	defer p.copy.Store(0)
	err = talk(l.exchange)
	if !l.gone {
		p.send(message{op: opSignal, a: int64(syscall.SIGKILL)}.appendTo(nil))
		_, _, _ = l.listen() // it ends with the copy
	}
	return err
}

func (l *look) exchange(data []byte) ([]byte, error) {
	if len(data) > 0 {
		l.news = message{op: opData, slot: l.window.slot, data: data}.appendTo(l.news)
	}
	for {
		l.send(message{op: opRun, a: l.now}.appendTo(l.news))
		l.news = nil
		written, deadline, err := l.listen()
		switch {
		case err != nil || len(written) > 0:
			return written, err
		case deadline == 0 || deadline > l.until:
			return nil, errors.New("its Update or Draw is waiting for the network or for input, so it can draw no frame now")
		}
		l.now = deadline
	}
}

// listen reads until the copy is at rest.
func (l *look) listen() (written []byte, deadline int64, err error) {
	l.turns.Add(1)
	defer l.turns.Add(1)
	for {
		m, err := l.read()
		switch {
		case err != nil || m.op == opCopyEnded:
			l.gone = true
			cause := errors.New("it crashed while it drew")
			if l.hung.Swap(false) {
				cause = fmt.Errorf("it has not finished drawing in %v", HangAfter)
			}
			return nil, 0, fmt.Errorf("%w%s", cause, crash.GoTrace(string(l.output)))
		case m.op == opRest:
			return written, m.a, nil
		case l.isToWindow(m) && len(written) < maxToWindow:
			written = append(written, m.payload()...)
		case m.op == opOutput:
			l.output = append(l.output[max(len(l.output)-1<<20, 0):], m.data...)
		case m.op == opLookup || m.op >= 0:
			l.send(message{b: int32(unix.ENETDOWN)}.appendTo(nil))
		}
	}
}
