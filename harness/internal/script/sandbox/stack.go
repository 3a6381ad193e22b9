package sandbox

import (
	"iter"
	"reflect"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// maxStack is how many distinct lines Stack gives.
const maxStack = 32

// Pos is a line of a script.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string { return p.File + ":" + strconv.Itoa(p.Line) }

// frame is a call in progress.
type frame struct {
	fn   *lua.LFunction
	pc   int // of the instruction being run
	base int // its first register
}

// pos is the frame's line. A function written in Go has none.
func (f frame) pos() (Pos, bool) {
	if f.fn.IsG {
		return Pos{}, false
	}
	return Pos{f.fn.Proto.SourceName, f.fn.Proto.DbgSourcePositions[max(f.pc, 0)]}, true
}

// These are looked up once, since each call of the lab's asks for its line.
var (
	currentFrame, _                          = reflect.TypeFor[lua.LState]().FieldByName("currentFrame")
	parentField, fnField, pcField, baseField = frameField("Parent"), frameField("Fn"), frameField("Pc"), frameField("LocalBase")
)

func frameField(name string) int {
	field, _ := currentFrame.Type.Elem().FieldByName(name)
	return field.Index[0]
}

// framesOf reads a thread's calls, innermost first. It reads gopher-lua's own
// fields, because GetStack gives the wrong frame past a tail call and keeps
// the program counter to itself.
func framesOf(ls *lua.LState) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		at := reflect.ValueOf(ls).Elem().Field(currentFrame.Index[0])
		for ; !at.IsNil(); at = at.Elem().Field(parentField) {
			fn := (*lua.LFunction)(at.Elem().Field(fnField).UnsafePointer())
			if !yield(frame{fn, int(at.Elem().Field(pcField).Int()) - 1, int(at.Elem().Field(baseField).Int())}) {
				return
			}
		}
	}
}

func (s *State) frames(yield func(frame) bool) {
	for _, ls := range slices.Backward(s.active) {
		for f := range framesOf(ls) {
			if !yield(f) {
				return
			}
		}
	}
}

// posAt counts as Lua does: level 1 called the Go function that is running.
func (s *State) posAt(level int) (Pos, bool) {
	for f := range s.frames {
		if level == 0 {
			return f.pos()
		}
		level--
	}
	return Pos{}, false
}

// Stack lists the lines of the calls in progress, innermost first, each once.
func (s *State) Stack() []Pos {
	var stack []Pos
	for f := range s.frames {
		if pos, ok := f.pos(); ok && !slices.Contains(stack, pos) {
			if stack = append(stack, pos); len(stack) == maxStack {
				break
			}
		}
	}
	return stack
}

// reword puts the virtual machine's least helpful messages in a user's terms.
func (s *State) reword(ls *lua.LState, thrown lua.LValue) lua.LValue {
	text, ok := thrown.(lua.LString)
	if !ok {
		return thrown
	}
	message := strings.TrimPrefix(string(text), " ")
	if where, ok := strings.CutSuffix(message, "registry overflow"); ok {
		message = where + "stack overflow"
	}
	if where, ok := strings.CutSuffix(message, "a non-function object"); ok {
		message = where + calleeName(ls) + ", which is not a function" + s.absenceNote(ls)
	}
	if where, rest, ok := strings.Cut(message, "a non-table object("); ok {
		message = where + "a " + strings.Replace(rest, ")", " value", 1) + s.absenceNote(ls)
	}
	return lua.LString(message)
}

// calleeName is the name by which the innermost Lua function is calling.
func calleeName(ls *lua.LState) string {
	for f := range framesOf(ls) {
		if f.fn.IsG {
			continue
		}
		for _, call := range f.fn.Proto.DbgCalls {
			if call.Pc == f.pc && call.Name != "?" {
				return "'" + call.Name + "'"
			}
		}
		break
	}
	return "a value"
}

// absent is what Lua 5.1 has and a sandbox leaves out.
var absent = []string{"io", "os", "dofile", "loadfile", "module"}

// absenceNote explains an error on a line that reads one of those globals.
func (s *State) absenceNote(ls *lua.LState) string {
	for f := range framesOf(ls) {
		pos, ok := f.pos()
		if !ok {
			break
		}
		proto := f.fn.Proto
		for pc := f.pc; pc >= 0 && proto.DbgSourcePositions[pc] == pos.Line; pc-- {
			read := instruction(proto.Code[pc])
			if read.opcode() != lua.OP_GETGLOBAL {
				continue
			}
			name := proto.Constants[read.bx()].String()
			if note := s.config.Missing[name]; note != "" && s.Globals().RawGetString(name) == lua.LNil {
				return " (" + note + ")"
			}
			if slices.Contains(absent, name) {
				return " (scripts have no '" + name + "': a test must give the same result on every run and machine)"
			}
		}
		break
	}
	return ""
}
