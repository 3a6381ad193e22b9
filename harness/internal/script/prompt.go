package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/luatext"
)

// A Question is what a paused script shows before it reads a line.
type Question struct {
	Say string
	// More says that the last line was not a whole statement.
	More bool
	// Completions, in reply to Complete, are the names that Word may be the start of.
	Word        string
	Completions []string
}

// An Answer is a line to run or to complete. The zero value ends the pause.
type Answer struct {
	Line          string
	Run, Complete bool
}

// Pause hands the script's Prompt the test's variables, until the person goes on. Without one it does nothing.
func (c *Call) Pause(why string) { c.script.pause(why) }

func (s *Script) pause(why string) {
	if s.Prompt == nil || s.paused {
		return
	}
	s.paused = true
	defer func() { s.paused = false }()
	scope, pending := s.state.Scope(s.hooks...), ""
	q := Question{Say: why + "\n"}
	if len(scope.Names) > 0 {
		q.Say += "locals: " + strings.Join(scope.Names, ", ") + "\n"
	}
	for a := s.Prompt(q); a.Run || a.Complete; a = s.Prompt(q) {
		if q = (Question{More: pending != ""}); a.Complete {
			q.Word, q.Completions = s.complete(scope, a.Line)
			continue
		}
		if pending == "" { // a local would be gone by the next line
			a.Line = strings.TrimPrefix(a.Line, "local ")
		}
		results, thrown, whole := scope.Eval(pending+a.Line, func(line string) { q.Say += line + "\n" })
		if q.More = !whole; q.More {
			pending += a.Line + "\n"
			continue
		}
		if pending = ""; thrown != nil {
			q.Say += thrown.Error() + "\n"
		} else if len(results) > 0 {
			q.Say += strings.Join(Each(results, inspect), "\t") + "\n"
		}
	}
}

var lastPath = regexp.MustCompile(`((?:\w+[.:])*)(\w*)$`)

// complete lists the names that could end a line. It runs none of the script's code.
func (s *Script) complete(scope *sandbox.Scope, line string) (word string, names []string) {
	m := lastPath.FindStringSubmatch(line)
	var within lua.LValue = s.state.Globals()
	if m[1] == "" {
		names = slices.Clone(scope.Names)
	}
	for i, name := range strings.FieldsFunc(m[1], func(r rune) bool { return r == '.' || r == ':' }) {
		table, _ := within.(*lua.LTable)
		if within = scope.Get(name); i > 0 && table == nil {
			return "", nil
		} else if i > 0 {
			within = table.RawGetString(name)
		}
	}
	switch within := within.(type) {
	case *lua.LTable:
		for key := range sandbox.Pairs(within) {
			names = append(names, key.String())
		}
	case *lua.LUserData:
		for _, class := range s.api.classes {
			if s.metas[class] == within.Metatable {
				names = Each(class.methods, func(m Method[any]) string { return m.Name })
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, m[2]) || !luatext.IsName(name) })
	slices.Sort(names)
	return m[2], slices.Compact(names)
}

// The limits of inspect.
const (
	inspectDepth = 100
	inspectBytes = 1 << 20
	inspectWidth = 72
)

// inspect spells a whole value, with a line for each item of a long table. It runs no metamethod.
func inspect(v lua.LValue) string {
	return (&inspector{room: inspectBytes}).spell(v)
}

type inspector struct {
	open []*lua.LTable
	room int
}

func (in *inspector) spell(v lua.LValue) string {
	table, isTable := v.(*lua.LTable)
	switch _, isSpy := asSpy(v); {
	case v.Type() == lua.LTString && len(v.String()) <= in.room:
		return fmt.Sprintf("%q", v.String())
	case !isTable || isSpy:
		return show(v)
	case slices.Contains(in.open, table):
		return "<a table that holds this one>"
	case len(in.open) == inspectDepth:
		return "{ ... }"
	}
	in.open = append(in.open, table)
	var items []string
	for key, value := range sandbox.Pairs(table) {
		if in.room <= 0 {
			items = append(items, "...")
			break
		}
		name, room := "", in.room
		if key != lua.LNumber(len(items)+1) {
			name = strings.TrimPrefix(step(key), ".") + " = "
		}
		item := name + in.spell(value)
		items, in.room = append(items, item), room-len(item)-2*len(in.open)
	}
	in.open = in.open[:len(in.open)-1]
	if line := strings.Join(items, ", "); line == "" {
		return "{}"
	} else if len(line) <= inspectWidth && !strings.Contains(line, "\n") {
		return "{ " + line + " }"
	}
	indent := "\n" + strings.Repeat("  ", len(in.open))
	return "{" + indent + "  " + strings.Join(items, ","+indent+"  ") + "," + indent + "}"
}
