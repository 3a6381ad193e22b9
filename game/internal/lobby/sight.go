package lobby

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game/internal/wire"
)

// A Sight is the lobby as its screen shows it.
type Sight struct {
	Peers   []Seen // by id
	Status  string
	Problem string // what the player must act on, if anything
}

// Seen is one peer in a Sight.
type Seen struct {
	Who
	Self, Linked, Relayed, Elected bool
	RTT                            time.Duration
}

// Sight says how things stand.
func (l *Lobby) Sight() Sight {
	s := Sight{Status: l.status, Problem: l.Problem()}
	for _, c := range l.known {
		seen := Seen{Who: l.who(c), Self: c == nil}
		seen.Elected = seen.Session == l.own.Elected
		if c != nil && c.up(l.mesh.now) {
			seen.Linked, seen.RTT = true, c.link.meter.RTT()
		} else if c != nil {
			seen.Relayed = c.hasRow(l.mesh.now)
		}
		s.Peers = append(s.Peers, seen)
	}
	return s
}

// Problem says why the lobby cannot go on by itself, or "".
func (l *Lobby) Problem() string {
	for _, c := range l.mesh.contacts {
		if c.ID == l.own.Who.ID && c.speaking(l.mesh.now) {
			return c.Name + " has the same identity as this peer. Give each player a file of their own with --identity."
		}
	}
	switch m := l.mesh; {
	case l.problem != "" || len(l.known) > 1:
		return l.problem
	case m.otherVersion != wire.Version:
		return fmt.Sprintf("Another peer speaks version %d of the protocol, and this one version %d. "+
			"All players need the same release.", m.otherVersion, wire.Version)
	case m.introducerLost:
		return m.introducerProblem()
	}
	return ""
}
