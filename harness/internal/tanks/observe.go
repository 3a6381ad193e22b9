package tanks

import (
	"fmt"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
	"github.com/treadlab/treadlab/netsim"
)

const (
	// checkEvery spaces the checks whose faults last for seconds.
	checkEvery = 5 * game.TickTime
	// maxBundles bounds the files of a game that desyncs again and again.
	maxBundles                 = 20
	deathMark  result.MarkKind = "death"
)

// Observe takes a new sight of each peer, and finds the host.
func (m *match) Observe() {
	// Every election waits for all the peers that run, as it would under --want.
	wanted := expectation{m.running(), !m.started}
	for i, p := range m.peers {
		status := game.Status{Phase: down, Seat: game.NoSeat}
		if !p.Down() {
			if p.expects != wanted {
				p.expects = wanted
				expect(p, wanted)
			}
			status = p.process.Status()
		}
		s := &m.sights[i]
		if !status.Witness {
			m.reportDivergence(s)
		}
		s.Awake, s.Status = !p.Down() && !p.Frozen() && (!status.Solo || !status.Menu), status
		m.solo = m.solo && (status.Solo || p.Down())
		if s.InTouch {
			if s.Deaths > p.deaths {
				p.Mark(deathMark, fmt.Sprint("death ", s.Deaths))
			}
			p.deaths = s.Deaths
		}
	}
	m.host = m.leadingHost()
	if m.host != nil {
		m.tick = m.host.sight().WorldTick
		m.chronicle.follow(m.host)
	}
}

// leadingHost is the host that most peers follow, and of those the one with the latest epoch.
func (m *match) leadingHost() (best *player) {
	most := 0
	for i := range m.sights {
		host, followers := &m.sights[i], 0
		if !host.Host || host.Solo && len(m.peers) > 1 {
			continue
		}
		for j := range m.sights {
			if m.sights[j].Follows(host) {
				followers++
			}
		}
		if best == nil || followers > most || followers == most && host.Epoch > best.sight().Epoch {
			best, most = m.peers[i], followers
		}
	}
	return best
}

// Check runs the checks that take a look at several peers.
func (m *match) Check(now time.Duration) {
	if m.host != nil && m.election.Peers == nil && !m.solo && m.host.sight().Epoch == 0 {
		m.election = electionOf(m.host)
		for _, p := range m.peers {
			if !p.Down() {
				p.lossAtElection = trafficOf(p).Loss
			}
		}
	}
	m.inspect(now)
	if now < m.checkAt {
		return
	}
	m.checkAt = now + checkEvery
	m.orders.Look(now, m.sights, m.report)
	m.hosts.Look(now, m.sights, m.reach, m.report)
	if m.started && !m.lab.RealTime() {
		m.progress.Look(now, m.sights, m.clearPath, func(i int) bool { return problemOf(m.peers[i]) != "" }, m.report)
		m.lookAtPacing(now)
	}
	for _, p := range m.peers {
		p.rebindsChecked = p.Rebinds
	}
	m.lookForGhosts(now)
}

func (m *match) lookForGhosts(now time.Duration) {
	if !m.started {
		return
	}
	if m.ghosts == nil {
		settings, _ := m.inForce() // the peers were made from them
		m.ghosts = checks.NewGhosts(settings.Rules())
	}
	for i, p := range m.peers {
		s := &m.sights[i]
		if !s.Awake || p.Down() {
			continue
		}
		m.ghosts.LookAtScreen(now, s, undrawnOf(p), m.report)
		if s.Host {
			m.ghosts.LookAtMatch(now, s, hostingOf(p).Members, m.sights, m.report)
		}
	}
	m.ghosts.EndRound(now)
}

// callbacks take what a peer's game finds out by itself.
func (m *match) callbacks(p *player) game.Watch {
	return game.Watch{
		Finding:    m.found,
		Bundle:     m.keepBundle,
		Checkpoint: func(c game.Checkpoint) { m.checkpoint(p, c) },
		Applied:    func(a game.Applied) { m.orders.Applied(a, m.report) },
		Happened:   func(h game.Happenings) { m.chronicle.add(p, h) },
		StagingRefused: func(why string) {
			p.Fault("staging refused: " + why)
			if m.refused == nil {
				m.refused = fmt.Errorf("%v: the world refused the staging that was given by this line: %s", m.lab.Where, why)
				m.lab.WillFail(m.refused)
			}
		},
	}
}

