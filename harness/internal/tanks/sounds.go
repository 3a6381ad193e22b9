package tanks

import (
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// Sounds implements calls.Game.
func (m *match) Sounds(peer *rig.Peer) ([]calls.Sound, error) {
	p := m.peers[peer.Index]
	if _, err := p.Process(); err != nil {
		return nil, err
	}
	sounds, err := soundsOf(p)
	return script.Each(sounds, func(s game.Sound) calls.Sound {
		return calls.Sound{Start: p.process.Born() + s.Start, Length: s.Length, Volume: s.Volume,
			More: script.Table{"name", s.Name, "tick", s.Tick, "pan", s.Pan, "loop", s.Loop, "playing", s.Playing}}
	}), err
}
