package tcp

import (
	"cmp"
	"slices"
	"time"

	"github.com/treadlab/treadlab/internal/fifo"
)

// Linux's defaults.
const (
	firstReceiveBuffer = 128 << 10
	maxReceiveBuffer   = 32 << 20
	// quickAcks is how many segments are acknowledged without delay: at the start, and after a gap or a silence.
	quickAcks = 16
	// leastFull is the size of a full segment, until a larger one has come.
	leastFull = 536
)

// A receiver puts a stream back in order, and decides when to acknowledge it.
type receiver struct {
	first uint32
	next  offset
	ready fifo.Queue[byte]
	ended bool
	early []piece // past a gap, in order
	// latest is where the last of those began, so that the first block tells of it.
	latest offset

	size, fixed int // of the buffer: as it has grown, and as its owner has set it
	advertised  int
	// consumed is what the reader has taken in the round trip that began at roundAt.
	consumed int
	roundAt  time.Duration

	owed                 bool
	owedBytes, owedSmall int // the second counts segments that were not full
	full                 int
	quick                int
	lastAt               time.Duration
	// interactive says that replies follow soon, so that acknowledgements wait to ride on them.
	interactive bool
}

func newReceiver() receiver {
	return receiver{size: firstReceiveBuffer, full: leastFull, quick: quickAcks}
}

type piece struct {
	from, to offset
	data     []byte
}

// capacity leaves out the part of a fixed buffer that Linux spends on its own records. Otherwise it adds that.
func (r *receiver) capacity() int { return cmp.Or(r.fixed*3/4, r.size) }

func (r *receiver) window() int { return min(max(r.capacity()-r.ready.Len(), 0), 0xffff<<windowShift) }

func (r *receiver) acknowledged() {
	if r.owedBytes > 0 {
		r.quick = max(r.quick-1, 0)
	}
	r.owed, r.owedBytes, r.owedSmall = false, 0, 0
}

// consume reports whether to acknowledge at once. The buffer grows to stay ahead of a sender that doubles its pace.
func (r *receiver) consume(now time.Duration, n int, rtt time.Duration) (urgent bool) {
	r.ready.Drop(n)
	if now-r.roundAt >= rtt {
		r.roundAt, r.consumed = now, 0
	}
	r.consumed += n
	r.size = min(max(r.size, 4*r.consumed), maxReceiveBuffer)
	hasOpened := r.advertised <= r.capacity()/2 && r.window() >= max(2*r.advertised, min(r.full, r.capacity()/2))
	return hasOpened && !r.ended || r.ready.Len() == 0 && (r.owedSmall > 1 || r.owedSmall == 1 && !r.interactive)
}

// take reports whether the segment must be acknowledged at once.
func (r *receiver) take(now time.Duration, at offset, seg *segment, rto time.Duration) (urgent bool) {
	p := piece{at, at + offset(seg.length()), seg.data}
	if p.to == at && at >= r.next {
		return false
	}
	r.owed = true
	switch {
	case p.to <= r.next:
		return true
	case at > r.next:
		i, known := slices.BinarySearchFunc(r.early, at, func(p piece, at offset) int { return cmp.Compare(p.from, at) })
		if !known || r.early[i].to < p.to {
			p.data = slices.Clone(p.data)
			r.early = slices.Insert(r.early, i, p)
		}
		r.latest, r.quick, r.interactive = at, quickAcks, false
		return true
	}
	if now-r.lastAt > rto {
		r.quick = quickAcks
	}
	if r.lastAt, r.full = now, max(r.full, len(p.data)); len(p.data) < r.full {
		r.owedSmall++
	}
	hadGap := len(r.early) > 0
	r.accept(p)
	for len(r.early) > 0 && r.early[0].from <= r.next {
		r.accept(r.early[0])
		r.early = r.early[1:]
	}
	return r.owedBytes > r.full || r.quick > 0 && !r.interactive || r.ended || hadGap
}

// accept takes what is new of a piece. Pieces overlap once the sender has cut its packets to a narrower path.
func (r *receiver) accept(p piece) {
	if p.to <= r.next {
		return
	}
	p.from, p.data = r.next, p.data[r.next-p.from:]
	r.ready.Push(p.data...)
	r.owedBytes, r.next = r.owedBytes+len(p.data), p.to
	r.ended = int(p.to-p.from) > len(p.data)
}

// blocks lists the run that has the latest piece, and the runs before it.
func (r *receiver) blocks() (blocks [][2]uint32) {
	for _, p := range r.early {
		from, to := r.first+uint32(p.from), r.first+uint32(p.to)
		if last := len(blocks) - 1; last >= 0 && int32(from-blocks[last][1]) <= 0 {
			blocks[last][1] += uint32(max(int32(to-blocks[last][1]), 0))
		} else if p.from <= r.latest || last < 0 {
			blocks = append(blocks, [2]uint32{from, to})
		}
	}
	slices.Reverse(blocks)
	return blocks[:min(len(blocks), maxBlocks)]
}
