package match

import (
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// maxLead is how far past the newest snapshot a tank is predicted.
const maxLead = 2 * time.Second

// A clock tells the match's time as it arrives here: a snapshot that takes the
// usual time comes just as the clock reaches its tick.
type clock struct{ offset time.Duration }

func (c *clock) set(now time.Duration, tick sim.Tick) { c.offset = tick.Duration() - now }

// hear follows an early snapshot quickly and a late one slowly, since lateness
// is mostly jitter.
func (c *clock) hear(now time.Duration, tick sim.Tick) {
	switch off := tick.Duration() - c.at(now); {
	case off.Abs() > 400*time.Millisecond:
		c.offset += off
	case off > 0:
		c.offset += off / 2
	default:
		c.offset += off / 16
	}
}

func (c *clock) at(now time.Duration) time.Duration { return now + c.offset }

// landing is the match's time at which an order given now reaches the host.
func (p *Player) landing(now time.Duration) time.Duration {
	var rtt time.Duration
	if p.path != nil {
		rtt, _ = p.path.lag()
	}
	from := p.View.Tick.Duration()
	return min(max(p.clock.at(now)+rtt, from), from+maxLead)
}

// Lead is how many ticks the own tank is drawn ahead of the newest snapshot.
func (p *Player) Lead(now time.Duration) sim.Tick {
	return sim.Tick(p.landing(now)/sim.TickTime) - p.View.Tick
}

// predict gives the own hull as the host will have it when an order given now
// arrives. It keeps nothing, so how often a screen asks changes nothing.
func (p *Player) predict(now time.Duration) sim.Hull {
	at, steers := p.landing(now), p.orders.steers
	before, hull := p.View.Own.Hull, p.View.Own.Hull
	for tick := p.View.Tick; tick.Duration() <= at; tick++ {
		before = hull
		for ; len(steers) > 0 && steers[0].tick <= tick+1; steers = steers[1:] {
			// An order that this refuses, the host refuses too, and says why.
			p.planner.Steer(&hull, steers[0].Order, p.View, &p.Map, &p.Settings)
		}
		p.drive(&hull)
	}
	part := share{int32(at % sim.TickTime / time.Microsecond), int32(sim.TickTime / time.Microsecond)}
	hull.At, hull.Heading = part.point(before.At, hull.At), part.angle(before.Heading, hull.Heading)
	return hull
}

func (p *Player) drive(h *sim.Hull) { sim.Drive(h, &p.Map, &p.Settings.Rules) }

// check drives the last snapshot's hull to the new one's tick. Unless something
// happened that the client could not know, the two are equal to the bit.
func (p *Player) check(at progress) {
	was, is := &p.before.Own, &p.View.Own
	unknowable := at.Steers != p.progress.Steers || is.Nudges != was.Nudges ||
		p.stream.applied < at.Events || p.stream.terrainAt >= p.before.Tick
	if unknowable || !was.Alive || !is.Alive || p.View.Outcome.Over || p.View.Tick-p.before.Tick > 60*sim.TicksPerSecond {
		return
	}
	hull := was.Hull
	for range p.View.Tick - p.before.Tick {
		p.drive(&hull)
	}
	p.Checked++
	if hull.At == is.Hull.At && hull.Heading == is.Hull.Heading && hull.Speed == is.Hull.Speed && slices.Equal(hull.Route, is.Hull.Route) {
		return
	}
	p.Mismatches++
	message := fmt.Sprintf("driven on from tick %d the hull is %s, but the host's is %s", p.before.Tick, hullText(hull), hullText(is.Hull))
	if p.Mismatches&(p.Mismatches-1) == 0 { // a broken build would log ten a second
		p.env.Log.Warn("prediction mismatch: "+message, "mismatches", p.Mismatches)
	}
	p.env.Observer.Found(Finding{Kind: Mispredict, Peer: p.env.Self.ID, Tick: p.View.Tick, Message: message})
}

func hullText(h sim.Hull) string {
	return fmt.Sprintf("at %d, %d with heading %d, speed %d and %d corners", h.At.X, h.At.Y, h.Heading, h.Speed, len(h.Route))
}
