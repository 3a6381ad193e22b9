package match

import (
	"crypto/ed25519"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/desync"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A table is a host and its clients, with no lobby and no network between them.
// Mail arrives within the tick. Any finding fails the test.
type table struct {
	*testing.T
	now   time.Duration
	host  *Host
	peers []*peer
	mail  []letter
	// lose, if set, says which datagrams are lost.
	lose func(from *peer, body wire.Body) bool
	// applied has the numbers of the orders that a host has applied.
	applied []int32
}

type peer struct {
	*Player
	client *Client // nil on the host
	log    strings.Builder
}

type letter struct {
	from *peer
	to   wire.Session
	body wire.Body
}

func (t *table) Found(f Finding)                                { t.Errorf("a finding: %s", f.Message) }
func (*table) Bundle(*desync.Bundle)                            {}
func (*table) Checkpoint(sim.Tick, sim.Hashes)                  {}
func (t *table) Applied(_ wire.PeerID, _ wire.Token, nth int32) { t.applied = append(t.applied, nth) }
func (t *table) StagingRefused(why string)                      { t.Error(why) }

// newTable starts a match that ann hosts. bob is its witness, and cat a plain client.
func newTable(test *testing.T) (t *table, ann, bob, cat *peer) {
	t = &table{T: test}
	ann, bob, cat = t.add("ann"), t.add("bob"), t.add("cat")
	settings := sim.DefaultSettings()
	settings.Seats, settings.Map, settings.Staging = 3, sim.MapFlat, true
	var candidates []lobby.Candidate
	for _, p := range t.peers {
		candidates = append(candidates, lobby.Candidate{Who: p.env.Self, Wish: lobby.AnySeat})
	}
	t.host = NewHost(0, ann.env, ann.Player, settings, candidates, []int{0, 1, 2})
	t.join(bob)
	t.join(cat)
	t.wait(time.Second)
	return t, ann, bob, cat
}

func (t *table) add(name string) *peer {
	p, number := new(peer), byte(len(t.peers)+1)
	log := slog.New(slog.NewTextHandler(&p.log, nil))
	seed := [ed25519.SeedSize]byte{number}
	p.Player = NewPlayer(&Env{
		Self: lobby.Who{Session: wire.Session(number), ID: wire.PeerID(number), Name: name},
		Key:  ed25519.NewKeyFromSeed(seed[:]), Secret: &wire.Secret{number}, Wish: lobby.AnySeat, Build: sim.ThisBuild(),
		CheckEvery: sim.TicksPerSecond, Keep: 10 * sim.TicksPerSecond, Audit: true,
		Log: log, LateLog: log, Stats: new(wire.Stats), Observer: t,
		Send: func(r wire.Route, body wire.Body) { t.mail = append(t.mail, letter{p, r.Target(), slices.Clone(body)}) },
	}, false)
	t.peers = append(t.peers, p)
	return p
}

func (t *table) join(p *peer) {
	p.client = NewClient(t.now, p.env, p.Player, lobby.Offer{Claim: t.host.Claim(t.now), Route: wire.Direct(t.host.env.Self.Session)})
}

func (t *table) wait(d time.Duration) {
	for end := t.now + d; t.now < end; {
		t.now += sim.TickTime
		t.host.Advance(t.now)
		for _, p := range t.peers {
			if p.client != nil {
				p.client.Poll(t.now)
			}
		}
		for ; len(t.mail) > 0; t.mail = t.mail[1:] {
			if l := t.mail[0]; t.lose == nil || !t.lose(l.from, l.body) {
				t.deliver(l)
			}
		}
	}
}

func (t *table) deliver(l letter) {
	mail, to := lobby.Mail{Back: wire.Direct(l.from.env.Self.Session), Body: l.body}, t.peers[l.to-1]
	var err error
	if to.client != nil {
		err = to.client.Receive(t.now, mail)
	} else if to.env == t.host.env {
		err = t.host.Receive(t.now, mail)
	}
	if err != nil {
		t.Errorf("%s refused a datagram: %v", to.env.Self.Name, err)
	}
}

func holds(body wire.Body, kind wire.Kind) bool {
	return slices.ContainsFunc(slices.Collect(body.Messages()), func(m wire.Message) bool { return m.Kind == kind })
}

// loseAll loses each datagram of a peer that holds a kind of message, and counts them.
func (t *table) loseAll(sender *peer, kind wire.Kind) (lost *int) {
	lost = new(int)
	t.lose = func(from *peer, body wire.Body) bool {
		if from != sender || !holds(body, kind) {
			return false
		}
		*lost++
		return true
	}
	return lost
}

func (t *table) expectLogged(p *peer, text string) {
	t.Helper()
	if !strings.Contains(p.log.String(), text) {
		t.Errorf("%s did not log %q:\n%s", p.env.Self.Name, text, &p.log)
	}
}
