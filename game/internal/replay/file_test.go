package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// samplePath is a replay of the first release. It is never recorded again.
const samplePath = "testdata/v1.replay"

func TestTheSample(t *testing.T) {
	data, err := os.ReadFile(samplePath)
	if err != nil {
		t.Fatal(err)
	}
	f := mustOpen(t, data)
	if f.Cut || f.extent() != "ticks 0 to 60" || f.Parts[0].Match != 0xaa {
		t.Errorf("the sample holds %+v", f)
	}
	if got := report(t, data); !strings.Contains(got, "ok: 60 ticks") {
		t.Errorf("replays of the first release must go on playing; docs/tanks/replays.md says how to change the game so that they do.\n%s", got)
	}
}

func TestASoundReplayOfAnotherShapeIsNotCalledDamaged(t *testing.T) {
	good := newTape(t).begin(1, 0).until(3).bytes()
	wrong := newTape(t).begin(1, 0).until(2).badStep().file()
	body := func(r []raw) []byte {
		_, afterMagic, _ := bytes.Cut(r[1].fields, []byte("TLWORLD"))
		return afterMagic
	}
	for cause, change := range map[string]func(r []raw){
		"its world at tick 0 (saved world: 1 bytes too many)":  func(r []raw) { r[1].fields = append(r[1].fields, 0) },
		"its world at tick 0 (the saved world is of version 9": func(r []raw) { body(r)[0] = 9 },
		"its orders at tick 1":                                 func(r []raw) { r[2].fields = append(r[2].fields, 0) },
	} {
		data := rewrite(t, good, func(r []raw) []raw { change(r); return r })
		got := report(t, data)
		expect(t, "a check", got, "the file is sound, but another build recorded it", cause)
		if strings.Contains(got, "damaged") {
			t.Error(got)
		}
		other := mustOpen(t, data)
		c, err := Diff(t.Context(), other, wrong)
		expect(t, "a diff", fmt.Sprint(c.Message(other, wrong), err), "the first tick that differs is 3", "recorded by another build")
	}
}

func TestAFileCutAnywherePlaysAsFarAsItGoes(t *testing.T) {
	p := newTape(t).begin(1, 0)
	var ends []int // of each tick's record
	for tick := range sim.Tick(4) {
		ends = append(ends, p.until(tick).data.Len())
	}
	data := p.bytes()
	if got := report(t, data); strings.Contains(got, "cut") {
		t.Errorf("a whole file: %s", got)
	}
	for size := 1; size < len(data); size++ {
		if size > 300 && size < ends[0]-9 {
			continue
		}
		whole, _ := slices.BinarySearch(ends, size+1)
		want := []string{fmt.Sprintf("cut short after tick %d:", whole-1), fmt.Sprintf("ok: %d tick", whole-1)}
		if whole == 0 {
			want = []string{"cut short before its first world"}
		}
		expect(t, fmt.Sprint(size, " bytes"), report(t, data[:size]), want...)
		if whole > 0 {
			expect(t, fmt.Sprint(size, " bytes and zeros"), report(t, append(data[:size:size], make([]byte, 4096)...)), "cut short after tick", "ok: ")
		}
	}
}

