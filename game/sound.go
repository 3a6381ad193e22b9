package game

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/sound"
)

// PlayOn has a speaker play the peer's sounds from now on. Package window has the machine's own.
func (p *Peer) PlayOn(s *sound.Mixer) { p.ear.PlayOn(s) }

// clock is the caller's time. It goes on in a pause, as a sound does.
func (p *Peer) clock() time.Duration { return p.now + p.paused }

// listen follows whatever may have brought the seat news or a view.
func (p *Peer) listen() {
	p.ear.SetVolume(p.Volume())
	p.ear.Listen(p.clock(), p.node.Player, p.node.InTouch(p.now) && !p.isPaused())
}

// acknowledge answers an input at once. The gun and chat have cues of their own, and a new volume needs one to be heard.
func (p *Peer) acknowledge(in Input, a hud.Action, volumeBefore int) {
	p.listen()
	switch tick := p.node.Player.View.Tick; {
	case in.Kind == Press && p.screen.Hint() != "":
		p.ear.Play(p.clock(), sound.Refused, tick)
	case a.Ordered && a.Order.Kind != sim.OrderFire && a.Order.Text == "", p.Volume() != volumeBefore:
		p.ear.Play(p.clock(), sound.Order, tick)
	}
}

// A Sound is one cue that the peer has played, with or without a speaker.
type Sound struct {
	Name string
	Tick Tick // of what caused it
	// Start is on the peer's clock, and Length is how long it has played so far.
	Start, Length time.Duration
	Loop, Playing bool
	// Pan is from -1, the left, to 1, and Volume from 0 to 1. Both are as at its start.
	Pan, Volume float64
}

// Sounds lists the cues in the order of their starts: the latest 5,000 at least,
// and every loop that still plays.
func (p *Peer) Sounds() (sounds []Sound) {
	for _, c := range p.ear.Cues() {
		sounds = append(sounds, Sound{c.Kind.String(), c.Tick, c.Start, min(c.End, p.clock()) - c.Start,
			c.Kind.Loops(), c.End > p.clock(), FromMilli(c.Pan), FromMilli(c.Volume)})
	}
	return sounds
}
