package tanks

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
)

// Finish lets the last ticks be checked, and keeps the replays of a test that failed.
func (m *match) Finish(failed bool) error {
	if !failed && m.started {
		m.catchUp()
	}
	for _, d := range m.drops {
		if d.dropped.Load() == 0 {
			m.lab.Recorder.Note("lab:drop met no datagram that holds a " + d.message + ".")
		}
	}
	errs := []error{m.refused}
	for _, p := range m.peers {
		if !p.Down() {
			endRecording(p, none{})
		}
	}
	for _, p := range m.peers {
		errs = append(errs, p.closeReplays(failed || m.lab.Steps || m.lab.Failing() != ""))
	}
	return errors.Join(append(errs, m.reportElection())...)
}

// catchUpWithin bounds the time that a test's end waits for what is on its way.
const catchUpWithin = 5 * time.Second

// catchUp lets the witnesses catch up with the test's last tick, and the host
// take its staging, or a fault in the last moments would pass unseen. This time
// is no part of the test, and nothing that first goes wrong in it counts.
func (m *match) catchUp() {
	m.lastTick = m.tick
	if m.release() {
		_ = m.lab.Wait(catchUpWithin / 2) // it fails only when the test is stopped
	}
	_ = m.lab.Await(catchUpWithin, "", func() (left []string) {
		for i := range m.sights {
			if s := &m.sights[i]; s.Awake && s.InTouch && (s.Staged > 0 || s.Witness && s.WorldTick < m.lastTick || s.LastDiverged <= m.lastTick && m.unreported(s)) {
				left = append(left, s.Name)
			}
		}
		return left
	})
	for i := range m.sights {
		m.reportDivergence(&m.sights[i])
	}
}

// release thaws and reconnects the peers, if a witness is held back from what
// would show it a desync. It reports whether one was.
func (m *match) release() bool {
	if !slices.ContainsFunc(m.sights, func(s checks.Sight) bool { return s.Witness }) ||
		!m.lab.Network.HasCuts() && !slices.ContainsFunc(m.peers, (*player).Frozen) {
		return false
	}
	m.lab.Network.Do(m.lab.Network.Sim().Heal)
	for _, p := range m.peers {
		if p.Frozen() {
			p.process.Thaw()
		}
	}
	return true
}

func (p *player) closeReplays(keep bool) (failed error) {
	for _, replay := range p.replays {
		if keep {
			data, err := replay.bytes()
			failed = errors.Join(failed, err)
			if len(data) > 0 {
				p.Lab.Recorder.Attach(p.Name+".replay", "replay", data)
			}
		}
		replay.close()
	}
	return failed
}

// spoolAfter is how much of a replay waits in memory: a few minutes of a match.
const spoolAfter = 256 << 10

// A spool holds a replay until it is known whether the test failed. A long one
// goes to a scratch file, so that a long match takes no more memory.
type spool struct {
	file   *os.File
	latest bytes.Buffer
}

func (s *spool) Write(data []byte) (n int, err error) {
	if s.latest.Len() >= spoolAfter {
		if s.file == nil {
			if s.file, err = os.CreateTemp("", "treadlab-replay"); err != nil {
				return 0, err
			}
			_ = os.Remove(s.file.Name()) // where that works, not even a killed run leaves it behind
		}
		if _, err := s.latest.WriteTo(s.file); err != nil {
			return 0, err
		}
	}
	return s.latest.Write(data)
}

// bytes gives all that was written.
func (s *spool) bytes() (data []byte, err error) {
	if s.file != nil {
		data, err = io.ReadAll(io.NewSectionReader(s.file, 0, 1<<62))
	}
	return append(data, s.latest.Bytes()...), err
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
