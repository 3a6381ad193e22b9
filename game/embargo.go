package game

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/node"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// An embargo keeps back what the fog hides in a match on the network: its replay, its desync bundles
// and some log lines. The match's end lifts it. The writes wait in order, in memory, where no command can read them.
type embargo struct {
	held  []heldWrite
	ended MatchID // the latest match that is known to be over
}

type heldWrite struct {
	match MatchID
	due   time.Duration
	write func()
}

func (e *embargo) isFree(w heldWrite, now time.Duration) bool {
	return now >= w.due || w.match == e.ended
}

// release makes the writes that are due.
func (p *Peer) release() {
	e := &p.embargo
	if player := p.node.Player; player.View.Outcome.Over {
		e.ended = player.Match
	}
	for len(e.held) > 0 && e.isFree(e.held[0], p.now) {
		e.held[0].write()
		e.held[0], e.held = heldWrite{}, e.held[1:]
	}
}

// endEmbargo gives up what is not yet due, or a player could quit, look, and come back.
// Later matches may be free all the same.
func (p *Peer) endEmbargo() {
	p.release()
	e := &p.embargo
	var cut []MatchID
	for _, w := range e.held {
		switch {
		case slices.Contains(cut, w.match):
		case e.isFree(w, p.now):
			w.write()
		default:
			cut = append(cut, w.match)
			p.log.Info("the match goes on, so its last minutes are left out of any replay and bundles, and its pads out of the log", "match", w.match, "last", match.Embargo)
		}
	}
	e.held = nil
}

// leaveNode says goodbye. A match ends with its host if no other peer belongs to it.
func (p *Peer) leaveNode() {
	if h := p.node.Host(); h != nil && len(h.Members(p.now)) == 1 {
		p.embargo.ended = p.node.Player.Match
	}
	p.node.Leave(p.now)
	p.release()
}

// A censor puts one node's writes under its peer's embargo.
type censor struct {
	peer *Peer
	// delay is 0 for a solo game, which still waits its turn behind an earlier match.
	delay time.Duration
	// match and tick are those of the replay's latest world.
	match MatchID
	tick  Tick
}

// censor gives a node the replay, log and bundles that it may write to.
func (p *Peer) censor(cfg *node.Config) {
	c, watch := &censor{peer: p}, p.config.Watch
	if !cfg.Solo && !p.config.Lab {
		c.delay, cfg.LateLog = match.Embargo, lateLog{p.config.Log, c}
		if save := watch.Bundle; save != nil {
			watch.Bundle = func(name string, data []byte) { c.holdNews(func() { save(name, data) }) }
		}
	}
	cfg.Env.Observer = observer{watch}
	if p.tape != nil {
		cfg.Env.Tape = c
	}
}

// holdNews holds a write that tells of the present.
func (c *censor) holdNews(write func()) {
	p := c.peer
	p.embargo.held = append(p.embargo.held, heldWrite{p.node.Player.Match, p.now + c.delay, write})
}

// holdRecord holds a write of the replay. A world that came late has served that much of its time.
func (c *censor) holdRecord(write func()) {
	p, wait := c.peer, c.delay
	if n := p.node; n != nil && n.Player.Match == c.match {
		wait -= max(n.Player.View.Tick-c.tick, 0).Duration()
	}
	p.embargo.held = append(p.embargo.held, heldWrite{c.match, p.now + wait, write})
}

func (c *censor) isOpen() bool { return c.delay == 0 && len(c.peer.embargo.held) == 0 }

// holdWorld holds a write of the world as it is now.
func (c *censor) holdWorld(w *sim.World, write func(*sim.World)) {
	if c.tick = w.Tick(); c.isOpen() {
		write(w)
		return
	}
	kept, err := sim.Load(w.Save())
	if err != nil {
		c.peer.log.Error("the replay lacks a world that does not load", "cause", err)
		return
	}
	c.holdRecord(func() { write(kept) })
}

// World implements match.Tape.
func (c *censor) World(id MatchID, w *sim.World) {
	c.match = id
	c.holdWorld(w, func(w *sim.World) { c.peer.tape.World(id, w) })
}

// Diverged implements match.Tape.
func (c *censor) Diverged(w *sim.World) { c.holdWorld(w, c.peer.tape.Diverged) }

// Step implements match.Tape.
func (c *censor) Step(orders []sim.Order, hashes *sim.Hashes, checkpoint bool) {
	if c.tick++; c.isOpen() {
		c.peer.tape.Step(orders, hashes, checkpoint)
		return
	}
	keptOrders, keptHashes := slices.Clone(orders), *hashes
	c.holdRecord(func() { c.peer.tape.Step(keptOrders, &keptHashes, checkpoint) })
}

// A lateLog holds each line, which keeps the time and the tick that it had.
type lateLog struct {
	slog.Handler
	censor *censor
}

func (l lateLog) Handle(ctx context.Context, r slog.Record) error {
	r = r.Clone()
	l.censor.holdNews(func() { _ = l.Handler.Handle(ctx, r) }) // slog drops these errors too
	return nil
}
