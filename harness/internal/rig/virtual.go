package rig

import (
	"io"
	"net/netip"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

// introducerName is one that no peer can have.
const introducerName = " introducer"

// virtual is the backend that runs every peer in this goroutine, on netsim.
type virtual struct {
	*netsim.Network
	seed       uint64
	introducer netip.AddrPort // zero until a peer needs it
	machines   map[*netsim.Host]Machine
}

// Virtual opens the virtual backend. If capture is not nil, it gets a pcap file.
func Virtual(seed uint64, capture io.Writer) Backend {
	v := &virtual{Network: netsim.New(seed), seed: seed, machines: map[*netsim.Host]Machine{}}
	if capture != nil {
		v.Capture(capture)
	}
	return v
}

func (v *virtual) AddMachine(c netsim.HostConfig) (Machine, error) {
	host, err := v.AddHost(c)
	if err != nil {
		return nil, err
	}
	v.machines[host] = &machine{host, v}
	return v.machines[host], nil
}

func (v *virtual) Cut(from, to Machine) error {
	v.Network.Cut(from.(*machine).Host, to.(*machine).Host)
	return nil
}

func (v *virtual) SetFilter(keep func(from, to Machine, datagram []byte) bool) error {
	v.Network.SetFilter(func(from, to *netsim.Host, datagram []byte) bool {
		return keep(v.machines[from], v.machines[to], datagram)
	})
	return nil
}

func (v *virtual) startIntroducer() error {
	host, err := v.AddHost(netsim.HostConfig{Name: introducerName})
	if err != nil {
		return err
	}
	in := game.NewIntroducer(secretOf(v.seed, introducerName, 0), nil)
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
	v.introducer, timer = socket.Addr(), v.NewTimer(advance)
	advance()
	return nil
}

type machine struct {
	*netsim.Host
	net *virtual
}

func (m *machine) Rebind() error {
	m.Host.Rebind()
	return nil
}

func (m *machine) Start(c game.Config, crashed func(string)) (Process, error) {
	v := m.net
	if !c.Solo && !v.introducer.IsValid() {
		if err := v.startIntroducer(); err != nil {
			return nil, err
		}
	}
	p := &process{clock: v.Network, born: v.Now(), crashed: crashed}
	var err error
	if p.socket, err = m.Listen(game.DefaultPort, p.receive); err != nil {
		return nil, err
	}
	if !c.Solo {
		c.LAN, c.Introducer = p.socket.Addr(), v.introducer
		c.Beacon = netip.AddrPortFrom(netip.AddrFrom4([4]byte{255, 255, 255, 255}), game.DefaultPort)
	}
	if p.peer, err = game.NewPeer(c); err != nil {
		p.socket.Close()
		return nil, err
	}
	p.send, p.timer = p.socket.Send, v.NewTimer(p.wake)
	p.timer.Reset(p.born)
	return p, nil
}
