// Package crash reads a program's last words: what happened, and where.
package crash

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
)

var (
	// goStart is how Go's runtime begins.
	goStart = lazy.Regexp(`(?m)^(panic: |fatal error: |SIG[A-Z]+: )`)
	// noise is the runtime's own frames, the lab's, and registers.
	noise        = lazy.Regexp(`(?m)^(created by )?(runtime\.|syscall\.(sim|init|\(\*sim)|internal/|github.com/hajimehoshi/ebiten/v2/internal/).*\n\t.*\n|^(PC=|[a-z][a-z0-9]{1,5} +0x).*\n| (gp|fp)=0x\w+( [a-z]+=\w+)*| \+0x\w+`)
	emptyRoutine = lazy.Regexp(`(?m)^(goroutine \d+.*|runtime stack):\n(\n|\z)`)
)

// GoTrace ends a message with the last Go crash in some output, cut down to the program's own frames. With none it is empty.
func GoTrace(output string) string {
	const most = 40
	all := goStart().FindAllStringIndex(output, -1)
	if all == nil {
		return ""
	}
	trace := emptyRoutine().ReplaceAllString(noise().ReplaceAllString(output[all[len(all)-1][0]:], ""), "")
	if first := strings.Index(trace, "\ngoroutine "); first >= 0 && !strings.Contains(trace[:first], "deadlock") && !strings.HasPrefix(trace, "SIGQUIT") {
		culprit, _, _ := strings.Cut(trace[first+1:], "\ngoroutine ")
		trace = trace[:first+1] + culprit
	}
	lines := slices.DeleteFunc(strings.Split(trace, "\n"), func(line string) bool { return line == "" || line == "SIGQUIT: quit" })
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("(and %d more lines, which are in its log)", len(lines)-most))
	}
	return ":" + Quote(lines...)
}

// Quote sets a program's lines off from the message that they end.
func Quote(lines ...string) (text string) {
	for _, line := range lines {
		text += "\n    " + result.Clip(strings.TrimRight(line, "\r\n"), 200)
	}
	return text
}

// A Frame is a function, and a file:line in it.
type Frame struct{ Function, Place string }

var (
	goFrame = lazy.Regexp(`(?m)^ *(\S+)\(.*\)\n *\t(\S.*?:\d+)`)
	// passesOn matches Go's own library, and helpers that only raise an error which their caller gave them.
	passesOn = lazy.Regexp(`^(archive|bufio|bytes|cmp|compress|container|context|crypto|database|encoding|errors|flag|fmt|hash|html|image|internal|io|iter|log|maps|math|net|os|path|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|text|time|unicode)[./]` +
		`|^(go.uber.org/zap|github.com/(rs/zerolog|sirupsen/logrus))|(?i:\.(must|check(err(or)?)?|assert\w*|fatal\w*|panic\w*|die|exit|fail)(\[\.\.\.\])?$)|\.Must[A-Z]\w*$`)
)

// GoOrigin finds in a Go trace the frame at which it began to go wrong.
func GoOrigin(trace string) (origin Frame, found bool) {
	for i, routine := range strings.SplitN(trace, "goroutine ", 100) {
		for _, m := range goFrame().FindAllStringSubmatch(routine, -1) {
			if m[1] == "panic" { // the frames so far ran after it, as deferred calls
				found = false
			} else if !found && !passesOn().MatchString(m[1]) {
				origin, found = Frame{m[1], m[2]}, true
			}
		}
		if found && i > 0 {
			break
		}
	}
	return origin, found
}

var (
	pythonPlace = lazy.Regexp(`File "(?:.*/)?(.+?)", line (\d+)`)
	sourcePlace = lazy.Regexp(`([\w.-]+\.(?:c|cc|cpp|cs|gd|go|h|hpp|java|js|kt|lua|mjs|py|rb|rs|ts|zig)):(?:line )?(\d+)`)
)

// Place gives the file:line at which an error of another language began, or "". Python lists that last, and others first.
func Place(text string) string {
	if all := pythonPlace().FindAllStringSubmatch(text, -1); all != nil {
		return all[len(all)-1][1] + ":" + all[len(all)-1][2]
	}
	if m := sourcePlace().FindStringSubmatch(text); m != nil {
		return m[1] + ":" + m[2]
	}
	return ""
}

// faults are Linux's signals for a program's own errors. The others come from outside.
var faults = map[int]string{4: "SIGILL", 5: "SIGTRAP", 6: "SIGABRT", 7: "SIGBUS", 8: "SIGFPE", 11: "SIGSEGV", 31: "SIGSYS"}

// Fault names the signal behind an exit code as a shell gives it, if that is one of a program's own errors.
func Fault(code int) string { return faults[code-128] }
