package netsim

import (
	"cmp"
	"time"
)

// maxHold is how long a packet to be reordered waits for another to pass it.
const maxHold = 250 * time.Millisecond

// pipe is one direction of a link at work. A packet meets, in this order: the
// MTU, loss, duplication, the bottleneck, corruption, delay and reordering.
type pipe struct {
	settings Settings
	counters Counters
	clock    *clock
	pool     *pool
	out      func(*packet)

	// Each fault has its own stream, so turning one on moves no other.
	random struct{ loss, duplicate, corrupt, jitter, reorder random }

	inBurst    bool
	bottleneck bottleneck
	delayLine  delayLine
	held       []*packet
	holdTimer  *Timer

	inside struct{ packets, bytes int }
}

func (p *pipe) init(c *clock, pool *pool, seed uint64, host, direction string, out func(*packet)) {
	p.clock, p.pool, p.out = c, pool, out
	p.random.loss = newRandom(seed, host, direction, "loss")
	p.random.duplicate = newRandom(seed, host, direction, "duplicate")
	p.random.corrupt = newRandom(seed, host, direction, "corrupt")
	p.random.jitter = newRandom(seed, host, direction, "jitter")
	p.random.reorder = newRandom(seed, host, direction, "reorder")
	p.bottleneck.init(c, p.propagate)
	p.delayLine.init(c, p.arrive)
	p.holdTimer = c.newTimer(func() {
		p.leave(p.popHeld())
		p.releaseHeld()
	})
}

func (p *pipe) set(s Settings) {
	if s.Loss != p.settings.Loss || s.Burst != p.settings.Burst {
		p.inBurst = false
	}
	p.settings = s
	p.bottleneck.set(s)
}

// send takes a packet. It comes out from a timer, never within this call.
func (p *pipe) send(pkt *packet) {
	switch {
	case len(pkt.payload) > cmp.Or(p.settings.MTU, maxPayload):
		p.counters.Dropped.MTU++
		if f := pkt.flow; f != nil && f.source.tcp && f.source.host.tooBig != nil {
			f.source.host.tooBig(f.source.number, f.to, cmp.Or(p.settings.MTU, maxPayload))
		}
		p.pool.put(pkt)
	case p.loses():
		p.counters.Dropped.Loss++
		p.pool.put(pkt)
	case p.random.duplicate.chance(p.settings.Duplicate):
		p.counters.Duplicated++
		duplicate := p.pool.get(pkt.payload, pkt.addressing)
		duplicate.corrupt = pkt.corrupt
		p.enqueue(pkt)
		p.enqueue(duplicate)
	default:
		p.enqueue(pkt)
	}
}

// loses follows Gilbert and Elliott's two states when there are bursts: a run
// ends with a chance of 1 in Burst, and begins as often as Loss then requires.
func (p *pipe) loses() bool {
	loss, burst := p.settings.Loss, int64(p.settings.Burst)
	switch {
	case burst == 0 || loss == hundredPercent:
		return p.random.loss.chance(loss)
	case p.inBurst:
		p.inBurst = p.random.loss.below(burst) != 0
	default:
		p.inBurst = p.random.loss.below(burst*int64(hundredPercent-loss)) < int64(loss)
	}
	return p.inBurst
}

func (p *pipe) enqueue(pkt *packet) {
	if !p.bottleneck.admit(pkt) {
		p.counters.Dropped.Queue++
		p.pool.put(pkt)
		return
	}
	p.inside.packets++
	p.inside.bytes += len(pkt.payload)
}

func (p *pipe) propagate(pkt *packet) {
	s := &p.settings
	if p.random.corrupt.chance(s.Corrupt) && len(pkt.payload) > 0 {
		bit := p.random.corrupt.below(int64(8 * len(pkt.payload)))
		pkt.payload[bit/8] ^= 1 << (bit % 8)
		pkt.corrupt = true
		p.counters.Corrupted++
	}
	p.delayLine.send(pkt, p.clock.now+s.Delay+p.random.jitter.jitter(s.Distribution, s.Jitter))
}

func (p *pipe) arrive(pkt *packet) {
	if !p.random.reorder.chance(p.settings.Reorder) {
		p.leave(pkt)
		p.releaseHeld()
		return
	}
	if len(p.held) == 0 {
		p.holdTimer.Reset(p.clock.now + maxHold)
	}
	p.held = append(p.held, pkt)
}

// releaseHeld lets out the packets that have just been overtaken.
func (p *pipe) releaseHeld() {
	for len(p.held) > 0 {
		p.counters.Reordered++
		p.leave(p.popHeld())
	}
}

func (p *pipe) popHeld() *packet {
	pkt := p.held[len(p.held)-1]
	p.held = p.held[:len(p.held)-1]
	if len(p.held) == 0 {
		p.holdTimer.Stop()
	}
	return pkt
}

func (p *pipe) leave(pkt *packet) {
	p.inside.packets--
	p.inside.bytes -= len(pkt.payload)
	p.counters.Packets++
	p.counters.Bytes += uint64(len(pkt.payload))
	p.out(pkt)
}

// duplex is both directions of a link.
type duplex struct{ up, down pipe }

func (d *duplex) set(link Link) error {
	if err := link.Validate(); err != nil {
		return err
	}
	d.up.set(link.Up)
	d.down.set(link.Down)
	return nil
}

func (d *duplex) stats() Stats { return Stats{Up: d.up.counters, Down: d.down.counters} }
