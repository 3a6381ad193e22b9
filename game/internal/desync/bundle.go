package desync

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/internal/usertext"
)

const (
	bundleFormat  = "treadlab desync bundle"
	bundleVersion = 1

	// MaxBundle bounds a bundle's file, in bytes.
	MaxBundle = 16 << 20

	maxSections = 256
)

// A Bundle is one side's state at the tick of a desync. It names every field
// itself, so it opens in a release whose rules have moved on.
type Bundle struct {
	Format   string    `json:"format"`
	Version  int       `json:"version"`
	Match    string    `json:"match"`
	Tick     int32     `json:"tick"`
	Side     string    `json:"side"` // "host" or "peer"
	Peer     string    `json:"peer"` // the id of the peer that differed from its host
	Sections []Section `json:"sections"`
}

// A Section is a named part of a state. One that has no Fields is known by its
// hash alone.
type Section struct {
	Name   string  `json:"name"`
	Hash   string  `json:"hash"`
	Fields []Field `json:"fields,omitempty"`
}

// A Field is one value, under a path such as tanks[0].armor.
type Field struct {
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// Sections lists a state's sections by their names and hashes. If state is not
// nil, its children of those names give the fields.
func Sections(names []string, hashes []uint64, state *field.Node) []Section {
	sections := make([]Section, len(names))
	for i, name := range names {
		s := &sections[i]
		s.Name, s.Hash = name, fmt.Sprintf("%016x", hashes[i])
		if state == nil {
			continue
		}
		for path, leaf := range state.Child(name).Leaves(name) {
			s.Fields = append(s.Fields, Field{path, literal(leaf)})
		}
	}
	return sections
}

func literal(leaf *field.Node) json.RawMessage {
	if k := leaf.Kind; k == field.KindInt || k == field.KindMilli || k == field.KindBool {
		return json.RawMessage(leaf.String())
	}
	quoted, _ := json.Marshal(leaf.String()) // a string always has a JSON form
	return quoted
}

// Encode gives the bundle's file.
func (b *Bundle) Encode() []byte {
	b.Format, b.Version = bundleFormat, bundleVersion
	data, _ := json.Marshal(b) // its values are all JSON already
	return append(data, '\n')
}

// ReadBundle reads what Encode wrote.
func ReadBundle(data []byte) (*Bundle, error) {
	if len(data) > MaxBundle {
		return nil, fmt.Errorf("a desync bundle has at most %d bytes, and this has more", MaxBundle)
	}
	b := new(Bundle)
	data, err := usertext.Decode(data)
	if err == nil {
		err = json.Unmarshal(data, b)
	}
	switch {
	case b.Format == bundleFormat && b.Version > bundleVersion:
		return nil, fmt.Errorf("the bundle is of version %d, and this release reads up to %d: upgrade treadlab", b.Version, bundleVersion)
	case err != nil:
		return nil, fmt.Errorf("not a whole desync bundle: %w", err)
	case b.Format != bundleFormat || b.Version < 1:
		return nil, errors.New("not a desync bundle")
	}
	if err := b.tidy(); err != nil {
		return nil, fmt.Errorf("the bundle is damaged: %w", err)
	}
	return b, nil
}

// tidy checks what JSON cannot, and spells hashes and text as Encode does, in
// case another tool has saved the file.
func (b *Bundle) tidy() error {
	switch {
	case len(b.Sections) == 0 || len(b.Sections) > maxSections:
		return fmt.Errorf("it has %d sections, and must have 1 to %d", len(b.Sections), maxSections)
	case b.Side != "host" && b.Side != "peer":
		return fmt.Errorf(`its side is %.40q, and must be "host" or "peer"`, b.Side)
	case b.Tick < 0:
		return fmt.Errorf("its tick is %d", b.Tick)
	}
	for i := range b.Sections {
		s := &b.Sections[i]
		if s.Name == "" || slices.ContainsFunc(b.Sections[:i], func(o Section) bool { return o.Name == s.Name }) {
			return fmt.Errorf("section %d has no name of its own", i+1)
		}
		s.Hash = strings.ToLower(s.Hash)
		if err := tidyFields(s.Fields); err != nil {
			return fmt.Errorf("in section %.40q, %w", s.Name, err)
		}
	}
	return nil
}

func tidyFields(fields []Field) error {
	seen := make(map[string]bool, len(fields))
	for i, f := range fields {
		var text string
		switch {
		case f.Path == "" || seen[f.Path]:
			return fmt.Errorf("field %d has no path of its own", i+1)
		case len(f.Value) == 0 || strings.ContainsRune("[{n", rune(f.Value[0])):
			return fmt.Errorf("%.80q is not a number, a flag or text", f.Path)
		case f.Value[0] == '"' && json.Unmarshal(f.Value, &text) == nil:
			fields[i].Value, _ = json.Marshal(text) // a string always has a JSON form
		}
		seen[f.Path] = true
	}
	return nil
}
