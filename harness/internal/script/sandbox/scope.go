package sandbox

import (
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
	"github.com/yuin/gopher-lua/parse"
)

// A Scope is the variables of the calls in progress, for a debugger. It is valid until they go on.
type Scope struct {
	// Names lists the variables, those of the innermost call first.
	Names []string

	state     *State
	variables map[string]binding
	env       *lua.LTable
}

type binding interface {
	Value() lua.LValue
	SetValue(lua.LValue)
}

type register struct{ at *lua.LValue }

func (r register) Value() lua.LValue     { return *r.at }
func (r register) SetValue(v lua.LValue) { *r.at = v }

// Scope gathers the locals and upvalues of every call in progress, and the upvalues of more functions.
func (s *State) Scope(more ...*lua.LFunction) *Scope {
	sc := &Scope{state: s, variables: map[string]binding{}, env: s.NewTable(0, 0)}
	for _, ls := range slices.Backward(s.active) {
		registers := *(*[]lua.LValue)(reflect.ValueOf(ls).Elem().FieldByName("reg").Elem().FieldByName("array").Addr().UnsafePointer())
		for f := range framesOf(ls) {
			for i, name := range slices.Backward(f.locals()) {
				sc.add(name, register{&registers[f.base+i]})
			}
			sc.addUpvalues(f.fn)
		}
	}
	for _, fn := range more {
		sc.addUpvalues(fn)
	}
	meta := s.NewTable(0, 2)
	meta.RawSetString("__index", s.Func(func(ls *lua.LState) int { return push(ls, sc.Get(ls.ToString(2))) }))
	meta.RawSetString("__newindex", s.Func(func(ls *lua.LState) int {
		if v := sc.variables[ls.ToString(2)]; v != nil {
			v.SetValue(ls.Get(3))
		} else {
			s.Globals().RawSet(ls.Get(2), ls.Get(3))
		}
		return 0
	}))
	sc.env.Metatable = meta
	return sc
}

func (sc *Scope) add(name string, v binding) {
	if sc.variables[name] == nil && !strings.HasPrefix(name, "(") {
		sc.Names, sc.variables[name] = append(sc.Names, name), v
	}
}

func (sc *Scope) addUpvalues(fn *lua.LFunction) {
	if !fn.IsG {
		for i, name := range fn.Proto.DbgUpvalues {
			sc.add(name, fn.Upvalues[i])
		}
	}
}

// Get reads a variable, or else a global.
func (sc *Scope) Get(name string) lua.LValue {
	if v := sc.variables[name]; v != nil {
		return v.Value()
	}
	return sc.state.Globals().RawGetString(name)
}

// Eval runs an expression or some statements, and hands printLine what they print.
// It reports false, and does nothing, if the text needs more lines.
func (sc *Scope) Eval(text string, printLine func(string)) (results []lua.LValue, failure *Error, whole bool) {
	const name = "prompt"
	proto, err := compile("return "+text, name)
	if err != nil {
		proto, err = compile(text, name)
	}
	if err != nil {
		return nil, &Error{Value: lua.LString(err.Error())}, !strings.Contains(err.Error(), atTheEnd)
	}
	s := sc.state
	defer func(was func(string)) { s.config.Print = was }(s.config.Print)
	defer func(was *coroutine) { s.running = was }(s.running)
	s.config.Print, s.running = printLine, nil // so the text cannot yield for a coroutine that is paused
	fn := s.root.NewFunctionFromProto(proto)
	fn.Env = sc.env
	results, failure = s.Call(fn)
	return results, failure, true
}

// locals names the frame's registers that hold variables. It reads the source,
// because gopher-lua notes the end of each variable's scope in the wrong place.
func (f frame) locals() (names []string) {
	pos, ok := f.pos()
	if !ok {
		return nil
	}
	proto := f.fn.Proto
	for _, local := range proto.DbgLocals { // the parameters come first
		if local.Name == nilLocal {
			break
		}
		names = append(names, local.Name)
	}
	text, _ := ReadSource(pos.File) // without it there are only the parameters
	chunk, err := parse.Parse(strings.NewReader(hideShebang(text)), pos.File)
	if err == nil {
		chunk, err = rewrite(chunk)
	}
	if err == nil && proto.LineDefined > 0 {
		chunk = bodyOf(reflect.ValueOf(chunk), proto)
	}
	if err == nil {
		names = declaredBy(names, chunk, pos.Line)
	}
	return names[:min(len(names), int(proto.NumUsedRegisters))]
}

// bodyOf finds the statements of the innermost function on proto's lines.
func bodyOf(v reflect.Value, proto *lua.FunctionProto) (body []ast.Stmt) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		body = bodyOf(v.Elem(), proto)
		if fn, ok := v.Interface().(*ast.FunctionExpr); ok && body == nil && fn.Line() == proto.LineDefined && fn.LastLine() == proto.LastLineDefined {
			return fn.Stmts
		}
	case reflect.Slice:
		for i := 0; i < v.Len() && body == nil; i++ {
			body = bodyOf(v.Index(i), proto)
		}
	case reflect.Struct:
		for i := 0; i < v.NumField() && body == nil; i++ {
			body = bodyOf(v.Field(i), proto)
		}
	}
	return body
}

// declaredBy appends the locals that are in scope on a line of a block, in the order of their registers.
func declaredBy(names []string, block []ast.Stmt, line int) []string {
	var current ast.Stmt
	for _, next := range block {
		if _, isLabel := next.(*ast.LabelStmt); isLabel || next.Line() > line {
			break
		}
		if local, ok := current.(*ast.LocalAssignStmt); ok {
			names = append(names, local.Names...)
		}
		current = next
	}
	loop := func(body []ast.Stmt, variables ...string) []string {
		if len(body) == 0 || body[0].Line() > line {
			return names
		}
		return declaredBy(slices.Concat(names, []string{"(for)", "(for)", "(for)"}, variables), body, line)
	}
	switch stmt := current.(type) {
	case *ast.DoBlockStmt:
		return declaredBy(names, stmt.Stmts, line)
	case *ast.WhileStmt:
		return declaredBy(names, stmt.Stmts, line)
	case *ast.RepeatStmt:
		return declaredBy(names, stmt.Stmts, line)
	case *ast.NumberForStmt:
		return loop(stmt.Stmts, stmt.Name)
	case *ast.GenericForStmt:
		return loop(stmt.Stmts, stmt.Names...)
	case *ast.IfStmt:
		if len(stmt.Else) > 0 && stmt.Else[0].Line() <= line {
			return declaredBy(names, stmt.Else, line)
		}
		return declaredBy(names, stmt.Then, line)
	}
	return names
}
