package programs

import (
	"cmp"
	"log/slog"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/netsim"
)

const (
	// A player starts a program again firstRetry after its exit, and waits twice as long each time, up to lastRetry.
	firstRetry, lastRetry = time.Second, 8 * time.Second
	// A client that has sent nothing for givesUpAfter has stopped trying. Its player starts it again maxNudges times.
	givesUpAfter, maxNudges = 10 * time.Second, 3
	// Trouble explains an exit if the program has heard from the peer for less than troubleLingers since.
	troubleLingers = 5 * time.Second
	// firstLooks is how many it takes to learn whether a screen moves.
	firstLooks = 4
)

// A minder looks after the programs through one call of lab:chaos.
type minder struct {
	*session
	*calls.Chaos
	began time.Duration
	// These are by the peers' indexes, as of the start: who had left, their links, and how often they had been started.
	gone        []bool
	links       []netsim.Link
	generations []int
	// minded are the peers that it may start again.
	minded []*player
	// conditions are as last seen.
	conditions []condition
	// mendedAt is when the recovery began, or 0.
	mendedAt time.Duration
	nudges   [rig.MaxPeers]int
	lockedAt [rig.MaxPeers]time.Duration
	// rejoined has the generation that rejoin was last called for, and rejoinErr what it last raised.
	rejoined  []int
	rejoinErr error
	// learnt are the signs that only a long run has.
	learnt []sign
	// suspect is what has stopped in a calm.
	suspect   *sign
	checkedAt time.Duration
}

// A condition changes when a peer's packets are lost.
type condition struct {
	rebinds int
	dropped uint64
}

// Mind implements calls.Minder.
func (s *session) Mind(c *calls.Chaos) (done func()) {
	m := &minder{session: s, Chaos: c, began: s.lab.Now()}
	for _, p := range s.players {
		m.gone, m.links, m.generations = append(m.gone, p.Left()), append(m.links, p.Link), append(m.generations, p.Generation)
		m.conditions, p.screen, p.hadInput = append(m.conditions, p.condition()), motion{}, false
		if !p.Left() && slices.Contains(c.Peers, p.Peer) {
			m.minded = append(m.minded, p)
		}
	}
	s.minder, m.rejoined = m, slices.Clone(m.generations)
	s.lab.Network.Do(func() {
		for _, g := range s.allSigns() {
			s.pulseOf(g).settle(m.began)
		}
	})
	m.learnt = m.learn()
	return func() { s.minder = nil }
}

func (p *player) condition() condition {
	stats := p.Stats()
	return condition{p.Rebinds, stats.Up.Dropped.Total() + stats.Down.Dropped.Total()}
}

func (m *minder) check(now time.Duration) {
	m.noteTrouble(now)
	for _, p := range m.minded {
		if p.Down() && p.dueAt > 0 && now >= p.dueAt {
			m.lab.FailLater(m.lab.Do(rig.Restart{Peer: p.Peer}))
		}
		if m.judges() && m.mendedAt == 0 && !p.screen.moved && now < m.began+firstLooks*time.Second && p.Generation == m.generations[p.Index] {
			p.look(time.Second)
			p.screen.moved = p.screen.changes >= 2
		}
	}
	if m.lab.Hunt.Kind == result.Calm && m.judges() && m.suspect == nil && now >= m.checkedAt+time.Second {
		m.suspect, m.checkedAt = m.leftBehind(now), now
	}
}

// noteTrouble marks the contacts of each peer that is down, frozen or not reading, or whose link is slow or loses packets.
func (m *minder) noteTrouble(now time.Duration) {
	for i, was := range m.conditions {
		p := m.players[i]
		m.conditions[i] = p.condition()
		slow := func(way, usual netsim.Settings) bool { return way.Delay > usual.Delay || way.Rate != usual.Rate }
		if m.conditions[i] == was && !p.Down() && !p.Frozen() && (p.Computer == nil || !p.Computer.IsDeaf()) && !slow(p.Link.Up, m.links[i].Up) && !slow(p.Link.Down, m.links[i].Down) {
			continue
		}
		p.troubleAt = now
	}
}

// uncaught is how the runtimes of other languages tell of what Go calls a panic.
var uncaught = regexp.MustCompile(`(?m)^(Traceback \(most recent call last\)|Exception in thread |Unhandled [eE]xception|Node\.js v\d|stack traceback:)|panicked at `)

