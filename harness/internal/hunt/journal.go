package hunt

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/netsim"
)

// A Journal is all that was done to a lab, as the lines of a script that does it again. Nil keeps nothing.
type Journal struct {
	// Dir is that script's folder.
	Dir string
	// At is the time that it has got to.
	At time.Duration
	// Exact has it write waits of no time too, in which a program that has just started takes its first turn.
	Exact bool
	Lines []string
	// Peers are those that the lines name.
	Peers []*rig.Peer
}

// Add writes a call that ran from one time to another, after a wait for the time before it.
// A call that failed is left out, unless it is a wait that ran out.
func (j *Journal) Add(line func() string, from, to time.Duration, err error) {
	if _, waited := errors.AsType[*rig.Stuck](err); j != nil && (err == nil || waited) {
		j.CatchUp(from)
		j.Lines, j.At = append(j.Lines, line()), to
	}
}

// pause writes a wait of no time, unless the script has only just waited.
func (j *Journal) pause(now time.Duration) {
	if j == nil || !j.Exact {
		return
	}
	if j.CatchUp(now); len(j.Lines) == 0 || !strings.HasPrefix(j.Lines[len(j.Lines)-1], "lab:wait(") {
		j.Lines = append(j.Lines, noWait)
	}
}

const noWait = `lab:wait("0s")`

// Steps are the lines that a reader needs.
func (j *Journal) Steps() []string {
	return slices.DeleteFunc(append([]string{}, j.Lines...), func(line string) bool { return line == noWait })
}

// CatchUp writes a wait until now.
func (j *Journal) CatchUp(now time.Duration) {
	if j != nil && now > j.At {
		j.Lines, j.At = append(j.Lines, fmt.Sprintf("lab:wait(%q)", now-j.At)), now
	}
}

// Variable is the name that the script has for a peer: its own, if that will do. For nil it is the lab's.
func (j *Journal) Variable(p *rig.Peer) string {
	if p == nil {
		return "lab"
	}
	if !slices.Contains(j.Peers, p) {
		j.Peers = append(j.Peers, p)
	}
	if luatext.IsName(p.Name) && p.Name != "lab" && p.Name != "peers" && !strings.HasPrefix(p.Name, "peer_") {
		return p.Name
	}
	return fmt.Sprint("peer_", slices.Index(j.Peers, p)+1)
}

// Lua writes a call.
func (j *Journal) Lua(c rig.Call) string {
	head, args := j.Variable(c.On)+":"+c.Method, make([]string, len(c.Args))
	for i, arg := range c.Args {
		args[i] = j.value(arg)
	}
	if len(args) == 1 && strings.HasPrefix(args[0], "{") {
		return head + " " + args[0]
	}
	return head + "(" + strings.Join(args, ", ") + ")"
}

func (j *Journal) value(v any) string {
	var items []string
	switch v := v.(type) {
	case string:
		return luatext.Quote(v)
	case time.Duration:
		return luatext.Quote(v.String())
	case *rig.Peer:
		return j.Variable(v)
	case netsim.Link:
		if v.Up == v.Down {
			return j.value(j.optionsOf(v.Up))
		}
		return j.value(rig.Options{"up", j.optionsOf(v.Up), "down", j.optionsOf(v.Down)})
	case []*rig.Peer:
		for _, p := range v {
			items = append(items, j.Variable(p))
		}
	case rig.Options:
		for pair := range slices.Chunk(v, 2) {
			key := fmt.Sprint(pair[0])
			if !luatext.IsName(key) {
				key = "[" + luatext.Quote(key) + "]"
			}
			items = append(items, key+" = "+j.value(pair[1]))
		}
	default:
		return fmt.Sprint(v)
	}
	if items == nil {
		return "{}"
	}
	return "{ " + strings.Join(items, ", ") + " }"
}

func (j *Journal) optionsOf(s netsim.Settings) (options rig.Options) {
	values, unset := s.Values(), netsim.Settings{}.Values()
	for _, name := range netsim.SettingNames() {
		text := values[name]
		if text == unset[name] {
			continue
		}
		if fromScript, err := filepath.Rel(j.Dir, text); name == "trace" && !filepath.IsAbs(text) && err == nil {
			text = fromScript
		}
		if n, err := strconv.Atoi(text); err == nil {
			options = append(options, name, n)
		} else {
			options = append(options, name, text)
		}
	}
	return options
}
