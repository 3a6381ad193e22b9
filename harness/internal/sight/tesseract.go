package sight

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/child"
)

// ErrNoTesseract is the error of [Read] on a machine that lacks it.
var ErrNoTesseract = errors.New("reading text from pixels needs Tesseract, and there is no tesseract on the PATH. Install it, as with `apt install tesseract-ocr`")

// A guess is a word as Tesseract has read it.
type guess struct {
	Word
	// confidence is from 0 to 100.
	confidence int
}

// recognize gives the words in each picture of one line. Each is read without regard to the others.
func recognize(ctx context.Context, path string, pictures []*image.Gray) ([][]guess, error) {
	cmd := exec.Command(path, "stdin", "stdout", "-l", "eng", "--oem", "1", "--psm", "7", "--dpi", "300", "-c", "tessedit_do_invert=0", "-c", "tessedit_create_tsv=1")
	var out strings.Builder
	cmd.Env, cmd.Stdin, cmd.Stdout = append(os.Environ(), "OMP_THREAD_LIMIT=1"), bytes.NewReader(tiffOf(pictures)), &out
	process, err := child.Start(cmd)
	if err != nil {
		return nil, fmt.Errorf("cannot run Tesseract: %w", err)
	}
	defer context.AfterFunc(ctx, process.Kill)()
	if state := process.Wait(); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if !state.Success() {
		return nil, fmt.Errorf("%s has failed (%v): %s", path, state, strings.TrimSpace(process.Stderr.Take()))
	}
	words := make([][]guess, len(pictures))
	for row := range strings.Lines(out.String()) {
		const level, page, left, top, width, height, confidence, text, wordLevel = 0, 1, 6, 7, 8, 9, 10, 11, 5
		cells := strings.Split(row, "\t")
		number := func(column int) int {
			n, _ := strconv.ParseFloat(cells[column], 64) // the heading gives 0
			return int(n)
		}
		if len(cells) > text && number(level) == wordLevel && number(page) >= 1 && number(page) <= len(words) && strings.TrimSpace(cells[text]) != "" {
			box := image.Rect(0, 0, number(width), number(height)).Add(image.Pt(number(left), number(top)))
			words[number(page)-1] = append(words[number(page)-1], guess{Word{strings.TrimSpace(cells[text]), box, true}, number(confidence)})
		}
	}
	return words, nil
}

// tiffOf makes a TIFF with a page for each picture, which x/image/tiff cannot. One start of Tesseract then serves them all.
func tiffOf(pictures []*image.Gray) []byte {
	const width, height, bits, blackIsZero, start, length, long = 256, 257, 258, 262, 273, 279, 4
	le := binary.LittleEndian
	file := []byte("II*\x00\x00\x00\x00\x00")
	for _, p := range pictures {
		at := len(file)
		file = append(append(file, p.Pix...), make([]byte, len(p.Pix)%2)...)
		le.PutUint32(file[at-4:], uint32(len(file)))
		tags := [][2]int{{width, p.Rect.Dx()}, {height, p.Rect.Dy()}, {bits, 8}, {blackIsZero, 1}, {start, at}, {length, len(p.Pix)}}
		file = le.AppendUint16(file, uint16(len(tags)))
		for _, tag := range tags {
			file = le.AppendUint32(le.AppendUint32(le.AppendUint16(le.AppendUint16(file, uint16(tag[0])), long), 1), uint32(tag[1]))
		}
		file = le.AppendUint32(file, 0)
	}
	return file
}
