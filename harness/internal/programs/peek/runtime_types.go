package peek

import "reflect"

// These are places in the runtime's description of a type, which reflect reads.
const (
	flagsAt, kindAt, nameAt   = 20, 23, 40
	elemAt, listAt, lengthAt  = 48, 56, 64
	hasExtraStar, isDirect    = 1 << 1, 1 << 5
	kindBits, isEmbeddedField = 1<<5 - 1, 1 << 3
)

// held gives what an interface holds.
func (l *Look) held(v value) value {
	at := l.pointer(v.at)
	if at == 0 {
		return value{0, &goType{}}
	} else if v.inner.name == "runtime.iface" {
		at = l.pointer(at + 8)
	}
	if (l.word(at+flagsAt, 1)|l.word(at+kindAt, 1))&isDirect != 0 { // releases differ in which says so
		return value{v.at + 8, l.runtimeType(at)}
	}
	return value{l.pointer(v.at + 8), l.runtimeType(at)}
}

// runtimeType reads the runtime's own description if DWARF has none, as for a type that no variable has.
func (l *Look) runtimeType(at address) *goType {
	if t := l.runtimeTypes[at]; t != nil {
		return t
	}
	module := l.variable("runtime", "firstmoduledata")
	first, end := l.pointer(l.internal(module, "types").at), l.pointer(l.internal(module, "etypes").at)
	if at < first || at >= end {
		l.fail("an interface in it holds a type that reflect or a plugin has made")
		return &goType{}
	}
	t := l.symbols.typeAt(l.symbols.dynamic[at-first])
	if l.runtimeTypes[at] = t; t.kind != reflect.Invalid {
		return t
	}
	*t = goType{name: l.name(first + l.word(at+nameAt, 4)), kind: reflect.Kind(l.word(at+kindAt, 1) & kindBits), size: l.word(at, 8)}
	if l.word(at+flagsAt, 1)&hasExtraStar != 0 && t.name != "" {
		t.name = t.name[1:]
	}
	switch t.isMachinery = machinery.MatchString(t.name); t.kind {
	case reflect.Array:
		t.elem, t.length = l.runtimeType(l.pointer(at+elemAt)), l.word(at+lengthAt, 8)
	case reflect.Pointer, reflect.Slice:
		t.elem = l.runtimeType(l.pointer(at + elemAt))
	case reflect.Map:
		t.key, t.elem = l.runtimeType(l.pointer(at+elemAt)), l.runtimeType(l.pointer(at+elemAt+8))
	case reflect.Interface:
		if t.inner = (&goType{}); l.word(at+lengthAt, 8) > 0 { // it has methods
			t.inner.name = "runtime.iface"
		}
	case reflect.Struct:
		for i := uint64(0); i < l.word(at+lengthAt, 8); i++ {
			f := l.pointer(at+listAt) + 24*i // its name, type and offset
			name := l.name(l.pointer(f))
			l.symbols.fieldNames[name] = true
			t.fields = append(t.fields, field{name, l.word(f+16, 8), l.word(l.pointer(f), 1)&isEmbeddedField != 0, l.runtimeType(l.pointer(f + 8))})
		}
	default:
	}
	return t
}

// name reads one of the runtime's: a byte of flags, a varint and so many bytes.
func (l *Look) name(at address) string {
	var length uint64
	for shift, more := 0, true; more; shift += 7 {
		at++
		b := l.word(at, 1)
		length, more = length|b&0x7f<<shift, b >= 0x80
	}
	return l.bytes(at+1, length)
}
