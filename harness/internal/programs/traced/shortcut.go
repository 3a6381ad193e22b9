//go:build linux && amd64

package traced

import (
	"bytes"
	"slices"

	"golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// A third of a game's calls look for input, find none, and do not wait. Those need no stop. Before a thread runs, the lab
// writes in the clockPage which of the descriptors that it often looks at have nothing. Where it has made such a call,
// the lab diverts its code to the vDSO's shortcut. That gives the same answer as the lab, and takes the same virtual time.

// A look is a way to ask a descriptor for input.
type look int

const (
	byReceiving look = iota // recvfrom or recvmsg
	byPolling               // poll or select, with a timeout of zero
	byEpoll                 // likewise
	looks
)

// The shortcut knows descriptors below maxIdle, and the latest maxHabits of each thread's.
const maxIdle, maxHabits = 256, 6

// A habit is a look that has found nothing.
type habit struct {
	look
	fd int
	d  *descriptor
}

// idleness is the shortcut's part of the clockPage.
type idleness struct {
	// until is the latest reading of the clock at which it may answer.
	until instant
	// idle has a bit for each descriptor at which a look would find nothing.
	idle [looks][maxIdle / 64]uint64
	// waited has a bit for each epoll for which it has answered.
	waited [maxIdle / 64]uint64
	//nolint:unused // the assembly keeps two registers here
	saved [2]uint64
}

// foundNothing is for a call that the shortcut could have answered.
func (t *thread) foundNothing(how look, descriptors ...*descriptor) {
	for _, d := range descriptors {
		h := habit{how, slices.Index(t.descriptors, d), d}
		if h.fd >= maxIdle || slices.Contains(t.habits, h) || !h.isPlain() {
			continue
		}
		if len(t.habits) == maxHabits {
			t.habits = slices.Delete(t.habits, 0, 1)
		}
		t.habits = append(t.habits, h)
	}
	t.divert(t.entry.Rip - callSize)
}

// isPlain reports whether the lab can tell what the look would find.
func (h habit) isPlain() bool {
	if h.look == byReceiving && h.d.kind == stream {
		listens, err := unix.GetsockoptInt(h.d.fd, unix.SOL_SOCKET, unix.SO_ACCEPTCONN)
		return err == nil && listens == 0
	}
	return h.d.kind == stream || h.d.kind == standIn
}

func (h habit) findsNothing() bool {
	switch model := h.d.model(); {
	case h.look == byEpoll:
		return model.Events() == 0
	case h.look == byPolling:
		return h.d.events()&^writable == 0
	case model == nil:
		return !h.d.has(unix.EPOLLIN) && !h.d.blocks(0)
	default:
		_, errno := model.(kernel.Socket).Foresee(0)
		return errno == unix.EAGAIN && !h.d.blocks(0)
	}
}

const writable = unix.EPOLLOUT | unix.EPOLLWRNORM | unix.EPOLLWRBAND

// openShortcut comes before the thread runs, unless it is about to make a call that may change a descriptor.
// What it writes holds until the next stop, since nothing else runs.
func (t *thread) openShortcut() {
	if len(t.habits) == 0 || t.stirred || t.isSignalled || t.hold.Nth > 0 {
		return
	}
	t.page.until = t.shareEnds - callTakes
	t.habits = slices.DeleteFunc(t.habits, func(h habit) bool { return h.fd >= len(t.descriptors) || t.descriptors[h.fd] != h.d })
	for _, h := range t.habits {
		if h.findsNothing() {
			t.page.idle[h.look][h.fd/64] |= 1 << (h.fd % 64)
		}
	}
}

// closeShortcut comes at the next stop.
func (t *thread) closeShortcut() {
	for _, h := range t.habits {
		if h.look == byEpoll && t.page.waited[h.fd/64]&(1<<(h.fd%64)) != 0 {
			h.d.model().(*kernel.Epoll).Wait(1) // it gives nothing, and forgets those that once had events
		}
	}
	t.page.idleness = idleness{}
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
