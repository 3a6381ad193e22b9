//go:build linux

package gosim

import (
	"cmp"
	"errors"
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// maxToWindow bounds one message to a window.
const maxToWindow = 512 << 20

// These say what the bytes of an opWindow from the program are.
const (
	windowPart = iota
	_          // the end of a message
	windowQuestion
)

// A Window is the lab's side of an Ebitengine game. What they say to each other is in no digest or counter.
type Window interface {
	// Heard takes a message, and gives the answer if it asks for one.
	Heard(data []byte, asks bool) (answer []byte)
	// Close is called when the process has ended.
	Close()
}

func (p *Process) toWindow(m message) {
	switch p.unheard = append(p.unheard, m.data...); {
	case len(p.unheard) > maxToWindow:
		p.end(fmt.Errorf("it has drawn and loaded more than the limit of %d MiB at once", maxToWindow>>20))
	case m.a != windowPart:
		answer := p.Window.Heard(p.unheard, m.a == windowQuestion)
		if p.unheard = p.unheard[:0]; cap(p.unheard) > 4<<20 {
			p.unheard = nil
		}
		if m.a == windowQuestion {
			p.send(message{data: answer}.appendTo(nil))
		}
	}
}

// Tell sends a message from the program's window.
func (p *Process) Tell(data []byte) { p.post(message{op: opWindow, data: data}) }

// Look has a copy of the process tell the window all that the game has drawn.
func (p *Process) Look() error {
	_, err := p.inCopy(screenSubject, "its Ebitengine crashed as it drew the frame", "its Ebitengine has not drawn the frame")
	return err
}

// inCopy forks the process, and gives what the copy prints. The copy has no network.
func (p *Process) inCopy(s subject, crashed, late string) (string, error) {
	p.send(message{op: opLook, a: int64(s)}.appendTo(nil))
	m, err := p.read()
	if err != nil || m.op != opCopied {
		return "", fmt.Errorf("cannot copy its process: %w", cmp.Or(err, error(syscall.Errno(m.b))))
	}
	p.copy.Store(m.a)
	defer p.copy.Store(0)
	p.turns.Add(1)
	defer p.endTurn()
	var output []byte
	for m, err = p.read(); err == nil && m.op != opCopyEnded; m, err = p.read() {
		switch {
		case m.op == opWindow:
			p.toWindow(m)
		case m.op == opOutput:
			output = append(output[max(len(output)-maxPerTurn, 0):], m.data...)
		case m.op == opLookup || m.op >= 0 || m.op == opFile && m.b != 0: // from a finalizer
			p.send(message{b: int32(unix.ENETDOWN)}.appendTo(nil))
		}
	}
	cause := errors.New(crashed)
	if p.hung.Swap(false) {
		cause = fmt.Errorf("%s in %v", late, virtual.HangAfter)
	} else if err == nil && m.a == 0 {
		return string(output), nil
	}
	return "", fmt.Errorf("%w%s", cause, crash.GoTrace(string(output)))
}
