//go:build linux && amd64

package traced

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"
	"golang.org/x/sys/unix"
)

// A detour is some code in the vDSO. It has a copy of the last instructions before a SYSCALL, and goes on to the shortcut with that one's place in RCX.
type detour struct {
	lead string
	// distance is from the vDSO to the SYSCALL.
	distance int32
}

const (
	jump, jumpSize = 0xe9, 5
	hop, hopSize   = 0xeb, 2
	maxLead        = 20
)

// divert leads a SYSCALL to the shortcut, if it has the form that C's library gives it. A jump
// replaces one instruction of the same size, so no thread can be in the middle of it.
func (t *thread) divert(call address) {
	const reach, maxHop = 1 << 30, 120
	distance := int64(call - t.vdso)
	if t.vdso == 0 || distance < -reach || distance > reach || t.diverted[call] {
		return
	}
	t.diverted[call] = true
	before, after := min(call%pageSize, maxLead), min(pageSize-call%pageSize, maxHop) // the next pages may not be mapped
	code := t.peek(call-before, int(before+after))
	d := detour{leadOf(code[:before], t.number), int32(distance)}
	lead, from := int32(len(d.lead)), -int32(len(d.lead))
	if lead == hopSize { // too short for a jump, so it hops to one
		from = paddingIn(code[before:])
	}
	if from == 0 {
		return
	}
	if at := t.placeOf(d); at != 0 && t.patch(call+address(from), string(appendOffset([]byte{jump}, d.distance+from, at))) && lead == hopSize {
		t.patch(call-hopSize, string([]byte{hop, byte(from)}))
	}
}

// leadOf gives the end of some code, from the instruction that puts the call's number in EAX. Only loads from the stack may follow that.
func leadOf(code []byte, number uint64) string {
	const setEAX, clearEAX = 0xb8, "\x31\xc0"
	if number == unix.SYS_READ && bytes.HasSuffix(code, []byte(clearEAX)) {
		return clearEAX
	}
	at := bytes.LastIndex(code, le.AppendUint32([]byte{setEAX}, uint32(number)))
	if at < 0 {
		return ""
	}
	for rest := code[at+jumpSize:]; len(rest) > 0; {
		next, err := x86asm.Decode(rest, 64)
		if from, _ := next.Args[1].(x86asm.Mem); err != nil || next.Op != x86asm.MOV || from.Base != x86asm.RSP {
			return ""
		}
		rest = rest[next.Len:]
	}
	return string(code[at:])
}

// paddingIn gives the offset of a NOP that never runs and has room for a jump, or 0.
func paddingIn(code []byte) int32 {
	for at, last := 0, x86asm.SYSCALL; ; {
		next, err := x86asm.Decode(code[at:], 64)
		if err != nil || next.Op == 0 {
			return 0
		}
		if next.Op == x86asm.NOP && next.Len >= jumpSize && (last == x86asm.RET || last == x86asm.JMP) {
			return int32(at)
		}
		at, last = at+next.Len, next.Op
	}
}

// placeOf gives where the vDSO has a detour, or 0 if it is new and there is no room.
func (c *clock) placeOf(d detour) int32 {
	if at, ok := c.detours[d]; ok {
		return at
	}
	const addressToRCX = "\x48\x8d\x0d"
	at := detoursAt + c.detourBytes
	code := appendOffset(append(appendOffset([]byte(d.lead+addressToRCX), at, d.distance), jump), at, shortcutAt)
	if at+int32(len(code)) > clockPageAt {
		return 0
	}
	c.detours[d], c.detourBytes = at, c.detourBytes+int32(copy(c.mapped[at:], code))
	return at
}

// appendOffset ends an instruction with the way to a target, in code that begins at some place.
func appendOffset(code []byte, begins, target int32) []byte {
	return le.AppendUint32(code, uint32(target-(begins+int32(len(code))+4)))
}
