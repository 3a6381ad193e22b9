//go:build linux && amd64

package traced

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An address is one in a program's memory.
type address = uint64

var le = binary.LittleEndian

// move copies between a buffer and places in the thread's memory. If that fails, so does its call, with EFAULT.
func (t *thread) move(number uintptr, buffer []byte, places ...unix.RemoteIovec) {
	if len(buffer) == 0 || len(places) == 0 {
		return
	}
	local := unix.Iovec{Base: &buffer[0], Len: uint64(len(buffer))}
	n, _, _ := unix.RawSyscall6(number, uintptr(t.tid), uintptr(unsafe.Pointer(&local)), 1, uintptr(unsafe.Pointer(&places[0])), uintptr(len(places)), 0)
	t.faulted = t.faulted || int(n) != len(buffer)
}

func place(at address, size int) unix.RemoteIovec {
	return unix.RemoteIovec{Base: uintptr(at), Len: size}
}

func (t *thread) fill(b []byte, from address) {
	t.move(unix.SYS_PROCESS_VM_READV, b, place(from, len(b)))
}

func (t *thread) peek(at address, size int) []byte { return loadAll[byte](t, at, size) }

// poke leaves a null pointer alone.
func (t *thread) poke(at address, b []byte) {
	if at != 0 {
		t.move(unix.SYS_PROCESS_VM_WRITEV, b, place(at, len(b)))
	}
}

func bytesOf[T any](values ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// load and store are for structures of Linux's, which have no Go pointers.
func load[T any](t *thread, at address) T {
	var value [1]T
	t.fill(bytesOf(value[:]...), at)
	return value[0]
}

func loadAll[T any](t *thread, at address, count int) []T {
	values := make([]T, count)
	t.fill(bytesOf(values...), at)
	return values
}

func store[T any](t *thread, at address, values ...T) { t.poke(at, bytesOf(values...)) }

const pageSize = 4096

// text reads a path, a page at a time, since the next page may not be mapped.
func (t *thread) text(at address) (text string) {
	for len(text) < unix.PathMax && at != 0 {
		part, _, ends := bytes.Cut(t.peek(at, min(pageSize-int(at%pageSize), 256)), []byte{0})
		if text, at = text+string(part), at+address(len(part)); ends {
			break
		}
	}
	return text
}

// give copies an answer to a buffer whose size is behind a pointer, and puts the answer's whole size there.
func (t *thread) give(answer []byte, to, size address) {
	if to != 0 {
		t.poke(to, answer[:min(len(answer), int(load[uint32](t, size)))])
		store(t, size, uint32(len(answer)))
	}
}

// An answer is what a call writes to the thread's memory in several places, which is quicker all at once.
type answer struct {
	data   []byte
	places spans
}

func (a *answer) put(at address, data []byte) { a.add(data, place(at, len(data))) }

// add takes as much data as the places have room for.
func (a *answer) add(data []byte, places ...unix.RemoteIovec) {
	for _, p := range places {
		if p.Len = min(p.Len, len(data)); p.Len > 0 {
			a.data, a.places, data = append(a.data, data[:p.Len]...), append(a.places, p), data[p.Len:]
		}
	}
}

func (t *thread) flush() {
	a, data := &t.answer, t.answer.data
	for places := range slices.Chunk(a.places, maxSpans) {
		t.scatter(places, data[:places.size()])
		data = data[places.size():]
	}
	a.data, a.places = a.data[:0], a.places[:0]
}
