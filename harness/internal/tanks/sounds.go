package tanks

import (
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/tanks/remote"
)

// Sounds implements rig.Sounder.
func (p *player) Sounds() ([]rig.Sound, error) {
	if _, err := p.Process(); err != nil {
		return nil, err
	}
	sounds, err := soundsOf(p)
	return script.Each(sounds, func(s game.Sound) rig.Sound {
		return rig.Sound{Start: p.born() + s.Start, Length: s.Length, Volume: s.Volume,
			More: script.Table{"name", s.Name, "tick", s.Tick, "pan", s.Pan, "loop", s.Loop, "playing", s.Playing}}
	}), err
}

// born is the test's time at which the clock of its process showed 0.
func (p *player) born() time.Duration {
	if local, ok := p.process.(*virtualProcess); ok {
		return local.born
	}
	return p.process.(*remote.Process).Born()
}