// excuses reports whether an exit that has just come is the right answer to losing a peer, and has the program started again if so.
func (m *minder) excuses(p *player, code int) bool {
	if m == nil || !slices.Contains(m.minded, p) || p.output.crashLine != nil || code > 128 && code <= 128+64 ||
		code != 0 && uncaught.MatchString(strings.Join(p.output.last(60), "")) {
		return false
	}
	now := m.lab.Now()
	if m.noteTrouble(now); !m.Flips && !m.hasLostPeer(p, now) {
		return false
	}
	if p.retry = min(max(2*p.retry, firstRetry), lastRetry); now-p.startedAt > lastRetry {
		p.retry = firstRetry
	}
	p.dueAt = now + p.retry
	p.Log(slog.LevelInfo, "[lab] it had lost a peer, so it will be started again")
	m.lab.Recorder.AddChaos(result.Chaos{Exits: result.Counts{p.Name: 1}})
	return true
}

// hasLostPeer reports whether a peer that the process has dialled has gone silent, hung up or been out of reach.
func (m *minder) hasLostPeer(p *player, now time.Duration) (lost bool) {
	const silence = 2 * time.Second
	reachedOut := p.sent() > p.sentBefore
	dialled := slices.DeleteFunc(slices.Clone(m.players), func(other *player) bool { return !p.hasDialled(other) })
	neverHeard := false
	m.lab.Network.Do(func() {
		reachedOut = reachedOut || p.triedAt >= p.startedAt && p.triedAt > 0
		neverHeard = p.contacts == [rig.MaxPeers]*contact{}
		for _, other := range dialled {
			talk := m.pulseOf(sign{talking, other.Index, p.Index})
			troubleAt := max(p.troubleAt, other.troubleAt, p.contacts[other.Index].troubleAt)
			lost = lost || troubleAt >= max(talk.last-troubleLingers, p.startedAt-troubleLingers, m.began) && troubleAt > 0 ||
				talk.steady && now-max(talk.last, p.startedAt) >= silence
		}
	})
	return reachedOut && (lost || neverHeard)
}

// Tend implements calls.Minder.
func (s *session) Tend() error {
	if m := s.minder; m.Rejoin != nil {
		return m.tend(func(*player) bool { return false })
	}
	return nil
}

func (m *minder) patience() time.Duration { return min(givesUpAfter, m.Within/3) }

// mayNudge keeps one more try for near the end of a long recovery, by when a ban or a stale session of a minute has run out.
func (m *minder) mayNudge(p *player) bool {
	n, last := m.nudges[p.Index], m.Within-2*givesUpAfter
	return n < maxNudges || n == maxNudges && last > maxNudges*givesUpAfter && m.lab.Now() >= m.mendedAt+last
}

// tend starts again each program that has exited or stopped trying, or that wants picks, and has rejoin bring it back.
func (m *minder) tend(wants func(*player) bool) error {
	m.mendedAt = cmp.Or(m.mendedAt, m.lab.Now())
	for _, p := range m.minded {
		now, triedAt := m.lab.Now(), time.Duration(0)
		m.lab.Network.Do(func() { triedAt = p.triedAt })
		idle := now-max(triedAt, p.startedAt, m.mendedAt, m.lockedAt[p.Index]) >= m.patience()
		atMenu := m.Rejoin != nil && p.Generation > m.rejoined[p.Index]
		switch {
		case p.Down() && p.dueAt > 0:
		case idle && !p.Down() && (atMenu || p.isPlayer()) && m.mayNudge(p) && p.locked() != nil:
			m.lockedAt[p.Index] = now // it has not stopped trying, and a restart would hide why
		case m.mayNudge(p) && (p.Down() || wants(p) || idle && (atMenu || p.isPlayer())):
			m.nudges[p.Index]++
			if err := m.bringBack(p); err != nil {
				return err
			}
		case atMenu && p.startedAt >= m.mendedAt && !p.Down():
			m.rejoin(p)
		}
	}
	return m.lab.Context().Err()
}

func (m *minder) bringBack(p *player) error {
	err := m.lab.Do(rig.Restart{Peer: p.Peer})
	if err == nil {
		m.rejoin(p)
	}
	return err
}

// rejoin may well fail while the game is stuck, so its error is only kept.
func (m *minder) rejoin(p *player) {
	if m.rejoined[p.Index] = p.Generation; m.Rejoin != nil {
		m.rejoinErr, p.hadInput = m.Rejoin(p.Peer), false
	}
}
