package imagediff

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"io"

	"github.com/klauspost/compress/zlib"
)

// Decoding is nearly all of a comparison's time, so frames and screenshots have
// a reader of their own, about twice as quick as image/png.

// decodeTruecolor reads a sound, 8-bit, RGB or RGBA, non-interlaced PNG whose
// header has been checked. For any other it returns nil.
func decodeTruecolor(data []byte) *Picture {
	header, compressed := truecolorChunks(data[len(Signature):])
	if compressed == nil {
		return nil
	}
	w, h := int(binary.BigEndian.Uint32(header)), int(binary.BigEndian.Uint32(header[4:]))
	size := map[string]int{"\x08\x02\x00\x00\x00": 3, "\x08\x06\x00\x00\x00": 4}[string(header[8:])]
	source := bytes.NewReader(compressed)
	rows, err := zlib.NewReader(source)
	if err != nil || size == 0 || w*h <= 0 {
		return nil
	}
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	// The spare byte lets the last RGB pixel be read as four bytes.
	line, above := make([]byte, 1+size*w+1), make([]byte, 4*w)
	for y := range h {
		row := img.Pix[y*img.Stride:][:4*w]
		if _, err := io.ReadFull(rows, line[:1+size*w]); err != nil || line[0] > filterPaeth {
			return nil
		}
		unfilter(line[0], row, above, line[1:], size)
		above = row
	}
	// Reading to the end checks the stream's checksum.
	if _, err := io.ReadFull(rows, line[:1]); err != io.EOF || source.Len() > 0 {
		return nil
	}
	return &Picture{NRGBA: img}
}

// truecolorChunks returns the header and the joined picture data, or nil if a
// chunk is damaged, out of place or bears on the pixels.
func truecolorChunks(data []byte) (header, compressed []byte) {
	const framing, headerBytes = 12, 13
	for previous := ""; len(data) >= framing; {
		n := int64(binary.BigEndian.Uint32(data))
		if n > int64(len(data)-framing) || crc32.ChecksumIEEE(data[4:8+n]) != binary.BigEndian.Uint32(data[8+n:]) {
			break
		}
		switch kind, body := string(data[4:8]), data[8:8+n]; {
		case kind == "IHDR" && header == nil && n == headerBytes:
			header = body
		case header == nil:
			return nil, nil
		case kind == "IDAT" && compressed == nil:
			compressed = append(make([]byte, 0, len(data)), body...)
		case kind == "IDAT" && previous == kind:
			compressed = append(compressed, body...)
		case kind == "IEND" && n == 0:
			return header, compressed
		case kind[0] < 'a' || kind == "tRNS":
			return nil, nil
		}
		previous, data = string(data[4:8]), data[framing+n:]
	}
	return nil, nil
}

// The ways in which a row is predicted.
const (
	filterNone = iota
	filterSub
	filterUp
	filterAverage
	filterPaeth
)

// unfilter fills the RGBA row from a line of residues, size bytes to a pixel.
func unfilter(filter byte, row, above, line []byte, size int) {
	var opaque, left, corner pixel
	if size == 3 {
		opaque = 0xff << 24
	}
	for x, at := 0, 0; x < len(row); x, at = x+4, at+size {
		up := pixelAt(above, x)
		guess := left
		switch filter {
		case filterPaeth:
			if up != corner {
				guess = paeth(left, up, corner)
			}
		case filterUp:
			guess = up
		case filterAverage:
			guess = left&up + (left^up)>>1&lowBits
		case filterNone:
			guess = 0
		}
		residue := pixelAt(line, at)
		left, corner = (guess&lowBits+residue&lowBits)^(guess^residue)&^lowBits|opaque, up
		binary.LittleEndian.PutUint32(row[x:], uint32(left))
	}
}

// lowBits keeps a sum of two pixels from carrying between their samples.
const lowBits = 0x7f7f7f7f

// paeth picks, for each sample, the neighbour nearest to left + up - corner. The
// samples lie in four 16-bit lanes, and are worked on at once with no branch.
func paeth(left, up, corner pixel) pixel {
	if left == corner {
		return up
	}
	a, b, c := spread(left), spread(up), spread(corner)
	offA, offB, offC := gap(b, c), gap(a, c), gap(a+b, c+c)
	takeB := below(offB, offA)
	best, off := a^(a^b)&takeB, offA^(offA^offB)&takeB
	best ^= (best ^ c) & below(offC, off)
	return pixel(best | best>>24)
}

const laneTops = 0x8000_8000_8000_8000

func spread(p pixel) uint64 { return (uint64(p) | uint64(p)<<24) & 0x00ff_00ff_00ff_00ff }

// below has the low 15 bits set in each lane where x < y.
func below(x, y uint64) uint64 {
	tops := ^((x | laneTops) - y) & laneTops
	return tops - tops>>15
}

func gap(x, y uint64) uint64 {
	swap := (x ^ y) & below(x, y)
	return (x ^ swap) - (y ^ swap)
}
