package inspect

import (
	"fmt"
	"image"
	"math"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A panel is one of the HUD's, as its reader has it.
type panel struct {
	*hud.Panel
	in    *Inspector
	lines []string
}

func (in *Inspector) checkPanels(l *hud.Layout, calm bool) {
	for i := range l.Panels {
		p := panel{&l.Panels[i], in, strings.Split(l.Panels[i].Text(), "\n")}
		switch p.Name {
		case "telemetry":
			p.telemetry()
		case "roster":
			p.roster(calm)
		case "air":
			p.air()
		case "net":
			p.net()
		case "over":
			p.over()
		case "events":
			p.events()
		case "map":
			p.mapLabels(l.Camera)
		case "hill":
			p.hill()
		case "orders":
			p.orders()
		}
	}
}

func (p panel) wrong(fact string) {
	p.in.breach("screen", "the panel "+p.Name+" tells the truth", "at tick %d it should say %s, and says %q", p.in.truth.view.Tick, fact, p.lines)
}

// says requires a line that starts so.
func (p panel) says(format string, values ...any) {
	want := fmt.Sprintf(format, values...)
	if !slices.ContainsFunc(p.lines, func(line string) bool { return strings.HasPrefix(line+" ", want+" ") }) {
		p.wrong(fmt.Sprintf("%q", want))
	}
}

// about requires a line with that form whose numbers are within some margin of these.
func (p panel) about(form string, margin float64, want ...float64) {
	got, targets := make([]float64, len(want)), make([]any, len(want))
	for i := range got {
		targets[i] = &got[i]
	}
	start := form[:strings.IndexAny(form, " %")]
	for _, line := range p.lines {
		if !strings.HasPrefix(line, start) { // Sscanf is slow to say so
			continue
		}
		if n, _ := fmt.Sscanf(line, form, targets...); n == len(want) && slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= margin }) {
			return
		}
	}
	p.wrong(fmt.Sprintf("%q of about %v", form, want))
}

func (p panel) has(text string) bool {
	return slices.ContainsFunc(p.lines, func(line string) bool { return strings.Contains(line, text) })
}

func (p panel) hasIf(text string, holds bool) {
	if p.has(text) != holds {
		p.wrong(fmt.Sprintf("%q: %v", text, holds))
	}
}

func tiles(d sim.Dist) float64 { return float64(d) / 1000 }

func (p panel) telemetry() {
	v, r := &p.in.truth.view, &p.in.truth.settings.Rules
	own, drawn := &v.Own, &p.in.state.View.Own.Hull
	if p.hasIf("match over", v.Outcome.Over); v.Seat == sim.NoSeat {
		return
	}
	p.about("position %f, %f", 0.101, tiles(drawn.At.X), tiles(drawn.At.Y))
	degrees := int(drawn.Heading)*360/int(sim.FullTurn) + 90
	if degrees%45 != 22 && degrees%45 != 21 && degrees%360 < 359 {
		p.about("heading %f°", 1, float64(degrees%360))
		p.hasIf("° "+strings.Fields("N NE E SE S SW W NW")[(degrees+22)/45%8], true)
	}
	p.says("armor %d of %d", own.Armor, r.TankArmor)
	p.says("fuel %d of %d", own.Fuel, r.TankFuel)
	p.says("shells %d of %d", own.Shells, r.TankShells)
	p.says("material %d of %d", own.Material, r.MaterialMax)
	p.about("bubble %f", 0.101, tiles(own.Bubble))
	switch {
	case !own.Alive:
		p.says("gun lost")
	case own.Shells == 0:
		p.says("gun empty")
	case own.LoadedAt > v.Tick:
		p.about("gun reloading %f", 0.101, (own.LoadedAt - v.Tick).Duration().Seconds())
	default:
		p.says("gun loaded")
	}
	for kind, name := range sim.DroneNames {
		p.hasIf(fmt.Sprint(name, " ", own.Bay[kind]), true)
	}
	if own.Men > 0 {
		p.says("squad %d", own.Men)
		p.hasIf(", "+own.Job.String(), true)
	}
	if v.Outcome.Over {
		return
	}
	hit := own.Alive && own.HitAt > 0 && v.Tick-own.HitAt < 3*sim.TicksPerSecond
	p.hasIf("DESTROYED", !own.Alive)
	p.hasIf("UNDER FIRE", hit)
	p.hasIf("hostile drone near", own.Alive && !hit && own.Warning)
	if left := own.DiedAt + r.RespawnWait - v.Tick; !own.Alive && left > 0 && p.in.truth.settings.Respawn {
		p.about("respawn in %f", 1, left.Duration().Seconds())
	}
	enemy := slices.ContainsFunc(v.Tanks, func(t sim.TankView) bool { return !t.Wreck && !p.in.friendly(t.Seat) })
	if p.has("enemy in sight") && !enemy || enemy && (p.has("all quiet") || p.has("at your depot")) {
		p.wrong(fmt.Sprint("that an enemy is in sight: ", enemy))
	}
	if p.has("grace ") && own.GraceUntil <= v.Tick {
		p.wrong("nothing of grace")
	}
}

