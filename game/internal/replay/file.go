package replay

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sort"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A File is a replay whose records are all sound. It stays on disk.
type File struct {
	Name  string
	Parts []Part // one or more
	// Cut is true if it has no end mark.
	Cut bool

	data *io.SectionReader
	head head
}

// A Moment counts the ticks of a whole file, from 0.
type Moment int

// A Part is a world, and the ticks that were recorded from it.
type Part struct {
	Match       wire.MatchID
	First, Last sim.Tick
	// Diverged marks a witness's world that differed from its host's.
	Diverged bool

	start  Moment
	offset int64
}

// At is the moment of one of the part's ticks.
func (p *Part) At(tick sim.Tick) Moment { return p.start + Moment(tick-p.First) }

// Open reads a replay through once. It does not run it.
func Open(name string, data *io.SectionReader) (*File, error) {
	f := &File{Name: name, data: data}
	if err := f.scan(); err != nil {
		return nil, f.errorf("%w", err)
	}
	return f, nil
}

func (f *File) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", f.Name, fmt.Errorf(format, args...))
}

var errNoWorld = errors.New("the replay is cut short before its first world")

func (f *File) checkStart() error {
	var start [len(Magic) + 1]byte
	n, err := f.data.ReadAt(start[:], 0)
	switch got := int(start[len(Magic)]); {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n == 0:
		return errors.New("the file is empty; a match on the network is written two minutes late")
	case n < len(start) && string(start[:n]) == Magic[:n]:
		return errNoWorld
	case string(start[:len(Magic)]) != Magic || got == 0:
		return errors.New("not a replay")
	case got > version:
		return fmt.Errorf("the replay is of version %d, and this release reads up to %d: upgrade treadlab", got, version)
	}
	return checkLimits(f.data.Size(), 0)
}

func (f *File) scan() error {
	if err := f.checkStart(); err != nil {
		return err
	}
	var c cursor
	c.seek(f, int64(len(Magic)+1), 0)
	for read := f.readHead; c.kind != endRecord; read = f.readTick {
		at := c.offset
		if err := read(&c); err != nil {
			return f.stopAt(at, &c, err)
		}
		if err := checkLimits(0, len(f.Parts)); err != nil {
			return err
		}
	}
	if extra := f.data.Size() - c.offset; extra > 0 {
		return fmt.Errorf("the replay ends at byte %d, and the file goes on", c.offset)
	}
	return nil
}

func (f *File) readHead(c *cursor) error {
	if err := c.record(); err != nil {
		return err
	}
	if c.kind != headRecord {
		return errors.New("it does not start with its head")
	}
	return c.walker.Read(c.rest, &f.head)
}

func (f *File) readTick(c *cursor) error {
	at := c.offset
	switch err := c.next(); {
	case err != nil:
		return err
	case len(f.Parts) == 0 && c.kind != worldRecord:
		return errors.New("it does not start with a world")
	case c.kind == stepRecord:
		f.Parts[len(f.Parts)-1].Last = c.Tick
	case c.kind != endRecord:
		f.Parts = append(f.Parts, Part{c.Match, c.Tick, c.Tick, c.kind == divergedRecord, f.Len(), at})
	}
	return nil
}

// stopAt tells a file that a crash has cut short from one that is damaged.
func (f *File) stopAt(at int64, c *cursor, cause error) error {
	short := errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF)
	if short && f.hasEndMark() {
		short, cause = false, errors.New("a record runs past the end")
	}
	// After a power cut a file may have its length, and zeros for its last bytes.
	f.Cut = short || errors.Is(cause, errChecksum) && c.buf[len(c.buf)-1] == 0 && onlyZeros(c.in)
	switch {
	case f.Cut && len(f.Parts) == 0:
		return errNoWorld
	case f.Cut:
		return nil
	case len(f.Parts) == 0:
		return fmt.Errorf("the replay is damaged at byte %d: %w", at, cause)
	}
	return fmt.Errorf("the replay is damaged at byte %d, after tick %d: %w", at, f.Parts[len(f.Parts)-1].Last, cause)
}

func (f *File) hasEndMark() bool {
	var tail [2 + crc32.Size]byte
	n, _ := f.data.ReadAt(tail[:], f.data.Size()-int64(len(tail))) // what cannot be read is no mark
	return bytes.Equal(tail[:n], appendRecord(nil, endRecord, nil))
}

func onlyZeros(in io.ByteReader) bool {
	for {
		if b, err := in.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}

// Len is the number of moments.
func (f *File) Len() Moment {
	if len(f.Parts) == 0 {
		return 0
	}
	last := &f.Parts[len(f.Parts)-1]
	return last.At(last.Last) + 1
}

// partOf gives the index of the part that holds a moment.
func (f *File) partOf(at Moment) int {
	return sort.Search(len(f.Parts), func(i int) bool { return f.Parts[i].start > at }) - 1
}

// runnable says why this release cannot run the replay, if it cannot.
func (f *File) runnable() error {
	if ours := ourHead(); !f.head.same(ours) {
		return f.errorf("it was made under other rules (%s; this release has %s), so it cannot be run here. Use the release that recorded it", &f.head, ours)
	}
	return nil
}

func (h *head) String() string { return fmt.Sprintf("version %d, %016x", h.Rules, h.Fingerprint) }
