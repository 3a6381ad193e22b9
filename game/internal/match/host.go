package match

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/bot"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/referee"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// catchUpFor bounds the ticks that a host makes up after a pause. Past it the
// match goes on from where it stood.
const catchUpFor = time.Second

// A Host runs a match. Its world is the truth.
type Host struct {
	env   *Env
	match wire.MatchID
	epoch int32
	world *sim.World

	now, nextTick time.Duration
	hashes        sim.Hashes

	members []*member // in the order in which they should host
	self    *member
	seats   [sim.MaxSeats]*member
	// reseat and retell mark a change that the world, and the witnesses, have yet to hear.
	reseat, retell bool
	// otherBuilds are the processes whose refusal has been logged.
	otherBuilds []wire.Session

	bots      [sim.MaxSeats]*bot.Bot
	referee   *referee.Referee // or nil
	idleSince [sim.MaxSeats]sim.Tick
	staged    bool
	happened  []sim.Event
	dropzone  dropzone
	archive   archive
	heir      *member
	endedAt   sim.Tick // the match's last tick of play, once it is over and has late witnesses

	commands []sim.Order // the host's own, for the next tick
	batch    batch
	step     step
	view     sim.View
	reader   wire.Reader
}

// NewHost starts a match. The peers are by id, and ranked has their indexes,
// the best host first.
func NewHost(now time.Duration, env *Env, player *Player, s sim.Settings, peers []lobby.Candidate, ranked []int) *Host {
	h := &Host{env: env, match: wire.MatchID(env.newToken()), world: sim.NewWorld(s), now: now}
	h.seatLobby(peers, ranked)
	h.open(player)
	return h
}

// TakeOver carries a match on from a handover.
func TakeOver(now time.Duration, env *Env, player *Player, from *Handover) *Host {
	h := &Host{env: env, match: from.Match, epoch: from.Epoch + 1, world: from.world, now: now}
	for _, b := range from.bindings {
		if b.ID != from.host || b.ID == env.Self.ID {
			h.enrol(b)
		}
	}
	// The old host is the least likely to come, so it is the last to be waited for.
	if i := slices.IndexFunc(from.bindings, func(b binding) bool { return b.ID == from.host }); i >= 0 && !from.hostLeft && h.member(from.host) == nil {
		h.enrol(from.bindings[i])
	}
	h.open(player)
	return h
}

func (h *Host) open(player *Player) {
	if h.self = h.member(h.env.Self.ID); h.self == nil {
		b := h.env.binding()
		b.Seat = sim.NoSeat
		h.self = h.enrol(b)
	}
	h.self.Key, h.self.Witness = h.env.binding().Key, h.env.Witness
	h.self.link = &link{host: h, member: h.self, local: player, stream: h.env.newToken()}
	h.endedAt = h.world.Tick()
	h.hireReferee()
	h.dropzone.host, h.reseat, h.hashes = h, true, h.world.Hash()
	if h.env.Tape != nil {
		h.env.Tape.World(h.match, h.world)
	}
	if h.env.history.isKept() {
		h.env.history.restart(h.match, h.world, h.hashes.World())
	}
	player.HostSeat, player.Hash, player.HashTick = h.self.Seat, h.hashes.World(), h.world.Tick()
	player.arrive(h.now, h.self.link, h.welcomeFor(h.self.link))
	h.env.Log.Info("hosting", "epoch", h.epoch, "peers", len(h.members))
	h.dropzone.logPool()
	h.nextTick = h.now - h.now%sim.TickTime
	h.Advance(h.now)
}

// World is the match's world. It must not be changed.
func (h *Host) World() *sim.World { return h.world }

// Claim is what this host tells others of itself.
func (h *Host) Claim(now time.Duration) lobby.Claim {
	c := lobby.Claim{Match: h.match, Host: h.env.Self.ID, Epoch: h.epoch, Tick: h.world.Tick()}
	for _, m := range h.members {
		if m.link != nil && !m.link.silent(now, TouchFor) {
			c.Peers++
		}
	}
	return c
}

// Advance makes the ticks that are due.
func (h *Host) Advance(now time.Duration) {
	h.now = now
	if behind := now - h.nextTick; behind > catchUpFor {
		h.env.Log.Warn("this host was held up, and the match stood still", "for", behind.Round(sim.TickTime))
		h.nextTick = now - now%sim.TickTime
	}
	for ; h.nextTick <= now; h.nextTick += sim.TickTime {
		h.tick()
	}
	h.flushLinks()
}

// Stage gives a staging order, for the next tick.
func (h *Host) Stage(o sim.Order) { h.commands = append(h.commands, o) }

// Staged counts the staging orders that wait for a tick.
func (h *Host) Staged() (n int) {
	for _, o := range h.commands {
		if o.Kind >= sim.OrderStage {
			n++
		}
	}
	return n
}

// Leave tells every client that this host is going for good.
func (h *Host) Leave(now time.Duration) {
	h.now = now
	for _, m := range h.members {
		if l := m.link; l != nil && l.conn != nil {
			farewell(l.flush, l.conn)
		}
	}
}

// Close ends the hosting, and gives the world in case the next host fails.
func (h *Host) Close() *Handover {
	h.self.link.local.depart()
	return &Handover{Match: h.match, Epoch: h.epoch, world: h.world, bindings: h.bindings(), host: h.env.Self.ID}
}

// Receive takes mail. The error is why it was refused.
func (h *Host) Receive(now time.Duration, mail lobby.Mail) error {
	h.now = now
	first, rest := mail.Body.Cut()
	if first.Kind == wire.Join {
		return h.takeJoin(mail.Back, first, rest)
	}
	seal, ok := h.reader.Seal(first)
	if !ok {
		return wire.BadToken
	}
	for _, m := range h.members {
		if l := m.link; l != nil && l.conn != nil && l.token == seal.Token && m.session == mail.Back.Target() {
			return l.receive(mail.Back, seal, rest)
		}
	}
	h.refuse(mail.Back, seal.Token, unknownToken)
	return wire.BadToken
}

func (h *Host) refuse(route wire.Route, token wire.Token, why reason) {
	h.env.Send(route, wire.Body(nil).With(wire.Refuse, &refuse{token, why}))
}
