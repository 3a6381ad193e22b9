//go:build linux

package gosim

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

const (
	maxSockets = 4096
	// maxOffer bounds the bytes, and maxOffers the datagrams, that a program is given before it asks.
	maxOffer, maxOffers = 256 << 10, 64
)

// descriptors are a process's sockets and epolls, by slot. The first slot stands for standard input, and is nil.
//
// To ask the lab takes far longer than a system call. So the program gets a copy of what it could read, and
// is told how much it could send. It answers such calls by itself, and the lab makes them when it hears of them.
type descriptors struct {
	slots []*descriptor
	news  []*descriptor // those of which the program's picture may be out of date
	// unwoken are those whose waiters are to be woken at the next turn.
	unwoken []*descriptor
}

type descriptor struct {
	slot   int
	file   kernel.File
	socket kernel.Socket // nil for an epoll
	// offered counts the datagrams, or the bytes of a stream, of which the program has copies.
	offered           int
	isStream, hasNews bool
	state             stateBits // for the next opState
}

// stateBits are the b of an opState.
type stateBits int32

const (
	isDrained stateBits = 1 << iota // once its copies are used up, a read would wait
	isWoken
	isStale // its copies are no longer what a read would give
)

func (p *Process) open(file kernel.File) (slot int) {
	d := &descriptor{slot: 1 + slices.Index(p.slots[1:], nil), file: file}
	if d.slot == 0 {
		d.slot, p.slots = len(p.slots), append(p.slots, nil)
	}
	if d.socket, _ = file.(kernel.Socket); d.socket != nil {
		kind, _ := d.socket.Option(kernel.Option{Level: unix.SOL_SOCKET, Name: unix.SO_TYPE})
		d.isStream = le.Uint32(kind) == unix.SOCK_STREAM
	}
	p.slots[d.slot] = d
	file.Watch(func(woken kernel.Events) {
		if p.touch(d); woken != 0 {
			d.state |= isWoken
			p.Wake()
		}
	})
	return d.slot
}

func (p *Process) isFull() bool {
	full := len(p.slots) > maxSockets && !slices.Contains(p.slots[1:], nil)
	if full {
		p.Owner.Warn(fmt.Sprintf("it has reached the limit of %d open sockets", maxSockets))
	}
	return full
}

func (p *Process) at(slot int) *descriptor {
	if slot > 0 && slot < len(p.slots) {
		return p.slots[slot]
	}
	return nil
}

func (p *Process) close(d *descriptor) {
	p.slots[d.slot] = nil
	d.file.Close()
}

func (p *Process) closeAll() {
	for _, d := range p.slots {
		if d != nil {
			p.close(d)
		}
	}
}

func (p *Process) touch(d *descriptor) {
	if !d.hasNews {
		d.hasNews, p.news = true, append(p.news, d)
	}
}

// withdraw takes back the copies that the program has.
func (d *descriptor) withdraw() { d.offered, d.state = 0, d.state|isStale }

// appendNews brings the program's picture up to date. Those who wait are woken only at
// the start of a turn, so that time passes while a program talks to itself.
func (p *Process) appendNews(batch []byte, mayWake bool) []byte {
	for _, d := range p.news {
		if d.hasNews = false; p.slots[d.slot] != d {
			continue
		}
		if d.state&isWoken != 0 && !mayWake {
			p.unwoken, d.state = append(p.unwoken, d), d.state&^isWoken
		}
		batch = d.appendNews(batch)
	}
	p.news = p.news[:0]
	return batch
}

// beginTurn gives the news of the time since the last one.
func (p *Process) beginTurn(batch []byte) []byte {
	for _, d := range p.unwoken {
		d.state |= isWoken
		p.touch(d)
	}
	p.unwoken = p.unwoken[:0]
	return p.appendNews(batch, true)
}

func (d *descriptor) appendNews(batch []byte) []byte {
	state := message{op: opState, slot: d.slot}
	if d.socket == nil {
		if d.file.(*kernel.Epoll).IsIdle() {
			d.state |= isDrained
		}
	} else {
		if d.offered > 0 {
			if _, errno := d.socket.Foresee(0); errno != 0 {
				d.withdraw()
			}
		}
		if d.state&isStale != 0 {
			batch, d.state = message{op: opState, slot: d.slot, b: int32(isStale)}.appendTo(batch), d.state&^isStale
		}
		batch, state.a = d.offer(batch), int64(d.socket.Room())
	}
	state.b, d.state = int32(d.state), 0
	return state.appendTo(batch)
}

func (d *descriptor) offer(batch []byte) []byte {
	for {
		next, errno := d.socket.Foresee(d.offered)
		switch {
		case errno == unix.EAGAIN:
			d.state |= isDrained
			return batch
		case errno != 0, d.offered >= maxOffer, !d.isStream && d.offered >= maxOffers:
			return batch
		case d.isStream:
			next.Data = next.Data[:min(len(next.Data), maxOffer-d.offered)]
			batch, d.offered = message{op: opData, slot: d.slot, data: next.Data}.appendTo(batch), d.offered+len(next.Data)
		default:
			batch, d.offered = message{op: opData, slot: d.slot}.appendWith(batch, next), d.offered+1
		}
	}
}

// catchUp makes a call that the program has answered by itself.
func (p *Process) catchUp(m message) {
	switch d := p.at(m.slot); {
	case d == nil || d.socket == nil:
	case m.op == opSend:
		_, _ = d.socket.Send(parcelOf(m.data)) // it was foreseen to succeed
	case d.isStream:
		d.offered -= int(m.a)
		_, _, _ = d.socket.Receive(int(m.a), 0, unix.MSG_DONTWAIT)
	default:
		d.offered--
		_, _, _ = d.socket.Receive(0, 0, unix.MSG_DONTWAIT)
	}
}
