package desync

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/treadlab/treadlab/game/internal/field"
)

const (
	bundleFormat  = "treadlab desync bundle"
	bundleVersion = 1

	// MaxBundle bounds a bundle's file, in bytes.
	MaxBundle = 16 << 20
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
	err := json.Unmarshal(data, b)
	switch {
	case b.Format == bundleFormat && b.Version > bundleVersion:
		return nil, fmt.Errorf("the bundle is of version %d, and this release reads up to %d: upgrade treadlab", b.Version, bundleVersion)
	case err != nil:
		return nil, fmt.Errorf("not a whole desync bundle: %w", err)
	case b.Format != bundleFormat || b.Version < 1:
		return nil, errors.New("not a desync bundle")
	}
	return b, nil
}
