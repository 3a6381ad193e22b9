// Package field walks a value's named fields. A type lists its fields once, in
// a Walk method, and that one list serves writing, reading, hashing, diffing
// and showing it, so no field can be in one and missing from another. The one
// exception is what is written with a Pen or as plain items, whose tests must read it back.
//
// Numbers are written as varints and lists with their length first. Names are
// not written.
package field

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// A Walkable passes each of its fields to the walker, in a fixed order.
type Walkable interface{ Walk(*Walker) }

// Func makes a Walkable of a function.
type Func func(*Walker)

// Walk calls f.
func (f Func) Walk(w *Walker) { f(w) }

type mode uint8

const (
	writing mode = iota
	reading
	describing
)

// A Walker is one pass over a value. The zero value is ready, and can be used
// again and again to save an allocation on each pass.
type Walker struct {
	mode mode
	buf  []byte
	at   int // how much of buf has been read
	err  error
	node *Node
}

var errShort = errors.New("cut short")

// Append writes v to the end of buf.
func (w *Walker) Append(buf []byte, v Walkable) []byte {
	*w = Walker{mode: writing, buf: buf}
	v.Walk(w)
	return w.buf
}

// Next fills v from the start of data, and returns the rest. Lists reuse the
// room that v has; bytes point into data. After an error v is half filled.
func (w *Walker) Next(data []byte, v Walkable) (rest []byte, err error) {
	*w = Walker{mode: reading, buf: data}
	v.Walk(w)
	return w.buf[w.at:], w.err
}

// Read is Next for data that holds v and nothing more.
func (w *Walker) Read(data []byte, v Walkable) error {
	rest, err := w.Next(data, v)
	if err == nil && len(rest) > 0 {
		return fmt.Errorf("%d bytes too many", len(rest))
	}
	return err
}

// Append writes v to the end of buf.
func Append(buf []byte, v Walkable) []byte { return new(Walker).Append(buf, v) }

// Read fills v from data, which must hold nothing more.
func Read(data []byte, v Walkable) error { return new(Walker).Read(data, v) }

// Writing reports whether this pass makes bytes.
func (w *Walker) Writing() bool { return w.mode == writing }

// Reading reports whether this pass fills the value.
func (w *Walker) Reading() bool { return w.mode == reading }

// Describing reports whether this pass builds a tree of nodes.
func (w *Walker) Describing() bool { return w.mode == describing }

// Fail ends a read: the named field holds something that it must not. Every
// later field reads as zero.
func (w *Walker) Fail(name string, cause error) {
	if w.err == nil {
		w.err = fmt.Errorf("%s: %w", name, cause)
	}
	w.buf, w.at = nil, 0
}

// maxNumber is the most bytes that a number takes.
const maxNumber = binary.MaxVarintLen32

func (w *Walker) put(v int32) { w.buf = binary.AppendVarint(w.buf, int64(v)) }

// get reads a number in lo..hi. On failure it gives one that is in range, so
// that the rest of the walk is safe.
func (w *Walker) get(name string, lo, hi int32) int32 {
	u, n := binary.Uvarint(w.buf[w.at:])
	switch v := int64(u>>1) ^ -int64(u&1); {
	case n <= 0:
		w.Fail(name, errShort)
	case v < int64(lo) || v > int64(hi):
		w.Fail(name, fmt.Errorf("%d is outside %d..%d", v, lo, hi))
	default:
		w.at += n
		return int32(v)
	}
	return min(max(0, lo), hi)
}

func (w *Walker) take(name string, n int) []byte {
	if n > len(w.buf)-w.at {
		w.Fail(name, errShort)
		return nil
	}
	w.at += n
	return w.buf[w.at-n : w.at : w.at]
}
