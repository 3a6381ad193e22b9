// Package statelines finds where peers disagree, from the lines of state that they print.
package statelines

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// Marker is followed by a JSON object. Anything may stand before it, and after the object.
const Marker = "treadlab-state "

// A Moment is a tick of a round.
type Moment struct {
	// Round is JSON, or empty.
	Round string
	Tick  result.Tick
}

func (m Moment) String() string {
	if m.Round == "" {
		return fmt.Sprint("tick ", m.Tick)
	}
	return fmt.Sprintf("tick %d of round %s", m.Tick, result.Clip(m.Round, 40))
}

// A Line is one peer's state at a moment.
type Line struct {
	Moment
	// Sections are in the order of their names.
	Sections []Section
	// JSON is the whole object.
	JSON []byte
}

// A Section is one key of a line.
type Section struct {
	Name  string
	Value json.RawMessage
	hash  uint64 // of the value as it is spelt
}

// quotedObject starts a line that a logger has put in a quoted string.
var quotedObject = regexp.MustCompile(`^\{ *\\"`)

// Parse gives nil for a line with no marker.
func Parse(text []byte) (*Line, error) {
	rest := afterMarker(text)
	if rest == nil {
		return nil, nil
	}
	if quotedObject.Match(rest) {
		var inner string
		if json.NewDecoder(bytes.NewReader(append([]byte(`"`), rest...))).Decode(&inner) == nil {
			rest = []byte(inner)
		}
	}
	var sections map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(rest))
	if err := decoder.Decode(&sections); err != nil {
		return nil, fmt.Errorf("a state line needs a JSON object after its marker: %w", err)
	}
	// Such text is no logger's. It shows that the object was closed too soon, or that two lines have run together.
	if after := bytes.TrimSpace(rest[decoder.InputOffset():]); afterMarker(after) != nil || moreJSON.Match(after) {
		return nil, errors.New("a state line needs one JSON object after its marker, and this has more; end each line with a newline")
	}
	l := &Line{JSON: slices.Clone(rest[:decoder.InputOffset()])}
	tick, err := strconv.ParseFloat(string(sections["tick"]), 64)
	if l.Tick = result.Tick(tick); err != nil || tick < 0 || tick > 1<<53 || float64(l.Tick) != tick {
		return nil, errors.New(`a state line needs a "tick" that is a whole number from 0`)
	}
	for _, name := range slices.Sorted(maps.Keys(sections)) {
		if name == "round" {
			l.Round = string(Canonical(sections[name]))
		} else if name != "tick" {
			l.Sections = append(l.Sections, Section{name, sections[name], xxhash.Sum64(sections[name])})
		}
	}
	return l, nil
}

var moreJSON = regexp.MustCompile(`^, *"[^"]*" *:`)

func afterMarker(text []byte) []byte {
	_, rest, _ := bytes.Cut(text, []byte(Marker))
	if rest = bytes.TrimSpace(rest); !bytes.HasPrefix(rest, []byte("{")) {
		return nil
	}
	return rest
}

// A Parser is Parse for peers that mostly print the same. It remembers the latest lines.
type Parser struct {
	lines map[string]*Line
	bytes int
}

// Parse gives a line that must not be changed.
func (p *Parser) Parse(text []byte) (*Line, error) {
	const mostLines, mostBytes = 256, 4 << 20
	rest := afterMarker(text)
	if l := p.lines[string(rest)]; l != nil || rest == nil {
		return l, nil
	}
	if p.lines == nil || len(p.lines) == mostLines || p.bytes > mostBytes {
		p.lines, p.bytes = map[string]*Line{}, 0
	}
	l, err := Parse(text)
	p.lines[string(rest)], p.bytes = l, p.bytes+len(rest)
	return l, err
}
