package game

import (
	"errors"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var errNoMatch = errors.New("it is in no match yet")

// Tank is a peer's own tank. Places are in tiles, and the heading in radians
// from the east toward the south.
type Tank struct {
	X, Y, Heading, Speed          float64
	Armor, Shells, Fuel, Material int
	Alive                         bool
	Deaths, Kills, Score          int
}

// Tank gives the peer's tank as its screen shows it.
func (p *Peer) Tank() (Tank, error) {
	player := p.node.Player
	if player.Match == 0 {
		return Tank{}, errNoMatch
	}
	v, _ := player.Picture(p.now)
	if v.Seat == NoSeat || int(v.Seat) >= len(v.Roster) {
		return Tank{}, errors.New("it has no seat, so it has no tank")
	}
	own, line := &v.Own, &v.Roster[v.Seat]
	return Tank{FromMilli(own.Hull.At.X), FromMilli(own.Hull.At.Y), FromMilli(own.Hull.Heading), FromMilli(own.Hull.Speed),
		int(own.Armor), int(own.Shells), int(own.Fuel), int(own.Material), own.Alive, int(own.Deaths), int(line.Kills), int(line.Score)}, nil
}

// View gives the peer's newest snapshot. With drawn, everything in it is where
// the screen has it now.
func (p *Peer) View(drawn bool) (Field, error) {
	player := p.node.Player
	if player.Match == 0 {
		return Field{}, errNoMatch
	}
	v := player.View
	if drawn {
		v, _ = player.Picture(p.now)
	}
	return *field.Describe(v), nil
}

// Undrawn lists the seats whose tanks the newest snapshot has alive, and that the
// screen draws as wrecks or not at all. In a sound game there are none.
func (p *Peer) Undrawn() (seats []Seat) {
	alive, _ := p.node.Player.Drawn(p.now)
	for _, t := range p.node.Player.View.Tanks {
		if !t.Wreck && !alive.Has(t.Seat) {
			seats = append(seats, t.Seat)
		}
	}
	return seats
}

// A Tile is a square of the map as a seat knows it.
type Tile struct {
	Terrain string
	Visible bool
}

// TerrainNames lists the kinds of terrain.
func TerrainNames() []string { return slices.Clone(sim.TerrainNames) }

// Tile gives what the peer knows of a tile.
func (p *Peer) Tile(x, y int) (Tile, error) {
	player := p.node.Player
	at, err := pointAt(float64(x), float64(y))
	if err == nil && player.Match == 0 {
		err = errNoMatch
	}
	if err != nil {
		return Tile{}, err
	}
	return Tile{player.Map.At(at.Tile()).String(), player.View.Sees(&player.Map, at.Tile())}, nil
}

// An Event is a line of the newswire. By and Target may be NoSeat.
type Event = sim.Event

// EventNames lists the kinds of Event.
func EventNames() []string { return slices.Clone(sim.EventNames[:sim.EventBlast]) }

// Events gives the newswire, oldest first: the lines of one kind or, with "", all. Each has the panel's Text.
func (p *Peer) Events(kind string) (events []Event) {
	player := p.node.Player
	for _, e := range player.News {
		if kind == "" || kind == e.Kind.String() {
			e.Text = hud.Headline(e, player.Seat(), player.View.Roster, &player.Settings)
			events = append(events, e)
		}
	}
	return events
}

// An Order is one that the peer gave. Applied is 0 until the host has.
type Order = match.Given

// Orders lists the orders that the peer gave, oldest first.
func (p *Peer) Orders() []*Order { return p.node.Player.Orders() }

// Result is the standings. Winner is NoSeat until the match is over, and for a draw.
type Result struct {
	Over   bool
	Winner Seat
	Seats  []Standing
	// Teams has the highest score first. It is empty if each plays for themselves.
	Teams []Team
}

// A Team is a side, by its lowest seat, and its totals.
type Team = hud.Team

// A Standing is a seat's line in the roster.
type Standing struct {
	Name                 string
	Pilot                string // "person", "bot" or "away"
	Side                 Seat   // the lowest seat of its team
	Alive                bool
	Score, Kills, Deaths int
}

// Result gives the standings by the peer's newest snapshot.
func (p *Peer) Result() Result {
	player := p.node.Player
	r := Result{Over: player.View.Outcome.Over, Winner: player.View.Outcome.Winner, Teams: hud.Teams(player.View.Roster, &player.Settings)}
	for seat, s := range player.View.Roster {
		r.Seats = append(r.Seats, Standing{s.Name, sim.PilotNames[s.Pilot], player.Settings.Side(Seat(seat)),
			s.Alive, int(s.Score), int(s.Kills), int(s.Deaths)})
	}
	return r
}
