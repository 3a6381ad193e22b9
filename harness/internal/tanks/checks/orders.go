package checks

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
)

// applyWithin is ample: a host applies an order within a second of taking it,
// even behind a full queue.
const applyWithin = 5 * time.Second

// Orders holds each stream of orders to being applied once each, in order.
type Orders struct {
	applied map[game.Stream]int
	waiting timers[awaited]
}

type awaited struct {
	stream game.Stream
	nth    int
}

// Applied takes a host's word that it applied an order.
func (o *Orders) Applied(a game.Applied, report Report) {
	if o.applied == nil {
		o.applied = map[game.Stream]int{}
	}
	last := o.applied[a.Stream]
	o.applied[a.Stream] = max(last, a.Nth)
	switch {
	case a.Nth <= last:
		report(Order, a.Peer, fmt.Sprintf("its order %d was applied twice, or late: the host had applied order %d already", a.Nth, last))
	case a.Nth > last+1:
		report(Order, a.Peer, fmt.Sprintf("its order %d was applied out of order: order %d was due", a.Nth, last+1))
	}
}

// Look finds orders that a host acknowledged and does not apply.
func (o *Orders) Look(now time.Duration, peers []Sight, report Report) {
	for i := range peers {
		p := &peers[i]
		due := o.applied[p.Stream] + 1
		if p.Acked < due {
			continue
		}
		if host := find(peers, p.HostID); host != nil && p.Follows(host) && o.waiting.lasted(awaited{p.Stream, due}, now, applyWithin) {
			report(Order, p.ID, fmt.Sprintf("its order %d was acknowledged by %s and never applied", due, host.Name))
		}
	}
	o.waiting.endRound(now)
}
