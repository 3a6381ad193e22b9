//go:build linux

package realtime

import (
	"errors"
	"net"
	"net/netip"
	"os"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/rig/wallclock"
	"github.com/treadlab/treadlab/netsim"
)

// Machine is a netsim host's namespaces. They outlast its processes, so Linux
// goes on answering for one that was killed, as it would on a real machine.
type Machine struct {
	peer     *rig.Peer
	clock    *wallclock.Clock
	host     *netsim.Host
	keeper   *keeper
	wire     *os.File // the far end of its veth pair
	hardware net.HardwareAddr
	names    net.PacketConn
	process  *Process // the latest, or nil

	// The clock's mutex guards these.
	addr    netip.Addr // of its interface
	frame   []byte
	unsent  uint64 // packets that overflowed wire, or were neither UDP nor TCP
	unheard uint64 // packets that wire would not take
}

// NewMachine makes the namespaces of a peer of a test in real time. They end with the test.
// The layout is given its name.
func NewMachine(peer *rig.Peer, layout namespaces.Layout) (*Machine, error) {
	k, err := startKeeper()
	if err != nil {
		return nil, err
	}
	m := &Machine{peer: peer, clock: peer.Lab.Network.Wall(), host: peer.Host, keeper: k}
	if err := m.setUp(layout); err != nil {
		m.Close()
		return nil, err
	}
	go m.carry()
	go serveNames(m.names, peer.Lab.Network.Lookup)
	peer.Machine = m
	return m, nil
}

func (m *Machine) setUp(layout namespaces.Layout) error {
	layout.Name = m.host.Name()
	answer, files, err := m.keeper.ask(request{SetUp: &layout})
	if errors.Is(err, errKeeperGone) {
		return err
	}
	if err != nil {
		return namespaces.Denied(err)
	}
	m.wire = files[0]
	defer closeAll(files[1:])
	if m.names, err = net.FilePacketConn(files[1]); err != nil {
		return err
	}
	m.hardware = answer.Hardware
	if err := m.takeAddress(); err != nil {
		return err
	}
	m.clock.Do(func() {
		m.host.Attach(m)
		m.host.ReceiveSegments(m.receiveSegment)
	})
	return nil
}

// takeAddress gives the interface the host's present address. A rebind can change
// that, but under a running process the lab translates, so that its sockets go on working.
func (m *Machine) takeAddress() error {
	m.clock.Do(func() { m.addr = m.host.Addr() })
	_, _, err := m.keeper.ask(request{Address: m.addr})
	return err
}

// AddDrops implements rig.Machine.
func (m *Machine) AddDrops(stats *netsim.Stats) {
	m.unsent += takeOverflow(m.wire)
	stats.Up.Dropped.Socket += m.unsent
	stats.Down.Dropped.Socket += m.unheard
}

// Close implements rig.Machine.
func (m *Machine) Close() {
	if m.process != nil {
		m.process.Kill()
	}
	m.keeper.close()
	// These sockets are the last to hold its network namespaces.
	if m.names != nil {
		_ = m.names.Close()
	}
	_ = m.wire.Close()
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
