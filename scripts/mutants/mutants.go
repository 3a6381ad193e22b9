package main

// A mutant is one planted bug.
type mutant struct {
	name  string
	edits []edit
	// script is the playtest that should catch it. It runs first, and the others
	// only if it does not.
	script string
	// byChaos marks those that chaos alone must find too.
	byChaos bool
	// byAssertion marks those that need not be caught by a finding.
	byAssertion bool
}

// An edit replaces a text that occurs exactly once in a file of game/internal.
type edit struct{ file, old, new string }

var mutants = []mutant{
	{name: "map order in the step", script: "desync", edits: []edit{{"sim/world.go",
		"	for i := range orders {\n		why := w.apply(&orders[i])\n",
		`	unordered := map[int]bool{}
	for i := range orders {
		unordered[i] = true
	}
	for i := range unordered {
		why := w.apply(&orders[i])
`}}},

	{name: "a field left out of the save", script: "desync", edits: []edit{{"sim/tank.go",
		`	field.Milli(w, "burnt", &t.Burnt, 0, 999)` + "\n", ""}, {"sim/tank.go", ".Put(t.Burnt)", ""}}},

	{name: "prediction with another acceleration", script: "three_peers", edits: []edit{{"match/predict.go",
		"{ sim.Drive(h, &p.Map, &p.Settings.Rules) }",
		"{\n	rules := p.Settings.Rules\n	rules.TankAccel += 100\n	sim.Drive(h, &p.Map, &rules)\n}"}}},

	// The last order comes again, because its acknowledgement was lost, and is taken again.
	{name: "an order applied twice", script: "chaos", byChaos: true, edits: []edit{{"wire/stream.go",
		"	case ahead < 0:\n",
		"	case ahead == -1 && m.Kind == Order:\n		return deliver(Message{m.Kind, m.Data[chunkHead:]})\n	case ahead < 0:\n"}}},

	// The host takes the new process's first orders for ones that it has had.
	{name: "sequence numbers not reset at a rejoin", script: "rejoin", byChaos: true, edits: []edit{
		{"match/members.go",
			"	m.link, m.session, m.joinTick, m.away = l,",
			"	if m.link != nil {\n		l.progress.Orders = m.link.progress.Orders\n	}\n	m.link, m.session, m.joinTick, m.away = l,"},
		{"match/tick.go", "	o.Seat = m.Seat\n", "	if o.Number <= l.progress.Orders {\n		return\n	}\n	o.Seat = m.Seat\n"},
	}},

	{name: "rtt from the heartbeat's age", script: "network", edits: []edit{{"match/client.go",
		"	return c.conn.Meter.RTT()\n",
		"	return c.player.clock.at(c.now) - c.Claim.Tick.Duration()\n"}}},

	{name: "events stamped 0 after a rejoin", script: "rejoin", edits: []edit{
		{"match/player.go", "	flown bool\n", "	flown, late bool\n"},
		{"match/player.go", "	p.refresh(w)\n", "	p.refresh(w)\n	p.late = w.View.Tick > 100\n"},
		{"match/player.go", "		p.hear(*e)\n",
			"		if p.hear(*e); p.late {\n			p.News[len(p.News)-1].Tick = 0\n		}\n"},
	}},

	{name: "a grant that is ahead dropped silently", byAssertion: true, script: "evening", byChaos: true, edits: []edit{{"match/pilot.go",
		"	case g.Death > pl.count:\n", "	case g.Death > pl.count:\n		return\n	case false:\n"}}},

	{name: "a wreck drawn from the event alone", script: "respawn", edits: []edit{{"match/picture.go",
		"		t := &p.picture.Tanks[i]\n		j :=",
		`		t := &p.picture.Tanks[i]
		for _, e := range p.News {
			if e.Target == t.Seat && (e.Kind == sim.EventDestroyed || e.Kind == sim.EventRespawned) {
				t.Wreck = e.Kind == sim.EventDestroyed
			}
		}
		j :=`}}},

	{name: "a hidden tank in a snapshot", script: "three_peers", edits: []edit{{"sim/seen.go",
		"ranges.near(t.At)&side != 0 && w.standing(t) && w.look(t.At, asTank, me) != 0", "w.standing(t)"}}},

	{name: "overlapping panels", script: "screen", edits: []edit{{"hud/arrange.go",
		"	add(\"map\", room.Rectangle)\n	switch {", "	room.Min.X = min(room.Min.X, room.Max.X-440)\n	add(\"map\", room.Rectangle)\n	switch {"}}},

	// The outline and the tip are right, and a person's order lands beside them.
	{name: "the cursor one tile off", byAssertion: true, script: "screen", edits: []edit{{"hud/screen.go",
		"			return Action{}\n		}\n	}\n	if s.before != nil {",
		"			return Action{}\n		}\n		if s.pinned == nil {\n			order.At.X += sim.OneTile\n		}\n	}\n	if s.before != nil {"}}},

	{name: "a host that never gives way", script: "takeover", edits: []edit{{"node/follow.go",
		"	if now-n.unbeatenAt < yieldAfter {", "	if now-n.unbeatenAt < yieldAfter*1000 {"}}},

	{name: "a panic on a message that seldom comes", script: "respawn", edits: []edit{{"match/player.go",
		"		p.pilot.waitsFor = sim.CleanText(m.Reason, sim.MaxEventText)\n", "		p.pilot.waitsFor = m.Reason[:sim.MaxEventText]\n"}}},

	{name: "resend floor of 1 s", script: "network", edits: []edit{{"wire/meter.go",
		"const first = 120 * time.Millisecond", "const first = time.Second"}}},

	// The least round trip is learnt again only after 4 s at the least rate.
	{name: "a longer route taken for a queue", script: "narrow", byChaos: true, edits: []edit{{"match/pace.go",
		"harmless := queue < longestRoute &&", "harmless := queue < 0 &&"}}},

	{name: "unanswered moves survive a change of host", script: "soak", edits: []edit{{"match/orders.go",
		"b.inFlight, b.steers, b.sent = nil, nil, 0", "b.inFlight, b.sent = nil, 0"}}},

	{name: "the host's archive buffers grow for ever", script: "desync", edits: []edit{{"sim/sections.go",
		"append(k.rest[:0], saveMagic...)", "append(k.rest, saveMagic...)"}}},

	{name: "depots refill the bay without counting drones aloft", script: "combat", edits: []edit{{"sim/depot.go",
		"\t\t\towned[d.Kind]++\n", "\t\t\t_ = d\n"}}},

	{name: "direct shells tunnel", script: "combat", edits: []edit{{"sim/gun.go",
		"for hop := last - path.perTick + 1; hop <= last; hop++ {", "for hop := last; hop <= last; hop++ {"}}},

	{name: "bots are made only at the start of a match", script: "soak", edits: []edit{{"match/tick.go",
		"\t\tif h.bots[seat] == nil {\n", "\t\tif h.bots[seat] == nil {\n\t\t\tif h.world.Tick() > 0 {\n\t\t\t\tcontinue\n\t\t\t}\n"}}},

	{name: "the host's screen draws hidden drones", script: "three_peers", edits: []edit{{"node/state.go",
		"\tShowPlayer(now, p, st)\n", "\tShowPlayer(now, p, st)\n\tfor seat, all := sim.Seat(0), new(sim.View); n.host != nil && st.View.Seat != sim.NoSeat && int(seat) < int(st.Settings.Seats); seat++ {\n\t\tn.host.World().View(seat, all)\n\t\tfor _, d := range all.Drones { if d.Owner == seat && seat != st.View.Seat && !st.View.SeesPoint(st.Map, d.At) { st.View.Drones = append(st.View.Drones, d) } }\n\t}\n"}}},

	{name: "headings interpolated the long way round", script: "soak", edits: []edit{{"match/picture.go",
		"int64(a.TurnTo(b))", "int64(b-a)"}}},

	{name: "the gun is silent after a respawn", byAssertion: true, script: "sounds", edits: []edit{{"sound/ear.go",
		"	case is == sim.EventFired:\n", "	case is == sim.EventFired && v.Own.Deaths == 0:\n"}}},
}
