package statelines

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// longestLead is how far one peer may run ahead of another, in seconds. Their ticks cannot meet in a shorter test.
const longestLead = 2

// A series is all that one peer has printed of one section, in one round.
type series struct {
	seriesKey
	compared    bool
	least, most result.Tick
	from, to    result.Seconds
	seconds     []int32 // those in which it printed
}

type seriesKey struct{ peer, round, name string }

// coverage finds sections that peers mean to have compared, and that never were.
type coverage struct {
	byKey map[seriesKey]*series
	all   []*series
}

func (c *coverage) follow(p Printing, name string) *series {
	key := seriesKey{p.Peer, p.Round, name}
	s := c.byKey[key]
	if s == nil {
		if c.byKey == nil {
			c.byKey = map[seriesKey]*series{}
		}
		s = &series{seriesKey: key, least: p.Tick, from: p.At, seconds: []int32{int32(p.At)}}
		c.byKey[key], c.all = s, append(c.all, s)
	}
	s.least, s.most, s.to = min(s.least, p.Tick), max(s.most, p.Tick), p.At
	if s.seconds[len(s.seconds)-1] != int32(p.At) {
		s.seconds = append(s.seconds, int32(p.At))
	}
	return s
}

// A Miss is a section of a peer's that was never compared, though another peer printed it meanwhile.
type Miss struct{ Peer, Section, Message string }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Missed gives the first, or nil.
func (c *coverage) Missed() *Miss {
	alike, inRounds := map[seriesKey][]*series{}, map[string][]*series{}
	keyOf := func(s *series) seriesKey {
		return seriesKey{round: s.round, name: strings.ToLower(separators.Replace(s.name))}
	}
	for _, s := range c.all {
		alike[keyOf(s)] = append(alike[keyOf(s)], s)
		if s.round != "" {
			inRounds[s.name] = append(inRounds[s.name], s)
		}
	}
	for _, s := range c.all {
		others := alike[keyOf(s)]
		if s.round == "" {
			others = append(slices.Clip(others), inRounds[s.name]...)
		}
		for _, other := range others {
			if why := c.whyApart(s, other); why != "" {
				return &Miss{s.peer, s.name, result.OneLine(fmt.Sprintf("the section %q was never compared, so a desync in it would pass: %s", result.Clip(s.name, 80), why))}
			}
		}
	}
	return nil
}

func (c *coverage) whyApart(a, b *series) string {
	has := func(s, other *series) bool { return c.byKey[seriesKey{s.peer, s.round, other.name}] != nil }
	switch {
	case a.peer == b.peer:
	case a.round != b.round:
		printsRounds := func(s *series) bool { return s.peer == a.peer && s.round != "" }
		if c.byKey[seriesKey{b.peer, "", b.name}] != nil || !a.overlaps(b) || slices.ContainsFunc(c.all, printsRounds) {
			break
		}
		return fmt.Sprintf("%s prints it with a round, and %s with none. Have every peer print the same round", b.peer, a.peer)
	case a.name != b.name && !has(a, b) && !has(b, a) && a.overlaps(b):
		return fmt.Sprintf("%s spells it so, and %s spells it %q. Give it one name", a.peer, b.peer, result.Clip(b.name, 80))
	case a.name == b.name && !a.compared && a.overlaps(b) && !a.isCatchingUp(b) && !b.isCatchingUp(a):
		return fmt.Sprintf("%s printed it from tick %d to %d, and %s from tick %d to %d, and no tick met. "+
			"Print the ticks that both share, or give the section a name for each peer if it is not meant to agree", a.peer, a.least, a.most, b.peer, b.least, b.most)
	}
	return ""
}

// overlaps reports whether the two printed at the same time, and not one after the other as hosts do.
func (s *series) overlaps(other *series) bool {
	shared := 0
	for _, second := range s.seconds {
		if _, found := slices.BinarySearch(other.seconds, second); found {
			shared++
		}
	}
	return 2*shared > min(len(s.seconds), len(other.seconds))
}

// isCatchingUp reports whether s would soon have reached the other's first tick.
func (s *series) isCatchingUp(ahead *series) bool {
	gap := float64(ahead.least - s.most)
	return gap > 0 && gap <= longestLead*max(s.pace(), ahead.pace())
}

// pace is in ticks a second, or 0 if one line cannot tell it.
func (s *series) pace() float64 {
	if s.to == s.from {
		return 0
	}
	return float64(s.most-s.least) / float64(s.to-s.from)
}
