package programs

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"sync"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/peek"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// peeks are what a player keeps to read its program's values.
type peeks struct {
	// kind is that of its build.
	kind   gobuild.Kind
	memory *peek.Process // of its latest process, once that has been read
	// lines are the state lines that the manifest has the lab make. They are no output, so they are in no digest.
	lines *transcript.Transcript
	// head has the tick and the round of the last.
	head string
	// unread says why a path of the manifest's has led to nothing so far. It is nil once it has led to something.
	unread    map[*peek.Path]error
	hasFailed bool
}

// loaded has the symbols of each binary that this worker has read lately, since that takes a while.
var loaded struct {
	sync.Mutex
	symbols map[string]*peek.Symbols
}

// kindOf asks for symbols from the start where they will be needed, or where a second build would do harm.
func (s *session) kindOf(p *manifest.Program, clock gobuild.Clock) gobuild.Kind {
	return gobuild.Kind{Clock: clock, Cover: s.lab.Cover, Symbols: p.Tick != nil || s.lab.Debug || s.lab.Show || s.lab.Cover}
}

func (p *player) build(clock gobuild.Clock) (gobuild.Binary, error) {
	binary, err := p.session.build(p.program, clock)
	p.peeks.kind = p.session.kindOf(p.program, clock)
	p.peeks.kind.Race = binary.Race
	return binary, err
}

// symbols links the program a second time if its build has none, so that only a test which peeks pays for them.
func (p *player) symbols() (*peek.Symbols, error) {
	const most = 8
	loaded.Lock()
	defer loaded.Unlock()
	if s := loaded.symbols[p.machine.Binary]; s != nil {
		return s, nil
	}
	kind := p.peeks.kind
	kind.Symbols = true
	twin, err := p.session.buildAs(p.program, kind)
	if err != nil {
		return nil, err
	}
	s, err := peek.Load(p.machine.Binary, twin.Path)
	if loaded.symbols == nil || len(loaded.symbols) == most {
		loaded.symbols = map[string]*peek.Symbols{}
	}
	loaded.symbols[p.machine.Binary] = s
	return s, err
}

// still gives its process, or says why a call cannot look into that.
func (p *player) still(call string) (driver.Still, error) {
	if p.program.Go == "" {
		return nil, fmt.Errorf("%s is for Go programs, and %s is a command", call, p.program.Name)
	} else if _, err := p.Process(); err != nil {
		return nil, err
	} else if still, ok := p.process.Life.(driver.Still); ok {
		return still, nil
	}
	return nil, p.session.lacks(call)
}

func (p *player) lookInside() (*peek.Look, error) {
	still, err := p.still("peek")
	if err == nil && p.peeks.memory == nil {
		var symbols *peek.Symbols
		if symbols, err = p.symbols(); err == nil {
			p.peeks.memory, err = peek.Open(symbols, still.PID())
		}
		if err != nil {
			err = fmt.Errorf("cannot peek at %s: %w", p, err)
		}
	}
	if err != nil {
		return nil, err
	}
	return p.peeks.memory.Look(), nil
}

// forget is for when its process has ended.
func (k *peeks) forget() {
	if k.memory != nil {
		k.memory.Close()
	}
	k.memory, k.head = nil, ""
}

var peekCalls = playerCalls{{
	Name: "peek", Doc: "Reads a value of a Go program in virtual time, and changes nothing. See [State with no edit](peek.md).",
	Params:  script.Fields{req("path", script.String, "Such as `\"game.world.enemies[0].health\"` or `\"len(main.players)\"`.")},
	Returns: returns(script.Any, "A copy of the value."),
	Do: func(p *player, c *script.Call) (any, error) {
		path, err := peek.Parse(c.Arg("path").String())
		if err != nil {
			return nil, err
		}
		look, err := p.lookInside()
		if err != nil {
			return nil, err
		}
		data, err := look.Read(path)
		if err != nil {
			return nil, fmt.Errorf("cannot peek at %s's %s: %w", p, path, err)
		}
		return forScript(data), nil
	},
}, delveCall}

