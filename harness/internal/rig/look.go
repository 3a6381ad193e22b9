package rig

import (
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
)

// checkEvery spaces the checks whose faults last for seconds.
const checkEvery = 5 * game.TickTime

// watching is the lab's watch over all its peers.
type watching struct {
	lookAt, checkAt time.Duration
	over            bool
	lastTick        game.Tick // of the test, once it is over

	orders checks.Orders
	ghosts *checks.Ghosts
	hosts  checks.Hosts
}

// Over reports whether the test has ended, so that this call of Options.Watch is the last.
func (l *Lab) Over() bool { return l.over }

// glance brings the sights and the timeline up to date.
func (l *Lab) glance() {
	now := l.Now()
	for i, p := range l.peers {
		s, status := &l.sights[i], p.Status()
		if !status.Witness {
			l.reportDivergence(s)
		}
		s.Awake, s.Status = !p.Down() && !p.Frozen(), status
		p.follow(now, s)
	}
}

func (l *Lab) sightOf(p *Peer) *checks.Sight { return &l.sights[slices.Index(l.peers, p)] }

// look is called once a tick.
func (l *Lab) look() {
	now := l.lookAt
	l.lookAt = l.Now().Truncate(game.TickTime) + game.TickTime // on the wall clock, looks that were missed are not made up
	host, err := l.Host()
	if err == nil && l.election.Peers == nil && !l.solo && l.sightOf(host).Epoch == 0 {
		l.election = host.process.Game().Election()
		for _, p := range l.peers {
			if !p.Down() {
				p.lossAtElection = p.process.Game().Traffic().Loss
			}
		}
	}
	if now < l.checkAt {
		return
	}
	l.checkAt = now + checkEvery
	l.orders.Look(now, l.sights, l.report)
	l.hosts.Look(now, l.sights, l.reach, l.report)
	for _, p := range l.peers {
		p.sample(now)
		p.moved = false
	}
	l.lookForGhosts(now)
}

func (l *Lab) lookForGhosts(now time.Duration) {
	if !l.started {
		return
	}
	if l.ghosts == nil {
		settings, _ := l.Settings() // the peers were made from them
		l.ghosts = checks.NewGhosts(settings.Rules())
	}
	for i, p := range l.peers {
		s := &l.sights[i]
		if !s.Awake || p.Down() {
			continue
		}
		g := p.process.Game()
		l.ghosts.LookAtScreen(now, s, g.Undrawn(), l.report)
		if s.Host {
			l.ghosts.LookAtMatch(now, s, g.Hosting().Members, l.sights, l.report)
		}
	}
	l.ghosts.EndRound(now)
}

// watchOf takes what a peer's game finds out by itself.
func (l *Lab) watchOf(p *Peer) game.Watch {
	return game.Watch{
		Finding:    l.found,
		Bundle:     l.keepBundle,
		Checkpoint: func(c game.Checkpoint) { l.checkpoints = append(l.checkpoints, c) },
		Applied:    func(a game.Applied) { l.orders.Applied(a, l.report) },
		StagingRefused: func(why string) {
			p.fault("staging refused: " + why)
			if l.refused == nil {
				l.refused = fmt.Errorf("%v: the world refused the staging that was given by this line: %s", l.Where, why)
			}
		},
	}
}