func (p panel) roster(calm bool) {
	t := &p.in.truth
	left := max(t.settings.Limit-t.view.Tick, 0) / sim.TicksPerSecond
	if !p.has("ROSTER tutorial") || t.settings.Limit != sim.MaxLimit {
		p.says("ROSTER %d:%02d left", left/60, left%60)
	}
	seat := sim.Seat(0)
	for _, m := range p.Marks {
		if m.Kind != hud.MarkBadge {
			continue
		}
		s, words := t.view.Roster[seat], strings.Fields(p.lines[seat+1])
		tags := words[min(len(strings.Fields(s.Name)), len(words)):]
		cut := strings.Contains(p.lines[seat+1], "…") || len(s.Name) > 12 || strings.ContainsFunc(s.Name, func(r rune) bool { return r > '~' })
		isHost := seat == t.hostSeat && p.in.state.Net.Role != "solo"
		if m.Livery != p.in.state.Livery(seat) || words[len(words)-1] != fmt.Sprint(s.Score) || !cut && (!strings.HasPrefix(p.lines[seat+1], s.Name) ||
			slices.Contains(tags, "dead") == s.Alive || slices.Contains(tags, "away") != (s.Alive && s.Pilot == sim.PilotAway) || calm && slices.Contains(tags, "host") != isHost) {
			p.wrong(fmt.Sprintf("%+v of seat %d, and that seat %d hosts", s, seat, t.hostSeat))
		}
		seat++
	}
}

func (p panel) air() {
	v, r, row := &p.in.truth.view, &p.in.truth.settings.Rules, 0
	for _, d := range v.Drones {
		if d.Owner != v.Seat || v.Seat == sim.NoSeat {
			continue
		}
		task := d.Task.String()
		if row++; d.Link < r.LinkFloor {
			task = "no link"
		}
		if row < len(p.lines) {
			panel{p.Panel, p.in, p.lines[row : row+1]}.about(d.Kind.String()+" "+task+" %f%% %f", 1, float64(d.Link)/10, min((d.EmptyAt-v.Tick).Duration().Seconds(), 9999))
		}
	}
	if v.Seat != sim.NoSeat {
		p.says("AIR %d of %d", row, r.DronesAloft)
	}
}

func (p panel) net() {
	v, n := &p.in.truth.view, p.in.Node
	p.hasIf(fmt.Sprintf(" tick %d ", v.Tick), true)
	if v.Seat != sim.NoSeat {
		p.hasIf(fmt.Sprintf(" seat %d ", v.Seat), true)
	}
	if c := n.Client(); c != nil && p.has("rtt ") {
		p.about("rtt %f ms", 1, c.RTT().Seconds()*1000)
	}
}

func (p panel) over() {
	v := &p.in.truth.view
	p.hasIf("a draw", v.Outcome.Winner == sim.NoSeat)
	if (p.has("you win") || p.has("you won")) != p.in.friendly(v.Outcome.Winner) {
		p.wrong(fmt.Sprint("that seat ", v.Outcome.Winner, " has won"))
	}
	var ranked []sim.Seat
	for seat := range sim.Seat(len(v.Roster)) {
		ranked = append(ranked, seat)
	}
	slices.SortStableFunc(ranked, func(a, b sim.Seat) int { return int(v.Roster[b].Score - v.Roster[a].Score) })
	rows := p.lines[slices.Index(p.lines, "kills deaths score")+1:]
	if teams := int(p.in.truth.settings.Teams); teams > 0 {
		p.teams(rows[:min(teams, len(rows))])
		rows = rows[min(teams, len(rows)):]
	}
	for i := range min(len(rows), len(ranked)) {
		s := v.Roster[ranked[i]]
		if i == len(rows)-1 && slices.Index(ranked, v.Seat) > i {
			s = v.Roster[v.Seat]
		}
		if !strings.HasSuffix(rows[i], fmt.Sprintf(" %d %d %d", s.Kills, s.Deaths, s.Score)) && !strings.Contains(rows[i], "…") {
			p.wrong(fmt.Sprintf("%+v in place %d", s, i+1))
		}
	}
}

