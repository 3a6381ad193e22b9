package script

import (
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// VariableOf names a variable that holds an object where the call was made, or gives "".
func (c *Call) VariableOf(object any) string {
	scope := c.script.state.Scope()
	names := slices.Clone(scope.Names)
	for name := range sandbox.Pairs(c.script.state.Globals()) {
		names = append(names, name.String())
	}
	for _, name := range names {
		if held, ok := scope.Get(name).(*lua.LUserData); ok && held.Value == object {
			return name
		}
	}
	return ""
}

// Load runs the text of a module, and gives what that returns.
func (c *Call) Load(module string) (Value, error) {
	results, thrown, _ := c.script.state.Scope().Eval(module, func(string) {})
	if thrown != nil {
		return Value{}, thrown
	}
	return Value{raw: append(results, lua.LNil)[0]}, nil
}
