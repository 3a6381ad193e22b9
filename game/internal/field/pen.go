package field

import (
	"slices"
	"unsafe"
)

// A Pen writes many numbers far quicker than a Walker does one by one, since it checks for room only once.
// It is for a Walk that most of a run's time goes to, when it is Writing.
type Pen struct{ at unsafe.Pointer }

// Pen makes room for so many numbers. No more may be put, and the walker must rest until Lift.
func (w *Walker) Pen(numbers int) Pen {
	if most := maxNumber * numbers; cap(w.buf)-len(w.buf) <= most {
		w.buf = slices.Grow(w.buf, most+1) // a pen must point into it even at the end
	}
	return w.pen()
}

func (w *Walker) pen() Pen {
	return Pen{unsafe.Add(unsafe.Pointer(unsafe.SliceData(w.buf)), len(w.buf))}
}

// Put writes a number, and gives the pen after it.
func (p Pen) Put(v int32) Pen {
	u := zigzag(v)
	for ; u >= 0x80; u >>= 7 {
		*(*byte)(p.at), p.at = byte(u)|0x80, unsafe.Add(p.at, 1)
	}
	*(*byte)(p.at) = byte(u)
	return Pen{unsafe.Add(p.at, 1)}
}

// Lift takes what a pen has written.
func (w *Walker) Lift(p Pen) {
	w.buf = w.buf[:uintptr(p.at)-uintptr(unsafe.Pointer(unsafe.SliceData(w.buf)))]
}

// Put writes numbers with a pen.
func (w *Walker) Put(numbers ...int32) {
	p := w.Pen(len(numbers))
	// Plain items are mostly 12 numbers long, or 6. If each field has its own place here, the CPU learns its size.
	for ; len(numbers) >= 12; numbers = numbers[12:] {
		n := numbers
		p = p.Put(n[0]).Put(n[1]).Put(n[2]).Put(n[3]).Put(n[4]).Put(n[5]).Put(n[6]).Put(n[7]).Put(n[8]).Put(n[9]).Put(n[10]).Put(n[11])
	}
	for _, v := range numbers {
		p = p.Put(v)
	}
	w.Lift(p)
}

func zigzag(v int32) uint32 { return uint32(v<<1) ^ uint32(v>>31) }
