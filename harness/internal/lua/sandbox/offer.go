package sandbox

import lua "github.com/yuin/gopher-lua"

// Offer sets a global that gives way to a script's own. It is removed when a
// file that assigns to that name starts to run, so `mock = mock or {}` finds nil.
func (s *State) Offer(name string, value lua.LValue) {
	s.offers[lua.LString(name)] = value
	s.Globals().RawSetString(name, value)
}

// fileFunction makes the function that runs a compiled file.
func (s *State) fileFunction(proto *lua.FunctionProto) *lua.LFunction {
	s.withdrawOffers(proto)
	return s.root.NewFunctionFromProto(proto)
}

func (s *State) withdrawOffers(proto *lua.FunctionProto) {
	for _, word := range proto.Code {
		store := instruction(word)
		if store.opcode() != lua.OP_SETGLOBAL {
			continue
		}
		if name := proto.Constants[store.bx()]; s.Globals().RawGet(name) == s.offers[name] {
			s.Globals().RawSet(name, lua.LNil)
		}
	}
	for _, inner := range proto.FunctionPrototypes {
		s.withdrawOffers(inner)
	}
}
