// Package transcript keeps the lines that a program prints. All but the latest
// are compressed in a file, so that an hour of output takes no more memory than a minute.
package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"sort"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/zstd"
)

const (
	blockSize = 1 << 20
	maxStored = 4 << 30
)

// An Offset counts bytes from the start of the first line.
type Offset int64

// A Transcript is whole lines, in the order printed.
type Transcript struct {
	dir    string
	file   *os.File // nil until the first block is full
	blocks []block
	latest []byte // the lines after the last block
	hash   *xxhash.Digest

	// unpacked is the block that was read last.
	unpacked struct {
		block
		text []byte
	}
}

// A block is a stretch of lines, and where the file has it.
type block struct {
	from, to Offset
	at, size int64
}

// New starts a transcript, whose file goes in dir.
func New(dir string) *Transcript { return &Transcript{dir: dir, hash: xxhash.New()} }

var codec = sync.OnceValues(func() (*zstd.Encoder, *zstd.Decoder) {
	// They fail only on a wrong option.
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockSize))
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
	return e, d
})

func (t *Transcript) last() block {
	if len(t.blocks) == 0 {
		return block{}
	}
	return t.blocks[len(t.blocks)-1]
}

// End is where the next line will start.
func (t *Transcript) End() Offset { return t.last().to + Offset(len(t.latest)) }

// Sum64 is a hash of all the lines.
func (t *Transcript) Sum64() uint64 { return t.hash.Sum64() }

// Add takes a line that ends in a newline. After an error the line is still kept, in memory.
func (t *Transcript) Add(line []byte) (err error) {
	if len(t.latest) >= blockSize {
		err = t.store()
	}
	_, _ = t.hash.Write(line) // it never fails
	t.latest = append(t.latest, line...)
	return err
}

func (t *Transcript) store() (err error) {
	if t.file == nil {
		if t.file, err = os.CreateTemp(t.dir, "output"); err != nil {
			return fmt.Errorf("its output cannot be kept (%w)", err)
		}
	}
	encoder, _ := codec()
	packed, last := encoder.EncodeAll(t.latest, nil), t.last()
	b := block{last.to, t.End(), last.at + last.size, int64(len(packed))}
	if b.at+b.size > maxStored {
		return fmt.Errorf("its output has passed the limit of %d GiB on disk", maxStored>>30)
	}
	if _, err := t.file.WriteAt(packed, b.at); err != nil {
		return fmt.Errorf("its output cannot be kept (%w)", err)
	}
	t.blocks, t.latest = append(t.blocks, b), t.latest[:0]
	return nil
}

// Scan gives take the lines from an offset on, until it returns false. It may keep none of them.
// Scan returns the offset after the last line that was taken.
func (t *Transcript) Scan(from Offset, take func(line []byte) (more bool)) (Offset, error) {
	for from < t.End() {
		text, err := t.restOfBlock(from)
		if err != nil {
			return from, fmt.Errorf("cannot read a program's output back: %w", err)
		}
		for line := range bytes.Lines(text) {
			if from += Offset(len(line)); !take(line) {
				return from, nil
			}
		}
	}
	return from, nil
}

func (t *Transcript) restOfBlock(from Offset) (text []byte, err error) {
	if start := t.last().to; from >= start {
		return t.latest[from-start:], nil
	}
	b, u := t.blocks[sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].to > from })], &t.unpacked
	if u.block != b {
		packed := make([]byte, b.size)
		_, decoder := codec()
		if _, err = t.file.ReadAt(packed, b.at); err == nil {
			text, err = decoder.DecodeAll(packed, nil)
		}
		if err != nil {
			return nil, err
		}
		u.block, u.text = b, text
	}
	return u.text[from-b.from:], nil
}

// Close removes the file.
func (t *Transcript) Close() error {
	if t.file == nil {
		return nil
	}
	return errors.Join(t.file.Close(), os.Remove(t.file.Name()))
}

// escapes are those of ECMA-48: control sequences, strings such as a title or a link, and the short ones.
var escapes = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(\x07|\x1b\\)|[ -/]*[0-~])`)

// Plain gives a line without its terminal escapes.
func Plain(line []byte) []byte {
	if bytes.IndexByte(line, 0x1b) < 0 {
		return line
	}
	return escapes.ReplaceAll(line, nil)
}
