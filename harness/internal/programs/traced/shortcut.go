//go:build linux && amd64

package traced

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// Half of a game's calls need no stop: they look for input and find none, read a file, or move bytes through a stream that
// never waits. Before a thread runs, the lab writes in the clockPage which of its usual calls are of those kinds. Where it has
// made one, the lab diverts its code to the vDSO's shortcut. That does what the lab would do, and takes the same virtual time.

// A use is a way to use a descriptor.
type use int

const (
	// The shortcut answers these, if they would find nothing.
	receiving use = iota // recvfrom or recvmsg, on a socket of the lab's
	polling              // poll or select, with a timeout of zero
	epolling             // likewise
	// It leaves these to Linux, on a stream.
	passingIn
	passingOut
	// reading is read, of a file.
	reading
	uses
)

const (
	// The shortcut knows descriptors below maxShort, and the latest maxHabits of each thread's.
	maxShort, maxHabits = 256, 8
	// unseen, in the upper half of a descriptor, takes a call past the filter. Linux reads only the lower half.
	unseen    = 0x7ead1ab5
	wouldWait = unix.EAGAIN // for the assembly
)

// A habit is a use that the shortcut could have served.
type habit struct {
	use
	fd int
	d  *descriptor
}

// shortcuts are a part of the clockPage.
type shortcuts struct {
	// until is the latest reading of the clock at which a call may take one.
	until instant
	// changed is one more than the descriptor that has moved bytes since the last stir, or 0.
	// Only that one may go on, so that those who wait are woken in the order of the calls.
	changed int64
	// freeCalls are the thread's.
	freeCalls int
	// open has a bit for each descriptor that may take one, and waited for each epoll that has.
	open   [uses][maxShort / 64]uint64
	waited [maxShort / 64]uint64
	// saved is where the assembly keeps two registers.
	saved [2]uint64
}

// learn is for a call that the shortcut could have served.
func (t *thread) learn(how use, descriptors ...*descriptor) {
	for _, d := range descriptors {
		h := habit{how, slices.Index(t.descriptors, d), d}
		if h.fd >= maxShort || d.kind != stream && d.kind != standIn && how != reading || slices.Contains(t.habits, h) {
			continue
		}
		if len(t.habits) == maxHabits {
			t.habits = slices.Delete(t.habits, 0, 1)
		}
		t.habits = append(t.habits, h)
	}
	t.divert(t.entry.Rip - callSize)
}

// passOn leaves a transfer to Linux. It must be one that will not wait.
func (t *thread) passOn(how use, d *descriptor) result {
	if t.isPassedOn = slices.Contains(passable, uint32(t.number)) && (how == reading || d.kind == stream && !d.blocks(0)); t.isPassedOn {
		t.learn(how, d)
	}
	return pass
}

func (t *thread) isOpen(h habit) bool {
	switch h.use {
	case receiving:
		_, errno := h.d.model().(kernel.Socket).Foresee(0)
		return errno == unix.EAGAIN && !h.d.blocks(0)
	case reading:
		return true
	case passingIn:
		return !h.d.blocks(0)
	case passingOut:
		return !h.d.blocks(0) && !h.d.isPainter
	default:
		return !t.isSignalled && h.d.events()&^writable == 0
	}
}

const writable = unix.EPOLLOUT | unix.EPOLLWRNORM | unix.EPOLLWRBAND

// openShortcuts comes before the thread runs. What it writes holds until the next stop, since nothing else runs.
func (t *thread) openShortcuts() {
	if len(t.habits) == 0 || t.stirred && !t.isPassedOn || t.givesWay || t.hold.Nth > 0 {
		return
	}
	if t.page.until, t.page.freeCalls = t.shareEnds-callTakes, t.freeCalls; t.stirred {
		t.page.changed = int64(t.arg(0)) + 1
	}
	t.habits = slices.DeleteFunc(t.habits, func(h habit) bool { return h.fd >= len(t.descriptors) || t.descriptors[h.fd] != h.d })
	for _, h := range t.habits {
		if (!t.stirred || h.fd == t.arg(0) && h.use >= passingIn) && t.isOpen(h) {
			t.page.open[h.use][h.fd/64] |= 1 << (h.fd % 64)
		}
	}
}

// closeShortcuts comes at the next stop.
func (t *thread) closeShortcuts() {
	for _, h := range t.habits {
		if h.use == epolling && t.page.waited[h.fd/64]&(1<<(h.fd%64)) != 0 {
			h.d.model().(*kernel.Epoll).Forget()
		}
	}
	t.stirred, t.freeCalls = t.stirred || t.page.changed != 0, max(t.freeCalls, t.page.freeCalls)
	t.isPassedOn, t.page.shortcuts = false, shortcuts{}
}
