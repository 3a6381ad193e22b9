package runner

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// ask is the worker's side of a prompt. The terminal is its parent's.
func (a *attempt) ask(ctx context.Context, q script.Question) script.Answer {
	if json.NewEncoder(a.replies).Encode(reply{Question: &q}) != nil {
		return script.Answer{}
	}
	for {
		a.session.Idle()
		select {
		case j := <-a.jobs:
			return j.Answer
		case <-ctx.Done():
			return script.Answer{}
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// A prompt reads lines of Lua from standard input, for the tests of a run under --debug.
type prompt struct {
	console *report.Console
	out     io.Writer
	quit    func() // interrupts the run

	greeted bool
	editor  *term.Terminal // on a terminal
	history term.History
	piped   *bufio.Reader // elsewhere
}

// converse answers a worker's questions until it gives its result.
func (p *prompt) converse(ctx context.Context, w *process, r reply) (_ reply, err error) {
	for err == nil && r.Question != nil {
		answers := make(chan script.Answer, 1)
		var answer script.Answer
		p.console.Hold(func() {
			fmt.Fprint(p.out, result.Visible(r.Question.Say))
			if !p.greeted {
				p.greeted = true
				fmt.Fprintln(p.out, "Type Lua. Tab completes, `continue` or Ctrl-D goes on, and `quit` or Ctrl-C ends the run.")
			}
			stdin := int(os.Stdin.Fd())
			cooked, notTerminal := term.MakeRaw(stdin)
			if notTerminal == nil {
				defer term.Restore(stdin, cooked) //nolint:errcheck // the terminal has gone
			}
			go func(more bool) { answers <- p.read(w, more, notTerminal == nil) }(r.Question.More)
			select {
			case answer = <-answers:
			case <-ctx.Done():
			}
		})
		if ctx.Err() != nil { // which ends the worker's input
			r, err = w.receive()
			for err == nil && r.Question != nil {
				r, err = w.receive()
			}
			return r, err
		}
		r, err = w.exchange(job{Answer: answer})
	}
	return r, err
}

func (p *prompt) read(w *process, more, terminal bool) script.Answer {
	sign := "lua> "
	if more {
		sign = "...> "
	}
	var line string
	var err error
	if terminal {
		line, err = p.edit(w, sign)
	} else {
		if p.piped == nil {
			p.piped = bufio.NewReader(os.Stdin)
		}
		if line, err = p.piped.ReadString('\n'); line != "" {
			line, err = strings.TrimRight(line, "\r\n"), nil
			fmt.Fprintln(p.out, sign+result.OneLine(line))
		}
	}
	word := strings.TrimSpace(line)
	if word == "quit" {
		p.quit()
	}
	return script.Answer{Line: line, Run: err == nil && word != "continue" && word != "quit"}
}

// keyboard is the terminal. The editor takes Ctrl-C for the end of its input, so this looks for it first.
type keyboard struct{ *prompt }

func (k keyboard) Write(text []byte) (int, error) { return k.out.Write(text) }

func (k keyboard) Read(keys []byte) (int, error) {
	const ctrlC = 3
	n, err := os.Stdin.Read(keys)
	if bytes.IndexByte(keys[:n], ctrlC) >= 0 {
		k.quit()
	}
	return n, err
}

func (p *prompt) edit(w *process, sign string) (string, error) {
	if p.editor == nil {
		p.editor = term.NewTerminal(keyboard{p}, sign)
		if p.history != nil {
			p.editor.History = p.history
		}
	}
	editor := p.editor
	editor.SetPrompt(sign)
	if width, height, err := term.GetSize(int(os.Stdin.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height) // reading tells of a terminal that has gone
	}
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		rest := complete(w, editor, line[:at])
		return line[:at] + rest + line[at:], at + len(rest), true
	}
	line, err := editor.ReadLine()
	if err != nil { // an editor that has met the end of its input stays there
		p.history, p.editor = editor.History, nil
		fmt.Fprint(p.out, "\r\n")
	}
	return line, err
}

// complete gives what all the names that could end a line have next. If that is nothing, it lists them.
func complete(w *process, out io.Writer, line string) string {
	r, err := w.exchange(job{Answer: script.Answer{Line: line, Complete: true}})
	if err != nil || r.Question == nil || len(r.Question.Completions) == 0 {
		return ""
	}
	names := r.Question.Completions
	shared := names[0]
	for !strings.HasPrefix(names[len(names)-1], shared) { // they are sorted
		shared = shared[:len(shared)-1]
	}
	if shared == r.Question.Word && len(names) > 1 {
		fmt.Fprintln(out, strings.Join(names, "  "))
	}
	return strings.TrimPrefix(shared, r.Question.Word)
}
