package programs

import (
	"bytes"
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

const (
	// A peer may print outputRate bytes a second for ever, and outputBurst more at once.
	outputRate, outputBurst = 1 << 20, 64 << 20
	// stateDiscount is how many bytes of state lines count as one.
	stateDiscount = 8
	// tailSize is about how much is at hand for the message of a crash.
	tailSize = 1 << 20
)

// output is what a peer's processes have printed, without terminal escapes.
type output struct {
	*transcript.Transcript
	matched transcript.Offset // where wait_output goes on
	unended []byte
	// backlog is how far it is ahead of outputRate, as of backlogAt.
	backlog     float64
	backlogAt   time.Duration
	hadBadState bool

	// These are of its latest process.
	tail      []byte // its last lines, but for state lines
	state     []byte // the JSON of the newest state line
	crashLine *crashLine
	race      []byte // a report of the race detector's that has yet to end
	warning   string
}

func (o *output) restart() { o.tail, o.state, o.warning, o.crashLine, o.race = nil, nil, "", nil, nil }

// Output takes what the process prints.
func (p *player) Output(text []byte) {
	if err := p.takeOutput(text); err != nil && p.process.Life != nil {
		process := p.process
		p.process.Life = nil
		process.Kill()
		p.Ended(128+9, err)
	}
}

func (p *player) takeOutput(text []byte) error {
	o, now := &p.output, p.Lab.Now()
	o.backlog, o.backlogAt = max(o.backlog-(now-o.backlogAt).Seconds()*outputRate, 0)+float64(len(text)), now
	if o.backlog > outputBurst {
		return fmt.Errorf("it has printed more than the limit of %d MiB, and %d MiB for each second (%d of state lines)", outputBurst>>20, outputRate>>20, stateDiscount*outputRate>>20)
	} else if len(o.unended) > outputBurst {
		return fmt.Errorf("it has printed more than the limit of %d MiB in one line", outputBurst>>20)
	}
	for part := range bytes.Lines(text) {
		if o.unended = append(o.unended, part...); part[len(part)-1] == '\n' {
			if err := p.takeLine(true); err != nil {
				return err
			}
		}
	}
	return nil
}

// endLine ends the last line of a process that did not.
func (p *player) endLine() {
	if o := &p.output; len(o.unended) > 0 {
		o.unended = append(o.unended, '\n')
		if err := p.takeLine(false); err != nil {
			p.Warn(err.Error())
		}
	}
}

func (p *player) takeLine(whole bool) error {
	o := &p.output
	line, at := transcript.Plain(o.unended), o.End()
	o.unended = o.unended[:0]
	keepErr, text, level := o.Add(line), bytes.TrimRight(line, "\r\n"), slog.LevelInfo
	l, err := p.session.parser.Parse(text)
	if l != nil {
		o.state, level = l.JSON, slog.LevelDebug
		o.backlog -= float64(len(line)) * (1 - 1.0/stateDiscount)
		if !p.session.isVisited {
			p.session.takeState(p, l, o.Transcript, at)
		}
	} else {
		if err != nil && !o.hadBadState && (whole || bytes.Count(text, []byte(statelines.Marker)) > 1) {
			o.hadBadState = true
			p.session.find(badState, p, fmt.Sprint(err, ":", crash.Quote(string(text))))
		}
		if o.tail = append(o.tail, line...); len(o.tail) > 2*tailSize {
			_, rest, _ := bytes.Cut(o.tail[len(o.tail)-tailSize:], []byte("\n"))
			o.tail = slices.Clone(rest)
		}
		p.prints.beat(p.Lab.Now())
		if p.session.watchesHabits() {
			p.noteLine(text)
		}
		p.lookForCrash(text)
		p.lookForRace(line)
		p.explainDate(text)
	}
	if level >= min(p.LogLevel, slog.LevelInfo) {
		p.Log(level, result.Clip(string(text), 2000))
	}
	return keepErr
}

func (p *player) waitOutput(c *script.Call) (any, error) {
	var captures script.Many
	o, at := &p.output, p.output.matched
	pattern, within := c.Arg("pattern").String(), c.Arg("duration").Duration()
	look := func() (done bool, err error) {
		var matchErr error
		at, err = o.Scan(at, func(line []byte) bool {
			captures, matchErr = c.Match(string(bytes.TrimRight(line, "\r\n")), pattern)
			return captures == nil && matchErr == nil
		})
		return captures != nil || p.Down(), cmp.Or(err, matchErr)
	}
	done, err := look()
	if !done && err == nil {
		_, err = p.Lab.Until(within, look)
	}
	switch {
	case err != nil:
		return nil, err
	case captures != nil:
		o.matched = at
		return captures, nil
	case p.Down():
		return nil, cmp.Or(p.Lab.Crash(), fmt.Errorf("%s has exited with code %d, and printed no line that matches %q%s%s", p, *p.exitCode, pattern, o.hintFor(pattern), o.lastLines()))
	}
	return nil, fmt.Errorf("%s printed no line that matches %q in %v%s%s%s", p, pattern, within, o.hintFor(pattern), o.lastLines(), p.meanwhile())
}

// hintFor says where the text of a pattern that has not matched is all the same.
func (o *output) hintFor(pattern string) string {
	holds := func(from transcript.Offset) (found bool) {
		_, _ = o.Scan(from, func(line []byte) bool { // an error costs only the hint
			found = bytes.Contains(line, []byte(pattern))
			return !found
		})
		return found
	}
	switch {
	case bytes.Contains(transcript.Plain(o.unended), []byte(pattern)):
		return " (it is in a line that has not ended)"
	case holds(o.matched):
		return " (it is there as plain text; in a pattern, put % before each of ^$()%.[]*+-?)"
	case holds(0):
		return " (it came before the last match)"
	}
	return ""
}

func (p *player) allOutput(*script.Call) (any, error) {
	o := &p.output
	if o.End() > outputBurst {
		return nil, fmt.Errorf("%s has printed %d MiB, and output gives %d MiB at most; wait_output searches any amount", p, o.End()>>20, outputBurst>>20)
	}
	var all strings.Builder
	all.Grow(int(o.End()))
	_, err := o.Scan(0, func(line []byte) bool {
		all.Write(line)
		return true
	})
	all.Write(transcript.Plain(o.unended))
	return all.String(), err
}

var outputCalls = playerCalls{
	{
		Name: "output", Doc: "All that a program has printed, on both streams and in all its processes, without terminal escapes. It fails past 64 MiB.", Returns: returns(script.String, ""),
		Do: (*player).allOutput,
	},
	{
		Name: "wait_output", Doc: "Lets time pass until a program prints a line that matches, and fails if the time passes, it exits, or a peer crashes first. Each call goes on after the last match.",
		Params:  script.Fields{req("pattern", script.String, "A Lua pattern."), req("duration", script.Duration, "")},
		Returns: script.Fields{script.Rest("captures", script.String, "The pattern's captures or, if it has none, the line.")},
		Do:      (*player).waitOutput,
	},
	{
		Name: "state", Doc: "The newest state line of a program's latest process. A whole number beyond 2^53, which Lua would round, comes as a string of its digits.",
		Returns: script.Fields{opt("result", script.MapOf(script.Any), "Nil until it prints one.")},
		Do: func(p *player, _ *script.Call) (any, error) {
			if p.output.state == nil {
				return nil, nil
			}
			return statelines.ForScript(p.output.state), nil
		},
	},
}
