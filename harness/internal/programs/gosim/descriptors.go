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
	slots  []*descriptor
	byFile map[kernel.File]*descriptor
	news   []*descriptor // those of which the program's picture may be out of date
	// woken are those whose waiters are to be woken at the next turn, in order.
	woken []*descriptor
}

type descriptor struct {
	slot   int
	file   kernel.File
	socket kernel.Socket // nil for an epoll
	// offered counts the datagrams, or the bytes of a stream, of which the program has copies. A forecast adds foreseen.
	offered, foreseen int
	// room and isDrained are as the program has them. Its room lags behind a stream's, so that acknowledgements are no news.
	room                       int
	isDrained                  bool
	isStream, hasNews, isStale bool
	woken                      kernel.Events
}

// sameRoom in an opState leaves the room as it is.
const sameRoom = -1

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
	p.slots[d.slot], p.byFile[file] = d, d
	file.Watch(func(woken kernel.Events) {
		if p.touch(d); woken != 0 {
			if d.woken == 0 {
				p.woken = append(p.woken, d)
			}
			d.woken |= woken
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
	delete(p.byFile, d.file)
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
func (d *descriptor) withdraw() { d.offered, d.isStale = 0, true }

// appendNews brings the program's picture up to date. It wakes nobody, so that time passes while a program talks to itself.
func (p *Process) appendNews(batch []byte, withRoom bool) []byte {
	for _, d := range p.news {
		if d.hasNews && p.slots[d.slot] == d {
			batch = d.appendNews(batch, 0, withRoom)
		}
	}
	p.news = p.news[:0]
	return batch
}

// beginTurn gives the news of the time since the last one.
func (p *Process) beginTurn(batch []byte) []byte {
	for _, d := range p.woken {
		if p.slots[d.slot] == d {
			batch = d.appendNews(batch, isWoken, d.woken&unix.EPOLLOUT != 0)
		}
		d.woken = 0
	}
	p.woken = p.woken[:0]
	return p.appendNews(batch, false)
}

func (d *descriptor) appendNews(batch []byte, state stateBits, withRoom bool) []byte {
	var drained bool
	size, room := len(batch), sameRoom
	if d.hasNews = false; d.socket == nil {
		drained = d.file.(*kernel.Epoll).IsIdle()
	} else {
		if d.offered > 0 {
			if _, errno := d.socket.Foresee(0); errno != 0 {
				d.withdraw()
			}
		}
		if d.isStale {
			batch, d.isStale = message{op: opState, slot: d.slot, a: sameRoom, b: int32(isStale)}.appendTo(batch), false
		}
		batch, drained = d.offer(batch)
		if now := d.socket.Room(); withRoom || now < d.room {
			room, d.room = now, now
		}
	}
	if len(batch) == size && state == 0 && room == sameRoom && drained && d.isDrained {
		return batch
	}
	if d.isDrained = drained; drained {
		state |= isDrained
	}
	return message{op: opState, slot: d.slot, a: int64(room), b: int32(state)}.appendTo(batch)
}

func (d *descriptor) offer(batch []byte) (_ []byte, drained bool) {
	for {
		next, errno := d.socket.Foresee(d.offered)
		switch {
		case errno != 0, d.offered >= maxOffer, !d.isStream && d.offered >= maxOffers:
			return batch, errno == unix.EAGAIN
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
		if size, _ := d.socket.Send(parcelOf(m.data)); d.isStream { // it was foreseen to succeed
			d.room -= size
		}
	case d.isStream:
		d.offered -= int(m.a)
		_, _, _ = d.socket.Receive(int(m.a), 0, unix.MSG_DONTWAIT)
	default:
		d.offered--
		_, _, _ = d.socket.Receive(0, 0, unix.MSG_DONTWAIT)
	}
}
