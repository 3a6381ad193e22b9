package programs

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/rig"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// maxOutput bounds what one peer prints in a test.
const maxOutput = 64 << 20

// output is what a peer's processes have printed.
type output struct {
	text []byte
	// These are places in it: where the latest process began, where the line that is not
	// yet ended does, and where wait_output goes on.
	process, line, matched int
	state                  []byte // the JSON of the newest state line
	hadCrashLine           bool
	hadBadState            bool
	warning                string // the latest
}

func (o *output) restart() {
	o.process, o.state, o.warning, o.hadCrashLine = len(o.text), nil, "", false
}

// ofProcess is the end of what the latest process has printed.
func (o *output) ofProcess() []byte { return o.text[max(o.process, len(o.text)-1<<20):] }

// lastLines ends a message.
func (o *output) lastLines() (text string) {
	const most = 10
	if o.warning != "" {
		text = ". Before that " + o.warning
	}
	lines := o.plainLines()
	switch {
	case len(lines) == 0 && o.state != nil:
		return text + ". It has printed only state lines"
	case len(lines) == 0:
		return text + ". It has printed nothing"
	}
	last := indented(lines[max(len(lines)-most, 0):])
	if strings.Contains(strings.ToLower(last), "no such file") {
		last += "\n  A peer's folder holds only the files that treadlab.toml lists, as in files = [\"assets\"]"
	}
	return text + ". Its last lines:" + last
}

// plainLines are the latest process's last, without its state lines.
func (o *output) plainLines() []string {
	text := string(o.ofProcess())
	if len(text) < len(o.text)-o.process {
		_, text, _ = strings.Cut(text, "\n")
	}
	return slices.DeleteFunc(slices.Collect(strings.Lines(text)), func(line string) bool { return strings.Contains(line, statelines.Marker) })
}

// meanwhile tells what may have kept others from reaching a peer.
func (p *player) meanwhile() (text string) {
	if n := p.Machine.Stats().Down.Dropped.NoListener; n > 0 {
		text += fmt.Sprintf("\n  %s came for a port that %s has not opened. A server must listen on all addresses, and not only on 127.0.0.1", report.Count(int(n), "datagram"), p)
	}
	for _, other := range p.session.players {
		if lines := other.output.plainLines(); other != p && len(lines) > 0 {
			text += fmt.Sprintf("\n  %s last printed: %s", other, report.Clip(strings.TrimSpace(lines[len(lines)-1]), 200))
		}
		if other != p && other.output.warning != "" {
			text += fmt.Sprintf("\n  %s: %s", other, other.output.warning)
		}
	}
	return text
}

func indented(lines []string) (text string) {
	for _, line := range lines {
		text += "\n    " + report.Clip(strings.TrimRight(line, "\r\n"), 200)
	}
	return text
}

var (
	// traceNoise is the runtime's own frames, the lab's, and registers.
	traceNoise   = regexp.MustCompile(`(?m)^(created by )?(runtime\.|syscall\.(sim|init|\(\*sim)|internal/|github.com/hajimehoshi/ebiten/v2/internal/).*\n\t.*\n|^(PC=|[a-z][a-z0-9]{1,5} +0x).*\n| (gp|fp)=0x\w+( [a-z]+=\w+)*| \+0x\w+`)
	emptyRoutine = regexp.MustCompile(`(?m)^(goroutine \d+.*|runtime stack):\n(\n|\z)`)
)

// goCrash is how Go's runtime begins its last words.
var goCrash = regexp.MustCompile(`(?m)^(panic: |fatal error: |SIG[A-Z]+: )`)

// crashIn gives the end of a message about the last Go crash in some output, if there is one.
func crashIn(output []byte) string {
	all := goCrash.FindAllIndex(output, -1)
	if all == nil {
		return ""
	}
	return tidyTrace(string(output[all[len(all)-1][0]:]))
}

// tidyTrace cuts a Go crash down to the program's own frames. The log has all of it.
func tidyTrace(trace string) string {
	const most = 40
	trace = emptyRoutine.ReplaceAllString(traceNoise.ReplaceAllString(trace, ""), "")
	if first := strings.Index(trace, "\ngoroutine "); first >= 0 && !strings.Contains(trace[:first], "deadlock") && !strings.HasPrefix(trace, "SIGQUIT") {
		culprit, _, _ := strings.Cut(trace[first+1:], "\ngoroutine ")
		trace = trace[:first+1] + culprit
	}
	lines := slices.DeleteFunc(strings.Split(trace, "\n"), func(line string) bool { return line == "" })
	if len(lines) > most {
		lines = append(lines[:most], fmt.Sprintf("(and %d more lines, which are in its log)", len(lines)-most))
	}
	return ":" + indented(lines)
}