func forScript(data peek.Data) any {
	const exact = 1 << 53
	item := func(data peek.Data) any { return cmp.Or[any](forScript(data), false) } // nil would leave a gap
	switch d := data.(type) {
	case int64:
		if d > exact || d < -exact {
			return fmt.Sprint(d)
		}
	case uint64:
		if d > exact {
			return fmt.Sprint(d)
		}
	case peek.List:
		return script.Each(d, item)
	case peek.Object:
		table := script.Table{}
		for _, m := range d {
			table = append(table, forScript(m.Key), item(m.Value))
		}
		return table
	}
	return data
}

// watchState has the lab make the state lines that the manifest asks for.
func (p *player) watchState() {
	switch {
	case p.program.Tick == nil:
		return
	case p.Lab.RealTime():
		p.Warn("the state of treadlab.toml is read only in virtual time, so it is not compared in this test")
		return
	case p.peeks.lines == nil:
		p.peeks.lines, p.peeks.unread = transcript.New(string(p.session.lab.Scratch)), map[*peek.Path]error{}
	}
	p.launch.Rested = func() {
		if err := p.makeStateLine(); err != nil && !p.peeks.hasFailed {
			p.peeks.hasFailed = true
			p.session.find(badState, p, fmt.Sprintf("%s: %v", p.program.Where, err))
		}
	}
}

// makeStateLine makes one if the program has come to another tick.
func (p *player) makeStateLine() error {
	k := &p.peeks
	if k.hasFailed || p.process.Life == nil {
		return nil
	}
	look, err := p.lookInside()
	if err != nil {
		return err
	}
	var object peek.Object
	add := func(name string, path *peek.Path) (found bool) {
		data, readErr := look.Read(path)
		if _, isAbsent := errors.AsType[peek.Absent](readErr); readErr == nil {
			object, k.unread[path] = append(object, peek.Member{Key: name, Value: data}), nil
		} else if why, tried := k.unread[path]; !isAbsent {
			err = cmp.Or(err, fmt.Errorf("cannot read %s: %w", path, readErr))
		} else if why != nil || !tried {
			k.unread[path] = readErr
		}
		return readErr == nil
	}
	if !add("tick", p.program.Tick) || p.program.Round != nil && !add("round", p.program.Round) {
		return err
	}
	head := string(peek.AppendJSON(nil, object))
	if head == k.head {
		return nil
	}
	k.head = head
	for _, path := range p.program.State {
		add(path.String(), path)
	}
	text, at := append(peek.AppendJSON([]byte(statelines.Marker), object), '\n'), k.lines.End()
	line, badLine := p.session.parser.Parse(text)
	if badLine != nil {
		return fmt.Errorf("the tick %s is %s, and must be a whole number from 0", p.program.Tick, result.Clip(string(peek.AppendJSON(nil, object[0].Value)), 80))
	} else if err := cmp.Or(err, k.lines.Add(text)); err != nil {
		return err
	}
	p.output.state = line.JSON
	p.session.takeState(p, line, k.lines, at)
	if p.LogLevel <= slog.LevelDebug {
		p.Log(slog.LevelDebug, result.Clip(string(text[:len(text)-1]), 2000))
	}
	return nil
}

// finishPeeks tells of the paths that never led to anything.
func (p *player) finishPeeks() error {
	k := &p.peeks
	if k.forget(); k.lines == nil {
		return nil
	}
	for _, path := range append([]*peek.Path{p.program.Tick, p.program.Round}, p.program.State...) {
		if why := k.unread[path]; why != nil {
			p.Lab.Recorder.Note(fmt.Sprintf("%s: %s was never there to be read, so it was not compared: %v.", p, path, why))
		}
	}
	return k.lines.Close()
}
