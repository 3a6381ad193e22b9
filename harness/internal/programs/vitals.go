package programs

import (
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/tcp"
	"github.com/treadlab/treadlab/netsim"
)

// vitals are what the lab can see of a program's life, with no help from it.
type vitals struct {
	ticks, prints pulse
	moment        statelines.Moment
	screen        motion
	habits        habits
	sends         sends
	// contacts are by the other peer's index. In real time, they and triedAt may be used only within Network.Do.
	contacts [rig.MaxPeers]*contact
	// triedAt is when it last reached out to a peer, or was fed by a connection that it keeps.
	triedAt time.Duration

	// These are of its latest process. sentBefore counts the packets of the earlier ones.
	startedAt  time.Duration
	sentBefore uint64
	hadInput   bool

	// troubleAt is when chaos last had it down, frozen or on a bad link.
	troubleAt time.Duration
	// dueAt is when it is to be started again after an exit, or 0, and retry how long it was last left for.
	dueAt, retry time.Duration
}

// A contact is what a peer has had to do with one other.
type contact struct {
	// talk has the data that has reached the other.
	talk pulse
	// dialled says that this peer began it, and overTCP that its latest data went in that way.
	dialled, overTCP bool
	// troubleAt is when the other, or the way there, last failed this peer.
	troubleAt time.Duration
}

// motion is what looks at a screen have shown.
type motion struct {
	hash           uint64
	looks, changes int
	lookedAt       time.Duration
	moved          bool
}

// started is called for each new process.
func (p *player) started() {
	if s := p.session; len(s.players) == 1 && p.Generation == 0 {
		s.sim = p.Lab.Network.Sim()
		p.Lab.Network.Do(func() { s.sim.SetTap(s.delivered) })
	}
	p.startedAt, p.sentBefore, p.hadInput, p.dueAt = p.Lab.Now(), p.sent(), false, 0
	if p.Generation > 0 { // its server may not have forgotten the last process yet
		p.troubleAt = p.startedAt
	}
	p.ticks.restart()
	p.prints.restart()
	p.screen.looks = 0
	p.Lab.Network.Do(func() {
		p.session.byHost[p.Host] = p
		for _, other := range p.session.players {
			if c := p.contacts[other.Index]; c != nil {
				c.talk.restart()
			}
			if c := other.contacts[p.Index]; c != nil {
				c.talk.restart()
				c.troubleAt = p.startedAt
			}
		}
	})
}

func (p *player) sent() uint64 {
	up := p.Stats().Up
	return up.Packets + up.Dropped.Total()
}

func (p *player) ticked(m statelines.Moment) {
	if m != p.moment {
		p.moment = m
		p.ticks.beat(p.Lab.Now())
	}
}

func (s *session) delivered(d netsim.Delivery) {
	from, to := s.byHost[d.From], s.byHost[d.To]
	if from == nil || to == nil || from == to || d.ToAll {
		return
	}
	now, out, back := s.sim.Now(), from.contacts[to.Index], to.contacts[from.Index]
	gist := tcp.Gist{Dials: !d.Refusal && back == nil, Closes: d.Refusal, HasData: !d.Refusal}
	if d.TCP {
		gist = tcp.Peek(d.Payload)
	}
	if out == nil {
		out = &contact{}
		from.contacts[to.Index] = out
	}
	if gist.Dials || gist.HasData {
		from.countSends(1, now)
	}
	if gist.Dials {
		out.dialled, from.triedAt = true, now
	}
	if gist.Closes && back != nil {
		back.troubleAt = now
	}
	if gist.HasData {
		out.talk.beat(now)
		out.overTCP, from.triedAt = d.TCP, now
		if s.hasDatagrams = s.hasDatagrams || !d.TCP; d.TCP {
			to.triedAt, s.hasStreams = now, true
		}
	}
}

// hasDialled reports whether it has gone to the other peer. Over UDP both may do so at once, and then both know a name.
func (p *player) hasDialled(other *player) (has bool) {
	var overUDP bool
	p.Lab.Network.Do(func() {
		if c := p.contacts[other.Index]; c != nil {
			has, overUDP = c.dialled, !c.overTCP && c.talk.recent != nil
		}
	})
	return has || overUDP && other.IsServer() && p.IsServer()
}

// isClient reports whether it goes to others, and none comes to it.
func (p *player) isClient() bool {
	players := p.session.players
	return slices.ContainsFunc(players, p.hasDialled) && !slices.ContainsFunc(players, func(other *player) bool { return other.hasDialled(p) })
}

// isPlayer reports whether a person is likely to sit at it. In a mesh they all are.
func (p *player) isPlayer() bool {
	players := p.session.players
	return p.isClient() || slices.ContainsFunc(players, p.hasDialled) && !slices.ContainsFunc(players, (*player).isClient)
}

// look sees whether the screen has changed, unless it has looked within that time.
func (p *player) look(every time.Duration) {
	m, now := &p.screen, p.Lab.Now()
	if p.process.Screen == nil || !p.process.Screen.Opened() || p.Frozen() || m.looks > 0 && now < m.lookedAt+every {
		return
	}
	f, err := p.process.Screen.Frame(true)
	if err != nil || f.Image == nil { // a screen that gives no frame does not move
		return
	}
	hash := xxhash.Sum64(f.Image.Pix)
	if m.looks > 0 && hash != m.hash {
		m.changes++
	}
	m.hash, m.looks, m.lookedAt = hash, m.looks+1, now
}
