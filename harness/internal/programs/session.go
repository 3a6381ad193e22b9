package programs

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/programs/statelines"
	"github.com/treadlab/treadlab/harness/internal/programs/transcript"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/scratch"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/netsim"
)

// A session is the programs of one test. It implements calls.Game.
type session struct {
	lab      *calls.Session
	manifest *manifest.Manifest
	players  []*player
	homes    []string

	// warnings are in the order in which they first came.
	warnings []*warning
	// races has the peer and the cause of each that has been found.
	races []string
	// isVisited says that players come and go for the sake of a check for leaks.
	isVisited bool
	// These are for the tap, which in real time runs beside the lab.
	sim                      *netsim.Network
	byHost                   map[*netsim.Host]*player
	hasDatagrams, hasStreams bool
	// minder is set during chaos.
	minder *minder

	parser statelines.Parser
	states statelines.Comparer
	// statesErr is the first from comparing them.
	statesErr error
	tick      result.Tick
	differed  bool
	trace     []golden.Checkpoint
	traceAt   time.Duration
	fields    golden.FieldLog
}

func newSession(l *calls.Session) *session {
	l.NeedsScript = true
	return &session{lab: l, byHost: map[*netsim.Host]*player{}, states: statelines.Comparer{Keep: statelines.Window}}
}

// Observe learns the size of a window that has opened.
func (s *session) Observe() {
	for _, p := range s.players {
		p.hadWindow = p.hadWindow || p.process.Screen != nil && p.process.Screen.Opened()
		if t, ok := p.launch.Owner.(*trailer); ok { // a kill ends a line
			t.catchUp()
		}
	}
}

func (*session) Map() image.Image    { return nil }
func (s *session) Tick() result.Tick { return s.tick }

func (s *session) Check(now time.Duration) {
	for _, p := range s.players {
		p.plotUsage(now)
	}
	if s.minder != nil {
		s.minder.check(now)
	}
}

func (s *session) AppendDigest(data []byte) []byte {
	for _, p := range s.players {
		data = binary.LittleEndian.AppendUint64(data, p.output.Sum64())
		if p.machine.Sounds == nil {
			continue
		}
		for _, sound := range p.machine.Sounds() {
			data = binary.BigEndian.AppendUint64(binary.LittleEndian.AppendUint64(data, uint64(sound.Start)), sound.Hash)
		}
	}
	return data
}

func (s *session) find(kind result.FindingKind, p *player, message string) {
	s.lab.Findings.Add(result.Finding{Kind: kind, Peer: p.Name, Tick: s.tick, Message: message})
}

// A warning is a text, and the peers whose note of it is yet to be made.
type warning struct {
	text  string
	peers []string
}

// note puts a warning among the report's notes. Those that repeat in a crowd wait for the end, to share one.
func (s *session) note(p *player, text string) {
	if i := slices.IndexFunc(s.warnings, func(w *warning) bool { return w.text == text }); i < 0 {
		s.warnings = append(s.warnings, &warning{text: text})
	} else if w := s.warnings[i]; s.lab.IsCrowd() {
		w.peers = append(w.peers, p.Name)
		return
	}
	s.lab.Recorder.Note(p.Name + ": " + text + ".")
}

func (s *session) takeState(p *player, l *statelines.Line, in *transcript.Transcript, at transcript.Offset) {
	s.tick = l.Tick
	if p.ticked(l.Moment); s.watchesHabits() {
		p.noteSections(l)
	}
	d, err := s.states.Add(statelines.Printing{Line: l, Peer: p.Name, At: result.SecondsOf(s.lab.Now()), Source: func() (text []byte, err error) {
		_, err = in.Scan(at, func(line []byte) bool {
			text = line
			return false
		})
		return text, err
	}})
	if s.statesErr = cmp.Or(s.statesErr, err); d != nil && !s.differed {
		s.differed = true
		s.lab.Findings.Add(result.Finding{Kind: rig.Desync, Peer: p.Name, Tick: d.Tick, Message: d.String(), Sections: d.Sections, Fields: d.Fields})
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
		if p.recordUsage(); p.process.Life != nil {
			p.process.Kill()
			p.endLine()
		}
	}
	s.recordMetrics()
	for _, w := range s.warnings {
		if w.peers != nil {
			s.lab.Recorder.Note(rig.ListNames(w.peers) + " too: " + w.text + ".")
		}
	}
	if miss := s.states.Missed(); miss != nil {
		s.lab.Findings.Add(result.Finding{Kind: badState, Peer: miss.Peer, Message: miss.Message, Cause: fmt.Sprintf("%s: %s is never compared", badState, miss.Section)})
	}
	if c := s.states.Counts; c.Lines > 0 {
		text := fmt.Sprintf("Of %s, %d were compared with another peer's.", result.Count(c.Lines, "state line"), c.Compared)
		if c.Compared == 0 {
			text += " No two peers printed the same section for the same tick, so no desync could be found."
		}
		if c.Late > 0 {
			text += fmt.Sprintf(" %d came after their tick had been forgotten.", c.Late)
		}
		s.lab.Recorder.Note(text)
		err = errors.Join(err, s.lab.Recorder.Metric("state_lines_compared", result.Metric{Value: float64(c.Compared)}))
	}
	for _, p := range s.players {
		err = errors.Join(err, p.output.Close(), p.finishPeeks())
	}
	for _, home := range s.homes {
		err = errors.Join(err, scratch.RemoveAll(home))
	}
	return errors.Join(err, s.statesErr)
}

// Chaos implements calls.Game.
func (s *session) Chaos() (hunt.Profile, error) {
	profile := hunt.Profile{
		Kinds: []*hunt.Kind{hunt.Link, hunt.Blackout, hunt.Cut, hunt.Partition, hunt.Rebind, hunt.Kill, hunt.Restart, hunt.Leave, hunt.Freeze, hunt.Crowd},
		Keys:  []string{"arrowleft", "arrowright", "arrowup", "arrowdown", "w", "a", "s", "d", "space"}, Holds: true, KeepsBits: true,
		IsPlayer: func(p *rig.Peer) bool { return s.players[p.Index].isPlayer() },
	}
	if slices.ContainsFunc(s.players, func(p *player) bool { return p.machine.HasScreen }) {
		profile.Kinds = append(profile.Kinds, hunt.Input, hunt.Input)
	}
	if s.lab.Hunt.On() {
		profile.Kinds, profile.Lasting = append(profile.Kinds, hunt.Visits), append(profile.Lasting, hunt.NarrowPath, hunt.PoorPath)
	}
	if s.lab.IsCrowd() { // or its server would seldom be drawn
		profile.Roles = append(profile.Roles, func(p *rig.Peer) bool { return !profile.IsPlayer(p) })
	}
	profile.AddComputers(s.lab.Lab)
	if s.lab.Hunt.Kind.Learns() {
		profile.Lengthen(longWindow)
	}
	s.lab.Network.Do(func() { profile.OnlyTCP = s.hasStreams && !s.hasDatagrams })
	return profile, nil
}
