package programs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

const (
	// afterwards is the least that a game goes on for after the mending. In a third of a hunt's
	// runs it has longAfterwards, in which the sessions that the faults have left behind time out.
	afterwards, longAfterwards = 5 * time.Second, 40 * time.Second
	// A game may take a player for gone after a silence of outage.
	outage = 1500 * time.Millisecond
	// In a crowd, a finding tells of so many signs, and of their peers.
	crowdSignsShown = 3
)

// judges reports whether it looks for the finding stuck, which needs runs that repeat.
func (m *minder) judges() bool {
	return !m.lab.RealTime() && !m.HasRecovered && !m.lab.Findings.Allows(stuck, "")
}

// Suspects implements calls.Minder.
func (s *session) Suspects() bool { return s.minder.suspect != nil }

// Recover implements calls.Minder.
func (s *session) Recover() error {
	m := s.minder
	switch {
	case !m.judges():
		return s.lab.Wait(afterwards)
	case m.suspect != nil:
		return m.judgeCalm(*m.suspect)
	case s.lab.Hunt.Kind == result.Calm: // it is its own control
		if g := m.lapsed(); g != nil {
			return m.judgeCalm(*g)
		}
		return nil
	}
	had, seconds := m.signs(), s.lab.Now()-m.began
	missing, err := m.await(slices.Concat(had, m.learnt))
	if len(missing) == 0 || err != nil {
		return err
	}
	had, missing = narrow(had, missing)
	q := m.question(had, missing)
	calm, err := calls.Control(m.Chaos, q, func(g calls.Game) *calmRun { return g.(*session).minder.tryCalm(q, had, seconds) })
	if err != nil || calm == nil {
		return cmp.Or(err, m.dismiss(missing, "the same test fails with no faults"))
	}
	lost := slices.DeleteFunc(slices.Clone(missing), func(g sign) bool {
		pace, alive := calm.paces[g]
		return !alive || g.hasPulse() && m.pulseOf(g).paceOver(s.lab.Now(), min(longWindow, m.Within))*faint/2 > pace
	})
	switch {
	case len(lost) == 0:
		return m.dismiss(missing, "that happens in a run with no faults too")
	case calm.rejoinErr != nil:
		return fmt.Errorf("rejoin fails even in a run with no faults: %s", calm.rejoinErr.Error())
	case calm.closed != "":
		if is, err := m.isDeadlocked(); !is {
			return cmp.Or(err, m.dismiss(lost, calm.closed))
		}
	}
	s.lab.Findings.Add(m.finding(lost, fmt.Sprintf("the game has not come back to life %v after its faults were mended, though it lives on in a run with none", m.Within)))
	return nil
}

// await gives the game its time to recover, and lists the signs that have not come back.
func (m *minder) await(signs []sign) (missing []sign, err error) {
	m.mendedAt, m.nudges, missing = m.lab.Now(), [rig.MaxPeers]int{}, slices.Clone(signs)
	least, askedAt := min(afterwards, m.Within), m.mendedAt
	if m.lab.Hunt.On() && xxhash.Sum64String(fmt.Sprint(m.lab.Seed))%3 == 0 {
		least = max(least, min(longAfterwards, m.Within/2))
	}
	for _, p := range m.players {
		p.screen.looks, p.screen.changes = 0, 0
	}
	// Random input can lead a game anywhere, such as to its pause screen.
	strayed := func(p *player, absent []sign) bool {
		return p.hadInput && m.lab.Now() >= m.mendedAt+m.patience() && slices.ContainsFunc(absent, func(g sign) bool { return g.peer == p.Index && (g.kind != moving || p.screen.looks > 3) })
	}
	_, err = m.lab.Until(m.Within, func() (bool, error) {
		now := m.lab.Now()
		waited := now - m.mendedAt
		if now < askedAt+time.Second/2 && waited < m.Within {
			return false, m.lab.Findings.Verdict()
		}
		if askedAt = now; waited >= least-time.Second {
			m.lookFor(missing, max(time.Second/2, waited/10))
		}
		absent := slices.DeleteFunc(slices.Clone(missing), func(g sign) bool { return g.kind == moving && waited < least || m.shows(g, m.mendedAt) })
		if waited >= least {
			missing = absent
		}
		if len(absent) == 0 {
			return waited >= least, nil
		}
		return false, m.tend(func(p *player) bool { return strayed(p, absent) })
	})
	return missing, err
}

func (m *minder) lookFor(signs []sign, every time.Duration) {
	for _, g := range signs {
		if p := m.players[g.peer]; g.kind == moving && p.screen.changes == 0 {
			p.look(every)
		}
	}
}

// A question says what a control run is to try, after its calm.
type question struct {
	// rejoiner is the index of a player who leaves and comes back, or -1.
	rejoiner int
	// startOver has every peer started again.
	startOver bool
	// away is for how long the player stays away.
	away time.Duration
	// signs tells those that it is to look for from others.
	signs string
}

