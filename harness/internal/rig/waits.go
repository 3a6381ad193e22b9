package rig

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
)

// patience is how long the lab waits for what should come in a moment.
const patience = 30 * time.Second

// Wait lets time pass.
func (l *Lab) Wait(d time.Duration) error {
	if err := l.open(); err != nil {
		return err
	}
	for _, p := range l.peers {
		p.hasRun = true
	}
	for end := l.Now() + d; ; {
		// The looks keep to their own times, so how a script divides its waits changes nothing.
		stop := min(end, l.lookAt)
		l.backend.RunUntil(stop)
		if stop == l.lookAt {
			l.look()
		}
		if l.options.Watch != nil {
			l.options.Watch(l)
		}
		if err := l.ctx.Err(); err != nil || stop == end {
			return err
		}
	}
}

// Until asks done after each tick, for d at most, and reports whether it came true.
func (l *Lab) Until(d time.Duration, done func() (bool, error)) (bool, error) {
	for end := l.Now() + d; ; {
		if err := l.Wait(max(min(game.TickTime, end-l.Now()), 0)); err != nil {
			return false, err
		}
		if ok, err := done(); ok || err != nil || l.Now() >= end {
			return ok, err
		}
	}
}

// await waits until nothing is outstanding. If d passes first, its error says
// what failed, and lists what was.
func (l *Lab) await(d time.Duration, what string, outstanding func() []string) error {
	left := outstanding()
	if len(left) == 0 {
		return nil
	}
	done, err := l.Until(d, func() (bool, error) {
		left = outstanding()
		return len(left) == 0, nil
	})
	if done || err != nil {
		return err
	}
	return &Stuck{what, d, left}
}

// Stuck is the error of a wait that ran out.
type Stuck struct {
	What        string
	After       time.Duration
	Outstanding []string
}

func (s *Stuck) Error() string {
	return fmt.Sprintf("%s after %v:\n  %s", s.What, s.After, strings.Join(s.Outstanding, "\n  "))
}

// AtTick waits until the host has made that tick.
func (l *Lab) AtTick(tick game.Tick) error {
	switch now := l.Tick(); {
	case !l.started:
		return errNotStarted
	case now > tick:
		return fmt.Errorf("tick %d has passed: the host is at tick %d", tick, now)
	}
	for last := l.Tick(); last < tick; last = l.tick {
		moved, err := l.Until(patience, func() (bool, error) { return l.Tick() != last, nil })
		if err != nil {
			return err
		}
		if !moved {
			return fmt.Errorf("the match has stood at tick %d for %v, so tick %d does not come", last, patience, tick)
		}
	}
	return nil
}

// Start waits until every peer that runs is playing, and the witnesses have the world.
func (l *Lab) Start() error {
	if l.running() == 0 {
		return errors.New("there are no peers to start: add some with lab:peer")
	}
	l.started = true
	l.expect()
	return l.await(patience, "not every peer is playing", l.notPlaying)
}

// notPlaying says of each running peer that is not in the one match where it is stuck.
func (l *Lab) notPlaying() (stuck []string) {
	host, _ := l.Host()
	if l.running() == 0 {
		return []string{"every peer is down"}
	}
	for i, p := range l.peers {
		switch s := &l.sights[i]; {
		case p.Down():
		case host != nil && s.Follows(l.sightOf(host)):
		case p.Frozen():
			stuck = append(stuck, p.Name+" is frozen")
		case s.InTouch:
			stuck = append(stuck, p.Name+" plays under another host than the rest")
		default:
			status, problem := p.process.Game().Waiting()
			stuck = append(stuck, strings.TrimSpace(fmt.Sprintf("%s (%s): %s. %s", p, s.Phase, strings.TrimSuffix(status, "."), problem)))
		}
	}
	if host == nil || len(stuck) > 0 {
		return stuck
	}
	hosting := host.process.Game().Hosting()
	if !hosting.Backed {
		stuck = append(stuck, host.Name+" has yet to choose its witnesses")
	}
	for i, p := range l.peers {
		if !p.Down() && slices.Contains(hosting.Witnesses, p.ID) && !l.sights[i].Witness {
			stuck = append(stuck, p.Name+" is to be a witness, and has not got the world")
		}
	}
	return stuck
}

// Settle waits until the orders and staging so far are applied, and every peer
// in touch has seen the tick at which the last of them was.
func (l *Lab) Settle() error {
	if !l.started {
		return errNotStarted
	}
	l.glance()
	given := map[Process]int{}
	for i, p := range l.peers {
		given[p.process] = l.sights[i].Orders
	}
	err := l.await(patience, "the orders have not settled", func() (left []string) {
		if _, err := l.Host(); err != nil {
			return []string{err.Error()}
		}
		for i, p := range l.peers {
			if s := &l.sights[i]; s.Staged > 0 {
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
	host, _ := l.Host()
	tick := l.tick
	return l.await(patience, "not every peer has seen the result", func() (left []string) {
		l.glance()
		for i := range l.sights {
			if s := &l.sights[i]; s.Follows(l.sightOf(host)) && (s.Seen < tick || s.Witness && s.WorldTick < tick) {
				left = append(left, fmt.Sprintf("%s has seen tick %d, and not yet %d", s.Name, s.Seen, tick))
			}
		}
		return left
	})
}
