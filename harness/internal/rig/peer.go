package rig

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/netsim"
)

// MaxPeers is as many as one test may have.
const MaxPeers = 256

// PeerConfig is what a script says of any peer.
type PeerConfig struct {
	netsim.HostConfig
	Window   Window
	LogLevel slog.Level
}

// Window is a screen's size in pixels, and its scale in thousandths.
type Window struct{ Width, Height, Scale int }

// A Peer is a player and its machine, through all the processes that it runs.
type Peer struct {
	PeerConfig
	Lab *Lab
	// Index is its place in Peers.
	Index int
	Host  *netsim.Host
	// Machine is nil unless its driver has set one.
	Machine Machine
	// Computer is nil unless its driver can give it the faults of one.
	Computer Computer
	// Plots are its game's own, for the report.
	Plots []result.Series
	// Generation counts its earlier processes, and Rebinds its earlier addresses.
	Generation, Rebinds int

	player   Player
	process  *Process // nil while it is down
	lookedUp bool
	hasRun   bool
	left     bool
	// failure is the kind of finding with which its latest process has ended or broken down, if it has.
	failure result.FindingKind
	log     peerLog
	track   track
	// seen is of its latest process.
	seen glance
}

func (p *Peer) String() string { return p.Name }

// AddPeer adds a peer, whose process starts at once.
func (l *Lab) AddPeer(c PeerConfig, player Player) (_ *Peer, err error) {
	switch {
	case len(l.peers) == MaxPeers:
		return nil, fmt.Errorf("a test may have %d peers at most", MaxPeers)
	case l.peerNamed(c.Name) != nil:
		return nil, fmt.Errorf("there is a peer named %q already", c.Name)
	}
	p := &Peer{PeerConfig: c, Lab: l, Index: len(l.peers), player: player, track: track{lane: result.Lane{Peer: c.Name}}}
	l.Network.Do(func() {
		if p.Host, err = l.Network.sim.AddHost(c.HostConfig); err == nil {
			l.peers = append(l.peers, p)
		}
		if p.Index == 0 && l.HasTrail() {
			l.Network.sim.SetFilter(l.trailPacket)
		}
	})
	if err != nil {
		return nil, err
	}
	p.Remember(fmt.Sprint("added with the window ", c.Window))
	return p, p.start()
}

func (l *Lab) peerNamed(name string) *Peer {
	if i := slices.IndexFunc(l.peers, func(p *Peer) bool { return p.Name == name }); i >= 0 {
		return l.peers[i]
	}
	return nil
}

func (p *Peer) start() error {
	process, err := p.player.Start(p)
	if err != nil {
		return err
	}
	p.process, p.left, p.failure, p.seen = &process, false, "", glance{}
	p.Lab.observe()
	return nil
}

// HasRun reports whether time has passed since the peer was added.
func (p *Peer) HasRun() bool { return p.hasRun }

// StartOver replaces a process that has not run, as if the peer had been added now.
func (p *Peer) StartOver() error {
	if p.process == nil {
		return nil
	}
	p.process.Kill()
	p.process = nil
	return p.start()
}

// Exited says that the process has ended, and that this is no panic. It counts as having left.
func (p *Peer) Exited() { p.process, p.left = nil, true }

// Crashed says that the process has ended, and should not have.
func (p *Peer) Crashed(message string) { p.Died(result.Finding{Kind: Panic, Message: message}) }

// Panicked says that the game within a process has broken down, which may yet run on.
func (p *Peer) Panicked(why error) { p.Failed(result.Finding{Kind: Panic, Message: why.Error()}) }

// Died is Crashed for any kind of finding.
func (p *Peer) Died(f result.Finding) {
	p.process = nil
	if !p.Lab.over {
		p.Failed(f)
	}
}

// Failed files a finding after which the process is of no more use, so that nothing waits for it.
func (p *Peer) Failed(f result.Finding) {
	f.Peer, f.Tick, p.failure = p.Name, p.Lab.Game.Tick(), f.Kind
	p.Lab.Findings.Add(f)
}

// Down reports whether the peer has no process.
func (p *Peer) Down() bool { return p.process == nil }

// Frozen reports whether its process stands still.
func (p *Peer) Frozen() bool { return p.process != nil && p.process.Frozen() }

// Left reports whether it was asked to leave, and has not been restarted.
func (p *Peer) Left() bool { return p.left }

// Process is the peer's process, unless it is down.
func (p *Peer) Process() (*Process, error) {
	if p.process == nil {
		return nil, fmt.Errorf("%s is down; restart it first", p)
	}
	return p.process, nil
}

// Status is that of its process, unless it is down or frozen.
func (p *Peer) Status() Status {
	switch {
	case p.Down():
		return Status{Phase: "down", Label: "down", Trouble: true}
	case p.Frozen():
		return Status{Phase: "frozen", Label: "frozen", Trouble: true}
	}
	return p.process.Status()
}

// Remember adds something that is done to the peer to the digest.
func (p *Peer) Remember(what string) { p.Lab.Remember(p.Name + ": " + what) }

// Fault puts something that was done to the peer in the digest, on its lane and in its log.
func (p *Peer) Fault(text string) {
	p.Remember(text)
	p.announce(text)
}

func (p *Peer) announce(text string) {
	p.Lab.FaultAt = p.Lab.Now()
	p.Mark(result.FaultMark, text)
	p.Log(slog.LevelInfo, "[lab] "+text)
}

// Stats is what its link has carried and dropped.
func (p *Peer) Stats() (stats netsim.Stats) {
	p.Lab.Network.Do(func() {
		if stats = p.Host.Stats(); p.Machine != nil {
			p.Machine.AddDrops(&stats)
		}
	})
	return stats
}

// IsServer reports whether others have looked up an address that is the peer's own, and not its router's.
func (p *Peer) IsServer() (is bool) {
	p.Lab.Network.Do(func() { is = p.lookedUp && p.Host.Addr() == p.Host.PublicAddr() })
	return is
}
