//go:build linux

package gosim

import (
	"errors"
	"io"
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A mailbox is memory that the lab shares with a program. One of them holds it at a time, and a byte through a pipe
// wakes the other. What the program has written there can be read even after a crash. Its side is patch/_guest/mailbox.go.
type mailbox struct {
	*mailboxHead
	memory, mail []byte
	bell, heard  int // the lab's ends of the pipes
	unsent       []byte
	sent, readAt int // in unsent, and in mail
	isAway       bool
	waiting      atomic.Bool
}

// The mail has the lab's bytes up to downEnd, of which the program has read up to downAt, and then the program's messages up to upEnd.
type mailboxHead struct {
	holder                 atomic.Uint32
	downAt, downEnd, upEnd uint32
}

const (
	withLab = iota
	withProgram
	awaited // with the program, which is to wake the lab

	// Pages that are never touched take no memory.
	mailboxSize, maxDown = 8 << 20, 1 << 20
)

// open gives the program's descriptors: its ends of the pipes, and the memory. The pipes block, which is quicker than Go's poller.
func (b *mailbox) open() (theirs []*os.File, err error) {
	down, up := [2]int{-1, -1}, [2]int{-1, -1}
	shared, err := unix.MemfdCreate("mailbox", unix.MFD_CLOEXEC)
	if err = errors.Join(err, unix.Pipe2(down[:], unix.O_CLOEXEC), unix.Pipe2(up[:], unix.O_CLOEXEC), unix.Ftruncate(shared, mailboxSize)); err == nil {
		b.memory, err = unix.Mmap(shared, 0, mailboxSize, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	}
	if b.bell, b.heard = down[1], up[0]; err == nil {
		b.mailboxHead, b.mail = (*mailboxHead)(unsafe.Pointer(&b.memory[0])), b.memory[unsafe.Sizeof(mailboxHead{}):]
	}
	for _, fd := range []int{down[0], up[1], shared} {
		theirs = append(theirs, os.NewFile(uintptr(fd), "mailbox"))
	}
	return theirs, err
}

// close must wait until no message's data is in use.
func (b *mailbox) close() {
	_, _, _ = unix.Close(b.bell), unix.Close(b.heard), unix.Munmap(b.memory)
	b.mailboxHead, b.memory, b.mail, b.bell, b.heard = new(mailboxHead), nil, nil, -1, -1
}

// send queues bytes, which the program gets when it next runs.
func (b *mailbox) send(data []byte) { b.unsent = append(b.unsent, data...) }

// handOver lets the program run. The lab must have read all its messages.
func (b *mailbox) handOver() {
	if b.downAt >= b.downEnd {
		size := copy(b.mail[:min(maxDown, len(b.mail))], b.unsent[b.sent:])
		if b.downAt, b.downEnd, b.sent = 0, uint32(size), b.sent+size; b.sent == len(b.unsent) {
			b.unsent, b.sent = b.unsent[:0], 0
		}
	}
	b.upEnd, b.readAt, b.isAway = b.downEnd, int(b.downEnd), true
	b.holder.Store(withProgram)
	_, _, _ = unix.RawSyscall(unix.SYS_WRITE, uintptr(b.bell), uintptr(unsafe.Pointer(b)), 1) // any byte will do; it fails if the process has ended
}

// hasMail waits for the mailbox, or for the program's end, and reports whether there is a message to read.
func (b *mailbox) hasMail() bool {
	if b.isAway {
		b.waiting.Store(true)
		for rings := [64]byte{}; b.holder.CompareAndSwap(withProgram, awaited) || b.holder.Load() == awaited; {
			if n, err := unix.Read(b.heard, rings[:]); n <= 0 && !errors.Is(err, unix.EINTR) {
				break
			}
		}
		b.waiting.Store(false)
		b.isAway = false
	}
	return b.readAt < int(b.upEnd)
}

// read gives the program's next message, and lets it run until there is one. The data is valid until the next call.
func (b *mailbox) read() (message, error) {
	for !b.hasMail() {
		if b.holder.Load() != withLab {
			return message{}, io.EOF
		}
		b.handOver()
	}
	unread := b.mail[min(b.readAt, len(b.mail)):min(int(b.upEnd), len(b.mail))]
	if len(unread) < headerSize {
		return message{}, io.ErrUnexpectedEOF
	}
	m, size := decodeHeader(unread)
	if size > len(unread)-headerSize {
		return m, io.ErrUnexpectedEOF
	}
	m.data, b.readAt = unread[headerSize:headerSize+size], b.readAt+headerSize+size
	return m, nil
}
