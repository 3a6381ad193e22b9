package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var errChecksum = errors.New("a record does not match its checksum")

// A cursor reads a file's records in order, and holds only the latest.
type cursor struct {
	file   *File
	in     *bufio.Reader
	offset int64 // of the next record
	buf    []byte
	walker field.Walker

	kind recordKind
	keyframe
	digest
	rest []byte // what depends on the rules
}

// seek goes to the record at offset, which follows a tick.
func (c *cursor) seek(f *File, offset int64, tick sim.Tick) {
	if c.in == nil {
		c.in = bufio.NewReaderSize(nil, 32<<10)
	}
	c.in.Reset(io.NewSectionReader(f.data, offset, f.data.Size()-offset))
	c.file, c.offset, c.Tick = f, offset, tick
}

// record reads a record's kind, and leaves its fields in rest.
func (c *cursor) record() error {
	start, err := c.in.Peek(1 + binary.MaxVarintLen32)
	if err != nil { // the shortest record is this long
		return err
	}
	size, n := binary.Uvarint(start[1:])
	if n <= 0 || size > maxRecord {
		return fmt.Errorf("a record is longer than the limit of %d bytes", maxRecord)
	}
	end := 1 + n + int(size)
	c.buf = slices.Grow(c.buf[:0], end+crc32.Size)[:end+crc32.Size]
	if _, err := io.ReadFull(c.in, c.buf); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(c.buf[:end]) != binary.LittleEndian.Uint32(c.buf[end:]) {
		return errChecksum
	}
	c.kind, c.rest, c.offset = recordKind(c.buf[0]), c.buf[1+n:end], c.offset+int64(len(c.buf))
	return nil
}

// next reads a record that comes after the head.
func (c *cursor) next() (err error) {
	if err := c.record(); err != nil || c.kind == endRecord {
		return err
	}
	if c.kind < worldRecord || c.kind > divergedRecord {
		return fmt.Errorf("a record of kind %d does not belong here", c.kind)
	}
	c.rest, err = c.walker.Next(c.rest, &c.digest)
	switch {
	case err != nil:
	case len(c.Marks) != markSize*len(c.file.head.Sections):
		err = errors.New("a record's hashes are not one for each section")
	case c.kind != stepRecord:
		c.rest, err = c.walker.Next(c.rest, &c.keyframe)
	case c.Tick == maxTick:
		err = fmt.Errorf("a match has at most %d ticks", maxTick)
	default:
		c.Tick++
	}
	return err
}

// again is next for a record that Open has found to be there.
func (c *cursor) again() error {
	at := c.offset
	if err := c.next(); err != nil {
		return c.file.errorf("it changed while it was open, at byte %d: %w", at, err)
	}
	return nil
}

// load gives the world that the latest record holds.
func (c *cursor) load() (*sim.World, error) {
	w, err := sim.Load(c.rest)
	switch {
	case err != nil:
		return nil, c.unreadable("world", err)
	case w.Tick() != c.Tick:
		return nil, c.file.errorf("its world at tick %d is damaged: it is of tick %d", c.Tick, w.Tick())
	}
	return w, nil
}

// errOtherBuild marks a record that this build cannot read. Its checksum holds,
// so it is as it was written.
var errOtherBuild = errors.New("the file is sound, but another build recorded it")

func (c *cursor) unreadable(what string, cause error) error {
	return c.file.errorf("%w, and this one cannot read its %s at tick %d (%w). Use the build that recorded it", errOtherBuild, what, c.Tick, cause)
}