// teams checks the result's lines about teams.
func (p panel) teams(rows []string) {
	v, teams := &p.in.truth.view, int(p.in.truth.settings.Teams)
	if winner := v.Outcome.Winner; winner != sim.NoSeat {
		p.hasIf("you lost", v.Seat != sim.NoSeat && !p.in.friendly(winner))
		p.hasIf(hud.TeamName(winner%sim.Seat(teams))+" team wins", true)
	}
	totals := make([]string, teams)
	for side := range totals {
		var sum sim.Standing
		for seat := side; seat < len(v.Roster); seat += teams {
			s := v.Roster[seat]
			sum.Kills, sum.Deaths, sum.Score = sum.Kills+s.Kills, sum.Deaths+s.Deaths, sum.Score+s.Score
		}
		totals[side] = fmt.Sprintf("%s %d %d %d", hud.TeamName(sim.Seat(side)), sum.Kills, sum.Deaths, sum.Score)
	}
	for _, row := range rows {
		if !slices.Contains(totals, row) && !strings.Contains(row, "…") {
			p.wrong(fmt.Sprintf("the totals %q", totals))
		}
	}
}

// orders checks the lamps: none is lit for what the tank lacks the means for, and a launch that it has the means for is.
func (p panel) orders() {
	v, r := &p.in.truth.view, &p.in.truth.settings.Rules
	if !p.has("●") && !p.has("○") { // a narrow window has no lamps
		return
	}
	own, aloft := &v.Own, int32(0)
	for _, d := range v.Drones {
		if d.Owner == v.Seat {
			aloft++
		}
	}
	able := v.Seat != sim.NoSeat && own.Alive && !v.Outcome.Over
	if able && own.Bay[sim.Interceptor] > 0 && aloft < r.DronesAloft {
		p.hasIf("● interceptor", true)
	}
	for _, lamp := range []struct {
		name  string
		means bool
	}{{"drive", true}, {"interceptor", own.Bay[sim.Interceptor]+aloft > 0}, {"fire", own.Shells > 0}, {"recon", own.Bay[sim.Recon]+aloft > 0}, {"strike", own.Bay[sim.Strike]+aloft > 0}, {"wall", own.Men > 0}} {
		if !able || !lamp.means {
			p.hasIf("● "+lamp.name, false)
		}
	}
}

// mapLabels checks that each name on the map is of a tank in sight, and lies by it, and that the cursor's way back to the ground is true.
func (p panel) mapLabels(cam hud.Camera) {
	v, near := p.in.state.View, 3*p.in.Screen.TankSize()+100
	for _, label := range p.Labels {
		named := func(s sim.Standing) bool { return s.Name == label.Text }
		if !label.Shadow || !slices.ContainsFunc(v.Roster, named) || slices.Contains(sim.DroneNames, label.Text) {
			continue
		}
		if !slices.ContainsFunc(v.Tanks, func(t sim.TankView) bool {
			at := cam.Place(t.At, 1)
			return named(v.Roster[t.Seat]) && !t.Wreck && (!at.In(cam.Rect) || label.Pen.In(image.Rectangle{at, at}.Inset(-near)))
		}) {
			p.wrong(fmt.Sprintf("%q only by that tank", label.Text))
		}
	}
	for _, m := range p.Marks {
		off := m.Rect.Min.Add(m.Rect.Max).Sub(cam.Rect.Min.Add(cam.Rect.Max))
		if way := (sim.Point{}).Along(m.Heading, sim.OneTile); m.Kind == hud.MarkPointer && int(way.X)*off.X+int(way.Y)*off.Y <= 0 {
			p.wrong("where each tank beyond its edge is")
		}
	}
	if at := v.Own.Hull.At; !sim.Within(cam.Under(cam.Place(at, hud.Subpixels), hud.Subpixels), at, 10) {
		p.wrong("what is under the cursor")
	}
}
