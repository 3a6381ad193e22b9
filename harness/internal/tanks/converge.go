package tanks

import (
	"errors"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// regroupWithin has room for the slowest honest way back: a freeze that runs
// out, 30 s until a match counts as lost, and a new election on bad links.
const regroupWithin = 90 * time.Second

func (convergence) Call() rig.Call { return rig.Call{Method: "converge"} }

// Apply requires that the running peers come together: under one host, each
// alive again, with its orders answered and its hashes equal to the host's.
func (c convergence) Apply(*rig.Lab) error {
	m := c.match
	if m.running() == 0 {
		return errors.New("no peer is running, so none can converge: add one with lab:peer, or restart one that is down")
	}
	m.started = true
	m.Observe()
	return m.lab.Await(regroupWithin, "the peers have not come together again", c.outstanding)
}

// A convergence gathers the signs of health under one host. They start again if
// the peers fall apart meanwhile.
type convergence struct {
	match  *match
	id     game.MatchID
	signs  map[*player]*signs
	hashes map[game.Tick]uint64 // the host's
}

type signs struct {
	orders, compared int // at the start
	alive, sameWorld bool
}

func (c *convergence) outstanding() []string {
	m := c.match
	left := m.notPlaying()
	host, err := m.needHost()
	if len(left) > 0 || err != nil {
		c.signs = nil
		return left
	}
	if c.signs == nil || c.id != host.sight().Match {
		c.id, c.signs, c.hashes = host.sight().Match, map[*player]*signs{}, map[game.Tick]uint64{}
	}
	if h, err := hashOf(host); err == nil {
		c.hashes[h.Tick] = h.Hash
	}
	members := hostingOf(host).Members
	for i, p := range m.peers {
		if !p.Down() && (m.solo || !m.sights[i].Solo) {
			if why := c.lacks(p, &m.sights[i].Status, members); why != "" {
				left = append(left, p.Name+" "+why)
			}
		}
	}
	return left
}

// lacks names a sign of health that a peer has yet to show.
func (c *convergence) lacks(p *player, status *game.Status, members []game.Member) string {
	s := c.signs[p]
	if s == nil {
		s = &signs{orders: status.Orders, compared: netOf(p).Compared}
		c.signs[p] = s
	}
	// Bots go on fighting, so it is enough that each has been alive at some moment.
	for _, m := range members {
		if m.ID == p.id && !s.alive {
			tank, err := tankOf(p)
			s.alive = m.Dead && !m.MayDrop || !m.Dead && (err != nil || tank.Alive)
		}
	}
	if h, err := hashOf(p); err == nil && c.hashes[h.Tick] == h.Hash {
		s.sameWorld = true
	}
	switch {
	case !s.alive:
		return "is still dead"
	case status.Orders-status.InFlight < s.orders:
		return fmt.Sprintf("has %d orders unanswered", status.InFlight)
	case status.Witness && !s.sameWorld:
		return "has a world whose hash is not the host's"
	case !status.Host && netOf(p).Compared < s.compared+2:
		return "has not had two checkpoints compared with the host's"
	}
	return ""
}
