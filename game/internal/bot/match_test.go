package bot_test

import (
	"cmp"
	"slices"

	"github.com/treadlab/treadlab/game/internal/bot"
	"github.com/treadlab/treadlab/game/internal/sim"
)

const second = sim.TicksPerSecond

// A match plays the host's part: it asks the bots, and drops the dead.
type match struct {
	*sim.World
	bots   []*bot.Bot // nil for a seat that stands still
	lag    sim.Tick   // how late the bots' orders land; they then get every other tick
	view   sim.View
	mail   [][]sim.Order // by the tick at which they land, round a ring
	orders []sim.Order   // of the last step
}

func settings(seed uint64, change func(*sim.Settings)) sim.Settings {
	s := sim.DefaultSettings()
	s.Seed, s.Seats = seed, 16
	if change != nil {
		change(&s)
	}
	return s
}

func newMatch(s sim.Settings) *match {
	m := &match{World: sim.NewWorld(s), mail: make([][]sim.Order, second)}
	for seat := range sim.Seat(s.Seats) {
		m.bots = append(m.bots, bot.New(seat, m.Settings()))
	}
	return m
}

// standStill gives a seat to a person who gives no orders.
func (m *match) standStill(seat sim.Seat) {
	m.bots[seat] = nil
	m.post(0, sim.Order{Seat: seat, Kind: sim.OrderSeat, Arg: int32(sim.PilotPerson), Text: "newcomer"})
}

func (m *match) post(delay sim.Tick, orders ...sim.Order) {
	box := &m.mail[(m.Tick()+delay)%second]
	*box = append(*box, orders...)
}

func (m *match) step() sim.Step {
	for i, b := range m.bots {
		seat := sim.Seat(i)
		if b == nil || !b.Due(m.Tick()) || m.lag > 0 && m.Tick()%2 == 1 {
			continue
		}
		m.View(seat, &m.view)
		m.post(m.lag, b.Think(&m.view, m.Known(seat))...)
		if !m.view.Own.Alive {
			m.drop(seat)
		}
	}
	box := &m.mail[m.Tick()%second]
	m.orders, *box = *box, m.orders[:0]
	slices.SortStableFunc(m.orders, func(a, b sim.Order) int { return cmp.Compare(a.Seat, b.Seat) })
	return m.Step(m.orders)
}

func (m *match) drop(seat sim.Seat) {
	_, diedAt, deaths := m.Life(seat)
	if !m.Settings().Respawn || m.Tick()-diedAt < m.Settings().Rules.RespawnWait {
		return
	}
	pads := m.Pads()
	for i := range pads {
		if pad := (i + int(seat) + int(deaths)) % len(pads); !pads[pad].Busy {
			m.post(0, sim.Order{Seat: seat, Kind: sim.OrderDrop, Arg: int32(pad), Value: deaths})
			return
		}
	}
}