func (m *match) report(kind result.FindingKind, peer game.ID, message string) {
	m.found(game.Finding{Kind: game.FindingKind(kind), Peer: peer, Tick: m.tick, Message: message})
}

func (m *match) found(g game.Finding) {
	f := result.Finding{Kind: result.FindingKind(g.Kind), Peer: g.Peer.String(), Tick: result.Tick(g.Tick), Message: g.Message, Sections: g.Sections}
	if m.lab.Over() && (f.Kind != rig.Desync || g.Tick > m.lastTick) {
		return
	}
	if m.tampered && f.Kind == checks.Rule { // a witness that was tampered with may have become the host
		return
	}
	if p := m.peerWith(g.Peer); p != nil {
		f.Peer = p.Name
	}
	for _, c := range g.Fields {
		f.Fields = append(f.Fields, result.Field{Path: c.Path, Host: result.ValueOfJSON(c.A), Peer: result.ValueOfJSON(c.B)})
	}
	m.lab.Findings.Add(f)
}

// unreported says that a witness knows of a desync, and no host has named it yet.
func (m *match) unreported(s *checks.Sight) bool {
	return s.LastDiverged != 0 && !m.lab.Findings.Has(func(f result.Finding) bool {
		return f.Kind == rig.Desync && f.Peer == s.Name && f.Tick == result.Tick(s.LastDiverged)
	})
}

// reportDivergence takes a witness's own word, once no host can still get it.
func (m *match) reportDivergence(s *checks.Sight) {
	if m.unreported(s) {
		m.found(game.Finding{Kind: game.FindingKind(rig.Desync), Peer: s.ID, Tick: s.LastDiverged,
			Message: "its world differs from the host's, and no host has heard of it to compare the fields"})
	}
}

func (m *match) keepBundle(name string, data []byte) {
	m.bundles++
	if m.bundles <= maxBundles {
		m.lab.Recorder.Attach(name, "bundle", data)
	}
}

// reach reports whether two peers could play together directly, by their cuts,
// links and routers. A new address breaks every path to the old one.
func (m *match) reach(i, j int) bool {
	a, b := m.peers[i], m.peers[j]
	if m.lab.Network.IsCut(a.Peer, b.Peer) || m.lab.Network.IsCut(b.Peer, a.Peer) || a.Rebinds != a.rebindsChecked || b.Rebinds != b.rebindsChecked {
		return false
	}
	if a.LAN != "" && a.LAN == b.LAN {
		return true
	}
	natA, natB := m.routerOf(a), m.routerOf(b)
	strict := func(n netsim.NAT) bool { return n == netsim.Symmetric || n == netsim.PortRestricted }
	if strict(natA) && strict(natB) && (natA == netsim.Symmetric || natB == netsim.Symmetric) {
		return false
	}
	return !slices.ContainsFunc([]netsim.Settings{a.Link.Up, a.Link.Down, b.Link.Up, b.Link.Down}, unplayable)
}

// clearPath is reach, while the script drops no messages.
func (m *match) clearPath(i, j int) bool { return !m.dropping() && m.reach(i, j) }

func (m *match) routerOf(p *player) netsim.NAT {
	return m.peers[slices.IndexFunc(m.peers, func(first *player) bool { return first == p || p.LAN != "" && first.LAN == p.LAN })].NAT
}

// unplayable is a link on which seconds may pass with nothing getting through.
func unplayable(s netsim.Settings) bool {
	return s.Loss+s.Corrupt > 25*netsim.Percent || s.Burst > 10 || s.Delay > 600*time.Millisecond ||
		s.Trace != nil || s.Rate != 0 && s.Rate < 128*netsim.Kbit || s.MTU != 0 && s.MTU < 1200
}
