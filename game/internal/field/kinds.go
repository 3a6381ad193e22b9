package field

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

// Int walks a whole number.
func Int[T ~int32](w *Walker, name string, v *T) {
	number(w, name, v, math.MinInt32, math.MaxInt32, KindInt)
}

// Range walks a whole number that must lie in lo..hi, as any index must.
func Range[T ~int32](w *Walker, name string, v *T, lo, hi T) {
	number(w, name, v, int32(lo), int32(hi), KindInt)
}

// Milli walks a number of thousandths that must lie in lo..hi.
func Milli[T ~int32](w *Walker, name string, v *T, lo, hi T) {
	number(w, name, v, int32(lo), int32(hi), KindMilli)
}

// Enum walks an index into names.
func Enum[T ~int32](w *Walker, name string, v *T, names []string) {
	if number(w, name, v, 0, int32(len(names)-1), KindEnum); w.mode == describing {
		w.node.Children[len(w.node.Children)-1].Names = names
	}
}

// XY walks the fields x and y of a place. There are so many that one call for both counts.
func XY[T ~int32](w *Walker, x, y *T, lo, hi T, kind Kind) {
	if w.mode == writing {
		w.Lift(w.Pen(2).Put(int32(*x)).Put(int32(*y)))
		return
	}
	number(w, "x", x, int32(lo), int32(hi), kind)
	number(w, "y", y, int32(lo), int32(hi), kind)
}

// number does the usual cases with no call, and leaves the rest to anyNumber.
func number[T ~int32](w *Walker, name string, v *T, lo, hi int32, kind Kind) {
	if w.mode == writing && cap(w.buf)-len(w.buf) > maxNumber {
		w.Lift(w.pen().Put(int32(*v)))
		return
	}
	if w.mode == reading && w.at+4 <= cap(w.buf) { // it may look past the end, but takes nothing from there
		b := w.buf[w.at : w.at+4]
		u, end := uint32(b[0]), w.at+1
		if u >= 0x80 {
			if u, end = u-0x80+uint32(b[1])<<7, end+1; u >= 1<<14 {
				if u, end = u-1<<14+uint32(b[2])<<14, end+1; u >= 1<<21 {
					u, end = u-1<<21+uint32(b[3])<<21, end+1
				}
			}
		}
		if n := int32(u>>1) ^ -int32(u&1); u < 1<<28 && end <= len(w.buf) && n >= lo && n <= hi {
			*v, w.at = T(n), end
			return
		}
	}
	anyNumber(w, name, v, lo, hi, kind)
}

//go:noinline
func anyNumber[T ~int32](w *Walker, name string, v *T, lo, hi int32, kind Kind) {
	switch w.mode {
	case writing:
		w.put(int32(*v))
	case reading:
		*v = T(w.get(name, lo, hi))
	case describing:
		w.add(&Node{Name: name, Kind: kind, Int: int64(*v), lo: int64(lo), hi: int64(hi), set: func(n int64) { *v = T(n) }})
	}
}

// Bit is the number that a flag is written as.
func Bit(flag bool) int32 {
	if flag {
		return 1
	}
	return 0
}

// Bool walks a flag.
func Bool(w *Walker, name string, v *bool) {
	n := Bit(*v)
	switch {
	case w.mode == writing:
		w.buf = append(w.buf, byte(2*n))
	case w.mode == reading && w.at < len(w.buf) && w.buf[w.at]&^2 == 0:
		*v, w.at = w.buf[w.at] != 0, w.at+1
	case w.mode == reading:
		*v = w.get(name, 0, 1) == 1
	default:
		w.add(&Node{Name: name, Kind: KindBool, Int: int64(n), hi: 1, set: func(n int64) { *v = n == 1 }})
	}
}

// Bits walks 64 bits that are no quantity: a hash, an id, a generator's state.
func Bits[T ~uint64](w *Walker, name string, v *T) {
	switch w.mode {
	case writing:
		w.buf = binary.LittleEndian.AppendUint64(w.buf, uint64(*v))
	case reading:
		*v = 0
		if b := w.take(name, 8); b != nil {
			*v = T(binary.LittleEndian.Uint64(b))
		}
	case describing:
		w.add(&Node{Name: name, Kind: KindBits, Int: int64(*v), set: func(n int64) { *v = T(n) }})
	}
}

// Text walks a string of at most limit bytes.
func Text(w *Walker, name string, v *string, limit int) {
	switch w.mode {
	case writing:
		w.put(int32(len(*v)))
		w.buf = append(w.buf, *v...)
	case reading:
		if b := w.take(name, int(w.get(name, 0, int32(limit)))); *v != string(b) {
			*v = string(b)
		}
	case describing:
		w.add(&Node{Name: name, Kind: KindText, Text: *v})
	}
}

// Bytes walks at most limit opaque bytes. Read, they point into the input.
func Bytes(w *Walker, name string, v *[]byte, limit int) {
	switch w.mode {
	case writing:
		w.put(int32(len(*v)))
		w.buf = append(w.buf, *v...)
	case reading:
		*v = w.take(name, int(w.get(name, 0, int32(limit))))
	case describing:
		w.add(&Node{Name: name, Kind: KindText, Text: fmt.Sprintf("%x", *v)})
	}
}

// Array walks opaque bytes whose length both sides know.
func Array(w *Walker, name string, v []byte) {
	switch w.mode {
	case writing:
		w.buf = append(w.buf, v...)
	case reading:
		clear(v[copy(v, w.take(name, len(v))):])
	case describing:
		w.add(&Node{Name: name, Kind: KindText, Text: fmt.Sprintf("%x", v)})
	}
}

// Grid walks a fixed number of cells, each an index into names. A cell's path
// is NAME[index].CELL.
func Grid(w *Walker, name, cell string, cells []byte, names []string) {
	if w.mode == describing {
		w.add(&Node{Name: name, Kind: KindGrid, Text: cell, Cells: cells, Names: names})
		return
	}
	Array(w, name, cells)
	if w.mode == reading && int(slices.Max(cells)) >= len(names) {
		w.Fail(name, fmt.Errorf("no %s has the number %d", cell, slices.Max(cells)))
		clear(cells)
	}
}

// Group walks v as one field that holds others.
func Group(w *Walker, name string, v Walkable) {
	parent := w.open(name, KindGroup)
	v.Walk(w)
	w.node = parent
}

// List walks at most limit items. Pass a method as each: (*Tank).Walk.
func List[T any](w *Walker, name string, items *[]T, limit int, each func(*T, *Walker)) {
	length(w, name, items, limit)
	Each(w, name, *items, each)
}

func length[T any](w *Walker, name string, items *[]T, limit int) {
	switch w.mode {
	case writing:
		w.put(int32(len(*items)))
	case reading:
		// An item takes a byte or more, so a short input claims no long list.
		n := int(w.get(name, 0, int32(min(limit, len(w.buf)-w.at))))
		*items = slices.Grow((*items)[:0], n)[:n]
	}
}

// Each walks items whose number both sides know.
func Each[T any](w *Walker, name string, items []T, each func(*T, *Walker)) {
	if w.mode != describing {
		for i := range items {
			each(&items[i], w)
		}
		return
	}
	parent := w.open(name, KindList)
	for i := range items {
		list := w.open("", KindGroup)
		each(&items[i], w)
		w.node = list
	}
	w.node = parent
}
