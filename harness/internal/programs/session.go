package programs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/vmguest"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/scratch"
)

// A session is the programs of one test. It implements rig.Game.
type session struct {
	lab      *rig.Lab
	manifest *manifest.Manifest
	players  []*player
	homes    []string

	parser statelines.Parser
	states statelines.Comparer
	// statesErr is the first from comparing them.
	statesErr error
	tick      report.Tick
	differed  bool
	trace     []golden.Checkpoint
	traceAt   time.Duration
	fields    golden.FieldLog
}

func newSession(l *rig.Lab) *session {
	l.NeedsScript = true
	return &session{lab: l, states: statelines.Comparer{Keep: statelines.Window}}
}

// Observe learns the size of a window that has opened.
func (s *session) Observe() {
	for _, p := range s.players {
		switch screen := p.screen.(type) {
		case *vmguest.Screen:
			p.hadWindow = p.hadWindow || screen.HasTicked()
		case interface{ Size() image.Point }:
			if !p.hadWindow {
				size := screen.Size()
				p.Window.Width, p.Window.Height, p.hadWindow = size.X, size.Y, size.X > 0
			}
		}
	}
}

func (*session) Check(time.Duration) {}
func (s *session) Tick() report.Tick { return s.tick }

func (s *session) AppendDigest(data []byte) []byte {
	for _, p := range s.players {
		data = binary.LittleEndian.AppendUint64(data, p.output.Sum64())
		for _, guest := range p.guests {
			for _, sound := range guest.Sounds {
				data = sound.Hash.Sum(binary.LittleEndian.AppendUint64(data, uint64(sound.Start)))
			}
		}
	}
	return data
}

func (s *session) find(kind report.FindingKind, p *player, message string) {
	s.lab.Findings.Add(report.Finding{Kind: kind, Peer: p.Name, Tick: s.tick, Message: message})
}

func (s *session) takeState(p *player, l *statelines.Line, at transcript.Offset) {
	s.tick = l.Tick
	d, err := s.states.Add(statelines.Printing{Line: l, Peer: p.Name, At: report.SecondsOf(s.lab.Now()), Source: func() (text []byte, err error) {
		_, err = p.output.Scan(at, func(line []byte) bool {
			text = line
			return false
		})
		return text, err
	}})
	if s.statesErr = cmp.Or(s.statesErr, err); d != nil && !s.differed {
		s.differed = true
		s.lab.Findings.Add(report.Finding{Kind: rig.Desync, Peer: p.Name, Tick: d.Tick, Message: d.String(), Sections: d.Sections, Fields: d.Fields})
	}
	if s.lab.Now() >= s.traceAt {
		s.trace, s.traceAt = append(s.trace, checkpointOf(l)), s.lab.Now().Truncate(time.Second)+time.Second
		s.logFields(l)
	}
}

func (s *session) Finish(failed bool) (err error) {
	for _, p := range s.players {
		if !failed {
			err = errors.Join(err, p.checkInputGiven())
		}
		if p.process != nil {
			p.process.Kill()
		}
	}
	if miss := s.states.Missed(); miss != nil {
		s.lab.Findings.Add(report.Finding{Kind: badState, Peer: miss.Peer, Message: miss.Message, Cause: fmt.Sprintf("%s: %s is never compared", badState, miss.Section)})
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
		err = errors.Join(err, s.lab.Recorder.Metric("state_lines_compared", report.Metric{Value: float64(c.Compared)}))
	}
	for _, p := range s.players {
		err = errors.Join(err, p.output.Close())
	}
	for _, home := range s.homes {
		err = errors.Join(err, scratch.RemoveAll(home))
	}
	return errors.Join(err, s.statesErr)
}

// rebind spares a peer whose own address others rely on, as they do on a server's.
var rebind = &hunt.Kind{Group: hunt.Rebind.Group, Begin: func(s *hunt.Storm, peer *rig.Peer, f hunt.Fault, dice *rand.Rand) error {
	p := peer.Player.(*player)
	if named, ok := p.host.(interface{ Resolved() bool }); ok && named.Resolved() {
		p.published = true
	}
	if p.published && p.host.Addr() == p.host.PublicAddr() {
		return nil
	}
	return hunt.Rebind.Begin(s, peer, f, dice)
}}

// Chaos implements hunt.Subject.
func (s *session) Chaos() (hunt.Profile, error) {
	profile := hunt.Profile{
		Kinds: []*hunt.Kind{hunt.Link, hunt.Blackout, hunt.Cut, hunt.Partition, rebind, hunt.Kill, hunt.Restart, hunt.Leave, hunt.Freeze},
		Keys:  []string{"arrowleft", "arrowright", "arrowup", "arrowdown", "w", "a", "s", "d", "space"}, Holds: true,
	}
	if slices.ContainsFunc(s.players, func(p *player) bool { return p.hasScreen }) {
		profile.Kinds = append(profile.Kinds, hunt.Input, hunt.Input)
	}
	return profile, nil
}
