package rig

import (
	"fmt"
	"log/slog"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

// MaxPeers is as many as one test may have.
const MaxPeers = 32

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
	Lab     *Lab
	Player  Player
	Machine Machine
	// Generation counts its earlier processes, and Rebinds its earlier addresses.
	Generation, Rebinds int

	process Process // nil while it is down
	hasRun  bool
	left    bool
	// failure is the kind of finding with which its latest process has ended or broken down, if it has.
	failure report.FindingKind
	log     peerLog
	track   track
}

func (p *Peer) String() string { return p.Name }

// AddPeer adds a peer, whose process starts at once.
func (l *Lab) AddPeer(c PeerConfig, player Player) (*Peer, error) {
	switch {
	case len(l.peers) == MaxPeers:
		return nil, fmt.Errorf("a test may have %d peers at most", MaxPeers)
	case l.peerNamed(c.Name) != nil:
		return nil, fmt.Errorf("there is a peer named %q already", c.Name)
	}
	machine, err := l.Network.Backend().AddMachine(c.HostConfig)
	if err != nil {
		return nil, err
	}
	p := &Peer{PeerConfig: c, Lab: l, Player: player, Machine: machine, track: track{lane: report.Lane{Peer: c.Name}}}
	l.peers = append(l.peers, p)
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
	process, err := p.Player.Start(p)
	if err != nil {
		return err
	}
	p.process, p.left, p.failure = process, false, ""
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
func (p *Peer) Crashed(message string) { p.Died(report.Finding{Kind: Panic, Message: message}) }

// Died is Crashed for any kind of finding.
func (p *Peer) Died(f report.Finding) {
	p.process = nil
	if !p.Lab.over {
		p.Failed(f)
	}
}

// Failed files a finding after which the process is of no more use, so that nothing waits for it.
func (p *Peer) Failed(f report.Finding) {
	f.Peer, f.Tick, p.failure = p.Name, p.Lab.game.Tick(), f.Kind
	p.Lab.Findings.Add(f)
}

// Down reports whether the peer has no process.
func (p *Peer) Down() bool { return p.process == nil }

// Frozen reports whether its process stands still.
func (p *Peer) Frozen() bool { return p.process != nil && p.process.Frozen() }

// Left reports whether it was asked to leave, and has not been restarted.
func (p *Peer) Left() bool { return p.left }

// Process is the peer's process, unless it is down.
func (p *Peer) Process() (Process, error) {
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
	p.Mark(report.FaultMark, text)
	p.Log(slog.LevelInfo, "[lab] "+text)
}

var peerCalls = calls{
	{
		Name: "name", Doc: "The name that it was added with.", Returns: returns(script.String, ""),
		Do: func(p *Peer, _ *script.Call) (any, error) { return p.Name, nil },
	},
	{
		Name: "link_stats", Doc: "What its link has carried each way, and dropped by cause, in the whole test.",
		Returns: returns(script.Record("LinkStats", "What a link has done.", req("up", carriedType, "With what the peer sent."), req("down", carriedType, "")), ""),
		Do: func(p *Peer, _ *script.Call) (any, error) {
			stats := p.Machine.Stats()
			return script.Table{"up", carriedOf(stats.Up), "down", carriedOf(stats.Down)}, nil
		},
	},
	{
		Name: "log", Doc: "The log of all its processes. Each line starts with the virtual time and the level.", Returns: returns(script.String, ""),
		Do: func(p *Peer, _ *script.Call) (any, error) { return p.log.String(), nil },
	},
}