func TestAnyChangedByteIsRefused(t *testing.T) {
	p := newTape(t).begin(1, 0)
	steps := p.data.Len()
	data := p.until(3).bytes()
	for at := range len(data) - 6 { // a broken end mark is as good as none
		for _, flip := range []byte{1, 0x80} {
			if data[at] ^= flip; at < 300 || at > steps-9 {
				if f, err := open(data); err == nil {
					t.Errorf("with byte %d changed it opens as %+v", at, f)
				}
			}
			data[at] ^= flip
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	good := newTape(t).begin(1, 0).until(3).bytes()
	flipped, unfinished := bytes.Clone(good), bytes.Clone(good[:len(good)-6])
	flipped[len(good)-12]++
	unfinished[len(good)-90]++
	edit := func(i int, change func(r *raw)) []byte {
		return rewrite(t, good, func(r []raw) []raw { change(&r[i]); return r })
	}
	without := func(i int) []byte { return rewrite(t, good, func(r []raw) []raw { return slices.Delete(r, i, i+1) }) }
	const digestSize = 8 + 1 + markSize*sim.SectionCount
	for want, data := range map[string][]byte{
		"f: the file is empty":                            nil,
		"f: not a replay":                                 []byte("hello"),
		"of version 2, and this release reads up to 1":    []byte(Magic + "\x02"),
		"after tick 2: a record does not match its":       flipped,
		"after tick 1: a record does not match its":       unfinished,
		"and the file goes on":                            slices.Concat(good, good),
		"longer than the limit":                           []byte(Magic + "\x01\x01\xff\xff\xff\x7f\x00\x00\x00"),
		"does not start with its head":                    without(0),
		"does not start with a world":                     without(1),
		"a record of kind 9":                              edit(2, func(r *raw) { r.kind = 9 }),
		"not one for each section":                        edit(2, func(r *raw) { r.fields[8] = 2 }),
		"cannot read its orders at tick 1":                edit(2, func(r *raw) { r.fields = append(r.fields, 0) }),
		"cannot read its world at tick 0":                 edit(1, func(r *raw) { r.fields = r.fields[:999] }),
		"its world at tick 1 is damaged: it is of tick 0": edit(1, func(r *raw) { r.fields[digestSize+8] = 2 }),
		"made under other rules":                          underOtherRules(t, good),
		"at most 100000 worlds": rewrite(t, good, func(r []raw) []raw {
			return append(r[:1], slices.Repeat([]raw{{worldRecord, r[1].fields[:digestSize+9]}}, maxWorlds+1)...)
		}),
	} {
		got := report(t, data)
		if expect(t, "a bad file", got, want); strings.Contains(got, "desync") {
			t.Errorf("%s: %s", want, got)
		}
	}
	_, err := Open("f", io.NewSectionReader(bytes.NewReader(good), 0, maxBytes+1))
	expect(t, "a huge file", fmt.Sprint(err), "at most 1 GiB")
}

type fullDisk struct{ writes int }

func (d *fullDisk) Write([]byte) (int, error) {
	d.writes++
	return 0, errors.New("no room")
}

func TestTheWriterStopsAtItsFirstFailure(t *testing.T) {
	for want, c := range map[string]struct{ size, writes int }{"no room": {0, 1}, "a replay holds at most 1 GiB": {maxBytes, 0}} {
		var disk fullDisk
		var failures []error
		p := &tape{TB: t, Writer: NewWriter(&disk, func(err error) { failures = append(failures, err) })}
		p.size = c.size
		p.begin(1, 0).until(5).End()
		if fmt.Sprint(failures) != "["+want+"]" || disk.writes != c.writes {
			t.Errorf("%d writes, and %v", disk.writes, failures)
		}
	}
}

// FuzzOpen changes a file as it is, and also under its checksums, which would
// keep the fuzzer from all that lies behind them.
func FuzzOpen(f *testing.F) {
	good := newTape(f).begin(1, 0).until(2).badStep().diverged().until(5).bytes()
	for record := range uint8(10) {
		f.Add(record, uint32(45), []byte{2})
	}
	f.Fuzz(func(t *testing.T, record uint8, at uint32, patch []byte) {
		apply := func(data []byte) []byte {
			from := int(at % uint32(len(data)+1))
			return slices.Concat(data[:from], patch, data[min(from+len(patch), len(data)):])
		}
		data := apply(good)
		if record > 0 {
			data = rewrite(t, good, func(r []raw) []raw {
				i := int(record-1) % len(r)
				r[i].fields = apply(r[i].fields)
				return r
			})
		}
		file, err := open(data)
		if err != nil {
			return
		}
		report(t, data)
		_, _ = Diff(t.Context(), file, mustOpen(t, good)) // it may fail, but not panic
		if c, err := Diff(t.Context(), file, file); err != nil || !c.Equal() {
			t.Errorf("it differs from itself: %+v, %v", c, err)
		}
	})
}
