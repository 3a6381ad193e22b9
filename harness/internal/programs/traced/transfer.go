//go:build linux && amd64

package traced

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// maxTransfer is the most that the lab moves for one call at a time.
const maxTransfer = 1 << 20

// maxSpans is the most that Linux takes at once.
const maxSpans = 1024

// spans are the places of a call's data.
type spans []unix.RemoteIovec

func (s spans) size() (size int) {
	for _, part := range s {
		size += part.Len
	}
	return size
}

func (s spans) after(n int) spans {
	for ; len(s) > 0 && n >= s[0].Len; s = s[1:] {
		n -= s[0].Len
	}
	if n == 0 || len(s) == 0 {
		return s
	}
	return append(spans{{Base: s[0].Base + uintptr(n), Len: s[0].Len - n}}, s[1:]...)
}

// gather gives bytes that are valid until its next call.
func (t *thread) gather(from spans) []byte {
	size := min(max(from.size(), 0), maxTransfer)
	t.buffer = slices.Grow(t.buffer[:0], size)[:size]
	t.move(unix.SYS_PROCESS_VM_READV, t.buffer, from...)
	return t.buffer
}

func (t *thread) scatter(into spans, data []byte) { t.move(unix.SYS_PROCESS_VM_WRITEV, data, into...) }

// A header is Linux's msghdr, up to its flags.
type header struct {
	addr                 address
	addrSize             uint32
	parts, count         address
	control, controlSize address
}

const batchedSize = unix.SizeofMsghdr + 8

// A transfer is what any call that reads or writes asks for, apart from its flags.
type transfer struct {
	header
	data spans
	// at is where its header is, if it has one, and addrSizeAt where recvfrom and recvmsg want that size.
	at, addrSizeAt address
}

func (t *thread) spans(parts address, count uint64) spans {
	return loadAll[unix.RemoteIovec](t, parts, int(min(count, maxSpans)))
}

func (t *thread) transfer() (x transfer) {
	switch a := &t.args; t.number {
	case unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREADV, unix.SYS_PWRITEV, unix.SYS_PREADV2, unix.SYS_PWRITEV2:
		x.data = t.spans(a[1], a[2])
	case unix.SYS_RECVMSG, unix.SYS_SENDMSG, unix.SYS_RECVMMSG, unix.SYS_SENDMMSG:
		x.at = a[1] + address(t.messages)*batchedSize
		x.header, x.addrSizeAt = load[header](t, x.at), x.at+address(unsafe.Offsetof(x.addrSize))
		x.data = t.spans(x.parts, x.count)
	case unix.SYS_RECVFROM, unix.SYS_SENDTO:
		x.addr, x.addrSize, x.addrSizeAt = a[4], uint32(a[5]), a[5]
		fallthrough
	default:
		x.data = spans{place(a[1], int(min(a[2], math.MaxInt32)))}
	}
	return x
}

// messageFlags gives a call's MSG_ flags.
func (t *thread) messageFlags() int {
	switch t.number {
	case unix.SYS_RECVFROM, unix.SYS_SENDTO, unix.SYS_RECVMMSG, unix.SYS_SENDMMSG:
		return t.arg(3)
	case unix.SYS_RECVMSG, unix.SYS_SENDMSG:
		return t.arg(2)
	}
	return 0
}

func (t *thread) isBatch() bool {
	return t.number == unix.SYS_RECVMMSG || t.number == unix.SYS_SENDMMSG
}

func (t *thread) read(d *descriptor) result {
	switch model := d.model().(type) {
	case kernel.Socket:
		if _, errno := model.Foresee(0); errno == unix.EAGAIN && !d.blocks(t.messageFlags()) && t.number != unix.SYS_READ && t.number != unix.SYS_READV {
			t.learn(receiving, d)
			return t.waitFor(d, unix.MSG_DONTWAIT, 0) // with no need to look at its memory
		}
		return t.eachMessage(d, model, t.receive)
	case *timerFile:
		return t.readTimerFile(d, model, t.transfer().data)
	case *kernel.Epoll:
		return fail(unix.EINVAL)
	}
	switch flags := t.messageFlags(); {
	case d.kind == plain:
		return t.passOn(reading, d)
	case d.kind == chance:
		return t.fillWithChance(t.transfer().data)
	case d.kind == procFile:
		return t.readProcFile(d)
	case !d.has(unix.EPOLLIN) || flags&unix.MSG_WAITALL != 0 && t.lacksSome(d):
		if d.blocks(flags) && d.flags()&unix.O_ACCMODE != unix.O_WRONLY && t.transfer().data.size() > 0 {
			return t.waitFor(d, flags, unix.SO_RCVTIMEO)
		}
		if t.tire(); flags&unix.MSG_WAITALL != 0 { // it may take some all the same
			return pass
		}
		return t.passOn(passingIn, d)
	case t.isBatch():
		return t.retry(0, restartable)
	}
	t.stirred = true
	return t.passOn(passingIn, d)
}

