package hudtest

import (
	"slices"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var botNames = []string{
	"Anvil", "Brick", "Cinder", "Dune", "Ember", "Flint", "Gravel", "Husk",
	"Ingot", "Jasper", "Kiln", "Loam", "Marl", "Nickel", "Ochre", "Peat",
}

// Start is the first moment of a match, seen from seat 0, with names for the
// first seats.
func Start(seats int, names ...string) *hud.State {
	settings := sim.DefaultSettings()
	settings.Seats = int32(seats)
	hull := sim.Hull{At: at(64500, 16500), Heading: sim.FullTurn / 4}
	v := &sim.View{
		Tick: 1, ForestSight: 500,
		Own: sim.OwnTank{
			Hull: hull, Alive: true, Armor: 100, Shells: 24, Fuel: 600, Material: 2, Men: 4,
			Bay: [...]int32{2, 6, 3}, Bubble: 5000, GraceUntil: 1200,
		},
		Eyes:  []sim.Eye{{At: hull.At, Range: 5000}},
		Tanks: []sim.TankView{{At: hull.At, Heading: hull.Heading, Turret: hull.Heading, Armor: 100}},
	}
	for _, name := range slices.Concat(names, botNames[len(names):])[:seats] {
		v.Roster = append(v.Roster, sim.Standing{Name: name, Alive: true})
	}
	return &hud.State{
		Name: v.Roster[0].Name, Settings: &settings, View: v, Map: country(v), Clock: v.Tick.Duration(),
		Net: hud.Net{Role: "solo", Hash: 0x51d3a6e08c7b94f2},
	}
}

// Busy is the thick of a fight among sixteen seats, seen from seat 0: a full
// sky, a round in the air, blasts, a wreck, walls, mines and a squad at work.
func Busy(names ...string) *hud.State {
	st := Start(sim.MaxSeats, names...)
	v, tank := st.View, at(60700, 21300)
	v.Tick, st.HostSeat = 4170, 1
	st.Clock = v.Tick.Duration()
	st.Net = hud.Net{
		Role: "client", HostName: v.Roster[1].Name, RTT: rtt, Sent: 4412, Received: 4398,
		Lead: 2, Checked: 174, Hash: 0x9f2c41d07be3a655, HashTick: 4160,
	}
	v.Own = sim.OwnTank{
		Hull:  sim.Hull{At: tank, Heading: 900, Speed: 2500, Route: []sim.Tile{{X: 62, Y: 24}, {X: 67, Y: 25}}},
		Alive: true, Armor: 55, Shells: 23, Fuel: 412, Material: 1, Men: 4, Bay: [...]int32{0, 1, 2}, Bubble: 5000,
		LoadedAt: 4238, HitAt: 4147, Job: sim.JobWall, JobAt: sim.Tile{X: 58, Y: 23}, JobDoneAt: 4192,
	}
	v.Eyes = []sim.Eye{{At: tank, Range: 5000}}
	v.Tanks = []sim.TankView{
		{At: tank, Heading: 900, Turret: 450, Speed: 2500, Armor: 55},
		{Seat: 1, At: at(71300, 27600), Heading: 3900, Turret: 3650, Speed: 2000, Armor: 100},
		{Seat: 2, At: at(49600, 18900), Heading: 6000, Turret: 200, Speed: 3000, Armor: 30},
		{Seat: 3, At: at(67600, 13600), Heading: 500, Turret: 900, Wreck: true, DiedAt: 4080},
		{Seat: 9, At: at(79500, 24500), Heading: 2000, Turret: 3300, Armor: 80},
	}
	v.Shells = []sim.ShellView{
		{Weapon: sim.WeaponIndirect, Ours: true, Spotted: true, From: at(60000, 20400), Aim: at(70900, 27200), FiredAt: 4158, LandsAt: 4176},
		{Weapon: sim.WeaponDirect, At: at(54200, 19800), Heading: 200},
	}
	v.Squads = []sim.SquadView{{At: v.Own.JobAt.Centre(), Men: 4, Working: true}}
	v.Mines = []sim.MineView{{At: sim.Tile{X: 58, Y: 17}}, {At: sim.Tile{X: 64, Y: 27}, Owner: 1}}
	v.Pillboxes = append(v.Pillboxes, sim.PillboxView{At: sim.Tile{X: 69, Y: 19}, Health: 45})
	v.Pillboxes[5].Health, v.Pillboxes[9].Owner = 0, 2
	for _, t := range []sim.Tile{{X: 58, Y: 19}, {X: 58, Y: 20}, {X: 58, Y: 21}, {X: 58, Y: 22}} {
		st.Map.Set(t, sim.Wall)
	}
	for _, t := range []sim.Tile{{X: 67, Y: 13}, {X: 68, Y: 13}, {X: 61, Y: 15}, {X: 59, Y: 28}} {
		st.Map.Set(t, sim.Rubble)
	}
	for i := range v.Roster {
		s := &v.Roster[i]
		s.Kills, s.Deaths, s.Alive = int32((i*7+3)%5), int32(i*3%4), i != 3
		s.Score = 100*s.Kills + int32(i*35%120)
	}
	fillSky(v)
	tellNews(st)
	return st
}

func fillSky(v *sim.View) {
	fly := func(kind sim.DroneKind, task sim.Task, p sim.Point, heading sim.Angle, sight sim.Dist) {
		n := sim.Tick(len(v.Drones))
		v.Drones = append(v.Drones, sim.DroneView{
			ID: sim.ID(n + 1), Kind: kind, Task: task, At: p, Heading: heading, Link: 950 - 40*int32(n), EmptyAt: v.Tick + 2100 - 230*n,
		})
		v.Eyes = append(v.Eyes, sim.Eye{At: p, Range: sight, Drone: true})
	}
	fly(sim.Recon, sim.TaskCircle, at(71000, 23000), 1000, 12000)
	fly(sim.Recon, sim.TaskOut, at(53000, 27500), 2500, 12000)
	for i := range sim.Angle(5) {
		fly(sim.Interceptor, sim.TaskStation, v.Own.Hull.At.Along(i*sim.FullTurn/5+1500, v.Own.Bubble), i*900, 4000)
	}
	fly(sim.Strike, sim.TaskOut, at(53200, 22300), 3800, 4000)
	v.Drones = append(v.Drones, sim.DroneView{Owner: sim.NoSeat, Kind: sim.Strike, At: at(61800, 12200), Heading: 1700})
}

func tellNews(st *hud.State) {
	const nobody = sim.NoSeat
	st.News = []sim.Event{
		{Tick: 3610, Kind: sim.EventCaptured, By: 2, Target: nobody, What: "pillbox"},
		{Tick: 3900, Kind: sim.EventSwarm, By: nobody, Target: nobody},
		{Tick: 4046, Kind: sim.EventFired, Target: nobody, Weapon: sim.WeaponIndirect, Amount: 34},
		{Tick: 4080, Kind: sim.EventDestroyed, Target: 3, Weapon: sim.WeaponIndirect},
		{Tick: 4102, Kind: sim.EventChat, By: 1, Target: nobody, Text: "who keeps shelling my depot?"},
		{Tick: 4131, Kind: sim.EventIntercept, Target: nobody, What: "strike"},
		{Tick: 4147, Kind: sim.EventHit, By: 2, Weapon: sim.WeaponDirect, Amount: 45, Placed: true, At: st.View.Own.Hull.At},
		{Tick: 4158, Kind: sim.EventFired, Target: nobody, Weapon: sim.WeaponIndirect, Amount: 18, Spotted: true},
	}
	st.Blasts = []sim.Event{
		{Tick: 4150, Kind: sim.EventBlast, At: at(61500, 15500), Amount: 1200},
		{Tick: 4167, Kind: sim.EventBlast, At: at(59500, 28500), Amount: 2500},
	}
}

// Dead is Busy two seconds after the own tank was destroyed.
func Dead(names ...string) *hud.State {
	st := Busy(names...)
	v := st.View
	v.Own = sim.OwnTank{Hull: sim.Hull{At: v.Own.Hull.At}, DiedAt: v.Tick - 40, Deaths: 1, Bubble: v.Own.Bubble}
	v.Tanks = []sim.TankView{{At: v.Own.Hull.At, Heading: 900, Wreck: true, DiedAt: v.Own.DiedAt}}
	v.Eyes, v.Drones, v.Shells, v.Squads, st.Blasts = v.Eyes[:1], nil, nil, nil, nil
	v.Roster[0].Alive = false
	st.News = append(st.News[:5], sim.Event{Tick: v.Own.DiedAt, Kind: sim.EventDestroyed, By: 2, Weapon: sim.WeaponDirect})
	return st
}

// Over is Busy at the end of the match, which the best score has won.
func Over(names ...string) *hud.State {
	st := Busy(names...)
	v := st.View
	v.Outcome.Over = true
	for seat, s := range v.Roster {
		if s.Score > v.Roster[v.Outcome.Winner].Score {
			v.Outcome.Winner = sim.Seat(seat)
		}
	}
	return st
}

// Seatless is Start as a peer with no seat has it.
func Seatless(names ...string) *hud.State {
	st := Start(sim.MaxSeats, names...)
	v := st.View
	v.Seat, v.Own, v.Eyes, v.Tanks = sim.NoSeat, sim.OwnTank{}, nil, nil
	return st
}

// at is a point, in thousandths of a tile.
func at(x, y sim.Dist) sim.Point { return sim.Point{X: x, Y: y} }

var centre = at(64500, 64500)

// onSpoke is the point at a radius from the centre, so many tenths of the gap
// between spokes clockwise from the north.
func onSpoke(tenths int, radius sim.Dist) sim.Point {
	return centre.Along(sim.Angle(tenths)*sim.FullTurn/160-(sim.FullTurn+2)/4, radius)
}

// country fills in a map like the rules' ring, and what stands on it.
func country(v *sim.View) *sim.Map {
	m := new(sim.Map)
	for y := range int32(sim.MapSize) {
		for x := range int32(sim.MapSize) {
			t := sim.Tile{X: x, Y: y}
			m.Set(t, terrain(t))
		}
	}
	for i := range sim.MaxSeats + 1 {
		site := centre.Tile()
		if i < sim.MaxSeats {
			site = onSpoke(i*70%160, 44*sim.OneTile).Tile()
			v.Pillboxes = append(v.Pillboxes, sim.PillboxView{At: onSpoke(10*i+1, 32*sim.OneTile).Tile(), Owner: sim.NoSeat, Health: 60})
		}
		for n := range int32(9) {
			m.Set(sim.Tile{X: site.X + n%3 - 1, Y: site.Y + n/3 - 1}, sim.DepotFloor)
		}
		depot := sim.DepotView{At: site, Owner: sim.NoSeat, Taker: sim.NoSeat}
		if i < len(v.Roster) {
			depot.Owner = sim.Seat(i)
		}
		v.Depots = append(v.Depots, depot)
	}
	for i := range 8 {
		v.Pads = append(v.Pads, onSpoke(20*i+5, 48*sim.OneTile).Tile().Centre())
	}
	return m
}

func terrain(t sim.Tile) sim.Terrain {
	wave := func(size, angle int32) int32 { return size * sim.Sin(sim.Angle(angle)) / sim.TrigOne }
	p := t.Centre()
	road := sim.Within(p, centre, 49*sim.OneTile) && !sim.Within(p, centre, 47*sim.OneTile)
	spoke := int((sim.Bearing(centre, p) + sim.FullTurn/4 + sim.FullTurn/32).Wrap()) * 16 / int(sim.FullTurn)
	road = road || sim.Within(p, onSpoke(10*spoke, min(sim.Distance(centre, p), 48*sim.OneTile)), 760)

	river := 10*t.X - 530 - wave(25, t.Y*170-2200) - wave(6, t.Y*610)
	river = max(river, -river)
	switch woods := wave(100, t.X*330+wave(1500, t.Y*190)) + wave(100, t.Y*370+t.X*90+2600) + wave(25, t.X*1900+t.Y*1300); {
	case river < 17 && road:
		return sim.Bridge
	case river < 17:
		return sim.Water
	case road:
		return sim.Road
	case woods > 85 && river > 27 && !sim.Within(p, onSpoke(0, 46*sim.OneTile), 4500):
		return sim.Forest
	}
	return sim.Grass
}
