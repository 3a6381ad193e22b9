package script

import (
	"reflect"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// API is all that a fixture offers to scripts.
type API struct {
	classes  []*Class
	byGoType map[reflect.Type]*Class
}

// NewAPI joins classes. Scripts find the one object of the first class in a
// global, named as the class is but in lower case.
func NewAPI(first *Class, others ...*Class) *API {
	api := &API{classes: append([]*Class{first}, others...), byGoType: map[reflect.Type]*Class{}}
	for _, class := range api.classes {
		api.byGoType[class.goType] = class
	}
	return api
}

// ClassOf is the type of the objects that stand for Go values of type T, a
// pointer. One pointer is always one object, and [As] gives it back. If T is a
// fmt.Stringer, that names the object in messages.
func ClassOf[T any](name, doc string) *Type {
	t := simple(name, "a "+strings.ToLower(name), lua.LTUserData, func(v lua.LValue) (any, error) {
		object, ok := v.(*lua.LUserData).Value.(T)
		return object, mismatchIf(!ok)
	})
	t.doc = doc
	return t
}

// Method is a call on an object of a class.
type Method[T any] struct {
	Name    string
	Doc     string // in Markdown
	Params  Fields
	Returns Fields
	// Do runs once the arguments have passed their checks. Its result is nil,
	// a bool, number or string of any Go type, a Table, a Value, an object of
	// a class, a slice or string-keyed map of those, or Many; it is held against
	// Returns. Its error becomes a Lua error at the calling line; see also
	// [Skip].
	Do func(self T, c *Call) (any, error)
}

// Class is a ClassOf with its methods.
type Class struct {
	*Type
	goType  reflect.Type
	methods []Method[any]
}

// Methods gives a ClassOf its methods, which may come in several lists.
func Methods[T any](class *Type, lists ...[]Method[T]) *Class {
	c := &Class{Type: class, goType: reflect.TypeFor[T]()}
	for _, m := range slices.Concat(lists...) {
		if c.method(m.Name) != nil {
			panic("two methods named " + m.Name)
		}
		do := func(self any, call *Call) (any, error) { return m.Do(self.(T), call) }
		c.methods = append(c.methods, Method[any]{m.Name, m.Doc, m.Params, m.Returns, do})
	}
	return c
}

// Returns declares a method's one result.
func Returns(t *Type, doc string) Fields { return Fields{Req("result", t, doc)} }

// Counts declares whole numbers whose names say it all.
func Counts(names ...string) Fields {
	return Each(names, func(name string) Field { return Req(name, Integer, "") })
}

func (c *Class) variable() string { return strings.ToLower(c.name) }

func (c *Class) method(name string) *Method[any] {
	if i := slices.IndexFunc(c.methods, func(m Method[any]) bool { return m.Name == name }); i >= 0 {
		return &c.methods[i]
	}
	return nil
}

// declared lists the named types other than classes that the API uses, in the
// order of their first use.
func (a *API) declared() []*Type {
	var found []*Type
	var visit func(t *Type)
	visit = func(t *Type) {
		named := t.alias != "" || t.fields != nil
		if named && !slices.ContainsFunc(found, func(other *Type) bool { return other.name == t.name }) {
			found = append(found, t)
		}
		for _, part := range t.parts {
			visit(part)
		}
		for _, f := range t.fields {
			visit(f.Type)
		}
	}
	for _, class := range a.classes {
		for _, m := range class.methods {
			for _, f := range slices.Concat(m.Params, m.Returns) {
				visit(f.Type)
			}
		}
	}
	return found
}
