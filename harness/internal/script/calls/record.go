package calls

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

var recordCall = script.Method[*Session]{
	Name: "record", Doc: "Under `--show`, lets you play the peers until you press F10, and prints the Lua that repeats it. See [Recording](debugging.md#recording).",
	Params: params{opt("options", script.Record("RecordOptions", "How `record` begins, and where it saves.",
		opt("peer", PeerType, "The one to play first. Default: the first that has a screen."),
		opt("save", script.String, "Saves the Lua as a module too: `lib/NAME.lua` beside the script, which must not exist yet."),
	), "")},
	Do: func(l *Session, c *script.Call) (_ any, err error) {
		here := occasion{l.Script, l.Test, fmt.Sprint(l.Params), l.Seed, c.Where().Line, l.recorded[c.Where().Line]}
		l.recorded[here.line]++
		r := recordings[here]
		if r != nil {
			err = l.replay(c, r)
		} else if r, err = l.record(c); r == nil {
			return nil, err
		}
		recordings[here] = r
		for _, line := range r.lines() {
			l.Recorder.Print(line)
		}
		l.Recorder.Print("-- The report has this as a module, in " + l.Recorder.Attach("recording.lua", "script", []byte(r.module())))
		if r.saved != "" {
			l.Recorder.Print(r.saved)
		}
		return nil, err
	},
}

// An occasion is one call of lab:record: the nth on its line.
type occasion struct {
	script, test, params string
	seed                 uint64
	line, nth            int
}

// recordings are all that this worker's person has played. The lab may run a test again, for its
// steps, after a build or to settle a golden, and then plays them in the person's place.
var recordings = map[occasion]*recording{}

var moduleName = regexp.MustCompile(`^[\w-]+$`)

// checkModule comes before the play, which a refusal would waste.
func checkModule(name, path string) error {
	if !moduleName.MatchString(name) {
		return fmt.Errorf(`save takes a module's name, of letters, digits, - and _, such as "duel", and not %q`, name)
	}
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists already; remove it, or save under another name", path)
	}
	return nil
}

// A recording is what a person did in one call of lab:record.
type recording struct {
	from, to time.Duration
	deeds    []deed
	// promise says when it repeats, and saved where its module is, if anywhere.
	promise, saved string
	// peers are those that were played, and variables the names that the Lua has for them.
	peers     []*rig.Peer
	variables []string
	// unnamed has a comment for each of them that the script has no variable for.
	unnamed []string
}

type deed struct {
	at time.Duration
	rig.Action
}

// record gives what was played, even if that ended in an error, or nil if nothing was.
func (l *Session) record(c *script.Call) (*recording, error) {
	if l.Play == nil {
		return nil, errors.New("lab:record needs you at the window: run with --show. Afterwards put the Lua that it prints in its place")
	}
	save := c.Arg("options").Get("save")
	path := filepath.Join(filepath.Dir(l.Script), "lib", save.String()+".lua")
	if !save.IsNil() {
		if err := checkModule(save.String(), path); err != nil {
			return nil, err
		}
	}
	now, promise := l.Now, fmt.Sprintf("It repeats after the same steps, under the seed %d.", l.Seed)
	if l.RealTime() {
		now, promise = func() time.Duration { return l.Now().Truncate(rig.Step) }, "That was in real time, so it will not repeat exactly."
	}
	r := &recording{from: now(), promise: promise}
	first, _ := script.As[*rig.Peer](c.Arg("options").Get("peer"))
	err := l.Play(first, func(a rig.Action) error {
		r.deeds = append(r.deeds, deed{now(), a})
		return l.Do(a)
	})
	if r.to = now(); r.to == r.from {
		return nil, err
	}
	if r.nameVariables(c); save.IsNil() {
		return r, err
	}
	if failed := wholefile.Write(path, []byte(r.module())); failed != nil {
		return r, errors.Join(err, failed)
	}
	r.saved = fmt.Sprintf("-- It is saved in %s, so this does the same: require(%q)(%s)", path, save.String(), strings.Join(r.variables, ", "))
	return r, err
}

func (l *Session) replay(c *script.Call, r *recording) error {
	play, err := c.Load(r.module())
	if err == nil {
		_, err = c.Invoke(play, script.Each(r.peers, func(p *rig.Peer) any { return l.Peers()[p.Index] })...)
	}
	if err == nil && !l.KeepGoing {
		err = l.Crash()
	}
	return err
}

func (r *recording) nameVariables(c *script.Call) {
	for _, d := range r.deeds {
		if p := d.Call().On; !slices.Contains(r.peers, p) {
			r.peers = append(r.peers, p)
		}
	}
	slices.SortFunc(r.peers, func(a, b *rig.Peer) int { return cmp.Compare(a.Index, b.Index) })
	r.variables = script.Each(r.peers, func(p *rig.Peer) string { return c.VariableOf(p) })
	for i, p := range r.peers {
		if luatext.IsName(r.variables[i]) {
			continue
		}
		name := p.Name
		for n := p.Index + 1; !luatext.IsName(name) || name == "lab" || slices.Contains(r.variables, name); n++ {
			name = fmt.Sprint("peer_", n)
		}
		r.variables[i], r.unnamed = name, append(r.unnamed, fmt.Sprintf("-- This needs the peer %s in a variable named %s.", luatext.Quote(p.Name), name))
	}
}

func (r *recording) heading() string {
	return fmt.Sprintf("-- Recorded from %v to %v. %s", r.from, r.to, r.promise)
}

// lines go in the place of the call.
func (r *recording) lines() []string {
	return slices.Concat([]string{r.heading()}, r.unnamed, r.calls())
}

// module returns a function of the peers.
func (r *recording) module() string {
	return fmt.Sprintf("%s\nreturn function(%s)\n  %s\nend\n", r.heading(), strings.Join(r.variables, ", "), strings.Join(r.calls(), "\n  "))
}

func (r *recording) calls() (lines []string) {
	at := r.from
	waitUntil := func(t time.Duration) {
		if t > at {
			lines, at = append(lines, fmt.Sprintf("lab:wait(%q)", t-at)), t
		}
	}
	for i := 0; i < len(r.deeds); i++ {
		d := r.deeds[i]
		waitUntil(d.at)
		call := d.Call()
		if key, ok := d.Action.(rig.Keystroke); ok && key.Motion == rig.Hold && i+1 < len(r.deeds) {
			if next := r.deeds[i+1]; next.at > at && next.Action == (rig.Keystroke{Peer: key.Peer, Motion: rig.LetGo, Key: key.Key}) {
				call.Method, call.Args = "hold", append(call.Args, (next.at-at).String())
				at, i = next.at, i+1
			}
		}
		if click, ok := d.Action.(rig.Click); ok && click.Button == "left" {
			call.Args = call.Args[:2]
		}
		args := script.Each(call.Args, func(arg any) string {
			if text, ok := arg.(string); ok {
				return luatext.Quote(text)
			}
			return fmt.Sprint(arg)
		})
		lines = append(lines, fmt.Sprintf("%s:%s(%s)", r.variables[slices.Index(r.peers, call.On)], call.Method, strings.Join(args, ", ")))
	}
	waitUntil(r.to)
	return lines
}
