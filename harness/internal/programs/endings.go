package programs

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// Exiting implements driver.Owner.
func (p *player) Exiting(trace string) {
	origin, _ := crash.GoOrigin(trace)
	p.exitPlace = origin.Place
}

// Ended takes the end of a process that was not killed. The cause is set if the lab ended it.
func (p *player) Ended(code int, cause error) {
	p.stopped(code)
	p.Log(slog.LevelInfo, fmt.Sprint("[lab] it exited with code ", code))
	var trace string
	if code == 2 || cause != nil || crash.Fault(code) != "" {
		trace = crash.GoTrace(string(p.output.tail))
	}
	origin, _ := crash.GoOrigin(trace)
	f := result.Finding{Kind: rig.Panic}
	switch hung, _ := errors.AsType[*driver.Hang](cause); {
	case hung != nil:
		f = result.Finding{Kind: hang, Cause: strings.TrimSuffix("hang in "+cmp.Or(hung.Where, origin.Function), " in ")}
		f.Message = fmt.Sprintf("%v, so the lab ended it%s", cause, cmp.Or(trace, p.output.lastLines()))
	case cause != nil:
		f = result.Finding{Kind: limit, Cause: "limit: " + cause.Error(), Message: fmt.Sprintf("%v, so the lab ended it%s", cause, p.output.lastLines())}
	case p.can.Memory > 0 && (strings.Contains(trace, "out of memory") || strings.Contains(trace, "cannot allocate memory")):
		f = result.Finding{Kind: limit, Cause: "limit: memory", Message: fmt.Sprintf("it has asked for more memory than the limit of %d GiB%s", p.can.Memory>>30, trace)}
	case trace != "":
		f.Message = "it crashed" + trace
	case crash.Fault(code) != "":
		f.Message = fmt.Sprintf("it crashed with %s, which is the exit code %d%s", crash.Fault(code), code, p.output.lastLines())
		f.Cause = fmt.Sprintf("%s in %s", crash.Fault(code), p.program.Name) + p.assertion()
	case p.Left() || p.session.minder.excuses(p, code) || code == 0:
		p.Exited()
		return
	case p.session.isVisited && p.isPlayer(): // it may have been turned away, or been left alone
		p.Exited()
		return
	default:
		f.Message, f.Cause = fmt.Sprint("it exited with code ", code, p.output.lastLines()), p.causeOfExit(code)
	}
	if f.Kind != rig.Panic {
		p.Exited()
	}
	p.Died(f)
}

var errorWords = regexp.MustCompile(`(?i)error|exception|assert|panic|fatal|traceback`)

// assertion gives the place of an error among the last lines, or "".
func (p *player) assertion() string {
	lines := p.output.last(60)
	if first := slices.IndexFunc(lines, errorWords.MatchString); first >= 0 {
		if place := crash.Place(strings.Join(lines[first:], "")); place != "" {
			return " at " + place
		}
	}
	return ""
}

// causeOfExit goes by the place where there is one. One call of log.Fatal may
// serve a whole program, so the first words that it printed count too.
func (p *player) causeOfExit(code int) string {
	cause, words := fmt.Sprintf("exit code %d of %s", code, p.program.Name), p.gist(strings.Join(p.output.last(1), ""))
	switch place := p.assertion(); {
	case p.exitPlace != "" && len(words) > 2:
		cause, words = cause+" at "+p.exitPlace, []string{words[0], words[1], "…"}
	case p.exitPlace != "":
		cause += " at " + p.exitPlace
	case place != "":
		return cause + place
	}
	return strings.TrimSuffix(cause+": "+strings.Join(words, " "), ": ")
}

var (
	logPrefix = regexp.MustCompile(`^([\W\d]|T\d|Z\b|time=\S+|level=\S+|msg=)*`)
	quoted    = regexp.MustCompile(`"[^" ]*"|'[^' ]*'`)
)

