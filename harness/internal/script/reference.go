package script

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Reference is the API in Markdown: an index, a second-level section for each
// class, and one for the types. The caller puts the page's title above it.
func (a *API) Reference() string { return a.ReferenceBeyond(&API{}, "") }

// ReferenceBeyond is Reference without the calls, types and keys that base has
// too. It links to those on base's own page.
func (a *API) ReferenceBeyond(base *API, page string) string {
	r := reference{pages: map[string]string{}}
	known := map[string]*Type{}
	for _, t := range base.declared() {
		known[t.name], r.pages[t.name] = t, page
	}
	for _, t := range a.declared() {
		own := *t
		if old := known[t.name]; old != nil {
			own.fields = t.fields.without(old.fields)
			if len(own.fields) == 0 && t.alias == old.alias {
				continue
			}
			own.doc += when(len(own.fields) > 0, " These add to "+link("its other keys", page, t.name)+".")
		}
		r.types, r.pages[t.name] = append(r.types, &own), ""
	}
	slices.SortFunc(r.types, func(a, b *Type) int { return strings.Compare(a.name, b.name) })

	classes := Each(a.classes, func(class *Class) Class {
		own, old := *class, base.byGoType[class.goType]
		own.methods = slices.DeleteFunc(slices.Clone(class.methods), func(m Method[any]) bool { return old != nil && old.method(m.Name) != nil })
		r.pages[class.name] = ""
		r.index(class.name, Each(own.methods, func(m Method[any]) string { return link(m.Name, "", heading(class, m)) }))
		return own
	})
	r.index("Types", Each(r.types, func(t *Type) string { return link(t.name, "", t.name) }))

	for _, class := range classes {
		if len(class.methods) == 0 {
			continue
		}
		fmt.Fprintf(&r.out, "## %s\n\n%s\n\n", class.name, class.doc)
		for _, m := range class.methods {
			r.method(&class, m)
		}
	}
	r.out.WriteString(when(len(r.types) > 0, "## Types\n\n"))
	for _, t := range r.types {
		r.record(t)
	}
	return strings.TrimRight(r.out.String(), "\n") + "\n"
}

type reference struct {
	out   strings.Builder
	types []*Type           // those that this page declares
	pages map[string]string // where each named type has its heading; "" is here
}

func (r *reference) index(section string, links []string) {
	r.out.WriteString(when(len(links) > 0, "**"+link(section, "", section)+":** "+strings.Join(links, ", ")+"\n\n"))
}

// without leaves out the fields that others has too.
func (fs Fields) without(others Fields) Fields {
	return slices.DeleteFunc(slices.Clone(fs), func(f Field) bool {
		return slices.ContainsFunc(others, func(o Field) bool {
			return o.Name == f.Name && o.Type.name == f.Type.name && o.Doc == f.Doc && o.optional == f.optional
		})
	})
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
	results := Each(m.Returns, func(f Field) string { return r.spelled(f.Type) + when(f.optional, " or nil") })
	docs := strings.Fields(strings.Join(Each(m.Returns, func(f Field) string { return f.Doc }), " "))
	returns := when(len(results) > 0, " Returns "+strings.Join(results, ", ")+"."+when(len(docs) > 0, " "+strings.Join(docs, " ")))
	fmt.Fprintf(&r.out, "### %s\n\n%s%s\n\n", heading(class, m), m.Doc, returns)
	r.list(m.Params, m.Params.names())
}

// record declares a type. If it has all the many keys of a smaller one, it links to that.
func (r *reference) record(t *Type) {
	const many = 5
	fields, shared := t.fields, ""
	for _, other := range r.types {
		if n := len(other.fields); n >= many && n < len(fields) && len(other.fields.without(fields)) == 0 {
			fields, shared = fields.without(other.fields), shared+" It also has the keys of "+link(other.name, "", other.name)+"."
		}
	}
	fmt.Fprintf(&r.out, "### %s\n\n%s%s%s\n\n", t.name, t.doc, r.standsFor(t), shared)
	r.list(fields, fields.marked())
}

// list has an item for each field. Neighbours that differ only in name share one.
func (r *reference) list(fields Fields, names []string) {
	texts := Each(fields, func(f Field) string {
		return when(f.repeated, "any number of arguments, each a ") + r.spelled(f.Type) + "." + when(f.Doc != "", " "+oneLine(f.Doc))
	})
	first := 0
	for i, text := range texts {
		if i+1 == len(texts) || texts[i+1] != text {
			fmt.Fprintf(&r.out, "- `%s`: %s\n", strings.Join(names[first:i+1], "`, `"), text)
			first = i + 1
		}
	}
	r.out.WriteString(when(len(fields) > 0, "\n"))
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
	switch page, named := r.pages[t.name]; {
	case named:
		return link(t.name, page, t.name)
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
func link(text, page, heading string) string {
	return "[" + text + "](" + page + "#" + strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading), ""), " ", "-") + ")"
}
