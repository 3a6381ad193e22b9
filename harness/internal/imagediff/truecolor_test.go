package imagediff

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"math/rand/v2"
	"slices"
	"testing"
)

func speckled(w, h int, leastAlpha byte) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, w, h))
	_, _ = rand.NewChaCha8([32]byte{}).Read(img.Pix)
	for i := 3; i < len(img.Pix); i += 4 {
		img.Pix[i] |= leastAlpha
	}
	return img
}

// pngOf wraps filtered rows, whatever they hold, in sound chunks.
func pngOf(w, h, colorType byte, rows []byte) []byte {
	chunk := func(kind string, body []byte) []byte {
		tagged := append([]byte(kind), body...)
		return binary.BigEndian.AppendUint32(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), tagged...), crc32.ChecksumIEEE(tagged))
	}
	var compressed bytes.Buffer
	z, _ := zlib.NewWriterLevel(&compressed, zlib.NoCompression)
	_, _ = z.Write(rows)
	_ = z.Close()
	return slices.Concat([]byte(Signature), chunk("IHDR", []byte{0, 0, 0, w, 0, 0, 0, h, 8, colorType, 0, 0, 0}), chunk("tEXt", []byte("a\x00b")),
		chunk("IDAT", compressed.Next(5)), chunk("IDAT", compressed.Bytes()), chunk("IEND", nil))
}

// holdAgainstStandard fails if the quick reader accepts data and image/png sees anything else in it.
func holdAgainstStandard(t *testing.T, data []byte) (accepted bool) {
	t.Helper()
	if checkHeader(data) != nil {
		return false
	}
	quick := decodeTruecolor(data)
	if quick == nil {
		return false
	}
	if img, err := png.Decode(bytes.NewReader(data)); err != nil || !bytes.Equal(From(img).Pix, quick.Pix) {
		t.Fatalf("the two readers disagree (image/png says %v)", err)
	}
	return true
}

func TestTheQuickReaderUndoesEveryFilter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for colorType, size := range map[byte]int{2: 3, 6: 4} {
		// Small residues make the ties that Paeth's rule must break in order.
		for _, most := range []int{2, 5, 256} {
			var rows []byte
			for range 250 {
				rows = append(rows, byte(random.IntN(filterPaeth+1)))
				for range 199 * size {
					rows = append(rows, byte(random.IntN(most)-most/2))
				}
			}
			if !holdAgainstStandard(t, pngOf(199, 250, colorType, rows)) {
				t.Error("the quick reader passed over a picture of its own kind")
			}
			for _, wrong := range [][]byte{rows[:len(rows)-1], append(slices.Clone(rows), 0), append([]byte{5}, rows[1:]...)} {
				if _, err := Decode(pngOf(199, 250, colorType, wrong)); err == nil {
					t.Error("bad rows were read")
				}
			}
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(encode(f, speckled(3, 2, 0)), byte(1), byte(1))
	f.Add([]byte{4, 1, 2, 3, 3, 9, 8, 7}, byte(1), byte(2))
	f.Fuzz(func(t *testing.T, data []byte, w, h byte) {
		for _, file := range [][]byte{data, pngOf(w, h, 2, data), pngOf(w, h, 6, data)} {
			holdAgainstStandard(t, file)
			if p, err := Decode(file); err == nil && Compare(p, p, Options{}).Differs {
				t.Error("a picture differs from itself")
			}
		}
	})
}
