package script

import (
	"fmt"
	"iter"
	"strconv"
	"time"

	lua "github.com/yuin/gopher-lua"
)

// Value is an argument that has passed its type's check. If it is nil, each
// reader gives its zero, so options can be read without asking whether they
// were given. Reading it as another type than was declared is a bug, and panics.
type Value struct {
	raw  lua.LValue
	data any
}

// record is the checked fields of a table or a call.
type record struct {
	fields Fields
	values []Value
}

// As gives the Go value in v if it is a T: a bool, int, float64, string,
// time.Duration, what a Share or Rate parsed, or an object of a class.
func As[T any](v Value) (T, bool) {
	data, ok := v.data.(T)
	return data, ok
}

// Or gives the T in v, or fallback if v is nil.
func Or[T any](v Value, fallback T) T {
	if v.IsNil() {
		return fallback
	}
	return v.data.(T)
}

// IsNil reports whether the value was left out.
func (v Value) IsNil() bool { return v.data == nil }

// Bool is false for nil and false, and true for all else, as in Lua.
func (v Value) Bool() bool { return !v.IsNil() && lua.LVAsBool(v.raw) }

// Int reads an Integer.
func (v Value) Int() int { return Or(v, 0) }

// Float reads a Number.
func (v Value) Float() float64 { return Or(v, 0.0) }

// String reads a String or an Enum. Of any other value it gives the text that
// the script wrote, such as 30ms or 16.
func (v Value) String() string {
	if v.IsNil() {
		return ""
	}
	return plain(v.raw)
}

// Text is as String, but writes an Integer in full, as a command line would have it.
func (v Value) Text() string {
	if n, ok := As[int](v); ok {
		return strconv.Itoa(n)
	}
	return v.String()
}

// Duration reads a Duration.
func (v Value) Duration() time.Duration { return Or(v, time.Duration(0)) }

// List reads a ListOf or a Rest.
func (v Value) List() []Value { return Or[[]Value](v, nil) }

// Get reads a field of a Record or a Tuple.
func (v Value) Get(name string) Value {
	if v.IsNil() {
		return Value{}
	}
	r := v.data.(record)
	i := r.fields.index(name)
	if i < 0 {
		panic(fmt.Sprintf("the field %q is not declared", name))
	}
	return r.values[i]
}

// Entries reads a MapOf, or the fields of a Record that were given.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		r := Or(v, record{})
		for i, value := range r.values {
			if !value.IsNil() && !yield(r.fields[i].Name, value) {
				return
			}
		}
	}
}

// loosely reads a value whose type is not declared.
func loosely(v lua.LValue) any {
	switch v := v.(type) {
	case *lua.LNilType:
		return nil
	case lua.LBool:
		return bool(v)
	case lua.LNumber:
		return float64(v)
	case lua.LString:
		return string(v)
	case *lua.LUserData:
		return v.Value
	}
	return v
}
