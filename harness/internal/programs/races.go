package programs

import (
	"bytes"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// maxRaceReport is far more than Go's race detector writes of one race.
const maxRaceReport = 256 << 10

// isDrawn gives a check one in so many of a hunt's wild runs. Each check has a number of its own, from 0.
func (s *session) isDrawn(check, oneIn uint64) bool {
	return s.lab.Hunt.Kind == result.Wild && s.luck(oneIn) == check
}

func (s *session) looksForRaces() bool { return s.lab.Race || s.isDrawn(0, 4) }

// lookForRace gathers the race detector's reports from a program's output.
func (p *player) lookForRace(line []byte) {
	o := &p.output
	switch bare := bytes.TrimRight(line, "\r\n"); {
	case string(bare) == crash.RaceStart:
		o.race = append(append(o.race[:0], bare...), '\n')
	case o.race == nil:
	case string(bare) == crash.RaceEnd || len(o.race) > maxRaceReport:
		p.raced(string(o.race) + crash.RaceEnd)
		o.race = nil
	default:
		o.race = append(append(o.race, bare...), '\n')
	}
}

// raced files each race once, however many of the peer's processes have it.
func (p *player) raced(reports string) {
	for _, r := range crash.Races(reports) {
		if cause, s := r.Cause(), p.session; !slices.Contains(s.races, p.Name+cause) {
			s.races = append(s.races, p.Name+cause)
			s.lab.Findings.Add(result.Finding{Kind: race, Peer: p.Name, Tick: s.tick, Cause: cause, Message: r.String()})
		}
	}
}
