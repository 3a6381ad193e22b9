package statelines

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/filediff"
	"github.com/treadlab/treadlab/harness/internal/result"
)

func add(t *testing.T, c *Comparer, peer, state string) string {
	t.Helper()
	return addAt(t, c, peer, state, 0)
}

func addAt(t *testing.T, c *Comparer, peer, state string, at float64) string {
	t.Helper()
	text := []byte(Marker + state)
	l, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	d, err := c.Add(Printing{l, peer, result.Seconds(at), func() ([]byte, error) { return text, nil }})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	if d != nil {
		for _, f := range d.Fields {
			found = append(found, fmt.Sprint(f.Path, " ", f.Host, " ", f.Peer))
		}
	}
	return strings.Join(found, "; ")
}

func TestPeersAreComparedByValue(t *testing.T) {
	for _, c := range []struct{ a, b, want string }{
		{`{"tick":1,"s":{"x":1,"y":1e2}}`, `{ "s": {"y":100, "x":1.0}, "tick":1.0 }`, ""},
		{`{"tick":1,"s":9007199254740993}`, `{"tick":1,"s":9007199254740992}`, "s 9007199254740993 9007199254740992"},
		{`{"tick":1,"s":[1,{"a":true}]}`, `{"tick":1,"s":[1,{"a":false},3]}`, "s[1].a true false; s[2] (absent) 3"},
		{`{"tick":1,"s":{"a":1}}`, `{"tick":1,"s":[1]}`, `s {"a":1} [1]`},
		{`{"tick":1,"s":1}`, `{"tick":1,"other":2}`, ""},
		{`{"tick":1,"round":1,"s":1}`, `{"tick":1,"round":2,"s":2}`, ""},
	} {
		var states Comparer
		add(t, &states, "ann", c.a)
		if got := add(t, &states, "bob", c.b); got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.a, c.b, got, c.want)
		}
	}
}

func TestALineTooLateIsCounted(t *testing.T) {
	states := Comparer{Keep: 3}
	for tick := range 5 {
		add(t, &states, "ann", fmt.Sprintf(`{"tick":%d,"s":1}`, tick))
	}
	if add(t, &states, "bob", `{"tick":1,"s":2}`) != "" || add(t, &states, "bob", `{"tick":2,"s":2}`) == "" || states.Counts != (Counts{Lines: 7, Compared: 1, Late: 1}) {
		t.Errorf("%+v", states.Counts)
	}
}

func TestLogsFromRealPlay(t *testing.T) {
	const one, two = Marker + `{"tick":1,"ball":{"x":1}}` + "\n", Marker + `{"tick":2,"ball":{"x":2}}` + "\n"
	for b, want := range map[string]string{
		"\ufeff12:00 INFO " + strings.ReplaceAll(one+"\nhello\n"+two, "\n", "\r\n"): "the same: 2 state lines compared",
		one + two[:25]: "the same: 1 state line compared",
		strings.ReplaceAll(two+one, `"x":`, `"x":-`):                    "they first differ at tick 1",
		one + two[:25] + "\n":                                           "b.log:2: a state line needs a JSON object",
		strings.ReplaceAll(one+two, "\n", "\x1b[0m took=3ms\n"):         "the same: 2 state lines compared",
		"\x1b[32mtreadlab-state\x1b[0m " + two[len(Marker):]:            "the same: 1 state line compared",
		docker(one, two[:20], strings.Replace(two[20:], "2}", "3}", 1)): "they first differ at tick 2",
		fmt.Sprintf(`{"level":"INFO","msg":%q,"n":1}`, one):             "the same: 1 state line compared",
		fmt.Sprintf(`level=INFO msg=%q`, strings.TrimSpace(two)):        "the same: 1 state line compared",
		strings.TrimSpace(one) + two:                                    "b.log:1: a state line needs one JSON object",
		Marker + `{"tick":1},"ball":2}` + "\n":                          "b.log:1: a state line needs one JSON object",
		Marker + `{"tick":-1}` + "\n":                                   `b.log:1: a state line needs a "tick"`,
		Marker + `{"tick":7,"ball":1}`:                                  "in common at any tick of one round",
		"hello\n":                                                       "b.log has no state lines",
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{"a.log": one + two, "b.log": b} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		r, err := compareLogs(filepath.Join(dir, "a.log"), filepath.Join(dir, "b.log"), filediff.Options{})
		if got := fmt.Sprint(r.Message, err); !strings.Contains(got, want) || r.Equal != strings.HasPrefix(want, "the same") {
			t.Errorf("%q: got %q, want %q", b, got, want)
		}
	}
}

