package match

import (
	"log/slog"
	"strconv"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// After patientTries requests, a pilot that has been given no reason to wait
// takes them for lost, and asks oftener.
const patientTries = 5

// A pilot is a player's side of the drop handshake. That it is dead it learns
// from snapshots, so it goes on asking whatever becomes of its events.
type pilot struct {
	count   int32 // its deaths, by its own tally
	counted int32 // the number of the latest death in that tally

	deathLog
	tries    int32
	askAt    sim.Tick
	warnAt   sim.Tick
	waitsFor string
}

func (p *pilot) setCount(deaths int32) { p.count, p.counted = deaths, deaths }

func (p *pilot) countDeath(number int32) {
	if number > p.counted {
		p.count, p.counted = p.count+1, number
	}
}

// A deathLog logs the two ends of each of a seat's deaths.
type deathLog struct {
	dead   bool
	death  int32
	diedAt sim.Tick
}

// follow takes a tank's state, and reports whether a death began or ended.
func (d *deathLog) follow(log *slog.Logger, who func() slog.Attr, now sim.Tick, alive bool, diedAt sim.Tick, deaths int32) (changed bool) {
	if d.dead && (alive || deaths != d.death) {
		log.Info("[death] RESET", who(), "death", d.death, "after", (now - d.diedAt).Duration())
		d.dead, changed = false, true
	}
	if !alive && !d.dead {
		log.Info("[death] START", who(), "death", deaths, "died_at", diedAt)
		*d, changed = deathLog{true, deaths, diedAt}, true
	}
	return changed
}

// SetDeathCount sets the pilot's own tally of its deaths. That is a fault, and
// is here to show that the handshake mends it.
func (p *Player) SetDeathCount(n int32) { p.pilot.count = n }

// WaitsFor says why a dead pilot has no pad yet, if the host has said.
func (p *Player) WaitsFor() string { return p.pilot.waitsFor }

func (p *Player) who() slog.Attr { return Who(p.env.Self.ID, p.Seat()) }

// respawn does the pilot's part at a tick, which is that of the newest snapshot unless that is late.
func (p *Player) respawn(now sim.Tick) {
	v, pl, rules := p.View, &p.pilot, &p.Settings.Rules
	if v.Seat == sim.NoSeat {
		return
	}
	if pl.follow(p.env.Log, p.who, v.Tick, v.Own.Alive, v.Own.DiedAt, v.Own.Deaths) {
		pl.tries, pl.askAt, pl.warnAt, pl.waitsFor = 0, 0, 0, ""
	}
	// Its clock may have run on while the host stood still.
	due := now >= pl.askAt || now < pl.askAt-rules.RespawnAsk-sim.TicksPerSecond/2
	if v.Own.Alive || !p.Settings.Respawn || v.Outcome.Over || !due || now < v.Own.DiedAt+rules.RespawnWait {
		return
	}
	pl.tries, pl.askAt = pl.tries+1, now+rules.RespawnAsk
	if pl.tries >= patientTries && pl.waitsFor == "" {
		pl.askAt = now + rules.RespawnAsk/4
	}
	if _, remote := p.path.lag(); remote { // or the host's line is in this same log
		logRequest(p.env.Log, p.who(), pl.tries, pl.count, v.Own.Deaths)
	}
	p.path.send(wire.PadRequest, &padRequest{Death: pl.count, Try: pl.tries})
}

func logRequest(log *slog.Logger, who slog.Attr, try, pilotCount, hostCount int32) {
	write, text := log.Info, "[dzreq]"
	if pilotCount != hostCount {
		write, text = log.Warn, "[dzreq] MISMATCH"
	}
	write(text, who, "try", try, "pilot_deaths", pilotCount, "host_deaths", hostCount)
}

func (p *Player) granted(g *padGrant) {
	pl, own := &p.pilot, &p.View.Own
	switch {
	case own.Alive:
		p.discard(p.env.Log.Info, g, "the tank is alive")
		return
	case g.Death < pl.count:
		p.discard(p.env.Log.Warn, g, "the grant is behind the pilot's count")
		// If it is the tally that is wrong, no grant would ever do.
		pl.setCount(own.Deaths)
		return
	case g.Death > pl.count:
		p.env.Log.Warn("[ghost] CORRECTED", p.who(), "why", "the grant is ahead of the pilot's count", "grant_deaths", g.Death, "pilot_deaths", pl.count)
	}
	pl.setCount(g.Death)
	p.path.send(wire.PadTake, g)
}

func (p *Player) discard(write func(string, ...any), g *padGrant, why string) {
	if p.View.Tick >= p.pilot.warnAt {
		p.pilot.warnAt = p.View.Tick + sim.TicksPerSecond
		write("[ghost] DISCARDED", p.who(), "why", why, "grant_deaths", g.Death, "pilot_deaths", p.pilot.count)
	}
}

func seatText(seat sim.Seat) string { return strconv.Itoa(int(seat)) }