// gist gives the words of a line, without what varies from seed to seed.
func (p *player) gist(line string) []string {
	words := strings.Fields(result.MaskFigures(quoted.ReplaceAllString(logPrefix.ReplaceAllString(result.Clip(line, 300), ""), `"…"`)))
	for i, word := range words {
		if p.session.playerNamed(strings.Trim(word, ":,.()[]")) != nil && word != p.program.Name {
			words[i] = "PEER"
		}
	}
	return words
}

// A crashLine is one that a program's crash pattern has matched.
type crashLine struct {
	// placeWithin counts the lines to come that may say where it happened.
	placeWithin int
}

func (p *player) lookForCrash(line []byte) {
	o := &p.output
	// What follows a carriage return is at the start of the line too, as after a progress bar.
	if o.crashLine == nil && p.program.Crash != nil && slices.ContainsFunc(bytes.Split(line, []byte("\r")), p.program.Crash.Match) {
		o.crashLine = &crashLine{placeWithin: 4}
		p.Failed(result.Finding{
			Kind: rig.Panic, Message: "it has printed a line that its crash pattern matches:" + crash.Quote(string(line)),
			Cause: "panic: " + strings.Join(p.gist(string(line)), " "),
		})
	}
	if c := o.crashLine; c != nil && c.placeWithin > 0 {
		c.placeWithin--
		if place := crash.Place(string(line)); place != "" {
			c.placeWithin = 0
			p.Lab.Findings.SetCause(p.Name, rig.Panic, "panic at "+place)
		}
	}
}

// last gives the latest process's last lines, without state lines and blank ones.
func (o *output) last(most int) []string {
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(string(o.tail))), func(line string) bool { return strings.TrimSpace(line) == "" })
	return lines[max(len(lines)-most, 0):]
}

// lastLines ends a message.
func (o *output) lastLines() (text string) {
	if o.warning != "" {
		text = ". Before that " + o.warning
	}
	last := crash.Quote(o.last(10)...)
	switch {
	case last == "" && o.state != nil:
		return text + ". It has printed only state lines"
	case last == "":
		return text + ". It has printed nothing"
	case strings.Contains(strings.ToLower(last), "no such file"):
		last += "\n  A peer's folder holds only the files that treadlab.toml lists, as in files = [\"assets\"]"
	}
	return text + ". Its last lines:" + last
}

// meanwhile tells what may have kept others from reaching a peer.
func (p *player) meanwhile() (text string) {
	if n := p.Stats().Down.Dropped.NoListener; n > 0 {
		text += fmt.Sprintf("\n  %s came for a port that %s has not opened. Check the port that its clients dial. A server must also listen on all addresses, and not only on 127.0.0.1", result.Count(int(n), "datagram"), p)
	}
	for _, peer := range p.Lab.Featured() {
		other := p.session.players[peer.Index]
		if lines := other.output.last(1); other != p && len(lines) > 0 {
			text += fmt.Sprintf("\n  %s last printed: %s", other, result.Clip(strings.TrimSpace(lines[0]), 200))
		}
		if other != p && other.output.warning != "" {
			text += fmt.Sprintf("\n  %s: %s", other, other.output.warning)
		}
	}
	return text
}

// explainDate follows a line about a certificate that the test's date is outside of.
func (p *player) explainDate(line []byte) {
	if !p.can.RealTime && bytes.Contains(line, []byte("certificate")) && badDate.Match(line) {
		p.Warn(fmt.Sprintf("a certificate is not valid on %s, which is the date in virtual time. Give another at the top of %s, as in date = %s",
			p.program.Date.Format(time.DateOnly), manifest.Name, suggestedDate(line)))
	}
}

var (
	badDate   = regexp.MustCompile(`(?i)not yet valid|expired certificate|certificate has expired`)
	validFrom = regexp.MustCompile(`is before (\d{4}-\d\d-\d\d)`)
)

// suggestedDate is the day after a certificate's first, if the line tells that.
func suggestedDate(line []byte) string {
	if m := validFrom.FindSubmatch(line); m != nil {
		if first, err := time.Parse(time.DateOnly, string(m[1])); err == nil {
			return first.AddDate(0, 0, 1).Format(time.DateOnly)
		}
	}
	return "YYYY-MM-DD"
}
