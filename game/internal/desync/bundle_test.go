package desync

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
)

// A toy is a state of two sections.
type toy struct {
	name  string
	boats []boat
}

type boat struct {
	x      int32
	afloat bool
}

func (y *toy) walkPort(w *field.Walker) {
	field.Group(w, "port", field.Func(func(w *field.Walker) { field.Text(w, "name", &y.name, 99) }))
}

func (y *toy) walkBoats(w *field.Walker) {
	field.List(w, "boats", &y.boats, 999, func(b *boat, w *field.Walker) {
		field.Milli(w, "x", &b.x, -9999, 9999)
		field.Bool(w, "afloat", &b.afloat)
	})
}

func (y toy) sections() []Section {
	hash := func(walk field.Func) uint64 { return xxhash.Sum64(field.Append(nil, walk)) }
	state := field.Describe(field.Func(func(w *field.Walker) { y.walkPort(w); y.walkBoats(w) }))
	return Sections([]string{"port", "boats"}, []uint64{hash(y.walkPort), hash(y.walkBoats)}, state)
}

var sampleToy = toy{`<Ré "1">`, []boat{{1500, true}}}

func TestCompare(t *testing.T) {
	ours := sampleToy.sections()
	unhashed := toy{"x", sampleToy.boats}.sections()
	unhashed[0].Hash = ours[0].Hash
	const name = `"\u003cRé \"1\"\u003e"`
	for what, c := range map[string]struct {
		theirs []Section
		want   string
	}{
		"the same":       {sampleToy.sections(), "{[] [] 0}"},
		"one field":      {toy{sampleToy.name, []boat{{-250, true}}}.sections(), "{[boats] [{boats[0].x 1.5 -0.25}] 0}"},
		"two sections":   {toy{"", []boat{{1500, false}}}.sections(), `{[port boats] [{port.name ` + name + ` ""} {boats[0].afloat true false}] 0}`},
		"an item fewer":  {toy{name: sampleToy.name}.sections(), "{[boats] [{boats[0].x 1.5 null} {boats[0].afloat true null}] 0}"},
		"an item more":   {toy{sampleToy.name, []boat{{1500, true}, {}}}.sections(), "{[boats] [{boats[1].x null 0} {boats[1].afloat null false}] 0}"},
		"other sections": {[]Section{{Name: "wind", Hash: "1"}, ours[1]}, "{[port wind] [{port.name " + name + " null}] 0}"},
		"equal hashes":   {unhashed, `{[port] [{port.name ` + name + ` "x"}] 0}`},
	} {
		if got := fmt.Sprint(Compare(ours, c.theirs)); got != c.want {
			t.Errorf("%s: %s, want %s", what, got, c.want)
		}
	}
}

func TestSummary(t *testing.T) {
	many := Compare(toy{}.sections(), toy{boats: make([]boat, 150)}.sections())
	if len(many.Fields) != maxChanges || many.More != 100 {
		t.Errorf("%d fields and %d more", len(many.Fields), many.More)
	}
	names := []string{"events", "map"}
	for want, d := range map[string]Difference{
		"boats: boats[0].x is null on A and 0 on B, with 299 more": many,
		"map": Compare(Sections(names, []uint64{1, 2}, nil), Sections(names, []uint64{1, 3}, nil)),
	} {
		if got := d.Summary("A", "B"); got != want {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

func sampleBundle() *Bundle {
	return &Bundle{Match: "00000000000000aa", Tick: 120, Side: "host", Peer: "0000000000000002", Sections: sampleToy.sections()}
}

func readSample(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/v1.bundle")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTheSampleReadsHoweverItIsSaved(t *testing.T) {
	data, want := readSample(t), sampleBundle()
	if got := want.Encode(); !bytes.Equal(got, data) {
		t.Errorf("version 1 is now written as %s", got)
	}
	var pretty bytes.Buffer
	if err := json.Indent(&pretty, data, "", "\t"); err != nil {
		t.Fatal(err)
	}
	hash := want.Sections[0].Hash
	saved := strings.NewReplacer("\n", "\r\n\r\n", `\u003c`, "<", "é", `\u00e9`, hash, strings.ToUpper(hash)).Replace(pretty.String())
	for _, text := range []string{string(data), "\ufeff" + saved} {
		if got, err := ReadBundle([]byte(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestBadBundlesAreRefused(t *testing.T) {
	sample := string(readSample(t))
	with := func(old, now string) string { return strings.Replace(sample, old, now, 1) }
	for text, want := range map[string]string{
		"":          "not a whole desync bundle",
		sample[:90]: "not a whole desync bundle",
		"{}":        "not a desync bundle",
		with(`"version":1,"match":"00000000000000aa"`, `"version":2,"match":[]`): "of version 2, and this release reads up to 1",
		sample + strings.Repeat(" ", MaxBundle):                                  "at most 16777216 bytes",
		with(`"sections":[`, `"sections":[`+strings.Repeat("{},", maxSections)):  "258 sections",
		with(`"sections"`, `"parts"`):                                            "0 sections",
		with(`"host"`, `"mine"`):                                                 `its side is "mine"`,
		with(`"tick":120`, `"tick":-1`):                                          "its tick is -1",
		with(`"boats"`, `"port"`):                                                "section 2 has no name of its own",
		with(`boats[0].afloat`, `boats[0].x`):                                    "field 2 has no path of its own",
		with(`"value":1.5`, `"value":[1]`):                                       `"boats[0].x" is not a number`,
		with(`,"value":1.5`, ``):                                                 `"boats[0].x" is not a number`,
	} {
		if _, err := ReadBundle([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s: %v, want %q", text, err, want)
		}
	}
}

func FuzzReadBundle(f *testing.F) {
	f.Add(readSample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := ReadBundle(data)
		if err != nil {
			return
		}
		again, err := ReadBundle(b.Encode())
		if err != nil {
			t.Fatal(err)
		}
		if d := Compare(b.Sections, again.Sections); len(d.Sections) > 0 {
			t.Errorf("written and read again, it differs in %v", d)
		}
	})
}
