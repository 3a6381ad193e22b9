// Package remote is the rig's backend for tanks under `treadlab run --real`. Each peer, and
// the introducer, is a process of this program, with its own link in front of a
// UDP socket on loopback, on the wall clock.
//
// The lab calls a process over its standard input and output. All that comes
// back waits in one queue, which is read only within the rig's own calls.
package remote

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

// maxQueued is some seconds of a full match. Past it the processes wait for the lab.
const maxQueued = 1 << 14

// A Backend implements rig.Backend.
type Backend struct {
	ctx   context.Context
	seed  uint64
	since time.Duration // the time that the test had taken before
	began time.Time     // zero until the first wait
	queue chan envelope

	machines   []*machine // the introducer's too
	introducer *machine   // nil until a peer needs it
	owners     map[netip.AddrPort]*machine
	// plugs hold the ports that processes have given up, so that what is still
	// sent there cannot reach another program, or another test.
	plugs map[netip.AddrPort]*net.UDPConn

	cuts map[[2]*machine]bool
	keep func(from, to rig.Machine, datagram []byte) bool
	// faults are those of the plumbing, in calls that have no error of their own.
	faults error
}

// An envelope is a process's message or, with none, the news of its end.
type envelope struct {
	from *Process
	*message
}

// Open makes a backend, whose waits end when ctx does. Its clock starts at since.
func Open(ctx context.Context, seed uint64, since time.Duration) *Backend {
	return &Backend{
		ctx: ctx, since: since, seed: seed, queue: make(chan envelope, maxQueued),
		owners: map[netip.AddrPort]*machine{}, plugs: map[netip.AddrPort]*net.UDPConn{}, cuts: map[[2]*machine]bool{},
	}
}

// Now counts from the first wait. No game runs before it, so the time that the
// first processes take to load is none of the test's.
func (b *Backend) Now() time.Duration {
	if b.began.IsZero() {
		return b.since
	}
	return b.since + time.Since(b.began)
}

// RunUntil implements rig.Backend.
func (b *Backend) RunUntil(t time.Duration) {
	if b.began.IsZero() {
		b.began = time.Now()
	}
	for {
		for range len(b.queue) {
			b.take(<-b.queue)
		}
		next := t
		for _, m := range b.machines {
			if p := m.process; p != nil {
				next = min(next, p.attend())
			}
		}
		if b.Now() >= t {
			return
		}
		select {
		case e := <-b.queue:
			b.take(e)
		case <-time.After(next - b.Now()):
		case <-b.ctx.Done():
			return
		}
	}
}

func (b *Backend) take(e envelope) {
	switch p := e.from; {
	case e.message == nil:
		p.ended = true
		b.plug(p.machine.addr)
	case e.Reply != nil:
		p.reply, p.status = e.Reply, p.heard
	case e.Status != nil:
		p.heard = *e.Status
	case e.Filtered != nil:
		e.Filtered.Keep = b.passes(p.machine, e.Filtered)
		p.send(request{Verdict: e.Filtered})
	default:
		b.note(deliver(*e.message, &p.config))
	}
}

// note keeps the first fault for Close. The end of a process is told as its crash.
func (b *Backend) note(err error) {
	if b.faults == nil && !errors.Is(err, errEnded) {
		b.faults = err
	}
}

// AddMachine implements rig.Backend.
func (b *Backend) AddMachine(c netsim.HostConfig) (rig.Machine, error) {
	switch {
	case c.NAT != "" && c.NAT != netsim.NoNAT, c.NATTimeout != 0, c.NATOutboundOnly:
		return nil, script.Skip(fmt.Sprintf("%s is behind a NAT, which needs the virtual network", c.Name))
	case c.LAN != "":
		return nil, script.Skip(fmt.Sprintf("%s is on a LAN, which needs the virtual network", c.Name))
	}
	m := &machine{backend: b, name: c.Name, link: c.Link}
	b.machines = append(b.machines, m)
	return m, nil
}

func (b *Backend) startIntroducer() error {
	m := &machine{backend: b, name: "the introducer"}
	b.machines = append(b.machines, m)
	p, err := m.start(setup{Secret: sha256.Sum256(fmt.Append(nil, b.seed))})
	if err != nil {
		return err
	}
	p.crashed = func(cause string) { b.note(errors.New("the introducer crashed: " + cause)) }
	b.introducer = m
	return nil
}

// Cut implements rig.Backend.
func (b *Backend) Cut(from, to rig.Machine) {
	b.cuts[[2]*machine{from.(*machine), to.(*machine)}] = true
	b.updateFilters()
}

// Heal implements rig.Backend.
func (b *Backend) Heal() {
	clear(b.cuts)
	b.updateFilters()
}

// SetFilter has keep decide on each datagram.
func (b *Backend) SetFilter(keep func(from, to rig.Machine, datagram []byte) bool) {
	b.keep = keep
	b.updateFilters()
}

// updateFilters has the processes whose datagrams might be dropped, and no others, ask
// about each one.
func (b *Backend) updateFilters() {
	for _, from := range b.machines {
		wanted := b.keep != nil || slices.ContainsFunc(b.machines, func(to *machine) bool { return b.cuts[[2]*machine{from, to}] })
		if p := from.process; p != nil && p.filtered != wanted {
			p.filtered = wanted
			_, _ = filter(p, wanted) // if it has ended, the queue tells
		}
	}
}

func (b *Backend) passes(from *machine, d *datagram) bool {
	switch to := b.owners[d.To]; {
	case to == nil:
		from.past.Up.Dropped.NoListener++
	case b.cuts[[2]*machine{from, to}]:
		from.past.Up.Dropped.Partition++
	case b.keep != nil && !b.keep(from, to, d.Payload):
		from.past.Up.Dropped.Filter++
	default:
		return true
	}
	return false
}

func (b *Backend) plug(addr netip.AddrPort) {
	if !addr.IsValid() {
		return
	}
	if conn, err := listen(addr.Port()); err == nil { // else it is someone's already, and nothing can be done
		b.plugs[addr] = conn
	}
}

func (b *Backend) unplug(addr netip.AddrPort) {
	if conn := b.plugs[addr]; conn != nil {
		b.note(conn.Close())
		delete(b.plugs, addr)
	}
}

// Digest differs from run to run, as the times of the datagrams do.
func (b *Backend) Digest() uint64 { return uint64(time.Now().UnixNano()) }

// Close implements rig.Backend.
func (b *Backend) Close() error {
	for _, m := range b.machines {
		if m.process != nil {
			m.process.Kill()
		}
	}
	for addr := range b.plugs {
		b.unplug(addr)
	}
	return b.faults
}
