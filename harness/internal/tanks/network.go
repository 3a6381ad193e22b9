package tanks

import (
	"fmt"
	"log/slog"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

// A process is one run of a game.Peer: in this goroutine or, in real time, in a process
// of its own. None of it is used after Kill, Leave or a crash.
type process interface {
	Status() game.Status
	// Input waits for the end of a freeze. It reports whether the game asks for a screenshot.
	Input(game.Input) (screenshot bool)
	Kill()
	Leave()
	Freeze(d time.Duration)
	// Thaw ends a freeze early, as soon as time passes.
	Thaw()
	Frozen() bool
	// Born is the test's time at which its clock showed 0.
	Born() time.Duration
}

// introducerName is one that no peer can have.
const introducerName = " introducer"

var broadcast = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), game.DefaultPort)

// launch starts the player's next process.
func (p *player) launch(c game.Config) (err error) {
	m := p.match
	if !c.Solo || m.lab.RealTime() { // a solo player may host or join from the menu
		if m.lab.Network.Do(func() { err = m.startIntroducer() }); err != nil {
			return err
		}
	}
	p.addr, c.Introducer = netip.AddrPortFrom(p.Host.Addr(), game.DefaultPort), m.introducer
	if !c.Solo {
		c.LAN, c.Beacon = p.addr, broadcast
	}
	if m.lab.RealTime() {
		p.remote, err = p.machine.Start(p.Peer, c, game.Network{LAN: p.addr, Beacon: broadcast, Introducer: m.introducer})
		p.process = p.remote
		return err
	}
	own := p.addr
	c.Connect = func(address string) (game.Network, error) { return m.connect(own, address) }
	p.local, err = startVirtual(p.Peer, c, p.drift)
	p.process = p.local
	return err
}

// connect is a peer's game.Config.Connect. An address is the name of another peer.
func (m *match) connect(own netip.AddrPort, address string) (game.Network, error) {
	for _, p := range m.peers {
		if p.Name == address {
			return game.Network{LAN: own, Peers: []netip.AddrPort{p.addr}}, nil
		}
	}
	if address != "" {
		return game.Network{}, fmt.Errorf("no machine is named %q", address)
	}
	err := m.startIntroducer()
	return game.Network{LAN: own, Beacon: broadcast, Introducer: m.introducer}, err
}

// startIntroducer does nothing the second time.
func (m *match) startIntroducer() error {
	if m.introducer.IsValid() {
		return nil
	}
	sim := m.lab.Network.Sim()
	host, err := sim.AddHost(netsim.HostConfig{Name: introducerName})
	if err != nil {
		return err
	}
	in := game.NewIntroducer(secretOf(m.lab.Seed, introducerName, 0), slog.New(slog.DiscardHandler))
	var socket *netsim.Socket
	var timer *netsim.Timer
	advance := func() {
		timer.Reset(in.Advance(sim.Now()))
		in.Drain(socket.Send)
	}
	socket, err = host.Listen(game.DefaultIntroducerPort, func(from netip.AddrPort, data []byte) {
		in.Receive(sim.Now(), from, data)
		in.Drain(socket.Send)
	})
	if err != nil {
		return err
	}
	m.introducer, timer = socket.Addr(), sim.NewTimer(advance)
	advance()
	return nil
}
