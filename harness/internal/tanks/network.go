package tanks

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/harness/internal/script"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/tanks/remote"
	"github.com/treadlab/treadlab/netsim"
)

// A network runs the game's processes: in this goroutine, or under --real each in its own process.
type network interface {
	// open comes before a peer is added.
	open()
	start(*rig.Peer, game.Config) (process, error)
	// setFilter has keep decide on each datagram.
	setFilter(keep func(from, to rig.Machine, datagram []byte) bool)
}

// A process is one run of a game.Peer. None of it is used after Kill, Leave or a crash.
type process interface {
	Status() game.Status
	// Input waits for the end of a freeze. It reports whether the game asks for a screenshot.
	Input(game.Input) (screenshot bool)
	Kill()
	Leave()
	Freeze(d time.Duration) error
	// Thaw ends a freeze early, as soon as time passes.
	Thaw()
	Frozen() bool
}

type realNetwork struct {
	lab     *rig.Lab
	backend *remote.Backend
}

func (n *realNetwork) open() {
	if n.backend == nil {
		n.backend = remote.Open(n.lab.Context(), n.lab.Seed, n.lab.Now())
		n.lab.Network.Use(n.backend)
	}
}

func (n *realNetwork) start(p *rig.Peer, c game.Config) (process, error) {
	if n.lab.PCAP || n.lab.Show {
		return nil, script.Skip("tanks under --real cannot go with --pcap or --show")
	}
	return n.backend.Start(p, c)
}

func (n *realNetwork) setFilter(keep func(from, to rig.Machine, datagram []byte) bool) {
	n.open()
	n.backend.SetFilter(keep)
}

// introducerName is one that no peer can have.
const introducerName = " introducer"

type virtualNetwork struct {
	lab        *rig.Lab
	introducer netip.AddrPort            // zero until a peer needs it
	addresses  map[string]netip.AddrPort // of each peer, by its name
}

var broadcast = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), game.DefaultPort)

// connect is a peer's game.Config.Connect. An address is the name of another peer.
func (n *virtualNetwork) connect(own netip.AddrPort, address string) (game.Network, error) {
	network := game.Network{LAN: own, Beacon: broadcast}
	if addr, ok := n.addresses[address]; ok {
		network.Peers, network.Beacon = []netip.AddrPort{addr}, netip.AddrPort{}
		return network, nil
	} else if address != "" {
		return network, fmt.Errorf("no machine is named %q", address)
	}
	err := n.startIntroducer()
	network.Introducer = n.introducer
	return network, err
}

func (*virtualNetwork) open() {}

func (n *virtualNetwork) setFilter(keep func(from, to rig.Machine, datagram []byte) bool) {
	n.lab.Network.Virtual().SetFilter(func(from, to *netsim.Host, datagram []byte) bool {
		return keep(rig.VirtualMachine{Host: from}, rig.VirtualMachine{Host: to}, datagram)
	})
}

// startIntroducer does nothing the second time.
func (n *virtualNetwork) startIntroducer() error {
	if n.introducer.IsValid() {
		return nil
	}
	v := n.lab.Network.Virtual()
	host, err := v.AddHost(netsim.HostConfig{Name: introducerName})
	if err != nil {
		return err
	}
	in := game.NewIntroducer(secretOf(n.lab.Seed, introducerName, 0), nil)
	var socket *netsim.Socket
	var timer *netsim.Timer
	advance := func() {
		timer.Reset(in.Advance(v.Now()))
		in.Drain(socket.Send)
	}
	socket, err = host.Listen(game.DefaultIntroducerPort, func(from netip.AddrPort, data []byte) {
		in.Receive(v.Now(), from, data)
		in.Drain(socket.Send)
	})
	if err != nil {
		return err
	}
	n.introducer, timer = socket.Addr(), v.NewTimer(advance)
	advance()
	return nil
}

func (n *virtualNetwork) start(peer *rig.Peer, c game.Config) (process, error) {
	v := n.lab.Network.Virtual()
	if !c.Solo {
		if err := n.startIntroducer(); err != nil {
			return nil, err
		}
	}
	c.Virtual = true
	p := &virtualProcess{clock: v, born: v.Now(), since: v.Now(), crashed: peer.Crashed}
	var err error
	if p.socket, err = peer.Machine.(rig.VirtualMachine).Listen(game.DefaultPort, p.receive); err != nil {
		return nil, err
	}
	n.addresses[peer.Name] = p.socket.Addr()
	c.Connect = func(address string) (game.Network, error) { return n.connect(p.socket.Addr(), address) }
	if !c.Solo {
		c.LAN, c.Introducer, c.Beacon = p.socket.Addr(), n.introducer, broadcast
	}
	if p.peer, err = game.NewPeer(c); err != nil {
		p.socket.Close()
		return nil, err
	}
	p.send, p.timer = p.socket.Send, v.NewTimer(p.wake)
	p.timer.Reset(p.born)
	return p, nil
}
