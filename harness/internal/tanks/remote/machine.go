package remote

import (
	"fmt"
	"net/netip"
	"reflect"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A machine is what stays of a peer from one process to the next.
type machine struct {
	backend *Backend
	name    string
	link    netsim.Link
	addr    netip.AddrPort // zero until a process has bound one
	process *Process       // or nil
	starts  int
	// past has the counts of earlier processes, and the drops that the lab ruled.
	past netsim.Stats
}

// Start runs a process for a peer. It fills in the addresses of the config.
func (b *Backend) Start(peer *rig.Peer, c game.Config) (*Process, error) {
	if b.introducer == nil { // a solo player may host or join from the menu
		if err := b.startIntroducer(); err != nil {
			return nil, err
		}
	}
	c.Introducer = b.introducer.addr
	config, err := packConfig(c)
	if err != nil {
		return nil, err
	}
	p, err := peer.Machine.(*machine).start(setup{Config: config, LogLevel: peer.LogLevel})
	if err != nil {
		return nil, err
	}
	p.config, p.crashed = c, peer.Crashed
	return p, nil
}

func (m *machine) start(s setup) (*Process, error) {
	b := m.backend
	m.starts++
	s.Port, s.Link, s.LinkSeed = m.addr.Port(), textOf(m.link), xxhash.Sum64(fmt.Append(nil, b.seed, m.starts, m.name))
	p, err := spawn(m)
	if err != nil {
		return nil, fmt.Errorf("cannot start a process for %s: %w", m.name, err)
	}
	b.unplug(m.addr)
	addr, err := open(p, s)
	if err != nil {
		p.end()
		return nil, fmt.Errorf("cannot start a process for %s: %w", m.name, err)
	}
	m.process, m.addr, b.owners[addr] = p, addr, m
	b.updateFilters()
	return p, nil
}

func (m *machine) SetLink(link netsim.Link) error {
	err := link.Validate()
	if err == nil && m.process != nil {
		_, err = setLink(m.process, textOf(link))
	}
	if err == nil {
		m.link = link
	}
	return err
}

func (m *machine) Rebind() (err error) {
	var addr netip.AddrPort
	if m.process != nil {
		if addr, err = rebind(m.process, none{}); err != nil {
			return err
		}
		m.backend.plug(m.addr)
		m.backend.owners[addr] = m
	}
	delete(m.backend.owners, m.addr)
	m.addr = addr
	return nil
}

func (m *machine) Stats() netsim.Stats {
	if m.process == nil {
		return m.past
	}
	current := m.process.linkStats() // which may add to the past
	return sum(m.past, current)
}

func sum(a, b netsim.Stats) netsim.Stats {
	addCounts(reflect.ValueOf(&a).Elem(), reflect.ValueOf(b))
	return a
}

func addCounts(to, from reflect.Value) {
	if to.Kind() != reflect.Struct {
		to.SetUint(to.Uint() + from.Uint())
		return
	}
	for i := range to.NumField() {
		addCounts(to.Field(i), from.Field(i))
	}
}
