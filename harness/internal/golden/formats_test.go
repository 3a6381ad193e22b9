package golden

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var (
	sampleTrace = Trace{
		{30, 0x9f2c41d07be3a655, []SectionHash{{"tanks", 0xab}, {"map", 0xfedcba9876543210}}, nil, nil},
		{60, 0x1f2c41d07be3a655, []SectionHash{{"tanks", 0xac}, {"map", 0xfedcba9876543210}}, nil, nil},
	}
	sampleText = frameText{{"net", []string{"rtt 60 ms", "loss 0%"}}, {"roster", []string{"[host]", "# Ёжик"}}}
)

func asPeopleSaveIt(t *testing.T, text string) map[string]string {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	must(t, err)
	return map[string]string{
		"clean": text, "BOM": "\ufeff" + text, "UTF-16": utf16, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":          strings.ReplaceAll(text, "\n", "\r"),
		"blank lines": "\n" + strings.ReplaceAll(text, "\n", "\n \n") + "\n\n", "no last newline": strings.TrimSpace(text),
		"trailing space": strings.ReplaceAll(text, "\n", " \t\n"), "tabs": strings.ReplaceAll(text, "  ", "\t"), "a comment": text + "# checked\n",
	}
}

func TestVersion1ReadsTheSameHoweverItWasSaved(t *testing.T) {
	hashes, text := read(t, "testdata/v1.hashes"), read(t, "testdata/v1.txt")
	if string(sampleTrace.Text()) != hashes || string(sampleText.file()) != text {
		t.Error("what is written is no longer version 1")
	}
	traces := asPeopleSaveIt(t, hashes)
	traces["upper case"] = strings.ToUpper(hashes)
	for how, data := range traces {
		if got, err := parseTrace("f", []byte(data)); err != nil || Diverge(got, sampleTrace) != nil {
			t.Errorf("a trace with %s: %v, %v", how, got, err)
		}
	}
	for how, data := range asPeopleSaveIt(t, text) {
		if got, err := parseFrameText("f", []byte(data)); err != nil || !reflect.DeepEqual(got, sampleText) {
			t.Errorf("a frame's text with %s: %v, %v", how, got, err)
		}
	}
}

func TestABadFileNamesItsLineAndCause(t *testing.T) {
	const hash = " 0123456789abcdef"
	for data, want := range map[string]string{
		"":                                       `f:1: the first line is not "# treadlab hashes v1"`,
		"# treadlab hashes v2\n":                 "f:1: version 2 of the hashes format is newer",
		"version https://git-lfs.x/spec/v1\n":    "f:1: a Git LFS pointer",
		traceFormat.header() + "\n<<<<<<< a":     `f:3: "<<<<<<<" is not a tick`,
		traceFormat.header() + "1 0123":          `f:2: "0123" is not a hash`,
		traceFormat.header() + "1" + hash + hash: "is not SECTION=HASH",
	} {
		_, err := parseTrace("f", []byte(data))
		wantError(t, err, want)
	}
	for data, want := range map[string]string{
		"# treadlab frame text v2\n":                        "f:1: version 2 of the frame text format is newer",
		textFormat.header() + "rtt":                         "f:2: want [PANEL]",
		textFormat.header() + strings.Repeat("[a]\n", 2000): "limit of 2000 lines",
	} {
		_, err := parseFrameText("f", []byte(data))
		wantError(t, err, want)
	}
	long := filepath.Join(t.TempDir(), "long")
	must(t, os.WriteFile(long, nil, 0o644))
	must(t, os.Truncate(long, traceFormat.maxBytes+1))
	_, err := ReadTrace(long)
	wantError(t, err, "limit of 64 MiB")
	_, err = readFrameText(long)
	wantError(t, err, "limit of 1 MiB")
}

func TestDivergeNamesTheFirstDifference(t *testing.T) {
	second := sampleTrace[1]
	for want, now := range map[string]Trace{
		"at tick 60 (2 of 2), in tanks":                        {sampleTrace[0], {60, 1, []SectionHash{{"tanks", 1}, second.Sections[1]}, nil, nil}},
		"at tick 60 (2 of 2), in map":                          {sampleTrace[0], {60, second.Hash, second.Sections[:1], nil, nil}},
		"in the world's hash alone":                            {sampleTrace[0], {60, 1, second.Sections, nil, nil}},
		"checkpoint 1 was at tick 30 and is now at tick 60":    {second},
		"2 checkpoints became 1: those from tick 60 on are mi": sampleTrace[:1],
		"2 checkpoints became 3: those from tick 90 on are ne": append(slices.Clone(sampleTrace), Checkpoint{Tick: 90}),
	} {
		if d := Diverge(sampleTrace, now); d == nil || !strings.Contains(d.Message, want) {
			t.Errorf("got %+v, want %q", d, want)
		}
	}
}

func TestAListThatScrolledShowsOneLineGoneAndOneNew(t *testing.T) {
	got := Describe(textChanges(frameText{{"events", []string{"a", "b", "c"}}, {"help", []string{"h"}}}, frameText{{"events", []string{"b", "c", "d"}}}))
	if want := []string{`events: "a" is gone`, `events: "d" is new`, `help: "h" is gone`}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzTrace(f *testing.F) {
	f.Add(sampleTrace.Text())
	f.Fuzz(func(t *testing.T, data []byte) {
		if trace, err := parseTrace("f", data); err == nil {
			if again, err := parseTrace("f", trace.Text()); err != nil || Diverge(trace, again) != nil {
				t.Errorf("%v came back as %v, %v", trace, again, err)
			}
		}
	})
}

// FuzzFrameText reads data as a file, and also stores it as a panel's text.
func FuzzFrameText(f *testing.F) {
	f.Add(sampleText.file())
	f.Add([]byte("a\r\n\x1b[0m\x00\xff \u00a0\n\n[b]\n#"))
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, _ := parseFrameText("f", data)
		var drawn frameText
		for line := range strings.Lines(string(data[:min(len(data), 1000)])) {
			drawn.add("panel", line)
		}
		for _, text := range []frameText{parsed, drawn} {
			if again, err := parseFrameText("f", text.file()); len(data) < 1000 && (err != nil || len(textChanges(text, again)) > 0) {
				t.Errorf("%q came back as %q, %v", text, again, err)
			}
		}
	})
}

func TestALongRowGivesOnlyTheFiguresThatChanged(t *testing.T) {
	row := func(rtt, tick string) frameText {
		return frameText{{"net", []string{"rtt " + rtt + " ms packets out 211, in 202, dropped 0 hash 51f8b156547c7894 at tick " + tick}}}
	}
	want := []string{`net: "rtt 60 ms" became "rtt 210 ms"`, `net: "tick 100" became "tick 120"`}
	if got := Describe(textChanges(row("60", "100"), row("210", "120"))); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
