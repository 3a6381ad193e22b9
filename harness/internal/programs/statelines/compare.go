package statelines

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// Window is how many ticks a test keeps.
	Window = 10_000
	// maxStatements lowers that for states with very many sections.
	maxStatements = 500_000
)

// Counts say what a comparer has done.
type Counts struct {
	// Lines is all of them. Compared is those that met another peer's, and Late those whose tick was no longer kept.
	Lines, Compared, Late int
}

// A Source gives a line's text again. A comparer keeps only hashes, and asks for the text when two differ.
type Source func() ([]byte, error)

// A Comparer holds each section against the first peer that printed it.
type Comparer struct {
	Counts
	// Keep is how many ticks it remembers, or 0 for all.
	Keep int

	said       map[Moment]map[string]statement
	order      []Moment
	statements int
	forgotten  map[string]result.Tick // by round, one past the newest
	coverage
}

type statement struct {
	*series
	hash   uint64
	source Source
}

// A Difference is between the peer that printed a moment first, and one that did later.
type Difference struct {
	Moment
	First, Second string
	Sections      []string
	// Fields has the first peer's value as Host.
	Fields []result.Field
}

func (d *Difference) String() string {
	f := d.Fields[0]
	text := fmt.Sprintf("%s and %s differ at %v, in %s: %s is %s on %s and %s on %s", d.First, d.Second, d.Moment,
		strings.Join(d.Sections, ", "), f.Path, result.Clip(string(f.Host), 80), d.First, result.Clip(string(f.Peer), 80), d.Second)
	return result.OneLine(text)
}

// A Printing is a line, and who printed it when.
type Printing struct {
	*Line
	Peer   string
	At     result.Seconds
	Source Source
}

// Add gives how a line differs from those before it, or nil.
func (c *Comparer) Add(p Printing) (d *Difference, err error) {
	c.Lines++
	known := c.said[p.Moment]
	if known == nil && p.Tick < c.forgotten[p.Round] {
		c.Late++
	} else if known == nil {
		known = c.remember(p.Moment)
	}
	compared := false
	for _, s := range p.Sections {
		own, was := c.follow(p, s.Name), known[s.Name]
		switch {
		case known == nil:
			continue
		case was.series == nil:
			c.statements++
			fallthrough
		case was.series == own:
			known[s.Name] = statement{own, s.hash, p.Source}
			continue
		}
		if compared, own.compared, was.compared = true, true, true; was.hash == s.hash {
			continue
		}
		first, err := was.value()
		if err != nil {
			return nil, err
		}
		fields := differences(nil, s.Name, first, decode(s.Value))
		if fields != nil && d == nil {
			d = &Difference{Moment: p.Moment, First: was.peer, Second: p.Peer}
		}
		if fields != nil && d.First == was.peer {
			d.Sections, d.Fields = append(d.Sections, s.Name), append(d.Fields, fields...)
		}
	}
	if compared {
		c.Compared++
	}
	return d, nil
}

func (s statement) value() (any, error) {
	text, err := s.source()
	l, parseErr := Parse(text)
	if l == nil {
		return nil, cmp.Or(err, parseErr, errors.New("a state line has gone from the output"))
	}
	return decode(l.Sections[slices.IndexFunc(l.Sections, func(section Section) bool { return section.Name == s.name })].Value), nil
}

func (c *Comparer) remember(m Moment) map[string]statement {
	if c.said == nil {
		c.said, c.forgotten = map[Moment]map[string]statement{}, map[string]result.Tick{}
	}
	for c.Keep > 0 && (len(c.order) == c.Keep || c.statements > maxStatements) {
		old := c.order[0]
		c.statements -= len(c.said[old])
		delete(c.said, old)
		c.order, c.forgotten[old.Round] = c.order[1:], max(c.forgotten[old.Round], old.Tick+1)
	}
	c.said[m], c.order = map[string]statement{}, append(c.order, m)
	return c.said[m]
}
