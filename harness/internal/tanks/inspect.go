package tanks

import (
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

const (
	// A screen is checked often while a test is young, and after anything has happened to it.
	// Then the time between checks grows, up to the longest.
	soonestLook, longestLook = 300 * time.Millisecond, time.Minute
	// settleFor is how long a link must have been free of trouble to count as good.
	settleFor  = 8 * time.Second
	firstCount = 10 * time.Second
	filmLength = 20 // ticks
)

// An inspection is when one process is next looked at.
type inspection struct {
	process         *virtualProcess
	lookAt, countAt time.Duration
	// stirredAt is when the process began, changed its host, or was given input.
	stirredAt time.Duration
	host      *virtualProcess
	match     game.MatchID
	hostAt    time.Duration // when it began to follow that one
}

// inspect samples each peer's screen and memory, whether or not the script looks. Only virtual time holds a peer still for that.
func (m *match) inspect(now time.Duration) {
	for i, p := range m.peers {
		process, s, in := p.local, &m.sights[i], &p.inspection
		if process == nil || !s.Awake {
			if s.Menu { // a pause is no part of any motion
				in.host = nil
			}
			continue
		}
		if in.process != process {
			*in = inspection{process: process, stirredAt: now, countAt: now + firstCount}
		}
		inspector := process.peer.Inspector()
		if now >= in.countAt {
			in.countAt += in.countAt - process.born
			inspector.Count()
		}
		if m.host == nil || !s.Follows(m.host.sight()) {
			in.host = nil
			continue
		}
		if host := m.host.local; in.host != host || in.match != s.Match {
			in.host, in.match, in.hostAt, in.stirredAt, in.lookAt = host, s.Match, now, now, now
			inspector.Forget()
		}
		inspector.Spoilt = m.lab.Now()-m.stagedAt < time.Second && m.stagedAt > 0 || p.everStalled
		if now >= in.lookAt && inspector.Expect(in.host.peer.Inspector()) {
			in.lookAt = now + min(max((now-in.stirredAt)/4, soonestLook), longestLook)*time.Duration(1+len(m.peers)/6)
			inspector.Film(filmLength)
		}
		if inspector.Busy() {
			inspector.Step(m.goodRoundTrip(p, now))
		}
	}
}

// stir has a peer's screen checked soon.
func (p *player) stir() {
	in, now := &p.inspection, p.Lab.Now()
	in.stirredAt, in.lookAt = now, min(in.lookAt, now+soonestLook)
}

// goodRoundTrip is that between a peer and its host if nothing has troubled them for a while, and else -1.
func (m *match) goodRoundTrip(p *player, now time.Duration) time.Duration {
	host := m.host
	good := func(s netsim.Settings) bool { return s == netsim.Settings{Delay: s.Delay} }
	in := &p.inspection
	switch troubled := max(m.lab.FaultAt, in.process.thawAt, in.host.thawAt); {
	case troubled > 0 && now-troubled < settleFor || m.lab.Network.HasCuts() || now-in.hostAt < 2*time.Second:
		return -1
	case p == host:
		return 0
	case !good(p.Link.Up) || !good(p.Link.Down) || !good(host.Link.Up) || !good(host.Link.Down) || p.sight().Relayed:
		return -1
	case p.LAN != "" && p.LAN == host.LAN:
		return 0
	}
	return p.Link.Up.Delay + p.Link.Down.Delay + host.Link.Up.Delay + host.Link.Down.Delay
}
