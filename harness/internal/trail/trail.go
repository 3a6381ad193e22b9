// Package trail writes down what happens in a run of a test, so that --repeat can say where two runs first differ.
package trail

import (
	"cmp"
	"encoding/gob"
	"fmt"
	"os"
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/klauspost/compress/s2"
)

// A Kind is a sort of event, in the words that follow a peer's name.
type Kind string

// The kinds. The last two are of no one peer.
const (
	Output   Kind = "output"
	Packet   Kind = "packets"
	Frame    Kind = "frames"
	Action   Kind = "what the script did"
	Delivery Kind = "the packets that were delivered"
)

// shown is how many bytes of an event's data are kept, for a message to quote.
var shown = map[Kind]int{Output: 16 << 10, Action: 1 << 10, Packet: 96}

type event struct {
	At    time.Duration
	Peer  string
	Kind  Kind
	About string
	// Start is that of its data, and Hash is of the whole.
	Start string
	Hash  uint64
}

// A Writer writes a trail into a file.
type Writer struct {
	file   *os.File
	packed *s2.Writer
	events *gob.Encoder
	frames *xxhash.Digest
	err    error
}

// Create starts a trail. Close tells of any error.
func Create(path string) *Writer {
	w := &Writer{frames: xxhash.New()}
	w.file, w.err = os.Create(path)
	w.packed = s2.NewWriter(w.file, s2.WriterConcurrency(1), s2.WriterBlockSize(64<<10))
	w.events = gob.NewEncoder(w.packed)
	return w
}

// Add writes an event. about describes it, and may be empty if its data is text.
func (w *Writer) Add(at time.Duration, peer string, kind Kind, about string, data []byte) {
	e := event{at, peer, kind, about, string(data[:min(len(data), shown[kind])]), xxhash.Sum64(data)}
	if kind == Frame {
		_, _ = fmt.Fprintln(w.frames, e) // it never fails
	}
	if w.err == nil {
		w.err = w.events.Encode(&e)
	}
}

// Close gives a hash of the frames, which a run's digest leaves out.
func (w *Writer) Close() (frames uint64, err error) {
	if err := cmp.Or(w.err, w.packed.Close(), w.file.Close()); err != nil {
		return 0, fmt.Errorf("--repeat cannot keep what happened in this run: %w", err)
	}
	return w.frames.Sum64(), nil
}
