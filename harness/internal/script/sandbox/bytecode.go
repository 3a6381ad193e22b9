package sandbox

import (
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// instruction is one of gopher-lua's: 6 bits of opcode, then the operands A (8
// bits), C (9) and B (9). Bx is C and B together.
type instruction uint32

const noOperation = uint32(lua.OP_NOP) << 26

func (i instruction) opcode() int { return int(i >> 26) }
func (i instruction) a() int      { return int(i >> 18 & 0xff) }
func (i instruction) b() int      { return int(i & 0x1ff) }
func (i instruction) bx() int     { return int(i & 0x3ffff) }

func (i instruction) withC(c uint32) uint32 { return uint32(i)&^(0x1ff<<9) | c<<9 }

// patchBytecode corrects what no rewriting of the syntax tree can, in a compiled
// function and those inside it.
func patchBytecode(proto *lua.FunctionProto) error {
	if len(proto.DbgUpvalues) > math.MaxUint8 {
		return &lua.CompileError{Line: proto.LineDefined, Message: fmt.Sprintf("a function may use up to %d outer locals", math.MaxUint8)}
	}
	for i, constant := range proto.Constants {
		if operator := operators[constant]; operator != nil {
			proto.Constants[i] = operator
		}
	}
	var batches [256]uint32 // of list items stored so far, by the table's register
	var previous instruction
	for pc, word := range proto.Code {
		current := instruction(word)
		switch current.opcode() {
		case lua.OP_NEWTABLE:
			batches[current.a()] = 0
		case lua.OP_SETLIST:
			// After a full batch, gopher-lua stores that batch again for each keyed
			// field, and gives a final call's values the same batch number.
			afterKeyedField := previous.a() == current.a() && (previous.opcode() == lua.OP_SETTABLE || previous.opcode() == lua.OP_SETTABLEKS)
			if afterKeyedField && current.b() == lua.FieldsPerFlush {
				proto.Code[pc] = noOperation
			} else {
				batches[current.a()]++
				proto.Code[pc] = current.withC(batches[current.a()])
			}
		case lua.OP_CLOSE:
			// A goto with no upvalues to close closes them all, from register 0.
			// No block starts there, since nilLocal comes before every block.
			if current.a() == 0 {
				proto.Code[pc] = noOperation
			}
		}
		previous = current
	}
	for _, inner := range proto.FunctionPrototypes {
		if err := patchBytecode(inner); err != nil {
			return err
		}
	}
	return nil
}

// A syntax tree cannot hold a function, so a call of an operator names it by
// one of these strings until the chunk is compiled.
const (
	concatMark = "\x00operator ..\x00"
	lengthMark = "\x00operator #\x00"
	moduloMark = "\x00operator %\x00"
	boundMark  = "\x00operator for\x00"
)

var operators = map[lua.LValue]*lua.LFunction{
	lua.LString(concatMark): {IsG: true, GFunction: concat},
	lua.LString(lengthMark): {IsG: true, GFunction: length},
	lua.LString(moduloMark): {IsG: true, GFunction: modulo},
	lua.LString(boundMark):  {IsG: true, GFunction: loopBound},
}

func length(ls *lua.LState) int {
	switch v := ls.Get(1).(type) {
	case lua.LString:
		return push(ls, lua.LNumber(len(v)))
	case *lua.LTable:
		return push(ls, lua.LNumber(listLength(ls, v)))
	}
	ls.RaiseError("attempt to get length of a %s value", ls.Get(1).Type())
	return 0
}

// listLength refuses a list so long that gopher-lua has stopped counting.
func listLength(ls *lua.LState, list *lua.LTable) int {
	length := list.Len()
	if length > maxList {
		ls.RaiseError("not enough memory: a list may hold up to %d items", maxList)
	}
	return length
}

// concat spells numbers as Lua does, and bounds the length.
func concat(ls *lua.LState) int {
	right := ls.Get(-1)
	for i := ls.GetTop() - 1; i >= 1; i-- {
		right = concatPair(ls, ls.Get(i), right)
	}
	return push(ls, right)
}

func concatPair(ls *lua.LState, left, right lua.LValue) lua.LValue {
	a, leftOK := asString(left)
	b, rightOK := asString(right)
	if leftOK && rightOK {
		checkLength(ls, float64(len(a)+len(b)))
		return lua.LString(a + b)
	}
	for _, operand := range []lua.LValue{left, right} {
		if method := ls.GetMetaField(operand, "__concat"); method != lua.LNil {
			return callOne(ls, method, left, right)
		}
	}
	if leftOK {
		left = right
	}
	ls.RaiseError("attempt to concatenate a %s value", left.Type())
	return nil
}
