package match

import (
	"context"
	"fmt"
	"log/slog"
	"strings"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

const (
	// answerEvery is how often an open request is answered again, so that one
	// request that gets through is enough.
	answerEvery = heartbeatTicks
	// askedFor is how long after its last request a pilot is still answered, and
	// its pad kept for it. One that is sick or gone then holds up nobody.
	askedFor = 5 * sim.TicksPerSecond
	// A waiter's lines are logged no oftener than this.
	logRequestEvery = sim.TicksPerSecond / 2
	logAnswerEvery  = 2 * sim.TicksPerSecond
	ghostLikely     = 10 * sim.TicksPerSecond
	ghostRecovered  = 15 * sim.TicksPerSecond
)

// A dropzone is the host's side of the drop handshake. Only it gives out pads.
type dropzone struct {
	host      *Host
	deathLogs [sim.MaxSeats]deathLog
	waiters   [sim.MaxSeats]waiter
}

// A waiter is a dead seat's request, for one death.
type waiter struct {
	tries           int32
	askedAt, open   sim.Tick // it is answered before open
	answeredAt      sim.Tick
	granted, taken  bool
	pad             int32
	grantedAt       sim.Tick
	logAsk, logSaid sim.Tick // the next line of each sort waits for this tick
}

func (z *dropzone) who(seat sim.Seat) slog.Attr {
	if m := z.host.seats[seat]; m != nil {
		return Who(m.ID, seat)
	}
	return Who(0, seat)
}

func (z *dropzone) logPool() {
	world := z.host.world
	var pads []string
	for _, p := range world.Pads() {
		pads = append(pads, fmt.Sprintf("%d,%d", p.At.Tile().X, p.At.Tile().Y))
	}
	rules := &world.Settings().Rules
	z.host.env.Log.Info("[dz] POOL", "pads", len(pads), "at", strings.Join(pads, " "),
		"down", rules.PadDown.Duration(), "block", field.FormatMilli(int64(rules.PadBlock)))
}

// advance follows every seat's life, asks for the bots, and answers again.
func (z *dropzone) advance() {
	h := z.host
	now, s := h.world.Tick(), h.world.Settings()
	for seat := range sim.Seat(s.Seats) {
		alive, diedAt, deaths := h.world.Life(seat)
		w, life := &z.waiters[seat], &z.deathLogs[seat]
		if alive && !life.dead {
			continue
		}
		log := h.env.Log
		if seat == h.self.Seat {
			log = discard // its pilot writes these lines, in this same log
		}
		if life.follow(log, func() slog.Attr { return z.who(seat) }, now, alive, diedAt, deaths) {
			*w = waiter{}
		}
		w.taken = false
		switch {
		case !z.mayDrop(seat):
		case h.seats[seat] == nil && (w.tries == 0 || now >= w.askedAt+s.Rules.RespawnAsk):
			z.request(seat, &padRequest{Death: deaths, Try: w.tries + 1})
		case now < w.open && now >= w.answeredAt+answerEvery:
			z.answer(seat)
		}
	}
}

var discard = slog.New(slog.DiscardHandler)

// waited is how long a seat has been free to ask. It is the same on any host.
func (z *dropzone) waited(seat sim.Seat) sim.Tick {
	world := z.host.world
	_, diedAt, _ := world.Life(seat)
	return world.Tick() - diedAt - world.Settings().Rules.RespawnWait
}

func (z *dropzone) mayDrop(seat sim.Seat) bool {
	world := z.host.world
	alive, _, _ := world.Life(seat)
	return seat != sim.NoSeat && !alive && world.Settings().Respawn && !world.Outcome().Over && z.waited(seat) >= 0
}

func (z *dropzone) request(seat sim.Seat, r *padRequest) {
	log, now := z.host.env.Log, z.host.world.Tick()
	if !z.mayDrop(seat) {
		log.Debug("[dzreq] not answered: the tank is alive, or may not drop", "seat", seat, "try", r.Try)
		return
	}
	w := &z.waiters[seat]
	w.tries, w.askedAt, w.open = w.tries+1, now, now+askedFor
	if now >= w.logAsk {
		w.logAsk = now + logRequestEvery
		_, _, deaths := z.host.world.Life(seat)
		logRequest(log, z.who(seat), r.Try, r.Death, deaths)
		if log.Enabled(context.Background(), slog.LevelDebug) {
			z.host.env.LateLog.Debug("[dz] PADS", z.who(seat), "pads", z.describe())
		}
	}
	z.answer(seat)
}

// answer grants the pad that the seat has been granted before, if that is still
// free; or else another; or says why there is none.
func (z *dropzone) answer(seat sim.Seat) {
	world, w := z.host.world, &z.waiters[seat]
	w.answeredAt = world.Tick()
	if w.taken {
		return
	}
	again := w.granted && z.isFree(w.pad, seat)
	if !again {
		w.pad, w.granted = z.choose(seat)
		w.grantedAt = world.Tick()
	}
	if w.granted && (!again || w.answeredAt == w.grantedAt+answerEvery) || world.Tick() >= w.logSaid {
		w.logSaid = world.Tick() + logAnswerEvery
		z.logAnswer(seat, again)
	}
	_, _, deaths := world.Life(seat)
	switch m := z.host.seats[seat]; {
	case m == nil && w.granted:
		z.take(seat, &padGrant{deaths, w.pad})
	case m == nil || m.link == nil:
	case w.granted:
		m.link.tell(wire.PadGrant, &padGrant{deaths, w.pad})
	default:
		m.link.tell(wire.PadWait, &padWait{"no pad is free"})
	}
}

// choose starts at another pad for each seat and death, so that nobody can wait
// there for an enemy.
func (z *dropzone) choose(seat sim.Seat) (pad int32, ok bool) {
	world := z.host.world
	_, diedAt, _ := world.Life(seat)
	for i := range int32(sim.PadCount) {
		if pad := (int32(seat) + int32(diedAt) + i) % sim.PadCount; z.isFree(pad, seat) {
			return pad, true
		}
	}
	return sim.NoPad, z.waited(seat) >= world.Settings().Rules.RespawnGround
}

func (z *dropzone) isFree(pad int32, asker sim.Seat) bool {
	if pad == sim.NoPad {
		return true
	}
	holder := z.holder(pad)
	return !z.host.world.Pads()[pad].Busy && (holder == sim.NoSeat || holder == asker)
}

// holder is the seat that a pad is kept for.
func (z *dropzone) holder(pad int32) sim.Seat {
	for seat := range z.waiters {
		if w := &z.waiters[seat]; w.granted && w.pad == pad && (w.taken || z.host.world.Tick() < w.open) {
			return sim.Seat(seat)
		}
	}
	return sim.NoSeat
}

func (z *dropzone) take(seat sim.Seat, g *padGrant) {
	h := z.host
	if !z.mayDrop(seat) {
		h.env.Log.Debug("[dz] a pad was taken again, or too late", "seat", seat, "death", g.Death)
		return
	}
	w := &z.waiters[seat]
	_, _, deaths := h.world.Life(seat)
	switch {
	case w.taken:
	case !w.granted || g.Death != deaths || !z.isFree(w.pad, seat):
		h.env.LateLog.Info("[dz] LAPSED", z.who(seat), "why", "the pad that was taken is no longer this pilot's", "pad", g.Pad, "death", g.Death)
	default:
		w.taken = true
		h.commands = append(h.commands, sim.Order{Seat: seat, Kind: sim.OrderDrop, Arg: w.pad, Value: deaths})
	}
}

func (z *dropzone) logAnswer(seat sim.Seat, again bool) {
	w, log, waited := &z.waiters[seat], z.host.env.LateLog, z.waited(seat)
	_, _, deaths := z.host.world.Life(seat)
	write, text := log.Info, "[dz] GRANTED"
	switch {
	case !w.granted && waited >= ghostLikely:
		write, text = log.Warn, "[dz] GHOST LIKELY"
	case !w.granted:
		write, text = log.Warn, "[dz] STALL"
	case waited >= ghostRecovered:
		write, text = log.Warn, "[dz] GRANTED, GHOST RECOVERED"
	}
	attrs := []any{z.who(seat), "death", deaths, "waited", waited.Duration()}
	switch {
	case !w.granted:
		attrs = append(attrs, "pads", z.describe())
	case w.pad == sim.NoPad:
		attrs = append(attrs, "pad", "ground")
	default:
		attrs = append(attrs, "pad", w.pad)
	}
	if again {
		attrs = append(attrs, "again", "not yet taken")
	}
	write(text, attrs...)
}

// describe says of each pad why it is busy, since when, and who holds it.
func (z *dropzone) describe() string {
	var states []string
	for i, p := range z.host.world.Pads() {
		state := "free"
		switch holder := z.holder(int32(i)); {
		case p.Parked:
			state = fmt.Sprintf("parked on by %v since tick %d", z.who(p.HeldBy).Value, p.Since)
		case p.Busy && p.HeldBy != sim.NoSeat:
			state = fmt.Sprintf("down until tick %d, used by %v at tick %d", p.DownUntil, z.who(p.HeldBy).Value, p.Since)
		case holder != sim.NoSeat:
			state = fmt.Sprintf("granted to %v since tick %d", z.who(holder).Value, z.waiters[holder].grantedAt)
		}
		states = append(states, fmt.Sprintf("%d: %s", i, state))
	}
	return strings.Join(states, "; ")
}
