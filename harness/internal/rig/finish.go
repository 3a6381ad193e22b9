package rig

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// Finish ends the peers and hands the recorder what the lab saw. Its error is
// that of the findings that are not allowed, and of any refused staging.
func (l *Lab) Finish(failed bool) error {
	r := l.options.Recorder
	l.glance()
	if l.over = true; l.options.Watch != nil {
		l.options.Watch(l)
	}
	r.SetVirtualTime(l.Now())
	r.SetDigest(l.digest())
	if !failed && l.started {
		l.hearOut()
	}
	for _, p := range l.peers {
		if !p.Down() {
			p.process.Game().EndRecording()
		}
	}
	var closed error
	if l.backend != nil {
		closed = l.backend.Close()
	}
	for _, d := range l.drops {
		if d.dropped == 0 {
			r.Note("lab:drop met no datagram that holds a " + d.Message + ".")
		}
	}
	verdict := errors.Join(l.Verdict(), l.refused)
	var lanes []report.Lane
	var series []report.Series
	var logs []report.LogLine
	for _, p := range l.peers {
		p.track.lane.Peer = p.Name
		lanes, series, logs = append(lanes, p.track.lane), append(series, p.series()...), append(logs, p.log.lines...)
		closed = errors.Join(closed, p.closeReplays(failed || verdict != nil))
	}
	r.SetFindings(l.reportedFindings())
	r.SetElection(l.reportedElection())
	r.SetLanes(lanes)
	r.SetSeries(series)
	r.SetLogs(logs)
	return errors.Join(verdict, closed)
}

// lastWords bounds the time that a test's end waits for what is on its way.
const lastWords = 5 * time.Second

// hearOut lets the witnesses catch up with the test's last tick, and the host
// take its staging, or a fault in the last moments would pass unseen. This time
// is no part of the test, and nothing that first goes wrong in it counts.
func (l *Lab) hearOut() {
	l.options.Watch, l.lastTick = nil, l.Tick()
	if l.release() {
		_ = l.Wait(lastWords / 2) // it fails only when the test is stopped
	}
	_ = l.await(lastWords, "", func() (left []string) {
		l.glance()
		for i := range l.sights {
			if s := &l.sights[i]; s.Awake && s.InTouch && (s.Staged > 0 || s.Witness && s.WorldTick < l.lastTick || s.LastDiverged <= l.lastTick && l.unreported(s)) {
				left = append(left, s.Name)
			}
		}
		return left
	})
	for i := range l.sights {
		l.reportDivergence(&l.sights[i])
	}
}

// release thaws and reconnects the peers, if a witness is held back from what
// would show it a desync. It reports whether one was.
func (l *Lab) release() bool {
	if !slices.ContainsFunc(l.sights, func(s checks.Sight) bool { return s.Witness }) ||
		len(l.cuts) == 0 && !slices.ContainsFunc(l.peers, (*Peer).Frozen) {
		return false
	}
	l.backend.Heal()
	for _, p := range l.peers {
		if p.Frozen() {
			p.process.Thaw()
		}
	}
	return true
}

// Remember adds something that is done to the run now to its digest.
func (l *Lab) Remember(what string) { _, _ = fmt.Fprintf(l.history, "%d %q\n", l.Now(), what) }

// digest covers all that was done to the peers, the run's length, every datagram
// delivered, every checkpoint, and the last world, which a solo game that ends
// between two checkpoints shows nowhere else.
func (l *Lab) digest() string {
	data := binary.LittleEndian.AppendUint64(l.history.Sum(nil), uint64(l.Now()))
	if l.backend != nil {
		data = binary.LittleEndian.AppendUint64(data, l.backend.Digest())
	}
	for _, c := range l.checkpoints {
		data = binary.LittleEndian.AppendUint64(data, c.Hash)
	}
	if host, err := l.HostGame(); err == nil {
		last, _ := host.Hash() // a host has a world
		data = binary.LittleEndian.AppendUint64(data, last.Hash)
	}
	return fmt.Sprintf("%016x", xxhash.Sum64(data))
}

func (p *Peer) closeReplays(keep bool) (failed error) {
	for _, replay := range p.replays {
		if keep {
			data, err := replay.bytes()
			if failed = errors.Join(failed, err); len(data) > 0 {
				p.lab.options.Recorder.Attach(p.Name+".replay", "replay", data)
			}
		}
		replay.close()
	}
	return failed
}

func (l *Lab) reportedFindings() (all []report.Finding) {
	for _, f := range l.findings {
		reported := report.Finding{Kind: string(f.Kind), Peer: f.Peer, Tick: report.Tick(f.Tick), Message: f.Message,
			Allowed: l.Allows(f.Kind, f.Peer), Sections: f.Sections}
		for _, c := range f.Fields {
			reported.Fields = append(reported.Fields, report.Field{Path: c.Path, Host: report.ValueOfJSON(c.Host), Peer: report.ValueOfJSON(c.Peer)})
		}
		all = append(all, reported)
	}
	return all
}

func (l *Lab) reportedElection() *report.Election {
	if len(l.election.Ranked) == 0 {
		return nil
	}
	e := &report.Election{}
	for i, id := range l.election.Peers {
		name, loss := id.String(), map[game.ID]float64{}
		if p := l.peerWith(id); p != nil {
			name, loss = p.Name, p.lossAtElection
		}
		row := make([]*report.Probe, len(l.election.Peers))
		for j, millis := range l.election.Millis[i] {
			if millis >= 0 {
				row[j] = &report.Probe{RTTMillis: float64(millis), LossPercent: math.Round(1000*loss[l.election.Peers[j]]) / 10}
			}
		}
		score := "cannot reach everyone"
		if place := slices.Index(l.election.Ranked, i); place >= 0 {
			score = fmt.Sprint("place ", place+1)
		}
		e.Peers, e.Matrix, e.Scores = append(e.Peers, name), append(e.Matrix, row), append(e.Scores, score)
	}
	e.Winner = e.Peers[l.election.Ranked[0]]
	return e
}
