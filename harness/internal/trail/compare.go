package trail

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/klauspost/compress/s2"
)

// A Run is the file of a trail, and what a message calls it.
type Run struct{ Name, Path string }

type reader struct {
	events *gob.Decoder
	err    error
}

// next gives nil at the end, and after an error.
func (r *reader) next() *event {
	e := new(event)
	if err := r.events.Decode(e); err != nil {
		if !errors.Is(err, io.EOF) {
			r.err = cmp.Or(r.err, err)
		}
		return nil
	}
	return e
}

// counterpart gives the first event, from one that has been read, with the peer and kind of another.
func (r *reader) counterpart(from, of *event) *event {
	for from != nil && (from.Peer != of.Peer || from.Kind != of.Kind) {
		from = r.next()
	}
	return from
}

// Compare tells where two runs first differ, as in "ann's output at 1.5s", with a line on each
// run after that. It gives "" if their trails are the same.
func Compare(a, b Run) (string, error) {
	var readers [2]reader
	for i, run := range []Run{a, b} {
		file, err := os.Open(run.Path)
		if err != nil {
			return "", err
		}
		defer file.Close() //nolint:errcheck // it is only read
		readers[i].events = gob.NewDecoder(s2.NewReader(file))
	}
	x, y := firstDifference(&readers[0], &readers[1])
	if err := cmp.Or(readers[0].err, readers[1].err); err != nil || x == nil && y == nil {
		return "", err
	}
	first := earlier(x, y)
	subject := string(first.Kind)
	if first.Peer != "" {
		subject = first.Peer + "'s " + subject
	}
	return fmt.Sprintf("%s at %v\n  %s%s\n  %s%s", subject, first.At.Round(time.Microsecond), a.Name, x.beside(y), b.Name, y.beside(x)), nil
}

// firstDifference gives two events of one peer and kind, unless only their order differs. Nil stands for a run that has no more such.
func firstDifference(a, b *reader) (x, y *event) {
	for x, y = a.next(), b.next(); same(x, y); {
		x, y = a.next(), b.next()
	}
	if x == nil || y == nil {
		return x, y
	}
	// Either may be an event that the other run has too, only after one that this run lacks.
	forX, forY := b.counterpart(y, x), a.counterpart(x, y)
	switch {
	case same(x, forX) && same(forY, y):
		return x, y
	case same(x, forX) || !same(forY, y) && y.At < x.At:
		return forY, y
	}
	return x, forX
}

func same(x, y *event) bool { return x != nil && y != nil && *x == *y }

func earlier(x, y *event) *event {
	if x == nil || y != nil && y.At < x.At {
		return y
	}
	return x
}

// beside describes an event, with the part of its data where the other's begins to differ.
func (e *event) beside(other *event) string {
	if e == nil {
		return " has no more"
	}
	text := fmt.Sprintf(", at %v:", e.At)
	if other != nil && other.Peer != e.Peer && e.Peer != "" {
		text += " from " + e.Peer
	}
	if e.About != "" {
		text += " " + e.About
	}
	if e.Start == "" && e.About != "" || other != nil && e.Start == other.Start && e.Hash != other.Hash {
		return fmt.Sprintf("%s with the hash %016x", text, e.Hash)
	}
	const before, width = 40, 160
	from := 0
	for other != nil && from < min(len(e.Start), len(other.Start)) && e.Start[from] == other.Start[from] {
		from++
	}
	if from -= before; from < width-2*before {
		from = 0
	}
	part := strconv.Quote(e.Start[from:min(from+width, len(e.Start))])
	if from > 0 {
		part = "…" + part
	}
	if from+width < len(e.Start) {
		part += "…"
	}
	return text + " " + part
}
