package script

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/internal/suggest"
)

// Type says which Lua values may stand in a place, and reads them for Go.
type Type struct {
	name string           // as the stubs spell it
	want string           // as a message asks for it
	is   []lua.LValueType // the kinds of value that it judges; nil is all
	read func(v lua.LValue, path string) (any, error)

	// A type with a doc is declared by its name in the stubs and the reference.
	doc    string
	alias  string  // what the name stands for, unless it is a table or a class
	fields Fields  // of a table with fixed keys
	parts  []*Type // the other types that it is made of
}

// errMismatch is a reader's way to have check say what is wanted.
var errMismatch = errors.New("mismatch")

func (t *Type) judges(v lua.LValue) bool { return t.is == nil || slices.Contains(t.is, v.Type()) }

// check reads v, which a message calls path.
func (t *Type) check(v lua.LValue, path string) (Value, error) {
	var data any
	err := errMismatch
	if t.judges(v) {
		data, err = t.read(v, path)
	}
	if errors.Is(err, errMismatch) {
		err = fmt.Errorf("%s must be %s, got %s", path, t.want, show(v))
	}
	return Value{raw: v, data: data}, err
}

func simple(name, want string, is lua.LValueType, read func(lua.LValue) (any, error)) *Type {
	return &Type{name: name, want: want, is: []lua.LValueType{is}, read: func(v lua.LValue, _ string) (any, error) { return read(v) }}
}

// maxExact is the largest whole number that Lua holds exactly, with all below it.
const maxExact = 1 << 53

// The plain types. Each names the method of [Value] that reads it.
var (
	// Bool is read by Bool.
	Bool = simple("boolean", "true or false", lua.LTBool, func(v lua.LValue) (any, error) { return lua.LVAsBool(v), nil })
	// False is false alone, for a OneOf such as "a seat, or false for none".
	False = simple("false", "false", lua.LTBool, func(v lua.LValue) (any, error) { return false, mismatchIf(v != lua.LFalse) })
	// String is read by String.
	String = simple("string", "a string", lua.LTString, func(v lua.LValue) (any, error) { return v.String(), nil })
	// Number is any finite number, and is read by Float.
	Number = numberIn(-math.MaxFloat64, math.MaxFloat64, "a finite number")
	// Integer is read by Int.
	Integer = integerIn(-maxExact, maxExact, "a whole number")
	// Function is a function or a callable table, such as a spy. It is called through [Call.Invoke].
	Function = &Type{
		name: "function", want: "a function", is: []lua.LValueType{lua.LTFunction, lua.LTTable},
		read: func(v lua.LValue, _ string) (any, error) { return v, mismatchIf(!isCallable(v)) },
	}
	// Any is not checked. A boolean, number or string is read as above.
	Any = &Type{name: "any", want: "a value", read: func(v lua.LValue, _ string) (any, error) { return loosely(v), nil }}
)

func isCallable(v lua.LValue) bool {
	return v.Type() == lua.LTFunction || metafield(v, "__call") != lua.LNil
}

// metafield reads the metatable of a table or an object.
func metafield(v lua.LValue, name string) lua.LValue {
	var meta lua.LValue
	switch v := v.(type) {
	case *lua.LTable:
		meta = v.Metatable
	case *lua.LUserData:
		meta = v.Metatable
	}
	if meta, ok := meta.(*lua.LTable); ok {
		return meta.RawGetString(name)
	}
	return lua.LNil
}

func mismatchIf(wrong bool) error {
	if wrong {
		return errMismatch
	}
	return nil
}

// NumberIn is a Number from low to high.
func NumberIn(low, high float64) *Type {
	return numberIn(low, high, fmt.Sprintf("a number from %v to %v", low, high))
}

func numberIn(low, high float64, want string) *Type {
	return simple("number", want, lua.LTNumber, func(v lua.LValue) (any, error) {
		n := float64(v.(lua.LNumber))
		return n, mismatchIf(math.IsNaN(n) || n < low || n > high)
	})
}

// IntegerIn is an Integer from low to high.
func IntegerIn(low, high int) *Type {
	return integerIn(float64(low), float64(high), fmt.Sprintf("a whole number from %d to %d", low, high))
}

// IntegerFrom is an Integer of low or more.
func IntegerFrom(low int) *Type {
	return integerIn(float64(low), maxExact, fmt.Sprintf("a whole number, %d or more", low))
}

func integerIn(low, high float64, want string) *Type {
	return simple("integer", want, lua.LTNumber, func(v lua.LValue) (any, error) {
		n := float64(v.(lua.LNumber))
		return int(n), mismatchIf(n != math.Trunc(n) || n < low || n > high)
	})
}

// Enum is one of some strings, and is read by String.
func Enum(choices ...string) *Type {
	quoted := Each(choices, strconv.Quote)
	want := "one of " + strings.Join(quoted, ", ")
	if len(choices) > suggest.MaxListed {
		want = "a name such as " + quoted[0]
	}
	return &Type{
		name: strings.Join(quoted, "|"), want: want, is: []lua.LValueType{lua.LTString},
		read: func(v lua.LValue, path string) (any, error) {
			if !slices.Contains(choices, v.String()) {
				return nil, fmt.Errorf("%s cannot be %s%s", path, show(v), suggest.Hint(show(v), quoted))
			}
			return v.String(), nil
		},
	}
}

// OneOf takes a value of any of the types. [As] tells which it was.
func OneOf(types ...*Type) *Type {
	var names, wants []string
	for _, t := range types {
		names, wants = append(names, t.name), append(wants, t.want)
	}
	return &Type{
		name: strings.Join(names, "|"), want: strings.Join(wants, ", or "), parts: types,
		read: func(v lua.LValue, path string) (any, error) {
			refusal := errMismatch
			for _, t := range types {
				if !t.judges(v) {
					continue
				}
				data, err := t.read(v, path)
				if err == nil {
					return data, nil
				}
				if errors.Is(refusal, errMismatch) {
					refusal = err
				}
			}
			return nil, refusal
		},
	}
}

// Alias gives a type a name and an entry of its own in the reference.
func Alias(name, doc string, t *Type) *Type {
	return &Type{name: name, want: t.want, is: t.is, read: t.read, doc: doc, alias: t.name, parts: []*Type{t}}
}
