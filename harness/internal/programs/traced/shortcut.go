//go:build linux && amd64

package traced

import (
	"bytes"
	"slices"

	"golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// Half of a game's calls need no stop: they look for input and find none, or they move bytes through a Unix socket that never
// waits. Before a thread runs, the lab writes in the clockPage which of its usual calls are of those kinds. Where it has made
// one, the lab diverts its code to the vDSO's shortcut. That does what the lab would do, and takes the same virtual time.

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
	uses
)

const (
	// The shortcut knows descriptors below maxShort, and the latest maxHabits of each thread's.
	maxShort, maxHabits = 256, 8
	// unseen, in the upper half of a descriptor, takes a call past the filter. Linux reads only the lower half.
	unseen    = 0x7ead1ab5
	wouldWait = unix.EAGAIN //nolint:unused // the assembly has it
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
	// open has a bit for each descriptor that may take one, and waited for each epoll that has.
	open   [uses][maxShort / 64]uint64
	waited [maxShort / 64]uint64
	//nolint:unused // the assembly keeps two registers here
	saved [2]uint64
}

// learn is for a call that the shortcut could have served.
func (t *thread) learn(how use, descriptors ...*descriptor) {
	for _, d := range descriptors {
		h := habit{how, slices.Index(t.descriptors, d), d}
		if h.fd >= maxShort || d.kind != stream && d.kind != standIn || slices.Contains(t.habits, h) {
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
	if t.isPassedOn = d.kind == stream && slices.Contains(passable, uint32(t.number)) && !d.blocks(0); t.isPassedOn {
		t.learn(how, d)
	}
	return pass
}

func (h habit) isOpen() bool {
	switch h.use {
	case receiving:
		_, errno := h.d.model().(kernel.Socket).Foresee(0)
		return errno == unix.EAGAIN && !h.d.blocks(0)
	case passingIn:
		return !h.d.blocks(0)
	case passingOut:
		return !h.d.blocks(0) && !h.d.isPainter
	default:
		return h.d.events()&^writable == 0
	}
}

const writable = unix.EPOLLOUT | unix.EPOLLWRNORM | unix.EPOLLWRBAND

// openShortcuts comes before the thread runs. What it writes holds until the next stop, since nothing else runs.
func (t *thread) openShortcuts() {
	if len(t.habits) == 0 || t.stirred && !t.isPassedOn || t.isSignalled || t.givesWay || t.hold.Nth > 0 {
		return
	}
	if t.page.until = t.shareEnds - callTakes; t.stirred {
		t.page.changed = int64(t.arg(0)) + 1
	}
	t.habits = slices.DeleteFunc(t.habits, func(h habit) bool { return h.fd >= len(t.descriptors) || t.descriptors[h.fd] != h.d })
	for _, h := range t.habits {
		if (!t.stirred || h.fd == t.arg(0) && h.use >= passingIn) && h.isOpen() {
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
	t.stirred = t.stirred || t.page.changed != 0
	t.isPassedOn, t.page.shortcuts = false, shortcuts{}
}

// A detour is some code in the vDSO. It has a copy of the last instructions before a SYSCALL, and goes on to the shortcut with that one's place in RCX.
type detour struct {
	lead string
	// distance is from the vDSO to the SYSCALL.
	distance int32
}

const jump, jumpSize, maxLead, detourSize = 0xe9, 5, 10, maxLead + 7 + jumpSize

// leadOf gives the end of some code, from the instruction that puts the call's number in EAX. Only a load from the stack may follow that.
func leadOf(code []byte, number uint64) string {
	const setEAX = 0xb8
	at := bytes.LastIndex(code, le.AppendUint32([]byte{setEAX}, uint32(number)))
	if at < 0 {
		return ""
	}
	if rest := code[at+jumpSize:]; len(rest) > 0 {
		next, err := x86asm.Decode(rest, 64)
		if from, _ := next.Args[1].(x86asm.Mem); err != nil || next.Len != len(rest) || next.Op != x86asm.MOV || from.Base != x86asm.RSP {
			return ""
		}
	}
	return string(code[at:])
}

// divert replaces one instruction before a SYSCALL with a jump of the same size, so no thread can be in the middle of it.
func (t *thread) divert(call address) {
	const reach = 1 << 30
	distance := int64(call - t.vdso)
	if t.vdso == 0 || distance < -reach || distance > reach || t.diverted[call] {
		return
	}
	t.diverted[call] = true
	before := min(call%pageSize, maxLead) // the page before may not be mapped
	d := detour{leadOf(t.peek(call-before, int(before)), t.number), int32(distance)}
	i := slices.Index(t.detours, d)
	if i < 0 {
		i = len(t.detours)
	}
	at, lead := int32(detoursAt+i*detourSize), int32(len(d.lead))
	if lead == 0 || at+detourSize > clockPageAt {
		return
	}
	if i == len(t.detours) {
		const addressToRCX = "\x48\x8d\x0d"
		code := []byte(d.lead + addressToRCX)
		code = append(appendOffset(code, at, d.distance), jump)
		copy(t.mapped[at:], appendOffset(code, at, shortcutAt))
		t.detours = append(t.detours, d)
	}
	t.patch(call-address(lead), string(appendOffset([]byte{jump}, d.distance-lead, at)))
}

// appendOffset ends an instruction with the way to a target, in code that begins at some place.
func appendOffset(code []byte, begins, target int32) []byte {
	return le.AppendUint32(code, uint32(target-(begins+int32(len(code))+4)))
}
