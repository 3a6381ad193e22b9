package rig

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestALongLogKeepsItsEndsAndSaysWhatIsCut(t *testing.T) {
	p := &Peer{Lab: new(Lab)}
	const total = 3 * maxLogLines
	for i := range total {
		p.Log(slog.LevelInfo, fmt.Sprint("line ", i))
	}
	text, kept := p.LogText(), len(p.log.lines)-1
	for _, want := range []string{"line 0\n", fmt.Sprintln("line", total-1), fmt.Sprint(total-kept, " lines are left out")} {
		if !strings.Contains(text, want) || kept >= maxLogLines {
			t.Errorf("of %d lines, none has %q", kept, want)
		}
	}
}

func TestALogHandlerTakesAttributesAndGroups(t *testing.T) {
	var got string
	slog.New(NewLogHandler(slog.LevelInfo, func(_ slog.Level, text string) { got = text })).With("a", 1).WithGroup("g").Info("said", "b", 2)
	if want := "said a=1 g.b=2"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
