package tanks

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
	"github.com/treadlab/treadlab/harness/internal/tanks/remote"
)

const (
	// firstID leaves the low ids to scripts that want a peer to win a tie.
	firstID = 101
	// maxPeers is as many as the game's lobby holds.
	maxPeers = 32
	// down is the phase of a peer with no process.
	down game.Phase = "down"
)

var defaultWindow = rig.Window{Width: game.DefaultWidth, Height: game.DefaultHeight}

// A player is the tank game's side of a peer.
type player struct {
	*rig.Peer
	match    *match
	machine  remote.Machine // in real time
	id       game.ID
	seat     game.Seat
	team     string
	bot      bool
	tutorial bool
	witness  game.WitnessWish
	drift    int64 // of its machine's clock, in parts per million

	// These are of its latest process.
	process process
	// One of these is the process.
	local                *virtualProcess
	remote               *remote.Process
	addr                 netip.AddrPort
	expects              expectation
	stalled, everStalled bool
	inspection           inspection
	snapshots            snapshotCount

	replays        []*spool   // one for each process
	cursor         game.Input // its last move
	deaths         int        // as the timeline has them
	rebindsChecked int
	lossAtElection map[game.ID]float64
}

func (p *player) sight() *checks.Sight { return &p.match.sights[p.Index] }

// add adds a peer from the options of lab:peer or lab:solo.
func (m *match) add(c rig.PeerConfig, options script.Value, witness game.WitnessWish) (*rig.Peer, error) {
	p := &player{Peer: &rig.Peer{PeerConfig: c}, match: m, witness: witness,
		id: game.ID(options.Get("id").Int()), bot: options.Get("pilot").String() == "bot", seat: game.AnySeat,
		team: options.Get("team").String(), tutorial: m.solo && options.Get("tutorial").Bool()}
	if seat, ok := script.As[int](options.Get("seat")); ok {
		p.seat = game.Seat(seat)
	} else if !options.Get("seat").IsNil() {
		p.seat = game.NoSeat
	}
	for id := game.ID(firstID + len(m.peers)); p.id == 0; id++ {
		if m.peerWith(id) == nil {
			p.id = id
		}
	}
	switch other := m.peerWith(p.id); {
	case len(m.peers) == maxPeers:
		return nil, fmt.Errorf("a test of tanks may have %d peers at most", maxPeers)
	case other != nil:
		return nil, fmt.Errorf("the id %d is %s's already", uint64(p.id), other)
	case p.seat >= 0 && slices.ContainsFunc(m.peers, func(o *player) bool { return o.seat == p.seat && !o.Left() }):
		return nil, fmt.Errorf("another peer has asked for seat %d already", p.seat)
	}
	config, err := p.config()
	if err = cmp.Or(err, config.Validate(), checkWindow(c.Window)); err != nil {
		return nil, err
	}
	return m.lab.AddPeer(c, p)
}

func (p *player) config() (game.Config, error) {
	m := p.match
	settings, err := m.inForce()
	if err == nil && int(p.seat) >= settings.Seats() {
		err = fmt.Errorf("this match has no seat %d: its seats are 0 to %d", p.seat, settings.Seats()-1)
	}
	return game.Config{
		Name: p.Name, Identity: game.Identity{ID: p.id, Key: sha256.Sum256([]byte(p.id.String()))}, Secret: secretOf(m.lab.Seed, p.Name, p.Generation),
		Settings: settings, Solo: m.solo, Seat: p.seat, Team: p.team, Tutorial: p.tutorial && m.solo, Bot: p.bot, Witness: p.witness, Backups: m.backups,
		Want: maxPeers, Lab: true, Log: rig.NewLogHandler(p.LogLevel, p.log), Watch: m.callbacks(p),
	}, err
}

// log leaves a refused order as its player reads it, since it may go into a failure's message.
func (p *player) log(level slog.Level, text string) {
	if strings.HasPrefix(text, "refused: ") {
		text, _, _ = strings.Cut(text, " match=")
	}
	p.Log(level, text)
}

// secretOf gives the randomness of one process.
func secretOf(seed uint64, name string, generation int) [32]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%d %d %s", seed, generation, name))
}

// Start implements rig.Player.
func (p *player) Start(peer *rig.Peer) (rig.Process, error) {
	m := p.match
	if p.Peer != peer {
		p.Peer, m.peers, m.sights = peer, append(m.peers, p), append(m.sights, checks.Sight{Name: p.Name, ID: p.id})
	}
	c, err := p.config()
	replay := new(spool)
	if c.Record = replay; err == nil {
		err = p.launch(c)
	}
	if err != nil {
		return rig.Process{}, err
	}
	p.replays, p.expects, p.stalled, p.everStalled = append(p.replays, replay), expectation{}, false, false
	p.process.Input(resized(p.Window))
	r := running{p}
	return rig.Process{Life: r, Controls: r, Screen: r, Text: r, FrameWith: r.FrameWith, RTT: r.RTT, State: r.State}, nil
}
