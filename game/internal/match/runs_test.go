package match

import (
	"bytes"
	"testing"
)

func FuzzRuns(f *testing.F) {
	for _, seed := range [][]byte{{}, {200}, {5, 1}, bytes.Repeat([]byte{7}, 1000), bytes.Repeat([]byte{1, 2, 2}, 200)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if back, err := unpackRuns(packRuns(data), len(data)); err != nil || !bytes.Equal(back, data) {
			t.Errorf("packed and unpacked, %v is %v, %v", data, back, err)
		}
		const limit = 100
		if out, _ := unpackRuns(data, limit); len(out) > limit {
			t.Errorf("%d bytes came out, past the limit", len(out))
		}
	})
}
