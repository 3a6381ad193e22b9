package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Reference is the API in Markdown: an index, a second-level section for each
// class, and one for the types. The caller puts the page's title above it.
func (a *API) Reference() string {
	types := a.declared()
	slices.SortFunc(types, func(a, b *Type) int { return strings.Compare(a.name, b.name) })
	r := reference{named: slices.Clone(types)}
	for _, class := range a.classes {
		r.named = append(r.named, class.Type)
	}
	r.index(a.classes, types)
	for _, class := range a.classes {
		fmt.Fprintf(&r.out, "## %s\n\n%s\n\n", class.name, class.doc)
		for _, m := range class.methods {
			r.method(class, m)
		}
	}
	r.out.WriteString(when(len(types) > 0, "## Types\n\n"))
	for _, t := range types {
		fmt.Fprintf(&r.out, "### %s\n\n%s%s\n\n", t.name, t.doc, r.standsFor(t))
		r.keys(t.fields)
	}
	return strings.TrimRight(r.out.String(), "\n") + "\n"
}

type reference struct {
	out   strings.Builder
	named []*Type // those that have a heading
}

func (r *reference) index(classes []*Class, types []*Type) {
	line := func(section string, links []string) {
		r.out.WriteString(when(len(links) > 0, "**"+link(section, section)+":** "+strings.Join(links, ", ")+"\n\n"))
	}
	for _, class := range classes {
		line(class.name, Each(class.methods, func(m Method[any]) string { return link(m.Name, heading(class, m)) }))
	}
	line("Types", Each(types, func(t *Type) string { return link(t.name, t.name) }))
}

func heading(class *Class, m Method[any]) string {
	return "`" + class.variable() + ":" + m.Name + "(" + strings.Join(m.Params.marked(), ", ") + ")`"
}

// marked is names, with a question mark on each that may be nil.
func (fs Fields) marked() []string {
	names := fs.names()
	for i, f := range fs {
		names[i] += when(f.optional && !f.repeated, "?")
	}
	return names
}

func (r *reference) method(class *Class, m Method[any]) {
	fmt.Fprintf(&r.out, "### %s\n\n%s\n\n", heading(class, m), m.Doc)
	item := func(start string, f Field) {
		fmt.Fprintf(&r.out, "- %s.%s\n", start, when(f.Doc != "", " "+oneLine(f.Doc)))
	}
	for i, name := range m.Params.names() {
		f := m.Params[i]
		item("`"+name+"`: "+when(f.repeated, "any number of arguments, each a ")+r.spelled(f.Type), f)
	}
	for i, f := range m.Returns {
		item(when(i == 0, "Returns ")+when(i > 0, "Also returns ")+r.spelled(f.Type)+when(f.optional, " or nil"), f)
	}
	r.out.WriteString(when(len(m.Params)+len(m.Returns) > 0, "\n"))
}

// keys is a table of fields, which has no third column if it would be empty.
func (r *reference) keys(fields Fields) {
	if len(fields) == 0 {
		return
	}
	explained := slices.ContainsFunc(fields, func(f Field) bool { return f.Doc != "" })
	row := func(cells ...string) {
		if !explained {
			cells = cells[:2]
		}
		for _, cell := range cells {
			r.out.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
		}
		r.out.WriteString("|\n")
	}
	row("key", "type", "meaning")
	row("---", "---", "---")
	for i, name := range fields.marked() {
		row("`"+name+"`", r.spelled(fields[i].Type), oneLine(fields[i].Doc))
	}
	r.out.WriteString("\n")
}

// standsFor is a sentence on what an alias is short for.
func (r *reference) standsFor(t *Type) string {
	switch {
	case t.alias == "" || t.alias == "string":
		return ""
	case strings.HasPrefix(t.alias, "["):
		return " It is `" + t.want + "`, in that order or by name."
	}
	return " It is " + r.spelled(t.parts[0]) + "."
}

var (
	enumChoice = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	bounds     = regexp.MustCompile(` (\S+ to \S+|\S+ or more)$`)
)

// spelled puts a type into words, with links to the types that have a heading.
func (r *reference) spelled(t *Type) string {
	var names, parts []string
	for _, part := range t.parts {
		names, parts = append(names, part.name), append(parts, r.spelled(part))
	}
	switch {
	case slices.ContainsFunc(r.named, func(named *Type) bool { return named.name == t.name }):
		return link(t.name, t.name)
	case t.name == strings.Join(names, "|"):
		return strings.Join(parts, when(strings.Contains(t.name, "[]"), ",")+" or ")
	case len(parts) == 1 && strings.HasSuffix(t.name, "[]"):
		return "list of " + parts[0] + when(parts[0] == "table" || parts[0] == "string", "s")
	case len(parts) == 1 && t.parts[0] == Any:
		return "table"
	case len(parts) == 1:
		return "table from name to " + parts[0]
	case strings.HasPrefix(t.name, `"`):
		choices := enumChoice.FindAllString(t.name, -1)
		last := len(choices) - 1
		return when(last > 0, "`"+strings.Join(choices[:last], "`, `")+"` or ") + "`" + choices[last] + "`"
	}
	if found := bounds.FindStringSubmatch(t.want); found != nil {
		return t.name + " (" + strings.ReplaceAll(found[1], "e+0", "e") + ")"
	}
	return t.name
}

var notInAnchor = regexp.MustCompile(`[^\w -]`)

// link leads to a heading, by the anchor that GitHub gives it.
func link(text, heading string) string {
	return "[" + text + "](#" + strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") + ")"
}
