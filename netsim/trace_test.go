package netsim

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func readTrace(t testing.TB, text string) *Trace {
	t.Helper()
	trace, err := ReadTrace("t", strings.NewReader(text))
	ok(t, err)
	return trace
}

func TestTraceReadsTheSameHoweverItIsSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("1\r\n1\r\n7\r\n")
	ok(t, err)
	for _, text := range []string{"1\n1\n7\n", "1\r\n1\r\n7", "\n1\n\n \n1\t\n 7\n\n", "\ufeff1\n1\n7\n", utf16} {
		if got := readTrace(t, text).slots; !slices.Equal(got, []uint32{1, 1, 7}) {
			t.Errorf("%q gave %v", text, got)
		}
	}
}

func TestTraceRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                         "t:1: the trace is empty",
		"\r\n\r\n":                 "t:1: the trace is empty",
		"1\n\n5\n4\n":              "t:4: time goes backwards, from 5 to 4",
		"1\nfast\n":                `t:2: "fast" is not a time`,
		"1\n2.5\n":                 `t:2: "2.5" is not a time`,
		"-1\n":                     `t:1: "-1" is not a time`,
		"0\n0\n\n":                 "t:2: the trace ends at 0 ms",
		"1\n1700000000000\n":       "t:2: \"1700000000000\" is more than 24 hours",
		strings.Repeat("7", 1<<17): "t:1: the line is too long",
	} {
		_, err := ReadTrace("t", strings.NewReader(text))
		wantError(t, err, want)
	}
}

// padding is endless lines of spaces.
type padding struct{}

var paddingLine = strings.Repeat(" ", 1023) + "\n"

func (padding) Read(b []byte) (int, error) { return copy(b, paddingLine), nil }

func TestTraceSizeLimit(t *testing.T) {
	_, err := ReadTrace("t", io.MultiReader(strings.NewReader("1\n"), padding{}))
	wantError(t, err, "at most 64 MiB")
}

func TestTraceTimes(t *testing.T) {
	tunnel := settings(t, "trace=testdata/tunnel.trace") // 0 10 10 20 30 500 510 520
	for name, c := range map[string]struct {
		stream
		want []time.Duration
	}{
		"a slot each, into the second lap": {stream{count: 10, size: 1472}, []time.Duration{0, 10, 10, 20, 30, 500, 510, 520, 520, 530}},
		"small datagrams share a slot":     {stream{count: 4, size: 469}, []time.Duration{0, 0, 0, 10}},
		"large ones span slots":            {stream{count: 3, size: 2468}, []time.Duration{10, 20, 30}},
		"unused slots are gone":            {stream{count: 3, size: 1472, gap: 5300 * ms}, []time.Duration{0, 5700, 10900}},
		"the last slot of a lap is used":   {stream{count: 2, size: 2976, gap: 1040 * ms}, []time.Duration{10, 1040}},
	} {
		got, _ := c.through(t, tunnel)
		for i, want := range c.want {
			equal(t, name, got[i].at, want*ms)
		}
	}
}

func TestSettingTheSameTraceAgainKeepsItsPlace(t *testing.T) {
	got, _ := stream{count: 2, gap: 100 * ms, during: func(_ int, sender *Host) {
		ok(t, sender.SetLink(Link{Up: settings(t, "trace=testdata/tunnel.trace")}))
	}}.through(t, Settings{})
	equal(t, "arrival", got[1].at, 500*ms)
}

func TestOverhead(t *testing.T) {
	// 47 payloads of 40 bytes, sent at once. The trace has slots at 0, 10, 10 and 20 ms.
	for pairs, last := range map[string]time.Duration{
		"rate=320kbit":                            47 * ms,
		"rate=320kbit overhead=40":                94 * ms,
		"rate=320kbit overhead=40 overhead=auto":  47 * ms,
		"trace=testdata/tunnel.trace overhead=56": 10 * ms,
		"trace=testdata/tunnel.trace overhead=57": 20 * ms,
		"rate=320kbit overhead=40 queue=800":      20 * ms,
	} {
		got, _ := stream{count: 47, size: 40}.through(t, settings(t, pairs))
		equal(t, pairs, got[len(got)-1].at, last)
	}
	for pairs, want := range map[string]int{"": 1504 / 72, "overhead=0": 1504 / 40} {
		got, _ := stream{count: 47, size: 40}.through(t, settings(t, "trace=testdata/tunnel.trace "+pairs))
		equal(t, "datagrams in the first slot with "+pairs, slices.IndexFunc(got, func(a arrival) bool { return a.at > 0 }), want)
	}
}

// TestAccuracyOfTraces expects what Mahimahi carries: 1,504 bytes for each line
// of the trace, of which each datagram takes its payload and 32 more.
func TestAccuracyOfTraces(t *testing.T) {
	saturate := func(t *testing.T, trace *Trace, length time.Duration, lines int) {
		for _, size := range []int{40, 1200} {
			want := lines * 1504 / (size + 32)
			// All of it waits from the start, since a trace's peaks are many times its mean.
			got, _ := stream{count: want + want/50, size: size}.through(t, Settings{Trace: trace, Queue: maxQueue})
			inTime, _ := slices.BinarySearchFunc(got, length+ms, func(a arrival, end time.Duration) int { return int(a.at/ms - end/ms) })
			near(t, fmt.Sprintf("datagrams of %d bytes", size), float64(inTime), float64(want), float64(want)/1000)
		}
	}
	saturate(t, readTrace(t, "1"), 10*time.Second, 10_000)
	for _, name := range []string{"ATT-LTE-driving-2016.down", "ATT-LTE-driving-2016.up", "Verizon-EVDO-driving.down", "Verizon-EVDO-driving.up"} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join("..", "..", "shared", "data", "mahimahi", name)
			text, err := os.ReadFile(path)
			if err != nil {
				t.Skipf("needs Mahimahi's trace %s", path)
			}
			trace := readTrace(t, string(text))
			saturate(t, trace, trace.period(), len(strings.Fields(string(text))))
		})
	}
}

// FuzzReadTrace holds that any trace that is read can carry datagrams, in order.
func FuzzReadTrace(f *testing.F) {
	for _, seed := range []string{"1", "0\n0\n5\r\n\n5\n", "\ufeff86400000", "2\n1", "x"} {
		f.Add(seed, uint32(7))
	}
	f.Fuzz(func(t *testing.T, text string, gap uint32) {
		trace, err := ReadTrace("t", strings.NewReader(text))
		if err != nil {
			wantError(t, err, "t:")
			return
		}
		head, now := traceCursor{trace: trace, room: slotBytes}, time.Duration(0)
		for _, size := range []int{1, 1500, maxPayload, 700} {
			left := head.carry(now, size)
			if left < now {
				t.Fatalf("a datagram that came at %v left at %v", now, left)
			}
			now = left + time.Duration(gap)*time.Microsecond
		}
	})
}
