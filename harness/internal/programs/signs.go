package programs

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A sign is one thing that a living game keeps doing. It is plain data, so that it means the same in a control run.
type sign struct {
	kind signKind
	// peer and to are indexes. The second is of the other peer for talk, and of the habit for keeping.
	peer, to int
}

// The kinds are in the order in which they tell of a cause.
type signKind int

const (
	ticking signKind = iota
	talking
	moving
	printing
	// These are learnt from a calm: a peer keeps a habit, it does not complain, and a client sends no more than it did.
	keeping
	content
	pacing
)

func (g sign) isLearnt() bool { return g.kind >= keeping }
func (g sign) hasPulse() bool { return g.kind != moving && g.kind <= keeping }

func (s *session) pulseOf(g sign) *pulse {
	switch p := s.players[g.peer]; {
	case g.kind == ticking:
		return &p.ticks
	case g.kind == printing:
		return &p.prints
	case g.kind == keeping:
		return &p.habits.list[g.to].pulse
	case g.kind == talking && p.contacts[g.to] != nil:
		return &p.contacts[g.to].talk
	}
	return &pulse{}
}

// allSigns lists those that the peers could show.
func (s *session) allSigns() (all []sign) {
	for i, p := range s.players {
		all = append(all, sign{ticking, i, 0}, sign{moving, i, 0}, sign{printing, i, 0})
		for to := range s.players {
			if p.contacts[to] != nil {
				all = append(all, sign{talking, i, to})
			}
		}
	}
	return all
}

// signs lists those that the game has had, with the likeliest cause of the others first. What a peer
// prints counts only for a client that shows nothing better, and only if it printed before the faults.
func (m *minder) signs() []sign {
	isClient := script.Each(m.players, (*player).isClient)
	signs := slices.DeleteFunc(m.allSigns(), func(g sign) bool {
		switch p := m.players[g.peer]; {
		case m.gone[g.peer] || g.kind == talking && m.gone[g.to]:
			return true
		case g.kind == moving:
			return !p.screen.moved
		case g.kind == printing:
			return p.prints.usual == 0 || p.ticks.steady || p.machine.HasScreen || !isClient[g.peer]
		}
		return !m.pulseOf(g).steady
	})
	rank := func(g sign) int {
		if isClient[g.peer] {
			return int(g.kind + printing + 1)
		}
		return int(g.kind)
	}
	slices.SortStableFunc(signs, func(a, b sign) int { return cmp.Compare(rank(a), rank(b)) })
	return signs
}

// shows reports whether a sign has been there since some time. Talk may go by way of other peers, as it does under a new host.
func (s *session) shows(g sign, since time.Duration) bool {
	now := s.lab.Now()
	switch g.kind {
	case moving:
		return s.players[g.peer].screen.changes > 0
	case keeping:
		return s.keeps(s.players[g.peer], s.players[g.peer].habits.list[g.to], since)
	case content:
		return now >= max(since, s.players[g.peer].habits.complaints.last)+afterwards
	case pacing:
		return s.players[g.peer].keepsPace(since)
	case talking:
		talks := func(from, to int) bool {
			c := s.players[from].contacts[to]
			return c != nil && c.talk.alive(now, since)
		}
		var isReached [rig.MaxPeers]bool
		isReached[g.peer] = true
		for next := []int{g.peer}; len(next) > 0; next = next[1:] {
			if talks(next[0], g.to) {
				return true
			}
			for to := range s.players {
				if !isReached[to] && talks(next[0], to) {
					isReached[to], next = true, append(next, to)
				}
			}
		}
		return false
	default:
		return s.pulseOf(g).alive(now, since)
	}
}

// role is the same for all the clients of one program, so that their failures have one cause.
func (p *player) role() string {
	if p.isPlayer() {
		return "a player of " + p.program.Name
	}
	return p.Name
}

// stops says what has stopped, with the peers under the names that name gives.
func (s *session) stops(g sign, name func(*player) string) string {
	peer := name(s.players[g.peer])
	switch g.kind {
	case ticking:
		return peer + " stopped ticking"
	case talking:
		return fmt.Sprintf("%s stopped sending to %s", peer, name(s.players[g.to]))
	case moving:
		return "the screen of " + peer + " stopped moving"
	case keeping:
		return fmt.Sprint(peer, " stopped ", s.players[g.peer].habits.list[g.to].topic)
	case content:
		return peer + " keeps printing errors"
	case pacing:
		return peer + " keeps sending several times as much as it did"
	default:
		return peer + " stopped printing"
	}
}
