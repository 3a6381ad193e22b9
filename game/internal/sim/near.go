package sim

import "math/bits"

// To find what is near a point, the map is cut into columns and rows, here both called lanes. They are
// a power of two wide, which saves a division, and they go round, so that no point is outside them.
const lanes, laneBits = 64, 11

func laneAt(d Dist) int { return int(d >> laneBits) }

// A spread has a bit for each column and row that some circles touch.
type spread struct{ columns, rows uint64 }

func spreadOf(centre Point, radius Dist) spread {
	return spread{lanesAbout(centre.X, radius), lanesAbout(centre.Y, radius)}
}

func lanesAbout(d, radius Dist) uint64 {
	return bits.RotateLeft64(2<<uint((d+radius)>>laneBits-(d-radius)>>laneBits)-1, int((d-radius)>>laneBits))
}

// A nearIndex says which things may be near a point: those that marked both its column and its row.
type nearIndex[Set ~int32] struct{ columns, rows [lanes]Set }

func (x *nearIndex[Set]) near(p Point) Set {
	return x.columns[laneAt(p.X)&(lanes-1)] & x.rows[laneAt(p.Y)&(lanes-1)]
}

// remark takes a set from the lanes of one spread to those of another.
func (x *nearIndex[Set]) remark(set Set, was, is spread) {
	move := func(marks *[lanes]Set, was, is uint64) {
		for changed := was ^ is; changed != 0; changed &= changed - 1 {
			lane := bits.TrailingZeros64(changed) & (lanes - 1)
			marks[lane] = marks[lane]&^set | set&-Set(is>>lane&1)
		}
	}
	move(&x.columns, was.columns, is.columns)
	move(&x.rows, was.rows, is.rows)
}

// A tracker says which seats may be near a point. Few reach a new lane in a tick.
type tracker struct {
	nearIndex[SeatSet]
	spreads [MaxSeats]spread
	moved   SeatSet // for its user to clear
}

func (t *tracker) put(seat Seat, s spread) {
	if t.spreads[seat] != s {
		t.move(seat, s)
	}
}

func (t *tracker) move(seat Seat, to spread) {
	t.remark(Only(seat), t.spreads[seat], to)
	t.spreads[seat], t.moved = to, t.moved|Only(seat)
}

// A slotSet holds places in a list. Those that are 32 apart share a bit.
type slotSet int32

func slot(i int) slotSet { return 1 << (uint(i) % 32) }

// places say which things of a list may be near a point. They are for things that do not move.
type places struct{ nearIndex[slotSet] }

func (p *places) add(i int, centre Point, radius Dist) {
	p.remark(slot(i), spread{}, spreadOf(centre, radius))
}

// ifAny gives the seats, or none if the set is empty.
func (s slotSet) ifAny(seats SeatSet) SeatSet { return seats & SeatSet((s|-s)>>31) }
