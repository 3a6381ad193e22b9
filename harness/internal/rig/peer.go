package rig

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/netsim"
)

const (
	// MaxPeers is as many as one match holds, with seats and without.
	MaxPeers = 32
	// firstID leaves the low ids to scripts that want a peer to win a tie.
	firstID = 101
)

// PeerConfig is what a script says of a peer.
type PeerConfig struct {
	Name     string
	ID       game.ID // 0 takes the next
	Link     netsim.Link
	NAT      netsim.NAT
	LAN      string
	Bot      bool
	Witness  game.WitnessWish
	Seat     game.Seat
	Window   Window
	LogLevel slog.Level

	NATTimeout      time.Duration
	NATOutboundOnly bool
}

// Window is a screen's size in pixels, and its scale in thousandths.
type Window struct{ Width, Height, Scale int }

// A Peer is a player and its machine, through all the processes that it runs.
type Peer struct {
	PeerConfig
	lab     *Lab
	machine Machine
	process Process // nil while it is down

	generation int
	hasRun     bool // time has passed since it was added
	left       bool
	stalled    bool
	moved      bool     // its address has changed since the last look for rival hosts
	replays    []*spool // one for each process
	log        peerLog
	track      track

	lossAtElection map[game.ID]float64
}

func (p *Peer) String() string { return p.Name }

// AddPeer adds a peer, whose process starts at once.
func (l *Lab) AddPeer(c PeerConfig) (*Peer, error) {
	if l.solo {
		return nil, errors.New("a solo game has no network, so no peer can join it")
	}
	return l.add(c)
}

// Solo adds the one player of a game with no network. It is playing already.
func (l *Lab) Solo(c PeerConfig) (*Peer, error) {
	if len(l.peers) > 0 {
		return nil, fmt.Errorf("a solo game has one player, and this test has %s already", l.peers[0])
	}
	l.solo, l.started = true, true
	p, err := l.add(c)
	if err != nil {
		l.solo, l.started = false, false
	}
	return p, err
}

func (l *Lab) add(c PeerConfig) (*Peer, error) {
	for id := game.ID(firstID + len(l.peers)); c.ID == 0; id++ {
		if l.peerWith(id) == nil {
			c.ID = id
		}
	}
	switch other := l.peerWith(c.ID); {
	case len(l.peers) == MaxPeers:
		return nil, fmt.Errorf("a test may have %d peers at most", MaxPeers)
	case other != nil:
		return nil, fmt.Errorf("the id %d is %s's already", uint64(c.ID), other)
	case c.Seat >= 0 && slices.ContainsFunc(l.peers, func(p *Peer) bool { return p.Seat == c.Seat && !p.left }):
		return nil, fmt.Errorf("another peer has asked for seat %d already", c.Seat)
	case slices.ContainsFunc(l.peers, func(p *Peer) bool { return p.Name == c.Name }):
		return nil, fmt.Errorf("there is a peer named %q already", c.Name)
	}
	p := &Peer{PeerConfig: c, lab: l}
	p.log = peerLog{peer: p}
	config, err := p.config()
	if err = cmp.Or(err, config.Validate(), game.CheckSize(c.Window.Width, c.Window.Height, c.Window.Scale), l.open()); err != nil {
		return nil, err
	}
	if p.machine, err = l.backend.AddMachine(netsim.HostConfig{Name: c.Name, Link: c.Link, NAT: c.NAT, LAN: c.LAN, NATTimeout: c.NATTimeout, NATOutboundOnly: c.NATOutboundOnly}); err != nil {
		return nil, err
	}
	l.peers, l.sights = append(l.peers, p), append(l.sights, checks.Sight{Name: c.Name, ID: c.ID})
	p.remember(fmt.Sprint("added with the window ", c.Window))
	return p, p.start()
}

