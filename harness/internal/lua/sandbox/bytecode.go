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
