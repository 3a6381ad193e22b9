package replay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// How much of a list a person is shown.
const partsListed, fieldsListed = 12, 40

func count[T ~int](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func (p *Part) ticks() string { return fmt.Sprintf("ticks %d to %d", p.First, p.Last) }

// extent says what the file holds, in a few words.
func (f *File) extent() string {
	if len(f.Parts) == 1 {
		return f.Parts[0].ticks()
	}
	return fmt.Sprintf("%s, from tick %d of the first to tick %d of the last", count(len(f.Parts), "world"), f.Parts[0].First, f.Parts[len(f.Parts)-1].Last)
}

// Report says what the file holds and what Check found. The verdict comes last.
func (f *File) Report(found []Mismatch) (lines []string) {
	for i, p := range f.Parts[:min(len(f.Parts), partsListed)] {
		line := fmt.Sprintf("world %d: match %s, %s (%s)", i+1, p.Match, p.ticks(), clockText((p.Last - p.First).Duration()))
		if p.Diverged {
			line += ", a witness's own after its desync"
		}
		if j := slices.IndexFunc(found, func(m Mismatch) bool { return m.Part == i }); j >= 0 {
			line += fmt.Sprintf(", differs from tick %d", found[j].Tick)
		}
		lines = append(lines, line)
	}
	if more := len(f.Parts) - partsListed; more > 0 {
		lines = append(lines, "and "+count(more, "more world"))
	}
	if f.Cut {
		lines = append(lines, fmt.Sprintf("cut short after tick %d: its process was killed, or is still recording", f.Parts[len(f.Parts)-1].Last))
	}
	if len(found) == 0 {
		return append(lines, fmt.Sprintf("ok: %s run again, and every hash matches", count(int(f.Len())-len(f.Parts), "tick")))
	}
	return append(lines, found[0].lines(len(found)-1)...)
}

func (m *Mismatch) lines(others int) []string {
	lines := []string{fmt.Sprintf("desync: tick %d of world %d is the first that differs from its record, in %s", m.Tick, m.Part+1, m.Where())}
	for _, c := range m.Fields[:min(len(m.Fields), fieldsListed)] {
		lines = append(lines, fmt.Sprintf("  %s: recorded as %s, and now %s", c.Path, c.A, c.B))
	}
	if more := len(m.Fields) + m.More - fieldsListed; more > 0 {
		lines = append(lines, "  and "+count(more, "more field"))
	}
	if others > 0 {
		lines = append(lines, fmt.Sprintf("it happens again in %s", count(others, "later world")))
	}
	return lines
}

// Find gives the moment of a tick, or of the first tick for one below 0. The
// world counts from 1, and with 0 is the first that holds the tick.
func (f *File) Find(world int, tick sim.Tick) (Moment, error) {
	holds := func(p Part) bool { return tick < 0 || p.First <= tick && tick <= p.Last }
	index := cmp.Or(world, slices.IndexFunc(f.Parts, holds)+1) - 1
	switch {
	case world < 0 || world > len(f.Parts):
		return 0, f.errorf("there is no world %d: it holds %s", world, count(len(f.Parts), "world"))
	case index < 0:
		return 0, f.errorf("there is no tick %d: it holds %s", tick, f.extent())
	case !holds(f.Parts[index]):
		return 0, f.errorf("there is no tick %d in world %d, which holds %s", tick, world, f.Parts[index].ticks())
	}
	part := &f.Parts[index]
	return part.At(max(tick, part.First)), nil
}

// Equal reports whether the files share some ticks, and agree in all of them.
func (c *Comparison) Equal() bool { return !c.Differs && c.Agreed > 0 }

// Message says in a line how the files that were compared differ.
func (c *Comparison) Message(a, b *File) string {
	var says []string
	switch {
	case c.Differs:
		says = append(says, fmt.Sprintf("the first tick that differs is %d, after %d that agree, in %s", c.Tick, c.Agreed, c.Where()))
	case c.Agreed == 0:
		says = append(says, "they have no tick in common")
	default:
		says = append(says, fmt.Sprintf("the same in the %s that both hold", count(c.Agreed, "tick")))
	}
	if c.Orders {
		says = append(says, "the orders of that tick differ too")
	}
	if c.NoFields != "" {
		says = append(says, "the fields are not known, since "+c.NoFields)
	}
	for _, f := range []*File{a, b} {
		if !c.Differs && (c.Agreed == 0 || a.extent() != b.extent()) {
			says = append(says, f.Name+" holds "+f.extent())
		}
		if f.Cut {
			says = append(says, f.Name+" is cut short")
		}
	}
	return strings.Join(says, "; ")
}