func (p *Peer) config() (game.Config, error) {
	l := p.lab
	settings, err := l.Settings()
	if err == nil && int(p.Seat) >= settings.Seats() {
		err = fmt.Errorf("this match has no seat %d: its seats are 0 to %d", p.Seat, settings.Seats()-1)
	}
	return game.Config{
		Name: p.Name, Identity: game.Identity{ID: p.ID, Key: sha256.Sum256([]byte(p.ID.String()))}, Secret: secretOf(l.Seed(), p.Name, p.generation),
		Settings: settings, Solo: l.solo, Seat: p.Seat, Bot: p.Bot, Witness: p.Witness,
		Want: MaxPeers, Lab: true, Log: &p.log, Watch: l.watchOf(p),
	}, err
}

func (p *Peer) start() error {
	c, err := p.config()
	if err != nil {
		return err
	}
	replay := new(spool)
	c.Record = replay
	if p.process, err = p.machine.Start(c, p.crash); err != nil {
		return err
	}
	p.generation, p.replays, p.left, p.stalled = p.generation+1, append(p.replays, replay), false, false
	p.lab.expect()
	p.process.Input(game.Input{Kind: game.Resize, Width: p.Window.Width, Height: p.Window.Height, Scale: p.Window.Scale})
	p.lab.glance()
	return nil
}

func (p *Peer) crash(cause string) {
	p.process = nil
	p.lab.report(checks.Panic, p.ID, cause)
}

// Down reports whether the peer has no process.
func (p *Peer) Down() bool { return p.process == nil }

// Left reports whether it is down because it chose to leave.
func (p *Peer) Left() bool { return p.left }

// Frozen reports whether its process stands still.
func (p *Peer) Frozen() bool { return p.process != nil && p.process.Frozen() }

// Stalled reports whether it drops its events.
func (p *Peer) Stalled() bool { return p.process != nil && p.stalled }

func (p *Peer) mustRun() error {
	if p.process == nil {
		return fmt.Errorf("%s is down; restart it first", p)
	}
	return nil
}

// Game is the peer's game, unless it is down.
func (p *Peer) Game() (Game, error) {
	if err := p.mustRun(); err != nil {
		return nil, err
	}
	return p.process.Game(), nil
}

// Down is the phase of a peer with no process.
const Down game.Phase = "down"

// Status says where the peer is.
func (p *Peer) Status() game.Status {
	if p.process == nil {
		return game.Status{Phase: Down, Seat: game.NoSeat}
	}
	return p.process.Game().Status()
}

// LinkStats is what its link has carried and dropped.
func (p *Peer) LinkStats() netsim.Stats { return p.machine.Stats() }

// Kill ends the process with no word to anyone.
func (p *Peer) Kill() error { return p.end("killed", Process.Kill) }

// Leave ends the process politely.
func (p *Peer) Leave() error {
	if p.Frozen() {
		return fmt.Errorf("%s is frozen, so it cannot say goodbye; wait, or kill it", p)
	}
	err := p.end("left", Process.Leave)
	p.left = p.left || err == nil
	return err
}

func (p *Peer) end(how string, end func(Process)) error {
	if err := p.mustRun(); err != nil {
		return err
	}
	if p.lab.Tick(); p.Status().Staged > 0 {
		p.fault("staging is lost with this host")
		p.lab.options.Recorder.Note("The host " + p.Name + " went before its next tick, so the staging since its last is lost.")
	}
	end(p.process)
	p.process = nil
	p.fault(how)
	p.lab.expect()
	p.lab.glance()
	return nil
}

// Restart runs a new process with the same identity, in place of any that runs.
func (p *Peer) Restart() error {
	if p.process != nil {
		if err := p.Kill(); err != nil {
			return err
		}
	}
	p.fault("restarted")
	return p.start()
}

// Freeze stops the process for a time.
func (p *Peer) Freeze(d time.Duration) error {
	if err := p.mustRun(); err != nil {
		return err
	}
	p.fault(fmt.Sprintf("frozen for %v", d))
	defer p.lab.glance()
	return p.process.Freeze(d)
}

func (p *Peer) remember(what string) { p.lab.Remember(p.Name + ": " + what) }

// fault puts something that was done to the peer in the digest, on its lane and in its log.
func (p *Peer) fault(text string) {
	p.remember(text)
	p.announce(text)
}

func (p *Peer) announce(text string) {
	p.mark(report.FaultMark, text)
	p.log.add(slog.LevelInfo, "[lab] "+text)
}
