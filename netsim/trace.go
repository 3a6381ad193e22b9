package netsim

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/internal/usertext"
)

const (
	// Mahimahi fills slots of 1,504 bytes with what it reads from a TUN device:
	// 4 bytes of the device's own, 20 of IPv4, 8 of UDP, and the payload.
	slotBytes        = 1504
	mahimahiOverhead = 4 + 20 + 8

	maxTraceBytes = 64 << 20
	maxTraceTime  = 24 * time.Hour
)

// Trace is a recording of a link's capacity. It never changes, so links may
// share one.
type Trace struct {
	name  string
	slots []uint32 // in ms
}

// ReadTrace reads a trace in Mahimahi's format: each line is a time, in
// milliseconds, at which the link can carry 1,504 bytes, [Settings.Overhead]
// included. Times may repeat, and the trace starts again after its last one. It
// may be 64 MiB and 24 hours long. Errors begin with name and the line.
func ReadTrace(name string, r io.Reader) (*Trace, error) {
	limited := &io.LimitedReader{R: r, N: maxTraceBytes + 1}
	lines := bufio.NewScanner(usertext.NewReader(limited))
	trace := &Trace{name: name}
	line, lastLine := 1, 1
	for ; lines.Scan() && limited.N > 0; line++ {
		text := strings.TrimSpace(lines.Text())
		if text == "" {
			continue
		}
		if err := trace.add(text); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, line, err)
		}
		lastLine = line
	}
	switch err := lines.Err(); {
	case limited.N == 0:
		return nil, fmt.Errorf("%s: a trace may be at most %d MiB", name, maxTraceBytes>>20)
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is too long to be a time in milliseconds", name, line)
	case err != nil:
		return nil, fmt.Errorf("%s:%d: %w", name, line, err)
	case len(trace.slots) == 0:
		return nil, fmt.Errorf("%s:1: the trace is empty: each line should be a time in milliseconds", name)
	case trace.period() == 0:
		return nil, fmt.Errorf("%s:%d: the trace ends at 0 ms, so it cannot repeat", name, lastLine)
	}
	return trace, nil
}

func loadTrace(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	trace, err := ReadTrace(path, file)
	return trace, errors.Join(err, file.Close())
}

func (t *Trace) add(text string) error {
	at, err := strconv.ParseUint(text, 10, 32)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return fmt.Errorf("%s is not a time in whole milliseconds", quote(text))
	case at > uint64(maxTraceTime/ms):
		return fmt.Errorf("%s is more than 24 hours: times count milliseconds from the trace's start", quote(text))
	case len(t.slots) > 0 && time.Duration(at)*ms < t.period():
		return fmt.Errorf("time goes backwards, from %d to %d", t.period()/ms, at)
	}
	t.slots = append(t.slots, uint32(at))
	return nil
}

func (t *Trace) period() time.Duration { return time.Duration(t.slots[len(t.slots)-1]) * ms }

// same also holds for one file read twice.
func (t *Trace) same(other *Trace) bool {
	return t == other || t != nil && other != nil && slices.Equal(t.slots, other.slots)
}

// traceCursor is a link's place in its trace.
type traceCursor struct {
	trace     *Trace
	passStart time.Duration // when this pass through the trace began
	slot      int
	room      int // bytes left in the slot
}

func (p *traceCursor) at() time.Duration {
	return p.passStart + time.Duration(p.trace.slots[p.slot])*ms
}

// carry uses up size bytes of capacity from now on, and says when the last
// one leaves. Capacity that went unused before now is gone.
func (p *traceCursor) carry(now time.Duration, size int) time.Duration {
	if p.at() < now {
		period := p.trace.period()
		p.passStart += (now - p.passStart - 1) / period * period
		p.slot, _ = slices.BinarySearch(p.trace.slots, uint32((now-p.passStart+ms-1)/ms))
		p.room = slotBytes
	}
	for size > p.room {
		size -= p.room
		p.room = slotBytes
		if p.slot++; p.slot == len(p.trace.slots) {
			p.slot, p.passStart = 0, p.passStart+p.trace.period()
		}
	}
	p.room -= size
	return p.at()
}
