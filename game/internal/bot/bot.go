// Package bot flies a seat. A bot gets the view and the map that a person in
// that seat would have, and answers with the same orders.
package bot

import "github.com/treadlab/treadlab/game/internal/sim"

const (
	second = sim.TicksPerSecond
	tile   = sim.OneTile

	thinkEvery sim.Tick = second / 2

	// settle is how long an order may take to show in a view, over a slow link.
	// A bot does not repeat one sooner.
	settle sim.Tick = second

	// warmUp is the time from a new tank to its first recon, in which it puts
	// its interceptors up.
	warmUp sim.Tick = 5 * second

	// A bot spends the opening, and up to a quarter more, at its home depot.
	opening sim.Tick = 16 * second

	firstStream = 100 // of the seed's random streams, one for each seat
)

// A Bot is a RuleBot or a Defender. All that it remembers is a hint, so a new
// one can take over a seat at any time.
type Bot struct {
	seat     sim.Seat
	settings *sim.Settings
	rules    *sim.Rules
	defender bool
	rng      sim.Rand
	next     sim.Tick

	// These last for one Think.
	v      *sim.View
	m      *sim.Map
	orders []sim.Order

	temper
	memory
}

// memory is what a bot forgets with each tank.
type memory struct {
	life     int32                   // which tank this is, counted from 1
	quiet    [sim.OrderChat]sim.Tick // no order of that kind before this tick
	squadAt  sim.Tick                // nor any to the squad
	contact  contact
	aim      aim
	lookouts int32 // how many places its recons have been sent to
	errand   errand
	camp     contact // where its tank has been, since when
	armor    int32   // when it last thought
	held     uint32  // a bit for each depot that its side then had
}

// New makes the bot that the settings give a seat.
func New(seat sim.Seat, s *sim.Settings) *Bot {
	b := NewRuleBot(seat, s)
	b.defender = s.IsDefender(seat)
	return b
}

// NewRuleBot makes a RuleBot, whatever the settings give that seat.
func NewRuleBot(seat sim.Seat, s *sim.Settings) *Bot {
	return &Bot{
		seat: seat, settings: s, rules: &s.Rules, temper: temperOf(s.Mode),
		rng: sim.NewRand(s.Seed, firstStream+uint64(seat)), next: sim.Tick(seat) % thinkEvery,
	}
}

// Due reports whether the bot wants to think at that tick. It stays due until it
// has, so it may be asked at any ticks, even earlier ones after a change of host.
func (b *Bot) Due(tick sim.Tick) bool { return tick >= b.next || tick < b.next-thinkEvery }

// Pass lets the bot's turn go by. That is all that Think does for one with no tank, and it needs no view.
func (b *Bot) Pass(tick sim.Tick) {
	b.next = tick + thinkEvery - (tick+sim.MaxSeats*thinkEvery-sim.Tick(b.seat))%thinkEvery
}

// Think gives the bot's orders, in a slice that lasts until the next call. It
// keeps neither the view nor the map.
func (b *Bot) Think(v *sim.View, m *sim.Map) []sim.Order {
	b.Pass(v.Tick)
	b.orders = b.orders[:0]
	if !v.Own.Alive || v.Outcome.Over || len(v.Depots) < sim.DepotCount {
		return nil
	}
	if v.Own.Deaths+1 != b.life {
		b.wake(v)
	}
	b.v, b.m = v, m
	target := b.pickTarget()
	b.shoot(target)
	b.flyDrones(target)
	if b.defender {
		b.defend()
	} else {
		b.roam()
	}
	b.v, b.m = nil, nil
	return b.orders
}

// wake starts on a new tank.
func (b *Bot) wake(v *sim.View) {
	b.memory = memory{life: v.Own.Deaths + 1}
	b.quiet[sim.OrderRecon] = v.Tick + warmUp
	if v.Tick < opening && v.Own.Deaths == 0 {
		end := opening + sim.Tick(b.rng.Below(int32(opening/4)))
		b.errand = errand{purpose: prepare, at: v.Depots[b.seat].At, until: end}
		b.quiet[sim.OrderRecon] = end
	}
}

func (b *Bot) ready(kind sim.OrderKind) bool { return b.v.Tick >= b.quiet[kind] }

// try gives an order, unless the last of its kind may still be on its way or
// the world would refuse it.
func (b *Bot) try(o sim.Order) bool {
	o.Seat = b.seat
	if !b.ready(o.Kind) || !sim.Allowed(o, b.v, b.m, b.settings) {
		return false
	}
	b.quiet[o.Kind] = b.v.Tick + settle
	b.orders = append(b.orders, o)
	return true
}

// driveTo heads for a tile, and reports false if there is no way there.
func (b *Bot) driveTo(goal sim.Tile) bool {
	route := b.v.Own.Hull.Route
	if len(route) > 0 && route[len(route)-1] == goal || len(route) == 0 && b.at().Tile() == goal || !b.ready(sim.OrderMove) {
		return true
	}
	return b.try(sim.Order{Kind: sim.OrderMove, At: goal.Centre()})
}

func (b *Bot) at() sim.Point { return b.v.Own.Hull.At }

func (b *Bot) friend(seat sim.Seat) bool { return b.settings.Allied(b.seat, seat) }

// graced reports whether a seat is to be left alone, with all that it owns.
func (b *Bot) graced(seat sim.Seat) bool {
	return seat >= 0 && int(seat) < len(b.v.Roster) && b.v.Tick < b.v.Roster[seat].GraceUntil
}

func (b *Bot) fairGame(seat sim.Seat) bool { return !b.friend(seat) && !b.graced(seat) }

// manned reports whether a seat still has a tank, or will have one again.
func (b *Bot) manned(seat sim.Seat) bool {
	return seat >= 0 && int(seat) < len(b.v.Roster) && (b.settings.Respawn || b.v.Roster[seat].Alive)
}
