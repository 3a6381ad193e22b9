package desync

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// maxChanges bounds the fields that a Difference lists.
const maxChanges = 200

// A Difference is how two states differ. The zero value is not at all.
type Difference struct {
	Sections []string
	Fields   []Change
	More     int // fields that differ and are not listed
}

// A Change is a field with both its values, as JSON. A side that lacks the
// field has null.
type Change struct{ Path, A, B string }

// Compare finds the sections whose hashes or fields differ, and those fields.
func Compare(a, b []Section) (d Difference) {
	for _, s := range a {
		if other := named(b, s.Name); other.Hash != s.Hash || !slices.EqualFunc(s.Fields, other.Fields, Field.equal) {
			d.section(s.Name, s.Fields, other.Fields)
		}
	}
	for _, s := range b {
		if named(a, s.Name).Name == "" {
			d.section(s.Name, nil, s.Fields)
		}
	}
	return d
}

func (f Field) equal(g Field) bool { return f.Path == g.Path && bytes.Equal(f.Value, g.Value) }

func named(sections []Section, name string) Section {
	if i := slices.IndexFunc(sections, func(s Section) bool { return s.Name == name }); i >= 0 {
		return sections[i]
	}
	return Section{}
}

func (d *Difference) section(name string, a, b []Field) {
	const absent = "null"
	d.Sections = append(d.Sections, name)
	onlyB := make(map[string]int, len(b))
	for i, f := range b {
		onlyB[f.Path] = i
	}
	for _, f := range a {
		if i, ok := onlyB[f.Path]; !ok {
			d.add(Change{f.Path, string(f.Value), absent})
		} else if !bytes.Equal(f.Value, b[i].Value) {
			d.add(Change{f.Path, string(f.Value), string(b[i].Value)})
		}
		delete(onlyB, f.Path)
	}
	for _, f := range b {
		if _, ok := onlyB[f.Path]; ok {
			d.add(Change{f.Path, absent, string(f.Value)})
		}
	}
}

func (d *Difference) add(c Change) {
	if len(d.Fields) == maxChanges {
		d.More++
		return
	}
	d.Fields = append(d.Fields, c)
}

// Where names the sections.
func (d Difference) Where() string {
	if len(d.Sections) == 0 {
		return "the whole state's hash alone"
	}
	return strings.Join(d.Sections, ", ")
}

// Summary names the sections and the first field, calling the sides a and b.
func (d Difference) Summary(a, b string) string {
	text := d.Where()
	if len(d.Fields) > 0 {
		first := d.Fields[0]
		text += fmt.Sprintf(": %s is %s on %s and %s on %s", first.Path, first.A, a, first.B, b)
	}
	if more := len(d.Fields) + d.More - 1; more > 0 {
		text += fmt.Sprintf(", with %d more", more)
	}
	return text
}
