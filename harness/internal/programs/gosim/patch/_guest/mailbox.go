//go:build faketime

// This file is added to package runtime in a program in virtual time. It is the
// program's side of gosim/mailbox.go. Nothing here allocates, and a crash may call it.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// The lab writes to the first descriptor and reads the second. The third is the mailbox.
const simFromLab, simToLab, simMailboxFile = 3, 4, 6

// A SimHeader starts each message, in both directions. Size bytes follow it.
type SimHeader struct {
	Op, FD int32
	A      int64
	B      int32
	Size   int32
}

const (
	simWithLab, simAwaited = 0, 2
	simHeaderSize          = uint32(unsafe.Sizeof(SimHeader{}))
	// The lab gets the mailbox once it has this much to read. That leaves room for a full send buffer.
	simMostMail = 512 << 10
)

type simMailbox struct {
	holder                 uint32
	downAt, downEnd, upEnd uint32
	mail                   [8<<20 - 16]byte
}

var (
	simBox   *simMailbox
	simRings [64]byte
)

func simOpenMailbox() {
	const shared = 1
	memory, errno := sysMmap(nil, unsafe.Sizeof(simMailbox{}), _PROT_READ|_PROT_WRITE, shared, simMailboxFile, 0)
	if errno != 0 {
		exit(125) // there is no lab
	}
	closefd(simMailboxFile)
	simBox = (*simMailbox)(memory)
}

//go:nosplit
func simAwaitMailbox() {
	for atomic.Load(&simBox.holder) == simWithLab {
		if n := read(simFromLab, unsafe.Pointer(&simRings), int32(len(simRings))); n <= 0 && n != -_EINTR {
			exit(125) // the lab has gone
		}
	}
}

// SimFlush returns when the lab has read every message.
//
//go:nosplit
func SimFlush() {
	if atomic.Xchg(&simBox.holder, simWithLab) == simAwaited {
		write1(simToLab, unsafe.Pointer(&simRings), 1)
	}
	simAwaitMailbox()
}

// SimTell adds a message, whose data has two parts.
//
//go:nosplit
func SimTell(h *SimHeader, head, body []byte) {
	if simAwaitMailbox(); simBox.upEnd-simBox.downEnd > simMostMail {
		SimFlush()
	}
	at := simBox.upEnd + simHeaderSize
	size := copy(simBox.mail[at:], head)
	h.Size = int32(size + copy(simBox.mail[int(at)+size:], body))
	memmove(unsafe.Pointer(&simBox.mail[simBox.upEnd]), unsafe.Pointer(h), uintptr(simHeaderSize))
	simBox.upEnd = at + uint32(h.Size)
}

// SimFill reads from the lab.
func SimFill(b []byte) {
	for len(b) > 0 {
		if simBox.downAt == simBox.downEnd {
			SimFlush()
		}
		n := copy(b, simBox.mail[simBox.downAt:simBox.downEnd])
		b, simBox.downAt = b[n:], simBox.downAt+uint32(n)
	}
}

// SimKeepForecast has the opAhead that was just read be read again.
func SimKeepForecast() { simBox.downAt -= simHeaderSize }

// SimDropForecast skips what is left of one.
func SimDropForecast() { simBox.downAt = simBox.downEnd }

// write takes output to the lab.
//
//go:nosplit
func write(fd uintptr, p unsafe.Pointer, n int32) int32 {
	const opOutput, most = -1, 64 << 10
	if fd != 1 && fd != 2 || simBox == nil {
		return write1(fd, p, n)
	}
	for done := int32(0); done < n; done += min(n-done, most) {
		SimTell(&SimHeader{Op: opOutput}, nil, (*[most]byte)(add(p, uintptr(done)))[:min(n-done, most)])
	}
	return n
}
