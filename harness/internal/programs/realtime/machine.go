//go:build linux

package realtime

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"sync/atomic"

	"github.com/gopacket/gopacket"
	"github.com/treadlab/treadlab/harness/internal/rig"

	"github.com/treadlab/treadlab/netsim"
)

// Machine is a netsim host's namespaces. They outlast its processes, so Linux
// goes on answering for one that was killed, as it would on a real machine.
type Machine struct {
	network  *Network
	host     *netsim.Host
	keeper   *keeper
	wire     *os.File // the far end of its veth pair
	hardware net.HardwareAddr
	names    net.PacketConn
	process  *Process // the latest, or nil
	resolved atomic.Bool

	// The network's mutex guards these.
	addr    netip.Addr // of its interface
	frame   gopacket.SerializeBuffer
	refused uint64 // datagrams that came for a closed port
	unsent  uint64 // packets that overflowed wire, or were neither UDP nor TCP
	unheard uint64 // packets that wire would not take
}

// AddMachine implements rig.Backend. From now on the machine's name resolves on every machine.
func (n *Network) AddMachine(c netsim.HostConfig) (_ rig.Machine, err error) {
	var host *netsim.Host
	if n.Do(func() { host, err = n.sim.AddHost(c) }); err != nil {
		return nil, err
	}
	k, err := startKeeper()
	if err != nil {
		return nil, err
	}
	m := &Machine{network: n, host: host, keeper: k, frame: gopacket.NewSerializeBuffer()}
	if err := m.setUp(); err != nil {
		m.close()
		return nil, err
	}
	go m.carry()
	go serveNames(m.names, n.resolve)
	return m, nil
}

func (m *Machine) setUp() error {
	answer, files, err := m.keeper.ask(request{SetUp: m.host.Name()})
	if errors.Is(err, errKeeperGone) {
		return err
	}
	if err != nil {
		return denied(err)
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
	m.network.Do(func() {
		m.network.machines = append(m.network.machines, m)
		m.host.ReceiveDatagrams(m.receiveDatagram)
		m.host.ReceiveSegments(m.receiveSegment)
	})
	return nil
}

// takeAddress gives the interface the host's present address. A rebind can change
// that, but under a running process the lab translates, so that its sockets go on working.
func (m *Machine) takeAddress() error {
	m.network.Do(func() { m.addr = m.host.Addr() })
	_, _, err := m.keeper.ask(request{Address: m.addr})
	return err
}

// Addr is the address that its next process has.
func (m *Machine) Addr() netip.Addr { return m.host.Addr() } // which only the caller's goroutine changes

// PublicAddr is where the internet sees it.
func (m *Machine) PublicAddr() netip.Addr { return m.host.PublicAddr() }

// Resolved reports whether a program has looked up its name.
func (m *Machine) Resolved() bool { return m.resolved.Load() }

// SetLink implements rig.Machine.
func (m *Machine) SetLink(link netsim.Link) (err error) {
	m.network.Do(func() { err = m.host.SetLink(link) })
	return err
}

// Rebind implements rig.Machine.
func (m *Machine) Rebind() error {
	m.network.Do(m.host.Rebind)
	return nil
}

// Stats is the host's, with the drops that happened within the machine.
func (m *Machine) Stats() (stats netsim.Stats) {
	m.network.Do(func() {
		m.unsent += takeOverflow(m.wire)
		stats = m.host.Stats()
		stats.Up.Dropped.Socket += m.unsent
		stats.Down.Dropped.Socket += m.unheard
		stats.Down.Dropped.NoListener += m.refused
	})
	return stats
}

func (m *Machine) close() {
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

// denied explains a failure to make or set up namespaces.
func denied(cause error) error {
	return fmt.Errorf(`this machine does not let the lab make namespaces (%w).
A program in real time gets a network of its own in an unprivileged user namespace, and never uses the machine's. To allow that:
  in Docker:              docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined
  on Ubuntu 24.04 and up: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
  elsewhere:              sudo sysctl user.max_user_namespaces=15000, and kernel.unprivileged_userns_clone=1 if there is such a setting`, cause)
}

func closeAll(files []*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}
