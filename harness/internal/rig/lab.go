// Package rig runs the peers of one test on a network, lets time pass, gives
// them faults, and watches all the while for findings.
package rig

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/record"
)

// Options describe one run of a test.
type Options struct {
	Seed uint64
	// Rules are NAME, VALUE pairs that hold over the script's own.
	Rules    [][2]string
	Recorder *record.Recorder
	// Open makes the backend, when the first peer needs it.
	Open func(seed uint64) (Backend, error)
	// Watch, if set, is called each time that the lab's clock has moved, which is
	// by a tick at most. It may look at the peers, and must change nothing.
	Watch func(*Lab)
}

// A Lab is the world of one test.
type Lab struct {
	ctx      context.Context
	options  Options
	settings game.Settings
	ownSeed  bool // the match has a seed of its own
	backend  Backend

	peers   []*Peer
	sights  []checks.Sight // of the peers, at the last look
	started bool
	solo    bool
	tick    game.Tick // the latest that a host had

	cuts  map[[2]*Peer]bool
	drops []*Drop

	history     *xxhash.Digest // of all that was done to the peers
	refused     error          // the first staging that was
	checkpoints []game.Checkpoint
	election    game.Election
	watching
	ledger
}

// New makes a lab with no peers. Its waits end when ctx does.
func New(ctx context.Context, o Options) *Lab {
	l := &Lab{ctx: ctx, options: o, settings: game.DefaultSettings(), cuts: map[[2]*Peer]bool{}, history: xxhash.New()}
	o.Recorder.SetClock(l.Now)
	return l
}

// Now is the time since the test began.
func (l *Lab) Now() time.Duration {
	if l.backend == nil {
		return 0
	}
	return l.backend.Now()
}

// Seed is the one that the links, the peers and chaos follow.
func (l *Lab) Seed() uint64 { return l.options.Seed }

// FixSeed puts a seed in place of the run's.
func (l *Lab) FixSeed(seed uint64) error {
	if l.backend != nil {
		return errors.New("the seed must be fixed before the first peer or wait")
	}
	l.options.Seed = seed
	return nil
}

// Settings are those of the match: the script's, under the run's seed and rules.
func (l *Lab) Settings() (game.Settings, error) { return l.complete(l.settings, l.ownSeed) }

func (l *Lab) complete(s game.Settings, ownSeed bool) (game.Settings, error) {
	var errs []error
	if !ownSeed {
		errs = append(errs, s.Set("seed", fmt.Sprint(l.options.Seed)))
	}
	for _, rule := range l.options.Rules {
		errs = append(errs, s.SetRule(rule[0], rule[1]))
	}
	return s, errors.Join(append(errs, s.Validate())...)
}

// Match changes settings and rules, each a NAME, VALUE pair.
func (l *Lab) Match(settings, rules [][2]string) error {
	if l.solo || slices.ContainsFunc(l.peers, func(p *Peer) bool { return p.hasRun }) {
		return errors.New("lab:match must come before lab:solo, lab:start and any wait with peers")
	}
	s, ownSeed := l.settings, l.ownSeed
	var errs []error
	for _, pair := range settings {
		errs, ownSeed = append(errs, s.Set(pair[0], pair[1])), ownSeed || pair[0] == "seed"
	}
	for _, pair := range rules {
		errs = append(errs, s.SetRule(pair[0], pair[1]))
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if _, err := l.complete(s, ownSeed); err != nil {
		return err
	}
	l.settings, l.ownSeed = s, ownSeed
	for _, p := range l.peers { // none has run, so each begins again as if it had been added now
		if p.process != nil {
			p.process.Kill()
			p.generation--
			errs = append(errs, p.start())
		}
	}
	return errors.Join(errs...)
}

func (l *Lab) open() (err error) {
	if l.backend == nil {
		l.backend, err = l.options.Open(l.options.Seed)
	}
	return err
}

// Started reports whether the match has been let begin.
func (l *Lab) Started() bool { return l.started }

// IsSolo reports whether the game has no network.
func (l *Lab) IsSolo() bool { return l.solo }

// Peers lists the peers in the order in which they were added.
func (l *Lab) Peers() []*Peer { return l.peers }

func (l *Lab) peerWith(id game.ID) *Peer {
	if i := slices.IndexFunc(l.peers, func(p *Peer) bool { return p.ID == id }); i >= 0 {
		return l.peers[i]
	}
	return nil
}

// running counts the peers that have a process.
func (l *Lab) running() (n int) {
	for _, p := range l.peers {
		if p.process != nil {
			n++
		}
	}
	return n
}

// expect has every election wait for all the peers that run, as --want would.
func (l *Lab) expect() {
	want := l.running()
	for _, p := range l.peers {
		if p.process != nil {
			p.process.Game().Expect(want, !l.started)
		}
	}
}

// Host gives the peer that hosts. Of several, it is the one that most peers
// follow, and then the one with the latest epoch.
func (l *Lab) Host() (*Peer, error) {
	l.glance()
	best, bestFollowers := -1, 0
	for i := range l.sights {
		host, followers := &l.sights[i], 0
		if !host.Host {
			continue
		}
		for j := range l.sights {
			if l.sights[j].Follows(host) {
				followers++
			}
		}
		if best < 0 || followers > bestFollowers || followers == bestFollowers && host.Epoch > l.sights[best].Epoch {
			best, bestFollowers = i, followers
		}
	}
	switch {
	case best >= 0:
		l.tick = l.sights[best].WorldTick
		return l.peers[best], nil
	case !l.started:
		return nil, errNotStarted
	}
	return nil, errNoHost
}

var (
	errNotStarted = errors.New("there is no match yet: call lab:start() or lab:solo() first")
	errNoHost     = errors.New("nobody hosts the match now")
)

// HostGame is the game of the peer that hosts.
func (l *Lab) HostGame() (Game, error) {
	host, err := l.Host()
	if err != nil {
		return nil, err
	}
	return host.Game()
}

// Tick is the host's. While nobody hosts, it is the last that a host had.
func (l *Lab) Tick() game.Tick {
	_, _ = l.Host()
	return l.tick
}

// Checkpoints lists those of every host so far.
func (l *Lab) Checkpoints() []game.Checkpoint { return l.checkpoints }

// secretOf gives the randomness of one process.
func secretOf(seed uint64, name string, generation int) [32]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, generation, name))
}
