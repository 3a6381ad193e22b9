package trail

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// runOf takes lines of output such as "1 ann hello", where 1 is in seconds.
func runOf(t *testing.T, name, events string) Run {
	run := Run{name, filepath.Join(t.TempDir(), "trail")}
	w := Create(run.Path)
	for e := range strings.SplitSeq(events, ",") {
		if words := strings.Fields(e); len(words) > 0 {
			w.Add(time.Duration(words[0][0]-'0')*time.Second, words[1], Output, "", []byte(words[2]))
		}
	}
	if _, err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return run
}

func TestTheFirstPeerAndMomentThatDifferAreNamed(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, c := range []struct{ a, b, want string }{
		{"", "", ""},
		{"1 ann a", "1 ann a", ""},
		{"1 ann a, 2 bob b, 3 ann c", "1 ann a, 2 bob x, 3 ann y", `bob's output at 2s|A, at 2s: "b"|B, at 2s: "x"`},
		{"2 ann a, 3 bob b", "3 bob b, 4 ann a", `ann's output at 2s|A, at 2s: "a"|B, at 4s: "a"`},
		{"1 bob b", "1 ann a, 1 bob b", `ann's output at 1s|A has no more|B, at 1s: "a"`},
		{"1 ann a, 1 bob b", "1 bob b", `ann's output at 1s|A, at 1s: "a"|B has no more`},
		{"1 ann a, 1 bob b", "1 bob b, 1 ann a", `ann's output at 1s|A, at 1s: from ann "a"|B, at 1s: from bob "b"`},
		{"", "5 ann a", `ann's output at 5s|A has no more|B, at 5s: "a"`},
		{"1 ann " + long + "1", "1 ann " + long + "2", `ann's output at 1s|A, at 1s: …"` + long[:40] + `1"|B, at 1s: …"` + long[:40] + `2"`},
	} {
		got, err := Compare(runOf(t, "A", c.a), runOf(t, "B", c.b))
		if got = strings.ReplaceAll(got, "\n  ", "|"); got != c.want || err != nil {
			t.Errorf("%.40q and %.40q give\n%s (%v), and not\n%s", c.a, c.b, got, err, c.want)
		}
	}
}
