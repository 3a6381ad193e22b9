package match

import (
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A witness runs the host's world in lockstep. A backup's is live, and only a backup is told the members.
type witness struct {
	world    *sim.World // nil if this peer is no witness
	issue    int32
	hostHash uint64   // of the world's tick
	diverged sim.Tick // when it did, or 0. It has said so, and a fresh world is on its way
	members  members
	tampers  []tamper
	step     step
	hashes   sim.Hashes // of the world after it
}

type tamper struct {
	tick   sim.Tick
	change func(*field.Node) error
}

// A Handover is what a peer needs to carry a match on as its host.
type Handover struct {
	Match wire.MatchID
	Epoch int32
	// Rank is how many others should get the chance first.
	Rank int

	world    *sim.World
	bindings []binding
	host     wire.PeerID
	hostLeft bool
}

// Players counts the peers in the match.
func (o *Handover) Players() int { return len(o.bindings) }

// Handover gives a backup's handover, or nil.
func (c *Client) Handover() *Handover {
	w := &c.witness
	if c.World() == nil {
		return nil
	}
	return &Handover{c.Claim.Match, c.Claim.Epoch, int(w.members.Rank), w.world, w.members.Bindings, c.Claim.Host, c.hostLeft}
}

// World is a backup's world, or nil.
func (c *Client) World() *sim.World {
	if !c.witness.isBackup() {
		return nil
	}
	return c.witness.world
}

func (w *witness) isBackup() bool { return len(w.members.Bindings) > 0 }

// keepsHistory reports whether it may have to serve late witnesses after a takeover.
func (c *Client) keepsHistory() bool {
	return c.env.history.isKept() || c.env.Witness == WitnessAlways && !c.env.isBackup(c.env.Self.ID) || slices.ContainsFunc(c.witness.members.Bindings, c.env.asksLate)
}

func (c *Client) witnessTake(m wire.Message) error {
	w := &c.witness
	switch m.Kind {
	case wire.Members:
		return handle(&c.reader, m, func(m *members) { w.members = *m })
	case wire.World:
		return c.takeWorld(m)
	case wire.Dismiss:
		*w = witness{}
		c.env.Log.Info("no longer a witness")
		return nil
	}
	if w.world == nil || c.reader.Read(m, &w.step) != nil {
		return wire.Malformed
	}
	w.world.Step(w.step.Orders)
	w.hostHash = w.step.Hash
	c.applyTampers()
	w.hashes = w.world.Hash()
	if w.step.Checkpoint && w.isBackup() {
		c.player.Compared++
	}
	if c.env.Tape != nil {
		c.env.Tape.Step(w.step.Orders, &w.hashes, w.step.Checkpoint)
	}
	c.compareWorld(w.hashes)
	c.env.witnessed.match, c.env.witnessed.tick = c.Claim.Match, w.world.Tick()
	if c.keepsHistory() && w.diverged == 0 {
		c.env.history.add(c.Claim.Match, w.step, w.world)
	}
	return nil
}

func (c *Client) takeWorld(m wire.Message) error {
	var saved savedWorld
	if err := c.reader.Read(m, &saved); err != nil {
		return err
	}
	world, err := sim.Load(saved.Saved)
	if err != nil {
		c.env.Log.Error("the host's world does not load", "cause", err)
		return wire.Malformed
	}
	w := &c.witness
	if w.world == nil {
		c.env.Log.Info("now a witness", "from_tick", world.Tick(), "backup", w.isBackup())
	} else {
		c.env.Log.Info("took a fresh world from the host", "from_tick", world.Tick())
	}
	w.world, w.issue, w.hostHash, w.diverged = world, saved.Issue, saved.Hash, 0
	if c.env.Tape != nil {
		c.env.Tape.World(c.Claim.Match, world)
	}
	if c.keepsHistory() {
		c.env.history.restart(c.Claim.Match, world, saved.Hash)
	}
	c.applyTampers()
	c.compareWorld(world.Hash())
	return nil
}

// compareWorld holds the world against the host's hash. At the first tick that
// differs it sends the host its state, which only then is what it was.
func (c *Client) compareWorld(hashes sim.Hashes) {
	w := &c.witness
	if hash := hashes.World(); hash != w.hostHash && w.diverged == 0 {
		w.diverged, c.player.LastDiverged = w.world.Tick(), w.world.Tick()
		c.env.Log.Warn("this world differs from the host's", "at", w.world.Tick(), "hash", hashText(hash), "host_hash", hashText(w.hostHash))
		c.conn.Send(wire.Diverged, &savedWorld{w.world.Tick(), hash, w.issue, w.world.Save()})
		c.env.Observer.Bundle(worldBundle(c.Claim.Match, c.env.Self.ID, peerSide, w.world))
		if c.env.Tape != nil {
			c.env.Tape.Diverged(w.world)
		}
	}
}

func (c *Client) applyTampers() {
	w := &c.witness
	for len(w.tampers) > 0 && w.tampers[0].tick <= w.world.Tick() {
		if err := w.world.Edit(w.tampers[0].change); err != nil {
			c.env.Log.Warn("could not tamper with the world", "cause", err)
		}
		w.tampers = slices.Delete(w.tampers, 0, 1)
	}
}

// Tamper changes a witness's world once it has reached a tick. That is a fault,
// and is here to show that the monitor finds it.
func (c *Client) Tamper(tick sim.Tick, change func(*field.Node) error) error {
	w := &c.witness
	if c.World() == nil {
		return errors.New("this peer is no witness, so it has no world")
	}
	trial, err := sim.Load(w.world.Save())
	if err == nil {
		err = trial.Edit(change)
	}
	if err != nil {
		return err
	}
	w.tampers = append(w.tampers, tamper{tick, change})
	c.applyTampers()
	c.compareWorld(w.world.Hash())
	return nil
}

func hashText(hash uint64) string { return fmt.Sprintf("%016x", hash) }
