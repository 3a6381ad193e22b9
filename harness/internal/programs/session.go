package programs

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/chaos"
	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A session is the programs of one test. It implements rig.Game.
type session struct {
	lab      *rig.Lab
	manifest *manifest.Manifest
	players  []*player
	folder   string // holds each peer's

	states   statelines.Comparer
	tick     report.Tick
	differed bool
	trace    []golden.Checkpoint
	traceAt  time.Duration
}

func newSession(l *rig.Lab) *session {
	l.NeedsScript = true
	return &session{lab: l, states: statelines.Comparer{Keep: statelines.Window}}
}

func (*session) Observe()                     {}
func (*session) Check(time.Duration)          {}
func (s *session) Tick() report.Tick          { return s.tick }
func (s *session) Trace() []golden.Checkpoint { return s.trace }

func (s *session) AppendDigest(data []byte) []byte {
	for _, p := range s.players {
		data = binary.LittleEndian.AppendUint64(data, xxhash.Sum64(p.output.text))
	}
	return data
}

func (s *session) find(kind report.FindingKind, p *player, message string) {
	s.lab.Findings.Add(report.Finding{Kind: kind, Peer: p.Name, Tick: s.tick, Message: message})
}

func (s *session) takeState(p *player, l *statelines.Line) {
	s.tick = l.Tick
	if d := s.states.Add(p.Name, l); d != nil && !s.differed {
		s.differed = true
		s.lab.Findings.Add(report.Finding{Kind: rig.Desync, Peer: p.Name, Tick: d.Tick, Message: d.String(), Sections: d.Sections, Fields: d.Fields})
	}
	if s.lab.Now() >= s.traceAt {
		s.trace, s.traceAt = append(s.trace, checkpointOf(l)), s.lab.Now().Truncate(time.Second)+time.Second
	}
}

var notInTrace = regexp.MustCompile(`[^\w.-]`)

func checkpointOf(l *statelines.Line) golden.Checkpoint {
	c := golden.Checkpoint{Tick: l.Tick, Hash: xxhash.Sum64(statelines.Canonical(l.JSON))}
	for _, name := range slices.Sorted(maps.Keys(l.Sections)) {
		if len(c.Sections) < golden.MaxSections && name != "" && !notInTrace.MatchString(name) { // the others are still in the whole hash
			c.Sections = append(c.Sections, golden.SectionHash{Name: name, Hash: xxhash.Sum64(statelines.Canonical(l.Sections[name]))})
		}
	}
	return c
}

func (s *session) Finish(bool) (err error) {
	for _, p := range s.players {
		if p.process != nil {
			p.process.Kill()
		}
	}
	if c := s.states.Counts; c.Lines > 0 {
		text := fmt.Sprintf("Of %s, %d were compared with another peer's.", report.Count(c.Lines, "state line"), c.Compared)
		if c.Compared == 0 {
			text += " No two peers printed the same section for the same tick, so no desync could be found."
		}
		if c.Late > 0 {
			text += fmt.Sprintf(" %d came after their tick had been forgotten.", c.Late)
		}
		s.lab.Recorder.Note(text)
		err = s.lab.Recorder.Metric("state_lines_compared", report.Metric{Value: float64(c.Compared)})
	}
	if s.folder != "" {
		err = errors.Join(err, os.RemoveAll(s.folder))
	}
	return err
}

// rebind spares a peer whose own address others rely on, as they do on a server's.
var rebind = &chaos.Kind{Group: chaos.Rebind.Group, Begin: func(s *chaos.Storm, peer *rig.Peer, f chaos.Fault, dice *rand.Rand) error {
	if p := peer.Player.(*player); p.published && p.host.Addr() == p.host.PublicAddr() {
		return nil
	}
	return chaos.Rebind.Begin(s, peer, f, dice)
}}

// Chaos implements chaos.Subject.
func (s *session) Chaos() (chaos.Profile, error) {
	return chaos.Profile{
		Kinds: []*chaos.Kind{chaos.Link, chaos.Blackout, chaos.Cut, chaos.Partition, rebind, chaos.Kill, chaos.Restart, chaos.Leave, chaos.Freeze},
	}, nil
}