// question asks only about what this run has needed: a game that nobody has left need not let anyone back in.
func (m *minder) question(had, missing []sign) question {
	q, anyLeft := question{rejoiner: -1, away: time.Second, signs: fmt.Sprint(had)}, false
	for _, p := range m.minded {
		restarted := p.Generation > m.generations[p.Index]
		anyLeft, q.startOver = anyLeft || restarted, q.startOver || restarted && !p.isClient()
	}
	wasOut := func(g sign) bool {
		return g.kind == talking && (m.pulseOf(g).longestGap >= outage || slices.Contains(missing, g))
	}
	if !anyLeft && !slices.ContainsFunc(m.signs(), wasOut) {
		return q
	}
	if m.lab.Hunt.Kind.Learns() && slices.ContainsFunc(had, func(g sign) bool {
		p := m.pulseOf(g)
		return g.kind == talking && max(p.longestGap, m.mendedAt-p.last) >= longWindow
	}) { // a game may rightly give away the seat of one who is gone for so long
		q.away = m.lab.Hunt.Length.Duration()
	}
	for _, p := range slices.Backward(m.minded) {
		if p.isPlayer() && (q.rejoiner < 0 || slices.ContainsFunc(missing, func(g sign) bool { return g.peer == p.Index || g.kind == talking && g.to == p.Index })) {
			q.rejoiner = p.Index
		}
	}
	return q
}

// A calmRun is what a control has shown.
type calmRun struct {
	// paces has the signs that were still there at its end.
	paces map[sign]float64
	// closed says why the game cannot be expected to come back, if it cannot.
	closed    string
	rejoinErr error
}

// tryCalm goes on for as long as the run with the faults did, and then tries what the question asks.
// It gives nil if the game fails meanwhile.
func (m *minder) tryCalm(q question, signs []sign, chaos time.Duration) *calmRun {
	m.mendedAt = m.lab.Now()
	end := m.began + chaos + m.Within
	for _, p := range m.players {
		p.screen.looks, p.screen.changes = 0, 0
	}
	if _, err := m.lab.Until(end-m.lab.Now(), func() (bool, error) {
		if m.lab.Now() >= end-afterwards {
			m.lookFor(signs, time.Second)
		}
		return false, nil
	}); err != nil {
		return nil
	}
	calm := &calmRun{paces: map[sign]float64{}}
	signs = slices.DeleteFunc(slices.Clone(signs), func(g sign) bool {
		p := m.pulseOf(g) // one that has only just ended is still within the long window
		return !m.shows(g, 0) || !m.isReliable(g) || g.hasPulse() && g.kind != keeping && (!p.alive(end, 0) || (end-p.last).Seconds() > 1+3/p.paceOver(p.last, longWindow))
	})
	for _, g := range signs {
		calm.paces[g] = m.pulseOf(g).paceOver(end, min(longWindow, m.Within))
	}
	if q.rejoiner >= 0 && len(signs) > 0 && !m.comesBack(signs, q.away, m.players[q.rejoiner]) {
		calm.closed, calm.rejoinErr = fmt.Sprintf("even on a perfect link it does not come back once %s has left and been started again", m.players[q.rejoiner]), m.rejoinErr
	} else if q.startOver && len(signs) > 0 && !m.comesBack(signs, time.Second, m.minded...) {
		calm.closed, calm.rejoinErr = "even on a perfect link it does not come back when all its peers are started again", m.rejoinErr
	}
	return calm
}

// comesBack has some peers leave in good order, starts them again, and reports whether the signs return.
func (m *minder) comesBack(signs []sign, away time.Duration, players ...*player) bool {
	var err error
	for _, p := range players {
		if !p.Down() {
			err = cmp.Or(err, m.lab.Do(rig.Leave{Peer: p.Peer}))
		}
	}
	err = cmp.Or(err, m.lab.Wait(away))
	for _, p := range players {
		err = cmp.Or(err, m.bringBack(p))
	}
	if err != nil {
		return false
	}
	missing, err := m.await(signs)
	return len(missing) == 0 && err == nil
}

// dismiss tells the report's reader that a pass says less than it might.
func (m *minder) dismiss(missing []sign, why string) error {
	m.lab.Recorder.Note(fmt.Sprintf("After the chaos %s. That is not the finding stuck, since %s.", m.stops(missing[0], (*player).String), why))
	m.lab.Recorder.AddChaos(result.Chaos{Excused: result.Counts{why: 1}})
	return nil
}

// leftBehind finds a client that has stopped in a calm, while it still talks and the game goes on without it.
// When a match ends, more than that stops.
func (m *minder) leftBehind(now time.Duration) *sign {
	atPace := func(g sign) bool {
		p := m.pulseOf(g)
		return p.steady && p.alive(now, 0) && p.paceOver(now, longWindow) >= p.pace()/2
	}
	for _, g := range m.allSigns() {
		p, client := m.pulseOf(g), m.players[g.peer]
		if g.kind == talking {
			client = m.players[g.to]
		}
		least := map[signKind]time.Duration{ticking: 10 * time.Second, talking: 10 * time.Second, printing: 5 * time.Minute}[g.kind]
		if least == 0 || p.beats == 0 || p.last-p.first < least || now-p.last < m.Within || (now-p.last).Seconds() < 20/p.pace() || !p.hasLapsed(now) ||
			client.Down() || !client.isClient() || !slices.Contains(m.minded, client) || g.kind == printing && client.ticks.steady {
			continue
		}
		for _, other := range m.players {
			in, out := atPace(sign{talking, other.Index, client.Index}), atPace(sign{talking, client.Index, other.Index})
			if ticks := (sign{ticking, other.Index, 0}); g.kind != talking && in && (!other.ticks.steady || atPace(ticks)) || g.kind == talking && g.peer == other.Index && out && atPace(ticks) {
				return &g
			}
		}
	}
	return nil
}