// docker gives the entries of its JSON log, with another stream's between them.
func docker(parts ...string) (log string) {
	for _, part := range parts {
		log += fmt.Sprintf(`{"log":%q,"stream":"stdout","time":"2026-01-01T00:00:00Z"}`+"\n"+`{"log":"hello\\n","stream":"stderr"}`+"\n", part)
	}
	return log
}

func TestASectionThatWasNeverComparedIsMissed(t *testing.T) {
	// A printer prints ten lines a second.
	type printer struct {
		peer, section, round string
		tick, stride         int
		from, to             float64
	}
	ann := printer{"ann", "score", "1", 0, 1, 0, 5}
	for name, c := range map[string]struct {
		printers []printer
		want     string
	}{
		"agreeing":             {[]printer{ann, {"bob", "score", "1", 0, 1, 0, 5}}, ""},
		"a section of its own": {[]printer{ann, {"bob", "ping", "1", 0, 1, 0, 5}}, ""},
		"another round":        {[]printer{ann, {"bob", "score", "2", 500, 1, 0, 5}}, ""},
		"hosts in turn":        {[]printer{ann, {"bob", "score", "1", 500, 1, 5, 9}, {"ann", "score", "1", 900, 1, 9, 12}}, ""},
		"a late one, ahead":    {[]printer{ann, {"bob", "score", "1", 52, 1, 4.7, 5}}, ""},
		"both spellings":       {[]printer{ann, {"bob", "score", "1", 0, 1, 0, 5}, {"bob", "Score", "1", 0, 1, 0, 5}}, ""},
		"no round yet":         {[]printer{ann, {"bob", "score", "", 0, 1, 0, 2}, {"bob", "score", "1", 20, 1, 2, 5}}, ""},
		"no round at all":      {[]printer{ann, {"bob", "score", "", 0, 1, 0, 5}, {"cy", "score", "", 0, 1, 0, 5}}, "ann prints it with a round, and bob with none"},
		"letter case":          {[]printer{ann, {"bob", "Score", "1", 0, 1, 0, 0.1}}, `bob spells it "Score"`},
		"two pairs":            {[]printer{ann, {"bob", "score", "1", 0, 1, 0, 5}, {"cy", "SCORE", "1", 0, 1, 0, 5}, {"di", "SCORE", "1", 0, 1, 0, 5}}, `cy spells it "SCORE"`},
		"ticks far apart":      {[]printer{ann, {"bob", "score", "1", 500, 1, 0, 0.5}}, "bob from tick 500 to 504"},
		"odd and even ticks":   {[]printer{{"ann", "score", "1", 0, 2, 0, 5}, {"bob", "score", "1", 1, 2, 0, 5}}, "no tick met"},
		"a third one apart":    {[]printer{ann, {"bob", "score", "1", 0, 1, 0, 5}, {"cy", "score", "1", 500, 1, 0, 5}}, "cy printed it"},
	} {
		var states Comparer
		for _, p := range c.printers {
			for i := 0; p.from+float64(i)/10 < p.to; i++ {
				line := fmt.Sprintf(`{"round":%s,"tick":%d,%q:1}`, p.round, p.tick+i*p.stride, p.section)
				addAt(t, &states, p.peer, strings.Replace(line, `"round":,`, "", 1), p.from+float64(i)/10)
			}
		}
		if miss := states.Missed(); (miss == nil) != (c.want == "") || miss != nil && !strings.Contains(miss.Message, c.want) {
			t.Errorf("%s: got %v, want %q", name, miss, c.want)
		}
	}
}

func TestAScriptGetsEveryDigit(t *testing.T) {
	got := ForScript([]byte(`[9007199254740992, 9007199254740993, -9007199254740993, {"h":14695981039346656037}, 1.5, 1e30]`))
	want := []any{float64(1 << 53), "9007199254740993", "-9007199254740993", map[string]any{"h": "14695981039346656037"}, 1.5, 1e30}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
}
