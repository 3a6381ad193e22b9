package report

import (
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
)

func TestProgressOnATerminalHasAnEstimate(t *testing.T) {
	var out strings.Builder
	now := time.Unix(0, 0)
	c := &Console{out: &out, total: 4, width: 80, colors: true, started: now, now: func() time.Time { return now.Add(10 * time.Second) }}
	c.Result(&result.Test{Name: "one", Status: result.Failed})
	c.Printf("a remark\n")
	want := "\x1b[31mFAIL\x1b[0m  one  \x1b[2m(:0)\x1b[0m\n" + eraseLine + "[=====               ] 1/4, 1 failing, 10s so far, about 30s left" + eraseLine + "a remark\n"
	if out.String() != want {
		t.Errorf("got %q", &out)
	}
}

func TestASweepElsewhereGetsFewAndPlainLines(t *testing.T) {
	var out strings.Builder
	c, done := NewConsole(&out, 1000, true), 0
	c.now = func() time.Time { return c.started.Add(time.Duration(done) * 25 * time.Millisecond) }
	for done = 1; done <= 1000; done++ {
		c.Result(&result.Test{Status: []result.Status{result.Passed, result.Failed}[done%2]})
	}
	text := out.String()
	if strings.ContainsAny(text, "\x1b\r") || strings.Count(text, "\n") != maxSweepLines+3 || !strings.Contains(text, "400/1000, 200 failing, 10s so far, about 15s left") {
		t.Error(text)
	}
}
