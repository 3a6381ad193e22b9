package tanks

import (
	"fmt"
	"net/netip"
	"runtime/debug"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// socketBuffer is how many datagrams wait for a frozen process, as a kernel's
// buffer would hold them. Later ones are lost.
const socketBuffer = 256

// A virtualProcess drives a game.Peer on the virtual clock.
type virtualProcess struct {
	peer  *game.Peer
	clock *netsim.Network
	born  time.Duration
	// Its clock showed own at the lab's time since, and has run fast by drift parts in a million from then on.
	since, own time.Duration
	drift      int64

	socket  *netsim.Socket
	send    func(netip.AddrPort, []byte)
	timer   *netsim.Timer
	crashed func(string)
	dead    bool

	frozen    bool
	thawAt    time.Duration
	datagrams []datagram
	inputs    []game.Input
}

type datagram struct {
	from netip.AddrPort
	data []byte
}

func startVirtual(peer *rig.Peer, c game.Config, drift int64) (p *virtualProcess, err error) {
	sim := peer.Lab.Network.Sim()
	p, c.Virtual = &virtualProcess{clock: sim, born: sim.Now(), since: sim.Now(), drift: drift, crashed: peer.Crashed}, true
	if p.socket, err = peer.Host.Listen(game.DefaultPort, p.receive); err != nil {
		return nil, err
	}
	if p.peer, err = game.NewPeer(c); err != nil {
		p.socket.Close()
		return nil, err
	}
	p.send, p.timer = p.socket.Send, sim.NewTimer(p.wake)
	p.timer.Reset(p.born)
	return p, nil
}

func (p *virtualProcess) Born() time.Duration { return p.born }

func (p *virtualProcess) now() time.Duration {
	passed := p.clock.Now() - p.since
	return p.own + passed + passed*time.Duration(p.drift)/1e6
}

func (p *virtualProcess) setDrift(ppm int64) { p.own, p.since, p.drift = p.now(), p.clock.Now(), ppm }

// wakeAt sets the timer by the process's own clock. It rounds up, and so is never early.
func (p *virtualProcess) wakeAt(due time.Duration) {
	wait := due - p.now()
	if p.drift != 0 {
		wait += 2 - wait*time.Duration(p.drift)/time.Duration(1e6+p.drift)
	}
	p.timer.Reset(p.clock.Now() + wait)
}

// survive is deferred by whatever runs the peer, so that its panic ends it alone.
func (p *virtualProcess) survive() {
	if thrown := recover(); thrown != nil {
		p.Kill()
		p.crashed(fmt.Sprintf("%v\n%s", thrown, debug.Stack()))
	}
}

func (p *virtualProcess) receive(from netip.AddrPort, data []byte) {
	if p.frozen {
		if len(p.datagrams) < socketBuffer {
			p.datagrams = append(p.datagrams, datagram{from, slices.Clone(data)})
		}
		return
	}
	defer p.survive()
	p.peer.Receive(p.now(), from, data)
	p.peer.Drain(p.send)
}

func (p *virtualProcess) wake() {
	if p.frozen {
		p.thaw()
	}
	if p.dead {
		return
	}
	defer p.survive()
	p.wakeAt(p.peer.Advance(p.now()))
	p.peer.Drain(p.send)
}

func (p *virtualProcess) thaw() {
	p.frozen = false
	for _, d := range p.datagrams {
		if !p.dead {
			p.receive(d.from, d.data)
		}
	}
	for _, in := range p.inputs {
		if !p.dead {
			p.Input(in)
		}
	}
	p.datagrams, p.inputs = nil, nil
}

func (p *virtualProcess) game() *game.Peer {
	if !p.frozen {
		p.peer.SetTime(p.now())
	}
	return p.peer
}

func (p *virtualProcess) Input(in game.Input) (screenshot bool) {
	if p.frozen {
		p.inputs = append(p.inputs, in)
		return false
	}
	defer p.survive()
	p.peer.SetTime(p.now())
	screenshot = p.peer.Input(in)
	p.peer.Drain(p.send)
	return screenshot
}

func (p *virtualProcess) Kill() {
	p.dead = true
	p.timer.Stop()
	p.socket.Close()
}

func (p *virtualProcess) Leave() {
	defer p.survive()
	p.peer.SetTime(p.now())
	p.peer.Leave()
	p.peer.Drain(p.send)
	p.Kill()
}

func (p *virtualProcess) Freeze(d time.Duration) {
	p.game()
	p.frozen, p.thawAt = true, max(p.thawAt, p.clock.Now()+d)
	p.timer.Reset(p.thawAt)
}

func (p *virtualProcess) Thaw() {
	p.thawAt = p.clock.Now()
	p.timer.Reset(p.thawAt)
}

func (p *virtualProcess) Frozen() bool { return p.frozen }

func (p *virtualProcess) Status() game.Status { return p.game().Status() }
