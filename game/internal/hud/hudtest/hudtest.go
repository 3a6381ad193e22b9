// Package hudtest plays small matches by the real rules, to give the tests of
// the screen something to show.
package hudtest

import (
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// LongNames has a name for each seat that is too long for any panel, or in
// another script, or both.
var LongNames = [sim.MaxSeats]string{
	"Wolfeschlegelsteinhausenbergerdorff the Elder",
	"Ἀλέξανδρος Παπαδιαμαντόπουλος ο Μέγας",
	"Александра Константиновна Преображенская",
	"戦車隊長の山田太郎とゆかいな仲間たち",
	"김수한무거북이와두루미",
	"Þórður Ásgeirsson Ørnulfsen-Łukasiewicz",
	"Nguyễn Thị Phương Thảo Đặng Trần",
	"عبد الرحمن بن محمد بن خلدون",
	strings.Repeat("W", sim.MaxName),
	strings.Repeat("i", sim.MaxName),
	"Zoe\u0308 Bronte\u0308 with combining marks",
	"🙂🚜💥 tank enjoyer 💥🚜🙂",
	"ÅÉÎÕÜ ĄĘĮŲ gjpqy ÅÉÎÕÜ ĄĘĮŲ gjpqy",
	"a b c d e f g h i j k l m n o p q r s t u v w x y z",
	"Ґалаґан Їжакевич-Євтушенко",
	"王小明的坦克和无人机部队",
}

// A Match is a world, and the state of one seat's screen.
type Match struct {
	*hud.State
	world *sim.World
	seat  sim.Seat
}

// New starts a match that allows staging, seen from a seat, with names for the
// first seats.
func New(settings sim.Settings, seat sim.Seat, names ...string) *Match {
	settings.Staging = true
	m := &Match{world: sim.NewWorld(settings), seat: seat}
	m.State = &hud.State{Name: "watcher", Settings: &settings, View: new(sim.View), Net: hud.Net{
		Role: "client", HostName: "bob", RTT: 60 * time.Millisecond, Sent: 412, Received: 398,
		Lead: 2, Checked: 174, Hash: 0x9f2c41d07be3a655, HashTick: 160,
	}, HostSeat: 1}
	var orders []sim.Order
	for i, name := range names {
		orders = append(orders, sim.Order{Seat: sim.Seat(i), Kind: sim.OrderSeat, Arg: int32(sim.PilotPerson), Text: name})
		if sim.Seat(i) == seat {
			m.Name = name
		}
	}
	m.Step(orders...)
	return m
}

// Step makes one tick.
func (m *Match) Step(orders ...sim.Order) {
	for _, e := range m.world.Step(orders).Events {
		switch {
		case !e.Audience.Has(m.seat):
		case e.Kind.IsNews():
			m.News = append(m.News, e)
		case e.Kind == sim.EventBlast:
			m.Blasts = append(m.Blasts, e)
		}
	}
	m.world.View(m.seat, m.View)
	m.Map, m.Clock = m.world.Known(m.seat), m.View.Tick.Duration()
}

// Wait lets time pass.
func (m *Match) Wait(d time.Duration) {
	for range d / sim.TickTime {
		m.Step()
	}
}

// Near is the point that is so many tiles from the seat's tank.
func (m *Match) Near(dx, dy float64) sim.Point {
	at := m.View.Own.Hull.At
	return sim.Point{X: at.X + sim.Dist(dx*1000), Y: at.Y + sim.Dist(dy*1000)}
}

// Order gives an order for the seat.
func (m *Match) Order(kind sim.OrderKind, at sim.Point) {
	m.Step(sim.Order{Seat: m.seat, Kind: kind, At: at})
}

// Place puts a seat's tank somewhere.
func (m *Match) Place(seat sim.Seat, at sim.Point) {
	m.Step(sim.Order{Seat: seat, Kind: sim.OrderStage, Arg: int32(sim.StagePlace), At: at})
}

// Busy is the thick of a fight among sixteen seats, seen from seat 0: a full
// sky, a round in the air, blasts, a wreck, walls, mines and a squad at work.
func Busy(names ...string) *Match {
	settings := sim.DefaultSettings()
	settings.Seats, settings.Grace, settings.Swarm = sim.MaxSeats, 0, false
	m := New(settings, 0, names...)
	m.Place(0, m.Near(-6, 1))
	m.Order(sim.OrderRecon, m.Near(-7, 6))
	m.Order(sim.OrderRecon, m.Near(9, 4))
	for range 6 {
		m.Order(sim.OrderInterceptor, sim.Point{})
	}
	for i := range 4 {
		m.Step(sim.Order{Seat: sim.NoSeat, Kind: sim.OrderSetTile, Arg: int32(sim.Wall), At: m.Near(float64(min(i, 2))+1, float64(4+i/3))})
	}
	m.Step(sim.Order{Kind: sim.OrderSpawn, Arg: int32(sim.SpawnMine), At: m.Near(-2, 3)})
	m.Wait(3 * time.Second)
	m.Place(1, m.Near(-10, 8))
	m.Place(2, m.Near(9, 7))
	m.Place(9, m.Near(-8, -4))
	m.Place(3, m.Near(4, -4))
	m.Step(sim.Order{Seat: 3, Kind: sim.OrderDestroy}, sim.Order{Seat: 1, Kind: sim.OrderChat, Text: "who keeps shelling my depot?"})
	m.Order(sim.OrderWall, m.Near(0, 4))
	m.Wait(3 * time.Second)
	m.Step(sim.Order{Seat: 2, Kind: sim.OrderFire, At: m.Near(-5, -7)}, sim.Order{Seat: 9, Kind: sim.OrderFire, At: m.Near(0, 0)})
	m.Order(sim.OrderMove, m.Near(8, 3))
	m.Wait(700 * time.Millisecond)
	m.Order(sim.OrderStrike, m.Near(9, 7))
	m.Order(sim.OrderFire, m.Near(-10.3, 7.8))
	m.Wait(550 * time.Millisecond)
	return m
}

// Lobby is a lobby with a peer of each name, seen by the first.
func Lobby(names ...string) *hud.State {
	lobby := &hud.Lobby{Name: "friday", Want: len(names), Status: "measuring links"}
	for i, name := range names {
		lobby.Peers = append(lobby.Peers, hud.LobbyPeer{
			Name: name, ID: uint64(i + 1), Self: i == 0, Linked: i%5 != 4, Relayed: i%4 == 3, Elected: i == 1,
			RTT: time.Duration(20+37*i) * time.Millisecond,
		})
	}
	return &hud.State{Name: names[0], Lobby: lobby, Net: hud.Net{Sent: 31, Received: 28}}
}
