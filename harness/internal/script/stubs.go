package script

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed blocks.lua
var blockStubs string

// Stubs is a LuaLS definition file for all that a script can call.
func (a *API) Stubs() string {
	var out strings.Builder
	out.WriteString(blockStubs)
	writeAssertStubs(&out)
	for _, t := range a.declared() {
		out.WriteString("\n" + comment(t.doc))
		if t.alias != "" {
			fmt.Fprintf(&out, "---@alias %s %s\n", t.name, t.alias)
			continue
		}
		fmt.Fprintf(&out, "---@class %s\n", t.name)
		for _, f := range t.fields {
			annotate(&out, "field", f.Name+when(f.optional, "?"), f.Type.name, f.Doc)
		}
	}
	for i, class := range a.classes {
		fmt.Fprintf(&out, "\n%s---@class %s\n%s%s = {}\n", comment(class.doc), class.name, when(i > 0, "local "), class.variable())
		for _, m := range class.methods {
			writeMethodStub(&out, class, m)
		}
	}
	return out.String()
}

func writeMethodStub(out *strings.Builder, class *Class, m Method[any]) {
	out.WriteString("\n" + comment(m.Doc))
	for i, name := range m.Params.marked() {
		annotate(out, "param", name, m.Params[i].Type.name, m.Params[i].Doc)
	}
	for _, f := range m.Returns {
		annotate(out, "return", f.Type.name+when(f.optional, "?"), f.Name, f.Doc)
	}
	fmt.Fprintf(out, "function %s:%s%s end\n", class.variable(), m.Name, m.Params.signature())
}

// writeAssertStubs gives assert and each modifier one class, which has every
// assertion under the spellings that are in common use.
func writeAssertStubs(out *strings.Builder) {
	writeAssertionClass(out, "Assertions", "is are has does is_not are_not has_no does_not", assertions, ", message?: string")
	writeAssertionClass(out, "SpyAssertions", "was was_not", spyAssertions, "")
	out.WriteString("\n---@class Assert: Assertions\n")
	for _, name := range []string{"spy", "stub"} {
		annotate(out, "field", name, "fun(spy: Spy|function, message?: string): SpyAssertions", "Begins an assertion about the calls of a "+name+".")
	}
	out.WriteString("---@overload fun(value: any, message?: any, ...: any): any, ...\nassert = {}\n")
}

func writeAssertionClass(out *strings.Builder, class, modifiers string, list []assertion, lastParam string) {
	fmt.Fprintf(out, "\n---@class %s\n", class)
	for modifier := range strings.FieldsSeq(modifiers) {
		annotate(out, "field", modifier, class, "")
	}
	for _, a := range list {
		params := a.params.marked()
		for i, f := range a.params {
			params[i] += ": " + f.Type.name
		}
		signature := "fun(" + strings.Join(params, ", ") + lastParam + ")" + when(a.returns, ": any, ...")
		for _, name := range a.spellings() {
			annotate(out, "field", name, signature, when(strings.Contains("_"+name, "_no"), "The opposite of: ")+a.doc)
		}
	}
}

func (a *assertion) spellings() []string {
	modifiers := []string{"is_", "is_not_", "are_", "are_not_", "not_"}
	switch {
	case assertionNamed(spyAssertions, a.names[0]) != nil:
		modifiers = []string{"was_", "was_not_", "not_"}
	case a.params[0].Type == Function:
		modifiers = []string{"has_", "has_no_"}
	case len(a.params) == 1:
		modifiers = modifiers[:2]
	}
	var spellings []string
	for _, name := range a.names {
		if slices.Contains([]string{"true", "false", "nil", "function"}, name) {
			spellings = append(spellings, strings.ToUpper(name[:1])+name[1:]) // the keyword cannot follow a dot
		} else {
			spellings = append(spellings, name)
		}
		for _, modifier := range modifiers {
			spellings = append(spellings, modifier+name)
		}
	}
	return spellings
}

func annotate(out *strings.Builder, tag, first, second, doc string) {
	fmt.Fprintf(out, "---@%s %s %s%s\n", tag, first, second, when(doc != "", " # "+oneLine(doc)))
}

func comment(doc string) string {
	return when(doc != "", "--- "+strings.ReplaceAll(doc, "\n", "\n--- ")+"\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