// Output takes what the process prints.
func (p *player) Output(text []byte) {
	o := &p.output
	if len(o.text)+len(text) > maxOutput {
		if process := p.process; process != nil {
			p.process = nil
			process.Kill()
			p.Ended(128+9, fmt.Errorf("it has printed more than the limit of %d MiB", maxOutput>>20))
		}
		return
	}
	for part := range bytes.Lines(text) {
		if o.text = append(o.text, part...); part[len(part)-1] == '\n' {
			p.takeLine(true)
		}
	}
}

// endLine ends the last line of a process that did not.
func (p *player) endLine() {
	if o := &p.output; o.line < len(o.text) {
		o.text = append(o.text, '\n')
		p.takeLine(false)
	}
}

func (p *player) takeLine(whole bool) {
	o := &p.output
	text := bytes.TrimRight(o.text[o.line:], "\r\n")
	o.line = len(o.text)
	level := slog.LevelInfo
	switch l, err := statelines.Parse(text); {
	case err != nil && whole && !o.hadBadState:
		o.hadBadState = true
		p.session.find(badState, p, fmt.Sprint(err, ":", indented([]string{string(text)})))
	case l != nil:
		o.state, level = l.JSON, slog.LevelDebug
		p.session.takeState(p, l)
	case p.program.Crash != nil && !o.hadCrashLine && p.program.Crash.Match(text):
		o.hadCrashLine = true
		p.session.find(rig.Panic, p, "it has printed a line that its crash pattern matches:"+indented([]string{string(text)}))
	}
	if level >= min(p.LogLevel, slog.LevelInfo) {
		p.Log(level, report.Clip(string(text), 2000))
	}
}

// nextMatch goes through the lines from a place on, and gives the place after the last that it read.
func (o *output) nextMatch(c *script.Call, from int) (captures script.Many, to int, err error) {
	for line := range bytes.Lines(o.text[from:o.line]) {
		from += len(line)
		if captures, err = c.Match(string(bytes.TrimRight(line, "\r\n")), c.Arg("pattern").String()); captures != nil || err != nil {
			break
		}
	}
	return captures, from, err
}

func (p *player) waitOutput(c *script.Call) (any, error) {
	var captures script.Many
	o, at, within := &p.output, p.output.matched, c.Arg("duration").Duration()
	look := func() (done bool, err error) {
		captures, at, err = o.nextMatch(c, at)
		return captures != nil || p.Down(), err
	}
	done, err := look()
	if !done && err == nil {
		_, err = p.Lab.Until(within, look)
	}
	pattern, hint := c.Arg("pattern").String(), ""
	switch {
	case err != nil:
		return nil, err
	case captures != nil:
		o.matched = at
		return captures, nil
	case bytes.Contains(o.text[o.line:], []byte(pattern)):
		hint = " (it is in a line that has not ended)"
	case bytes.Contains(o.text[o.matched:], []byte(pattern)):
		hint = " (it is there as plain text; in a pattern, put % before each of ^$()%.[]*+-?)"
	case bytes.Contains(o.text, []byte(pattern)):
		hint = " (it came before the last match)"
	}
	if p.Down() {
		return nil, fmt.Errorf("%s has exited with code %d, and printed no line that matches %q%s%s", p, *p.exitCode, pattern, hint, o.lastLines())
	}
	return nil, fmt.Errorf("%s printed no line that matches %q in %v%s%s%s", p, pattern, within, hint, o.lastLines(), p.meanwhile())
}

var outputCalls = calls{
	{
		Name: "output", Doc: "All that a program has printed, on both streams and in all its processes.", Returns: returns(script.String, ""),
		Do: func(p *player, _ *script.Call) (any, error) { return string(p.output.text), nil },
	},
	{
		Name: "wait_output", Doc: "Lets time pass until a program prints a line that matches, and fails if the time passes or it exits first. Each call goes on after the last match.",
		Params:  script.Fields{req("pattern", script.String, "A Lua pattern."), req("duration", script.Duration, "")},
		Returns: script.Fields{script.Rest("captures", script.String, "The pattern's captures or, if it has none, the line.")},
		Do:      (*player).waitOutput,
	},
	{
		Name: "state", Doc: "The newest state line of a program's latest process.", Returns: script.Fields{opt("result", script.MapOf(script.Any), "Nil until it prints one.")},
		Do: func(p *player, _ *script.Call) (state any, err error) {
			if p.output.state != nil {
				err = json.Unmarshal(p.output.state, &state)
			}
			return state, err
		},
	},
}
