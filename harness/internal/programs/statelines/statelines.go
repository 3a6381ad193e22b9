// Package statelines finds where peers disagree, from the lines of state that they print.
package statelines

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/report"
)

const (
	// Marker is followed by a JSON object. Anything may stand before it.
	Marker = "treadlab-state "
	// Window is how many ticks a test keeps.
	Window = 10_000
	// maxKeptBytes lowers that for huge states.
	maxKeptBytes = 256 << 20
)

// A Moment is a tick of a round.
type Moment struct {
	// Round is JSON, or empty.
	Round string
	Tick  report.Tick
}

func (m Moment) String() string {
	if m.Round == "" {
		return fmt.Sprint("tick ", m.Tick)
	}
	return fmt.Sprintf("tick %d of round %s", m.Tick, report.Clip(m.Round, 40))
}

// A Line is one peer's state at a moment.
type Line struct {
	Moment
	Sections map[string]json.RawMessage
	// JSON is all that followed the marker.
	JSON []byte
}

// Parse gives nil for a line with no marker.
func Parse(text []byte) (*Line, error) {
	_, rest, marked := bytes.Cut(text, []byte(Marker))
	if rest = bytes.TrimSpace(rest); !marked || !bytes.HasPrefix(rest, []byte("{")) {
		return nil, nil
	}
	l := &Line{JSON: slices.Clone(rest)}
	if err := json.Unmarshal(rest, &l.Sections); err != nil {
		return nil, fmt.Errorf("a state line must end in one JSON object: %w", err)
	}
	tick, err := strconv.ParseFloat(string(l.Sections["tick"]), 64)
	if l.Tick = report.Tick(tick); err != nil || tick < 0 || tick > 1<<53 || float64(l.Tick) != tick {
		return nil, errors.New(`a state line needs a "tick" that is a whole number from 0`)
	}
	if round := l.Sections["round"]; round != nil {
		l.Round = string(Canonical(round))
	}
	delete(l.Sections, "tick")
	delete(l.Sections, "round")
	return l, nil
}

// Counts say what a comparer has done.
type Counts struct {
	// Lines is all of them. Compared is those that met another peer's, and Late those whose tick was no longer kept.
	Lines, Compared, Late int
}

// A Comparer holds each section against the first peer that printed it.
type Comparer struct {
	Counts
	// Keep is how many ticks it remembers, or 0 for all.
	Keep int

	said      map[Moment]map[string]statement
	order     []Moment
	bytes     int
	forgotten map[string]report.Tick // by round, one past the newest
}

type statement struct {
	peer  string
	value json.RawMessage
}

// A Difference is between the peer that printed a moment first, and one that did later.
type Difference struct {
	Moment
	First, Second string
	Sections      []string
	// Fields has the first peer's value as Host.
	Fields []report.Field
}

func (d *Difference) String() string {
	f := d.Fields[0]
	text := fmt.Sprintf("%s and %s differ at %v, in %s: %s is %s on %s and %s on %s", d.First, d.Second, d.Moment,
		strings.Join(d.Sections, ", "), f.Path, report.Clip(string(f.Host), 80), d.First, report.Clip(string(f.Peer), 80), d.Second)
	return report.OneLine(text)
}

// Add gives how a line differs from those before it, or nil.
func (c *Comparer) Add(peer string, l *Line) (d *Difference) {
	c.Lines++
	known := c.said[l.Moment]
	if known == nil && l.Tick < c.forgotten[l.Round] {
		c.Late++
		return nil
	} else if known == nil {
		known = c.remember(l.Moment)
	}
	compared := false
	for _, name := range slices.Sorted(maps.Keys(l.Sections)) {
		was, value := known[name], l.Sections[name]
		if was.value == nil || was.peer == peer {
			known[name], c.bytes = statement{peer, value}, c.bytes+len(value)-len(was.value)
			continue
		}
		compared = true
		if bytes.Equal(was.value, value) {
			continue
		}
		fields := differences(nil, name, decode(was.value), decode(value))
		if fields != nil && d == nil {
			d = &Difference{Moment: l.Moment, First: was.peer, Second: peer}
		}
		if fields != nil && d.First == was.peer {
			d.Sections, d.Fields = append(d.Sections, name), append(d.Fields, fields...)
		}
	}
	if compared {
		c.Compared++
	}
	return d
}

func (c *Comparer) remember(m Moment) map[string]statement {
	if c.said == nil {
		c.said, c.forgotten = map[Moment]map[string]statement{}, map[string]report.Tick{}
	}
	for c.Keep > 0 && (len(c.order) == c.Keep || c.bytes > maxKeptBytes) {
		old := c.order[0]
		for _, s := range c.said[old] { // Any order: it is a sum.
			c.bytes -= len(s.value)
		}
		delete(c.said, old)
		c.order, c.forgotten[old.Round] = c.order[1:], max(c.forgotten[old.Round], old.Tick+1)
	}
	c.said[m], c.order = map[string]statement{}, append(c.order, m)
	return c.said[m]
}
