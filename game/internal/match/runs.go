package match

import (
	"bytes"
	"errors"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A map is mostly runs of one terrain. They are packed here and not by
// compress/flate, whose bytes may change with the Go release, and every digest
// with them. A byte of runFlag or more says to repeat the next byte; one below
// it counts the bytes that follow as they are.
const (
	runFlag = 128
	minRun  = 3
	maxRun  = minRun + 127
)

var errRuns = errors.New("the runs are cut short or too long")

// walkRuns walks at most limit bytes, packed.
func walkRuns(w *field.Walker, name string, data *[]byte, limit int) {
	var packed []byte
	if !w.Reading() {
		packed = packRuns(*data)
	}
	field.Bytes(w, name, &packed, 2*limit)
	if w.Reading() {
		var err error
		if *data, err = unpackRuns(packed, limit); err != nil {
			w.Fail(name, err)
		}
	}
}

func packRuns(data []byte) (packed []byte) {
	count := -1 // where the open count of plain bytes is
	for len(data) > 0 {
		n := 1
		for n < min(len(data), maxRun) && data[n] == data[0] {
			n++
		}
		if n >= minRun {
			packed, data, count = append(packed, byte(runFlag+n-minRun), data[0]), data[n:], -1
			continue
		}
		if count < 0 || packed[count] == runFlag-1 {
			count, packed = len(packed), append(packed, 0)
		}
		packed[count]++
		packed, data = append(packed, data[0]), data[1:]
	}
	return packed
}

func unpackRuns(packed []byte, limit int) (data []byte, err error) {
	for len(packed) > 0 {
		head, rest := int(packed[0]), packed[1:]
		switch {
		case head >= runFlag && len(rest) > 0:
			data, packed = append(data, bytes.Repeat(rest[:1], head-runFlag+minRun)...), rest[1:]
		case head < runFlag && head <= len(rest):
			data, packed = append(data, rest[:head]...), rest[head:]
		default:
			return nil, errRuns
		}
		if len(data) > limit {
			return nil, errRuns
		}
	}
	return data, nil
}
