package tanks

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/script"
)

const (
	// patience is how long the lab waits for what should come in a moment.
	patience = 30 * time.Second
	// maxTick is far past the longest match.
	maxTick = 1 << 30
	// realSlack is how far a real host's tick may be from the one that a script means.
	realSlack = time.Second
)

var waitCalls = matchCalls{
	{
		Name: "wait_ticks", Doc: "Lets the time of that many ticks pass. There are 20 to a second.", Params: params{req("n", script.IntegerIn(0, maxTick), "")},
		Do: func(m *match, c *script.Call) (any, error) {
			if m.lab.RealTime() {
				return nil, m.waitRealTicks(game.Tick(c.Arg("n").Int()))
			}
			return nil, m.lab.Wait(time.Duration(c.Arg("n").Int()) * game.TickTime)
		},
	},
	{
		Name: "at_tick", Doc: "Waits until the host has made that tick. An order that the host's own player gives then applies at the next.",
		Params: params{req("tick", script.IntegerIn(0, maxTick), "")},
		Do: func(m *match, c *script.Call) (any, error) {
			if m.lab.RealTime() {
				return nil, m.atRealTick(game.Tick(c.Arg("tick").Int()))
			}
			return nil, m.atTick(game.Tick(c.Arg("tick").Int()))
		},
	},
	{
		Name: "settle", Doc: "Waits until all orders and staging so far are applied, and every peer in touch has seen the result. It does not wait for a peer that is frozen, or between hosts. It fails after 30 s.",
		Do: func(m *match, _ *script.Call) (any, error) { return nil, m.settle() },
	},
}

// atTick waits until the host has made that tick.
func (m *match) atTick(tick game.Tick) error {
	switch now := m.tick; {
	case !m.started:
		return errNotStarted
	case now > tick:
		return fmt.Errorf("tick %d has passed: the host is at tick %d", tick, now)
	}
	if m.tick < tick {
		if err := m.needTime(); err != nil {
			return err
		}
	}
	for last := m.tick; last < tick; last = m.tick {
		moved, err := m.lab.Until(patience, func() (bool, error) { return m.tick != last, nil })
		if err != nil {
			return err
		}
		if !moved {
			return fmt.Errorf("the match has stood at tick %d for %v, so tick %d does not come", last, patience, tick)
		}
	}
	return nil
}

// atRealTick is lab:at_tick under --real, where the host waits for nobody.
func (m *match) atRealTick(tick game.Tick) error {
	switch now := m.tick; {
	case m.solo: // as in a recorded game, which ends on a hash
		return script.Skip("lab:at_tick in a solo game means that very tick, which needs virtual time")
	case (now - tick).Duration() > realSlack:
		return script.Skip(fmt.Sprintf("in real time tick %d had passed: the host was at tick %d", tick, now))
	case now > tick:
		return nil
	}
	return m.atTick(tick)
}

// waitRealTicks is lab:wait_ticks under --real, where a host may be late with the last.
func (m *match) waitRealTicks(n game.Tick) error {
	due := m.tick + n
	made := func() (bool, error) {
		host := m.host
		return host == nil || host.Frozen() || m.tick >= due, nil
	}
	err := m.lab.Wait(n.Duration())
	if done, _ := made(); err == nil && !done {
		_, err = m.lab.Until(realSlack, made)
	}
	return err
}

// start waits until every peer that runs is playing, and the witnesses have the world.
func (m *match) start() error {
	if m.running() == 0 {
		return errors.New("there are no peers to start: add some with lab:peer")
	}
	m.started = true
	m.Observe()
	return m.lab.Await(patience, "not every peer is playing", m.notPlaying)
}

// notPlaying says of each running peer that is not in the one match where it is stuck.
func (m *match) notPlaying() (stuck []string) {
	host := m.host
	if m.running() == 0 {
		return []string{"every peer is down"}
	}
	for i, p := range m.peers {
		switch s := &m.sights[i]; {
		case p.Down(), s.Solo:
		case host != nil && s.Follows(host.sight()):
		case p.Frozen():
			stuck = append(stuck, p.Name+" is frozen")
		case s.InTouch:
			stuck = append(stuck, p.Name+" plays under another host than the rest")
		default:
			stuck = append(stuck, fmt.Sprintf("%s (%s): %s", p, s.Phase, waitingOf(p)))
		}
	}
	if host == nil || len(stuck) > 0 {
		return stuck
	}
	hosting := hostingOf(host)
	if !hosting.Backed {
		stuck = append(stuck, host.Name+" has yet to choose its witnesses")
	}
	for i, p := range m.peers {
		if !p.Down() && slices.Contains(hosting.Witnesses, p.id) && !m.sights[i].Witness {
			stuck = append(stuck, p.Name+" is to be a witness, and has not got the world")
		}
	}
	return stuck
}

// settle waits until the orders and staging so far are applied, and every peer
// in touch has seen the tick at which the last of them was.
func (m *match) settle() error {
	if !m.started {
		return errNotStarted
	}
	if m.host != nil && m.host.sight().InFlight+m.host.sight().Staged > 0 {
		if err := m.needTime(); err != nil {
			return err
		}
	}
	given := map[process]int{}
	for i, p := range m.peers {
		given[p.process] = m.sights[i].Orders
	}
	err := m.lab.Await(patience, "the orders have not settled", func() (left []string) {
		if _, err := m.needHost(); err != nil {
			return []string{err.Error()}
		}
		for i, p := range m.peers {
			if s := &m.sights[i]; s.Staged > 0 {
				left = append(left, p.Name+" has yet to apply the staging")
			} else if s.Awake && s.InTouch && s.Orders-s.InFlight < given[p.process] {
				left = append(left, fmt.Sprintf("%s has %d orders unanswered", p, s.InFlight))
			}
		}
		return left
	})
	if err != nil {
		return err
	}
	host, tick, id := m.host, m.tick, m.host.sight().Match
	return m.lab.Await(patience, "not every peer has seen the result", func() (left []string) {
		for i := range m.sights {
			if s := &m.sights[i]; s.Follows(host.sight()) && s.Match == id && (s.Seen < tick || s.Witness && s.WorldTick < tick) {
				left = append(left, fmt.Sprintf("%s has seen tick %d, and not yet %d", s.Name, s.Seen, tick))
			}
		}
		return left
	})
}
