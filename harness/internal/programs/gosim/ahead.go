//go:build linux

package gosim

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// maxAhead bounds how far a program runs ahead of the lab.
const maxAhead = 200 * time.Millisecond

// A forecast lets a program run ahead of the lab, since to switch between the two takes longer than most turns do.
//
// What will reach a program within its link's least delay is on its way already. So the lab writes out the batches of
// those turns beforehand, and the program takes them, and those of its own timers, until it must ask something.
// The lab reads each turn's messages only when its own clock gets there, so the run is the same as with no forecast.
type forecast struct {
	isOut bool // the program has it
	bytes []byte
	// batches are the parts of bytes whose turns the lab has yet to reach.
	batches  [][2]int
	arrivals []arrival
	// After some that were of no use, it makes none for skips turns.
	wasUsed        bool
	useless, skips int
}

type arrival struct {
	at time.Duration
	d  *descriptor
	kernel.Message
}

// mayRunAhead is false for a program that the lab looks at or acts on in its turns, and for a clock that the program cannot follow.
func (p *Process) mayRunAhead() bool {
	return p.Window == nil && p.Raced == nil && p.Rested == nil && p.told.asks == 0 && !p.Stutters() && p.Drift() == 0 && !p.debugged.Load()
}

// aheadUntil is when the script or a check may next act.
func (p *Process) aheadUntil() time.Duration { return min(p.Horizon(), p.Network.Now()+maxAhead) }

// sendForecast comes when the program has been told all that has happened so far.
func (p *Process) sendForecast() {
	f := &p.ahead
	if f.skips--; f.skips >= 0 || !p.mayRunAhead() {
		return
	}
	f.bytes, f.batches, f.arrivals, f.wasUsed, f.skips = f.bytes[:0], f.batches[:0], f.arrivals[:0], false, 0
	sure := p.ForeseeArrivals(p.aheadUntil(), func(a kernel.Arrival) bool {
		d := p.byFile[a.Socket]
		if d == nil || !d.foresee(a.Data) {
			return false
		} else if !d.isStream || len(a.Data) > 0 {
			f.arrivals = append(f.arrivals, arrival{a.At, d, a.Message})
		}
		return true
	})
	for _, a := range f.arrivals {
		a.d.foreseen = 0
	}
	for rest, earliest := f.arrivals, p.Earliest(); len(rest) > 0; {
		first, count := rest[0].at, 1
		at := max(first, earliest)
		for count < len(rest) && rest[count].at <= at {
			count++
		}
		if at >= sure || at > first && rest[count-1].at == at || len(f.bytes) > maxOffer { // the second is a tie
			sure = min(sure, first)
			break
		}
		f.bytes = p.opAhead(first, at-first).appendTo(f.bytes)
		start := len(f.bytes)
		f.bytes = message{op: opRun, a: p.Clock.Read(at)}.appendTo(appendArrivals(f.bytes, rest[:count]))
		f.batches, rest, earliest = append(f.batches, [2]int{start, len(f.bytes)}), rest[count:], at+virtual.WakeUp
	}
	if f.bytes = p.opAhead(sure, -1).appendTo(f.bytes); sure > p.Earliest() && len(p.unsent)+len(f.bytes) <= maxDown {
		f.isOut = true
		p.send(f.bytes)
	} else {
		f.end()
	}
}

func (p *Process) opAhead(quietUntil, turnAfter time.Duration) message {
	return message{op: opAhead, a: p.Clock.Read(quietUntil), b: int32(turnAfter), slot: int(p.Clock.Read(quietUntil.Truncate(virtual.TimerSlack)) % int64(virtual.TimerSlack))}
}

// foresee reports whether so much more would be offered at once, even if the program read nothing meanwhile.
func (d *descriptor) foresee(data []byte) bool {
	size, most := 1, maxOffers
	if d.isStream {
		size, most = len(data), maxOffer
	}
	if !d.isDrained || d.offered+d.foreseen+size >= most {
		return false
	}
	d.foreseen += size
	return true
}

// appendArrivals writes what beginTurn will for those of one turn.
func appendArrivals(batch []byte, arrivals []arrival) []byte {
	for i, first := range arrivals {
		d := first.d
		if slices.ContainsFunc(arrivals[:i], func(a arrival) bool { return a.d == d }) {
			continue
		}
		data := message{op: opData, slot: d.slot}
		for _, a := range arrivals[i:] {
			switch {
			case a.d != d:
			case !d.isStream:
				batch = data.appendWith(batch, a.Message)
			case data.data == nil:
				data.data = slices.Clip(a.Data)
			default:
				data.data = append(data.data, a.Data...)
			}
		}
		if d.isStream {
			batch = data.appendTo(batch)
		}
		batch = message{op: opState, slot: d.slot, a: sameRoom, b: int32(isDrained | isWoken)}.appendTo(batch)
	}
	return batch
}

// hasTaken reports whether the program has had the turn of this batch already.
func (p *Process) hasTaken(batch []byte) bool {
	f := &p.ahead
	if !f.isOut {
		return false
	} else if !p.hasMail() {
		f.end()
		return false
	}
	m, _ := p.read() // one that cannot be read is no opAhead
	var room [headerSize]byte
	taken := message{op: opRun, a: m.a}.appendTo(room[:0])
	if m.b != 0 && len(f.batches) > 0 {
		taken, f.batches = f.bytes[f.batches[0][0]:f.batches[0][1]], f.batches[1:]
	}
	if m.op != opAhead || !bytes.Equal(taken, batch) {
		panic(fmt.Sprintf("gosim: at %v a program has run ahead by a wrong forecast: it took %.200x, and not %.200x", p.Network.Now(), taken, batch))
	}
	f.wasUsed = true
	return true
}

// end comes when the program has gone as far as it will.
func (f *forecast) end() {
	const mostSkips = 32
	if f.isOut, f.useless = false, f.useless+1; f.wasUsed {
		f.useless = 0
	}
	f.skips = min(f.useless/4, mostSkips)
}
