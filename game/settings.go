package game

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// Tick counts the world's steps.
type Tick = sim.Tick

// Seat is a place in a match, counted from 0.
type Seat = sim.Seat

// The shape of every match.
const (
	TickTime = sim.TickTime
	MaxSeats = sim.MaxSeats
	MapSize  = sim.MapSize
)

// Settings are what a match is made from. Start with DefaultSettings.
type Settings struct {
	match            sim.Settings
	checkEvery, keep Tick
}

// Modes lists the values of the setting mode. The first is the default.
func Modes() []string { return slices.Clone(sim.ModeNames) }

// maxKeep bounds the worlds that a host holds for its witnesses.
const maxKeep = 120 * sim.TicksPerSecond

// DefaultSettings are those of a match that nobody has changed, with seed 1.
func DefaultSettings() Settings {
	return Settings{sim.DefaultSettings(), sim.TicksPerSecond, 10 * sim.TicksPerSecond}
}

// Set changes one setting from its text: mode, seed, seats, defenders, teams,
// grace, limit, respawn, swarm, pillboxes, map, checkpoint (the time between two) or
// keep (how long a host keeps hashes).
func (s *Settings) Set(name, value string) (err error) {
	m := &s.match
	counts := map[string]*int32{"seats": &m.Seats, "defenders": &m.Defenders, "teams": &m.Teams}
	spans := map[string]*Tick{"grace": &m.Grace, "limit": &m.Limit, "checkpoint": &s.checkEvery, "keep": &s.keep}
	flags := map[string]*bool{"respawn": &m.Respawn, "swarm": &m.Swarm, "pillboxes": &m.Pillboxes}
	want := "a whole number"
	switch {
	case name == "seed":
		m.Seed, err = strconv.ParseUint(value, 10, 64)
	case counts[name] != nil:
		var n int64
		n, err = strconv.ParseInt(value, 10, 32)
		*counts[name] = int32(n)
	case spans[name] != nil:
		want = "a duration of 0s to 24h, such as 90s"
		*spans[name], err = parseTicks(value)
	case flags[name] != nil:
		want = "true or false"
		*flags[name], err = strconv.ParseBool(value)
	case name == "map":
		want = strings.Join(sim.MapNames, " or ")
		if m.Map = sim.MapKind(slices.Index(sim.MapNames, value)); m.Map < 0 {
			m.Map, err = sim.MapRing, strconv.ErrSyntax
		}
	case name == "mode":
		want = "one of " + strings.Join(sim.ModeNames, ", ")
		if m.Mode = sim.Mode(slices.Index(sim.ModeNames, value)); m.Mode < 0 {
			m.Mode, err = sim.ModeStandard, strconv.ErrSyntax
		}
	default:
		return fmt.Errorf("no setting is named %q", name)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be %q: give %s", name, value, want)
	}
	return nil
}

// parseTicks rounds up, so that no wait is shorter than was asked.
func parseTicks(text string) (Tick, error) {
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 || d > sim.MaxLimit.Duration() {
		return 0, strconv.ErrRange
	}
	return Tick((d + TickTime - 1) / TickTime), nil
}

// SetRule changes one number of the rules table, by its name.
func (s *Settings) SetRule(name, value string) error { return s.match.Rules.Set(name, value) }

// Validate says what is wrong with the settings taken together, if anything.
func (s *Settings) Validate() error {
	switch {
	case s.checkEvery < 1:
		return fmt.Errorf("checkpoint must be %v or more", TickTime)
	case s.keep < sim.TicksPerSecond || s.keep > maxKeep:
		return fmt.Errorf("keep is %v, and must be 1s to %v", s.keep.Duration(), Tick(maxKeep).Duration())
	}
	return s.match.Validate()
}

// Seats is the number of seats.
func (s *Settings) Seats() int { return int(s.match.Seats) }

// A Rule is one number of the rules table.
type Rule = sim.RuleInfo

// Rules lists the rules table.
func (s *Settings) Rules() []Rule { return s.match.Rules.List() }

func (s *Settings) walk(w *field.Walker) {
	s.match.Walk(w)
	field.Int(w, "checkpoint", &s.checkEvery)
	field.Int(w, "keep", &s.keep)
}

// MarshalBinary gives bytes for another process of the same release. They are
// not for storing.
func (s Settings) MarshalBinary() ([]byte, error) { return field.Append(nil, field.Func(s.walk)), nil }

// UnmarshalBinary reads what MarshalBinary gave.
func (s *Settings) UnmarshalBinary(data []byte) error {
	return errors.Join(field.Read(data, field.Func(s.walk)), s.Validate())
}
