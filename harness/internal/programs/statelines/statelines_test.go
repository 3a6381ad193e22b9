package statelines

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/filediff"
)

func add(t *testing.T, c *Comparer, peer, state string) string {
	t.Helper()
	l, err := Parse([]byte(Marker + state))
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	if d := c.Add(peer, l); d != nil {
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
		strings.ReplaceAll(two+one, `"x":`, `"x":-`): "they first differ at tick 1",
		one + two[:25] + "\n":                        "b.log:2: a state line must end in one JSON object",
		Marker + `{"tick":-1}` + "\n":                `b.log:1: a state line needs a "tick"`,
		Marker + `{"tick":7,"ball":1}`:               "nothing was compared",
		"hello\n":                                    "b.log has no state lines",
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