// judgeCalm starts the client again. If that brings it back, the game was there to be played all along.
func (m *minder) judgeCalm(g sign) error {
	client := m.players[g.peer]
	if g.kind == talking {
		client = m.players[g.to]
	}
	m.mendedAt = m.lab.Now()
	f := m.finding([]sign{g}, "with no faults at all, a player has been left behind while the game goes on, as happens when a counter wraps. Started again, it plays on")
	if !m.comesBack([]sign{g}, time.Second, client) {
		return cmp.Or(m.lab.Context().Err(), m.dismiss([]sign{g}, "the match seems to be over"))
	}
	f.Cause += ", with no faults"
	m.lab.Findings.Add(f)
	return nil
}

func (m *minder) finding(lost []sign, headline string) result.Finding {
	var text strings.Builder
	var more, described int
	say := func(format string, args ...any) { fmt.Fprintf(&text, "\n  "+format, args...) }
	if (m.lab.IsCrowd() || lost[0].isLearnt()) && len(lost) > crowdSignsShown {
		more, lost = len(lost)-crowdSignsShown, lost[:crowdSignsShown]
	}
	for _, g := range lost {
		switch p, pulse := m.players[g.peer], m.pulseOf(g); {
		case g.kind == pacing:
			say("%s: %d messages in %v, against %d. Each reconnection may have left a timer or a connection running", m.stops(g, (*player).String), p.sends.before, sendSpan, p.sends.usual)
		case !g.hasPulse():
			say("%s", m.stops(g, (*player).String))
		case pulse.last > pulse.strongAt+shortWindow:
			say("%s at %v, but for a trickle", m.stops(g, (*player).String), pulse.strongAt.Round(slot))
		case g.kind == ticking:
			say("%s at %v, after %v", m.stops(g, (*player).String), pulse.last.Round(slot), p.moment)
		default:
			say("%s at %v", m.stops(g, (*player).String), pulse.last.Round(slot))
		}
	}
	if more > 0 {
		say("and %s of life stopped", result.Count(more, "more sign"))
	}
	for i, p := range m.players[:len(m.gone)] {
		if !slices.ContainsFunc(lost, func(g sign) bool {
			return g.peer == i || g.kind == talking && g.to == i || p.contacts[g.peer] != nil && m.players[g.peer].isClient()
		}) {
			continue
		}
		if described++; m.lab.IsCrowd() && described > crowdSignsShown+1 {
			break
		}
		say("%s %s", p, m.describe(p))
		if p.Link != m.links[i] {
			say("  its link still has %v", p.Link)
		}
		if stats := p.Stats(); p.Link != m.links[i] && stats.Up.Dropped.MTU+stats.Down.Dropped.MTU > 0 {
			say("  packets that were too large for its link: %d", stats.Up.Dropped.MTU+stats.Down.Dropped.MTU)
		}
		if p.Computer != nil {
			for _, oddity := range p.Computer.Oddities() {
				say("  %s", oddity)
			}
		}
		if lines := p.output.last(1); len(lines) > 0 {
			say("  it last printed: %s", result.Clip(strings.TrimSpace(lines[0]), 200))
		}
		for _, line := range p.waitsText() {
			say("  %s", line)
		}
	}
	if m.rejoinErr != nil {
		say("rejoin last raised %s", strings.TrimSpace(m.rejoinErr.Error()))
	}
	return result.Finding{
		Kind: stuck, Peer: m.players[lost[0].peer].Name, Message: headline + ":" + text.String(),
		Cause: fmt.Sprintf("%s: %s", stuck, m.stops(lost[0], (*player).role)),
	}
}

// describe says what a peer still does.
func (m *minder) describe(p *player) string {
	if p.Down() {
		return fmt.Sprint("has exited with code ", *p.exitCode)
	}
	var does, to []string
	lately := m.lab.Now() - min(longWindow, m.Within/2)
	if p.ticks.beatsAfter(lately) > 0 {
		does = append(does, "ticks")
	}
	for _, other := range m.players {
		if m.pulseOf(sign{talking, p.Index, other.Index}).beatsAfter(lately) > 0 {
			to = append(to, other.Name)
		}
	}
	if to != nil {
		does = append(does, "sends to "+rig.ListNames(to))
	}
	text := fmt.Sprint("has run since ", p.startedAt.Round(slot))
	if does == nil {
		return text + ", and sends nothing"
	}
	return text + ", and still " + strings.Join(does, " and ")
}
