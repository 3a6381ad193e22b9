package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Reference is the API in Markdown: a second-level section for each class, and
// one for the types. The caller puts the page's title above it.
func (a *API) Reference() string {
	r := reference{types: a.declared()}
	for _, class := range a.classes {
		fmt.Fprintf(&r.out, "## %s\n\n%s\n\n", class.name, class.doc)
		for _, m := range class.methods {
			r.method(class, m)
		}
	}
	r.out.WriteString(when(len(r.types) > 0, "## Types\n\n"))
	for _, t := range r.types {
		fmt.Fprintf(&r.out, "### %s\n\n%s\n\n", t.name, t.doc)
		if t.alias != "" && t.alias != "string" {
			fmt.Fprintf(&r.out, "Its type is %s.\n\n", r.linked(t.alias))
		}
		r.table("key", t.fields)
	}
	return strings.TrimRight(r.out.String(), "\n") + "\n"
}

type reference struct {
	out   strings.Builder
	types []*Type
}

func (r *reference) method(class *Class, m Method[any]) {
	fmt.Fprintf(&r.out, "### `%s:%s%s`\n\n%s\n\n", class.variable(), m.Name, m.Params.signature(), m.Doc)
	r.table("parameter", m.Params)
	for i, f := range m.Returns {
		verb := "Returns"
		if i > 0 {
			verb = "Also returns"
		}
		fmt.Fprintf(&r.out, "%s %s%s%s.\n\n", verb, r.linked(f.Type.name), when(f.optional, " or nil"), when(f.Doc != "", ": "+strings.TrimSuffix(f.Doc, ".")))
	}
}

func (r *reference) table(heading string, fields Fields) {
	if len(fields) == 0 {
		return
	}
	fmt.Fprintf(&r.out, "| %s | type | meaning |\n|---|---|---|\n", heading)
	for i, name := range fields.names() {
		f := fields[i]
		meaning := strings.ReplaceAll(oneLine(f.Doc), "|", `\|`)
		fmt.Fprintf(&r.out, "| `%s`%s | %s | %s |\n", name, when(f.optional, " (optional)"), r.linked(f.Type.name), meaning)
	}
	r.out.WriteString("\n")
}

var typeToken = regexp.MustCompile(`"[^"]*"|\w+|[|<>\[\]]`)

// linked puts a type's spelling into Markdown, with links to declared types.
func (r *reference) linked(spelling string) string {
	return typeToken.ReplaceAllStringFunc(spelling, func(token string) string {
		switch {
		case token == "|":
			return " or "
		case token[0] == '"':
			return "`" + strings.ReplaceAll(token, "|", `\|`) + "`"
		case slices.Contains([]string{"<", ">", "[", "]"}, token):
			return `\` + token
		case slices.ContainsFunc(r.types, func(t *Type) bool { return t.name == token }):
			return "[" + token + "](#" + strings.ToLower(token) + ")"
		}
		return token
	})
}
