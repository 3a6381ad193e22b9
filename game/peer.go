package game

import (
	"cmp"
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/inspect"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/node"
	"github.com/treadlab/treadlab/game/internal/render"
	"github.com/treadlab/treadlab/game/internal/replay"
	"github.com/treadlab/treadlab/game/internal/sound"
	"github.com/treadlab/treadlab/game/internal/tutorial"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A Peer is one process of the game. Its time counts from 0, when it is made.
// Whatever is asked of it is answered for the latest time that it was given. It
// is for one goroutine at a time.
type Peer struct {
	config Config
	node   *node.Node
	// left has the nodes that it has left by the menu, until their goodbyes are drained.
	left     []*node.Node
	nodes    int // how many it has made
	shown    MatchID
	tutorial *tutorial.Tutorial // or nil
	quit     bool

	// now is the game's time. It is behind the caller's by paused.
	now, paused time.Duration
	log         *slog.Logger
	tape        *replay.Writer // or nil
	embargo     embargo

	screen    *hud.Screen
	state     hud.State
	renderer  *render.Renderer
	inspector *inspect.Inspector
	ear       *sound.Ear
}

// NewPeer makes a peer. One that plays solo is playing already.
func NewPeer(c Config) (*Peer, error) {
	if err := c.Validate(); err != nil {
		return nil, err
	}
	c.Log, c.Settings.match.Staging = cmp.Or[slog.Handler](c.Log, slog.DiscardHandler), c.Lab
	p := &Peer{config: c, log: slog.New(c.Log), screen: hud.NewScreen(), renderer: render.New(), ear: sound.NewEar()}
	m := &c.Settings.match
	p.screen.Setup = hud.Setup{Mode: m.Mode, Seats: m.Seats, Teams: m.Teams, Lobby: c.Lobby, Name: c.Name, Volume: DefaultVolume}
	if c.Record != nil {
		p.tape = replay.NewWriter(c.Record, func(err error) { p.log.Error("the replay stops here", "cause", err) })
	}
	p.inspector = &inspect.Inspector{Screen: p.screen, Now: &p.now, Found: func(kind, message string) {
		observer{c.Watch}.Found(match.Finding{Kind: match.FindingKind(kind), Peer: c.Identity.ID, Tick: p.node.Player.View.Tick, Message: message})
	}}
	switch {
	case c.Tutorial:
		p.beginTutorial()
	case c.Solo:
		p.begin(node.Config{Settings: *m, Solo: true})
	default:
		p.begin(node.Config{Settings: *m, Mesh: c.mesh(c.Lobby)})
	}
	p.node.Want = c.Want
	return p, nil
}

// SetTime moves the peer's clock on, and does nothing that falls due.
func (p *Peer) SetTime(now time.Duration) {
	switch passed := now - p.paused - p.now; {
	case passed <= 0:
	case p.isPaused():
		p.paused += passed
	default:
		p.screen.Advance(passed)
		p.now += passed
	}
}

// Receive takes a datagram.
func (p *Peer) Receive(now time.Duration, from netip.AddrPort, data []byte) {
	p.SetTime(now)
	p.node.Receive(p.now, from, data)
	p.release()
	p.listen()
}

// Advance does what is due, and returns when to call it next.
func (p *Peer) Advance(now time.Duration) (next time.Duration) {
	p.SetTime(now)
	if p.isPaused() {
		return now + TickTime
	}
	next = p.node.Advance(p.now) + p.paused
	p.release()
	if id := p.node.Player.Match; id != p.shown {
		p.shown = id
		p.screen.StartMatch()
	}
	if p.tutorial != nil {
		p.tutorial.Advance()
	}
	p.listen()
	return next
}

// Drain empties the outbox into send. A payload is valid only in that call.
// Receive, Advance, Input and Leave may each fill it.
func (p *Peer) Drain(send func(to netip.AddrPort, payload []byte)) {
	for _, n := range p.left {
		n.Drain(send)
	}
	p.left = nil
	p.node.Drain(send)
}

// Leave says goodbye. Once drained, the peer is of no more use.
func (p *Peer) Leave() {
	p.leaveNode()
	p.ear.Hush(p.clock())
	p.EndRecording()
}

// EndRecording marks the replay as whole, and adds no more to it. What is still under the embargo is left out.
func (p *Peer) EndRecording() {
	p.endEmbargo()
	if p.tape != nil {
		p.tape.End()
	}
}

// Expect changes how many peers an election waits for. With hold, the lobby
// finds its host but the match does not start.
func (p *Peer) Expect(want int, hold bool) { p.node.Want, p.node.Held = want, hold }

// SetBackups changes the Backups of its config.
func (p *Peer) SetBackups(ids []ID) {
	p.config.Backups = slices.Clone(ids)
	p.node.SetBackups(p.config.Backups)
}

// Inspector gives the lab's own means to check this peer's screen and memory. What it
// finds goes to the Watch.
func (p *Peer) Inspector() *inspect.Inspector { return p.inspector }

// An Introducer tells the peers of each lobby where the others are. It is
// driven as a Peer is.
type Introducer = lobby.Introducer

// NewIntroducer makes an introducer from its randomness.
func NewIntroducer(secret [32]byte, log *slog.Logger) *Introducer {
	return lobby.NewIntroducer(secret, log)
}

// MessageNames lists the protocol's messages.
func MessageNames() []string { return slices.Clone(wire.KindNames[:]) }

// Holds reports whether a datagram holds the message of that name.
func Holds(datagram []byte, message string) bool {
	_, body, _ := wire.Parse(datagram) // one that does not parse has no body
	for m := range body.Messages() {
		if m.Kind.String() == message {
			return true
		}
	}
	return false
}
