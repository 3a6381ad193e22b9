package peek

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"reflect"
	"strings"
)

// A Process is a program that may be read while it stands still.
type Process struct {
	symbols *Symbols
	memory  *os.File
	// bias is how far it was loaded from the addresses of its file.
	bias uint64
}

// Open needs the right to trace the process, which its parent has.
func Open(s *Symbols, pid int) (*Process, error) {
	const entryPoint = 9
	vector, err := os.ReadFile(fmt.Sprint("/proc/", pid, "/auxv"))
	p := &Process{symbols: s}
	for ; len(vector) >= 16; vector = vector[16:] {
		if le.Uint64(vector) == entryPoint {
			p.bias = le.Uint64(vector[8:]) - s.entry
		}
	}
	if err == nil {
		p.memory, err = os.Open(fmt.Sprint("/proc/", pid, "/mem"))
	}
	if err != nil {
		return nil, fmt.Errorf("this machine does not let the lab read its memory: %w", err)
	}
	return p, nil
}

// Close leaves the process as it is.
func (p *Process) Close() { _ = p.memory.Close() }

const (
	pageSize = 4096
	// maxBytes bounds the memory of one look.
	maxBytes = 64 << 20
)

// A Look reads a process at one moment. It must not be used once the process has run again.
type Look struct {
	*Process
	pages        map[address][]byte
	runtimeTypes map[address]*goType

	// These are of one Read. After err is set, all memory reads as zeros.
	err    error
	values int
	// open has what leads to the value at hand.
	open []value
}

// Look begins one.
func (p *Process) Look() *Look {
	return &Look{Process: p, pages: map[address][]byte{}, runtimeTypes: map[address]*goType{}}
}

// A value is a place in the process's memory.
type value struct {
	at address
	*goType
}

func (l *Look) fail(format string, args ...any) {
	l.err = cmp.Or(l.err, fmt.Errorf(format, args...))
}

var zeros [pageSize]byte

// rest gives the memory from an address to the end of its page.
func (l *Look) rest(at address) []byte {
	start := at &^ (pageSize - 1)
	if l.pages[start] == nil && len(l.pages) == maxBytes/pageSize {
		l.fail("it spans more than the limit of %d MiB", maxBytes>>20)
	} else if l.pages[start] == nil && l.err == nil {
		page := make([]byte, pageSize)
		if _, err := l.memory.ReadAt(page, int64(start)); err == io.EOF {
			l.fail("its process has ended, or has become another program")
		} else if err != nil {
			l.fail("it leads to the address %#x, where there is no memory", at)
		} else {
			l.pages[start] = page
		}
	}
	if l.err != nil {
		return zeros[:]
	}
	return l.pages[start][at-start:]
}

// word reads up to 8 bytes, which Go aligns, so that they are within a page.
func (l *Look) word(at address, size uint64) uint64 {
	var b [8]byte
	copy(b[:size], l.rest(at))
	return le.Uint64(b[:])
}

func (l *Look) pointer(at address) address { return l.word(at, 8) }

// text reads a string, or a slice of bytes.
func (l *Look) text(v value) string { return l.bytes(l.pointer(v.at), l.word(v.at+8, 8)) }

func (l *Look) bytes(at address, left uint64) string {
	var text strings.Builder
	for left > 0 && l.err == nil {
		part := l.rest(at)
		n := min(uint64(len(part)), left)
		text.Write(part[:n])
		at, left = at+n, left-n
	}
	return text.String()
}

// member gives a struct's own field. Its type is nil if there is none.
func (v value) member(name string) value {
	for _, f := range v.fields {
		if f.name == name {
			return value{v.at + f.offset, f.goType}
		}
	}
	return value{}
}

// internal follows fields of the runtime's or a library's, which may differ in a release that is not known.
func (l *Look) internal(v value, names ...string) value {
	for _, name := range names {
		owner := v.name
		if v = v.member(name); v.goType == nil {
			l.fail("this treadlab does not know how its release keeps a %s", short(owner))
			return value{0, &goType{elem: &goType{elem: &goType{}}}}
		}
	}
	return v
}

// follow goes through one pointer or interface, if v is one. A nil one gives the address 0.
func (l *Look) follow(v value) (_ value, followed bool) {
	switch {
	case v.kind == reflect.Pointer:
		return value{l.pointer(v.at), v.elem}, true
	case v.kind == reflect.Interface:
		return l.held(v), true
	case v.kind != reflect.Struct || !strings.HasPrefix(v.name, "sync/atomic.") || v.name == "sync/atomic.Bool":
		return v, false
	case strings.HasPrefix(v.name, "sync/atomic.Pointer["): // its first field is a [0]*T
		return value{l.internal(v, "v").at, v.fields[0].elem}, true
	}
	return l.internal(v, "v"), true
}

func (l *Look) variable(pkg, name string) value {
	v := l.symbols.variables[pkg][name]
	return value{v.at + l.bias, l.symbols.typeAt(v.typeAt)}
}

// items gives the first of an array's or a slice's, and their number.
func (l *Look) items(v value) (first value, length uint64) {
	if v.kind == reflect.Array {
		return value{v.at, v.elem}, v.length
	}
	return value{l.pointer(v.at), v.elem}, l.word(v.at+8, 8)
}

func (v value) plus(n uint64) value { return value{v.at + n*v.size, v.goType} }

// entries lists a map's keys and values, in no useful order. It knows the maps of Go 1.24 and later.
func (l *Look) entries(m value) (entries [][2]value) {
	if l.pointer(m.at) == 0 {
		return nil
	} else if m.inner == nil {
		l.fail("the build has no symbols for a %s in it", m.name)
		return nil
	}
	header := value{l.pointer(m.at), m.inner.elem}
	directory, tables := l.internal(header, "dirPtr"), l.word(l.internal(header, "dirLen").at, 8)
	table := value{0, directory.elem.elem}
	group := value{l.pointer(directory.at), l.internal(table, "groups", "data").elem}
	if tables == 0 && group.at != 0 { // a small map is one group
		return l.appendGroup(nil, m, group)
	}
	for i := uint64(0); i < tables && l.err == nil; i++ {
		last := table.at
		if table.at = l.pointer(l.pointer(directory.at) + 8*i); table.at == last { // it may have several places in a row
			continue
		}
		group.at = l.pointer(l.internal(table, "groups", "data").at)
		for n := l.word(l.internal(table, "groups", "lengthMask").at, 8) + 1; n > 0 && l.err == nil; n-- {
			entries = l.appendGroup(entries, m, group.plus(n-1))
		}
	}
	return entries
}

func (l *Look) appendGroup(entries [][2]value, m, group value) [][2]value {
	const slots, isFree = 8, 0x80
	item := func(list string, i uint64) value {
		first, _ := l.items(l.internal(group, list))
		return first.plus(i)
	}
	as := func(v value, t *goType) value {
		if v.size != t.size { // a large one is kept elsewhere
			return value{l.pointer(v.at), t}
		}
		return value{v.at, t}
	}
	for i, control := uint64(0), l.word(l.internal(group, "ctrl").at, 8); i < slots && l.err == nil; i, control = i+1, control>>8 {
		switch {
		case control&isFree != 0:
		case group.member("keys").goType != nil:
			entries = append(entries, [2]value{as(item("keys", i), m.key), as(item("elems", i), m.elem)})
		default:
			slot := item("slots", i)
			entries = append(entries, [2]value{as(l.internal(slot, "key"), m.key), as(l.internal(slot, "elem"), m.elem)})
		}
	}
	return entries
}