// lacksSome reports whether a stream has fewer bytes than a call must have, and may get more.
func (t *thread) lacksSome(d *descriptor) bool {
	kind, _ := unix.GetsockoptInt(d.fd, unix.SOL_SOCKET, unix.SO_TYPE)
	unread, _ := unix.IoctlGetInt(d.fd, unix.SIOCINQ)
	return kind == unix.SOCK_STREAM && unread < t.transfer().data.size() && !d.has(unix.EPOLLRDHUP)
}

func (t *thread) write(d *descriptor) result {
	socket, isSocket := d.model().(kernel.Socket)
	switch {
	case d.kind == plain:
		t.date(d.inode)
		return pass
	case t.number == unix.SYS_SENDFILE && isSocket:
		return t.sendFile(d, socket)
	case t.number == unix.SYS_SENDFILE, d.kind == standIn && !isSocket:
		return fail(unix.EINVAL)
	case isSocket:
		return t.eachMessage(d, socket, t.send)
	case d.kind == output:
		return t.print(t.transfer().data)
	case d.kind != stream && d.kind != terminal:
		return pass
	}
	if t.stirred = true; d.isPainter {
		t.display.painter, t.givesWay = t, true
	}
	if flags := t.messageFlags(); d.blocks(flags) && d.flags()&unix.O_ACCMODE != unix.O_RDONLY {
		return t.writeAll(d, flags)
	}
	return t.passOn(passingOut, d)
}

func (t *thread) print(data spans) result {
	size := data.size()
	for sent := 0; sent < size && !t.isDead; sent += maxTransfer {
		switch text := t.gather(data.after(sent)); {
		case t.faulted:
			return 0
		case t.isDisplay:
			_, _ = t.display.said.Write(text)
		default:
			t.owner.Output(text)
		}
	}
	return result(size)
}

// writeAll is for a write to a pipe or the like that waits until all of it has gone. The thread writes
// what there is room for, with any descriptors that it passes, and the lab writes the rest.
func (t *thread) writeAll(d *descriptor, flags int) result {
	const alwaysFits = 4096 // if there is any room
	data := t.transfer().data
	size := data.size()
	switch {
	case t.isBatch():
		return t.retry(0, restartable)
	case t.moved > 0 || d.kind == terminal: // a terminal takes nothing from a thread that is to be interrupted
	case size <= alwaysFits && d.has(unix.EPOLLOUT):
		return pass
	default:
		r, wouldWait := t.try()
		if wouldWait {
			return t.waitFor(d, flags, unix.SO_SNDTIMEO)
		} else if r.failed() || int(r) == size {
			return r
		}
		t.moved = int(r)
		t.backToCall()
	}
	before := d.flags()
	_, _ = unix.FcntlInt(uintptr(d.fd), unix.F_SETFL, before|unix.O_NONBLOCK)
	var err error
	for err == nil && t.moved < size && !t.faulted {
		var n int
		n, err = unix.Write(d.fd, t.gather(data.after(t.moved)))
		t.moved += max(n, 0)
	}
	_, _ = unix.FcntlInt(uintptr(d.fd), unix.F_SETFL, before)
	errno, _ := errors.AsType[unix.Errno](err)
	return t.goOnWith(d, errno, flags, unix.SO_SNDTIMEO)
}

// goOnWith ends a transfer that has got as far as it can for now, or has it wait. One that has moved anything succeeds.
func (t *thread) goOnWith(d *descriptor, errno unix.Errno, flags, timeout int) result {
	r := outcome(t.moved, errno)
	if errno == unix.EAGAIN && (t.moved+t.messages == 0 || !t.hasSignal()) {
		r = t.waitFor(d, flags, timeout)
	}
	if r.failed() && t.moved > 0 {
		return result(t.moved)
	}
	return r
}
