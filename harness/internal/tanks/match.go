package tanks

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
)

// A match is the tank game of one test. It implements calls.Game.
type match struct {
	lab        *calls.Session
	introducer netip.AddrPort // zero until a peer needs it
	settings   game.Settings
	ownSeed    bool // the match has a seed of its own
	started    bool
	solo       bool
	peers      []*player
	drops      []*drop
	backups    []game.ID // that the script has named

	// What Observe last saw.
	sights []checks.Sight // of each peer
	host   *player        // or nil
	tick   game.Tick      // the latest that a host had

	refused     error // the first staging that the world refused
	checkpoints []game.Checkpoint
	chronicle   chronicle
	fields      golden.FieldLog
	election    game.Election
	bundles     int
	lastTick    game.Tick // of the test, once it is over

	checkAt  time.Duration
	orders   checks.Orders
	ghosts   *checks.Ghosts
	hosts    checks.Hosts
	progress checks.Progress
	// These excuse some findings: the latest staging, and any tampering.
	stagedAt time.Duration
	tampered bool
}

func newMatch(l *calls.Session) *match {
	return &match{lab: l, settings: game.DefaultSettings()}
}

// inForce gives the settings of the match: the script's, under the run's seed and rules.
func (m *match) inForce() (game.Settings, error) { return m.complete(m.settings, m.ownSeed) }

func (m *match) complete(s game.Settings, ownSeed bool) (game.Settings, error) {
	var errs []error
	if !ownSeed {
		errs = append(errs, s.Set("seed", fmt.Sprint(m.lab.Seed)))
	}
	for _, rule := range m.lab.Overrides {
		errs = append(errs, s.SetRule(rule.Name, rule.Value))
	}
	return s, errors.Join(append(errs, s.Validate())...)
}

// change changes settings and rules, each a NAME, VALUE pair.
func (m *match) change(settings, rules [][2]string) error {
	if m.solo || slices.ContainsFunc(m.peers, func(p *player) bool { return p.HasRun() }) {
		return errors.New("lab:match must come before lab:solo, lab:start and any wait with peers")
	}
	s, ownSeed := m.settings, m.ownSeed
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
	if _, err := m.complete(s, ownSeed); err != nil {
		return err
	}
	m.settings, m.ownSeed = s, ownSeed
	for _, p := range m.peers { // none has run, so each begins again as if it had been added now
		errs = append(errs, p.StartOver())
	}
	return errors.Join(errs...)
}

func (m *match) peerWith(id game.ID) *player {
	if i := slices.IndexFunc(m.peers, func(p *player) bool { return p.id == id }); i >= 0 {
		return m.peers[i]
	}
	return nil
}

// running counts the peers that have a process.
func (m *match) running() (n int) {
	for _, p := range m.peers {
		if !p.Down() {
			n++
		}
	}
	return n
}

var (
	errNotStarted = errors.New("there is no match yet: call lab:start() or lab:solo() first")
	errNoHost     = errors.New("nobody hosts the match now")
)

// needHost gives the peer that hosts, or says why there is none.
func (m *match) needHost() (*player, error) {
	switch {
	case m.host != nil:
		return m.host, nil
	case !m.started:
		return nil, errNotStarted
	}
	return nil, errNoHost
}

// Tick is the host's. While nobody hosts, it is the last that a host had.
func (m *match) Tick() result.Tick { return result.Tick(m.tick) }

// AppendDigest adds every checkpoint, and the last world, which a solo game that
// ends between two checkpoints shows nowhere else.
func (m *match) AppendDigest(data []byte) []byte {
	for _, c := range m.checkpoints {
		data = binary.LittleEndian.AppendUint64(data, c.Hash)
	}
	if m.host != nil {
		last, _ := hashOf(m.host) // a host has a world
		data = binary.LittleEndian.AppendUint64(data, last.Hash)
	}
	return data
}
