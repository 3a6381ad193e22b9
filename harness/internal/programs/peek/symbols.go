// Package peek reads the values of a Go program that stands still, from outside it, by its DWARF. The program runs no code for that.
package peek

import (
	"bytes"
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
)

// These attributes are Go's own.
const (
	attrKind dwarf.Attr = 0x2900 + iota
	attrKey
	attrElem
	attrEmbedded
	attrRuntimeType
	attrPackageName
)

var le = binary.LittleEndian

// Symbols are the variables and types of one build. They are for one goroutine at a time.
type Symbols struct {
	data  *dwarf.Data
	entry address
	// variables are by their packages' paths, and then their names.
	variables map[string]map[string]variable
	// packageNames are by path, and named has what packagesNamed has found.
	packageNames map[string]string
	named        map[string][]string
	// dynamic has the types that an interface may hold, by their places among the runtime's.
	dynamic    map[uint64]dwarf.Offset
	fieldNames map[string]bool
	types      map[dwarf.Offset]*goType
}

type address = uint64

type variable struct {
	at     address
	typeAt dwarf.Offset
}

// Load reads the symbols of a binary from its twin, which was linked with DWARF, and may be the same file.
func Load(binary, twin string) (*Symbols, error) {
	file, err := elf.Open(twin)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if err := checkTwins(binary, file); err != nil {
		return nil, err
	}
	s := &Symbols{entry: file.Entry, variables: map[string]map[string]variable{}, packageNames: map[string]string{}, named: map[string][]string{},
		dynamic: map[uint64]dwarf.Offset{}, fieldNames: map[string]bool{}, types: map[dwarf.Offset]*goType{}}
	if s.data, err = file.DWARF(); err != nil {
		return nil, fmt.Errorf("its build has no symbols: %w", err)
	}
	for r := s.data.Reader(); ; {
		e, err := r.Next()
		if e == nil {
			return s, err
		}
		s.index(e, r)
	}
}

func checkTwins(binary string, twin *elf.File) error {
	file, err := elf.Open(binary)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	for _, name := range []string{".text", ".rodata", ".noptrdata", ".data", ".bss", ".noptrbss"} {
		a, b := file.Section(name), twin.Section(name)
		same := a != nil && b != nil && a.Addr == b.Addr && a.Size == b.Size
		if same && name == ".text" {
			code, err := a.Data()
			twinCode, twinErr := b.Data()
			same = cmp.Or(err, twinErr) == nil && bytes.Equal(code, twinCode)
		}
		if !same {
			return errors.New("its source has changed since this run built it, so its symbols no longer fit. Run the test again")
		}
	}
	return nil
}

func (s *Symbols) index(e *dwarf.Entry, r *dwarf.Reader) {
	const opAddr = 3
	switch name := attr[string](e, dwarf.AttrName); e.Tag {
	case dwarf.TagCompileUnit:
		if short := attr[string](e, attrPackageName); short != "" {
			s.packageNames[name] = short
		}
	case dwarf.TagSubprogram:
		r.SkipChildren()
	case dwarf.TagMember:
		s.fieldNames[name] = true
	case dwarf.TagVariable:
		location, dot := attr[[]byte](e, dwarf.AttrLocation), strings.LastIndex(name, ".")
		if len(location) == 9 && location[0] == opAddr && dot > 0 {
			pkg := strings.ReplaceAll(name[:dot], "%2e", ".")
			if s.variables[pkg] == nil {
				s.variables[pkg] = map[string]variable{}
			}
			s.variables[pkg][name[dot+1:]] = variable{le.Uint64(location[1:]), attr[dwarf.Offset](e, dwarf.AttrType)}
		}
	default:
		if at := attr[uint64](e, attrRuntimeType); at != 0 {
			s.dynamic[at] = e.Offset
		}
	}
}

func attr[T any](e *dwarf.Entry, name dwarf.Attr) T {
	value, _ := e.Val(name).(T)
	return value
}

// packagesNamed lists the paths of those with variables that a name or a path may mean.
func (s *Symbols) packagesNamed(name string) []string {
	paths, known := s.named[name]
	if known {
		return paths
	}
	for pkg := range s.variables { // Any order: it is sorted.
		if pkg == name || cmp.Or(s.packageNames[pkg], path.Base(pkg)) == name {
			paths = append(paths, pkg)
		}
	}
	slices.Sort(paths)
	s.named[name] = paths
	return paths
}

// A goType has the kind Invalid if it is unknown.
type goType struct {
	// name has the whole path of its package.
	name      string
	kind      reflect.Kind
	size      uint64
	length    uint64 // of an array
	key, elem *goType
	fields    []field
	// isMachinery says that its package is one of those.
	isMachinery bool
	// inner is how the runtime keeps a map or an interface.
	inner *goType
}

type field struct {
	name     string
	offset   uint64
	embedded bool
	*goType
}

func (s *Symbols) typeAt(at dwarf.Offset) *goType {
	if t := s.types[at]; t != nil {
		return t
	}
	r := s.data.Reader()
	r.Seek(at)
	e, _ := r.Next() // Load has read it before
	if at == 0 || e == nil {
		return &goType{}
	}
	kind := reflect.Kind(attr[int64](e, attrKind))
	if e.Tag == dwarf.TagTypedef && kind == reflect.Invalid {
		return s.typeAt(attr[dwarf.Offset](e, dwarf.AttrType))
	}
	t := &goType{name: attr[string](e, dwarf.AttrName), kind: kind, size: uint64(attr[int64](e, dwarf.AttrByteSize))}
	s.types[at], t.isMachinery = t, machinery.MatchString(t.name)
	other := func(name dwarf.Attr) *goType { return s.typeAt(attr[dwarf.Offset](e, name)) }
	switch {
	case e.Tag == dwarf.TagPointerType && e.Val(dwarf.AttrType) == nil:
		t.kind, t.size = reflect.UnsafePointer, 8
	case e.Tag == dwarf.TagPointerType:
		t.kind, t.size = reflect.Pointer, 8
		t.elem = other(dwarf.AttrType)
	case e.Tag == dwarf.TagArrayType:
		if bounds, _ := r.Next(); bounds != nil {
			t.length = uint64(attr[int64](bounds, dwarf.AttrCount))
		}
		t.kind, t.elem = reflect.Array, other(dwarf.AttrType)
	case kind == reflect.Slice:
		t.elem = other(attrElem)
	case kind == reflect.Map:
		t.size, t.key, t.elem, t.inner = 8, other(attrKey), other(attrElem), other(dwarf.AttrType)
	case kind == reflect.Interface:
		t.size, t.inner = 16, other(dwarf.AttrType)
	case kind == reflect.Chan:
		t.size = 8
	case e.Tag == dwarf.TagStructType && kind != reflect.String:
		t.kind = reflect.Struct
		for more := e.Children; more; {
			m, _ := r.Next()
			if more = m != nil && m.Tag == dwarf.TagMember; more {
				t.fields = append(t.fields, field{attr[string](m, dwarf.AttrName), uint64(attr[int64](m, dwarf.AttrDataMemberLoc)),
					attr[bool](m, attrEmbedded), s.typeAt(attr[dwarf.Offset](m, dwarf.AttrType))})
			}
		}
	}
	return t
}
