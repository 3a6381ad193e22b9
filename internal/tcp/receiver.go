package tcp

import (
	"cmp"
	"slices"
)

const (
	receiveWindow = 2 << 20
	// quickAcks is how many segments, at the start and after a gap, are acknowledged without delay.
	quickAcks = 16
)

// A receiver puts a stream back in order.
type receiver struct {
	first uint32
	next  offset
	ready []byte
	ended bool
	early []piece // past a gap, in order
	// latest is where the last of those began, so that the first block tells of it.
	latest offset

	unread, advertised int
	owed, inOrder      int // segments: not yet acknowledged, and since the last gap
}

type piece struct {
	from, to offset
	data     []byte
}

func (r *receiver) window() int { return max(receiveWindow-r.unread, 0) }

// take reports whether the segment must be acknowledged at once.
func (r *receiver) take(at offset, seg *segment) (urgent bool) {
	p := piece{at, at + offset(seg.length()), seg.data}
	if p.to == at && at >= r.next {
		return false
	}
	r.owed++
	switch {
	case p.to <= r.next:
		return true
	case at > r.next:
		i, known := slices.BinarySearchFunc(r.early, at, func(p piece, at offset) int { return cmp.Compare(p.from, at) })
		if !known {
			p.data = slices.Clone(p.data)
			r.early = slices.Insert(r.early, i, p)
		}
		r.latest, r.inOrder = at, 0
		return true
	}
	r.accept(p)
	for len(r.early) > 0 && r.early[0].from == r.next {
		r.accept(r.early[0])
		r.early = r.early[1:]
	}
	r.inOrder++
	return r.owed > 1 || r.inOrder <= quickAcks || r.ended || len(r.early) > 0
}

// accept counts on the sender, which sends a piece again just as it was.
func (r *receiver) accept(p piece) {
	r.ready, r.unread, r.next = append(r.ready, p.data...), r.unread+len(p.data), p.to
	r.ended = int(p.to-p.from) > len(p.data)
}

// blocks lists the run that has the latest piece, and the runs before it.
func (r *receiver) blocks() (blocks [][2]uint32) {
	for _, p := range r.early {
		from, to := r.first+uint32(p.from), r.first+uint32(p.to)
		if last := len(blocks) - 1; last >= 0 && blocks[last][1] == from {
			blocks[last][1] = to
		} else if p.from <= r.latest || last < 0 {
			blocks = append(blocks, [2]uint32{from, to})
		}
	}
	slices.Reverse(blocks)
	return blocks[:min(len(blocks), maxBlocks)]
}
