package game

import (
	"cmp"
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/node"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/tutorial"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// DefaultVolume is a new peer's, in percent.
const DefaultVolume = 70

// Volume is how loud the player wants the game, from 0 to 100.
func (p *Peer) Volume() int { return p.screen.Setup.Volume }

// SetVolume does what the menu's volume does.
func (p *Peer) SetVolume(percent int) { p.screen.Setup.Volume = max(0, min(percent, 100)) }

// Name is the one that the player will have in the next game that they start or join.
func (p *Peer) Name() string {
	return cmp.Or(sim.CleanText(p.screen.Setup.Name, sim.MaxName), p.config.Name)
}

// isPaused reports whether the menu holds a solo game still.
func (p *Peer) isPaused() bool { return p.screen.InMenu() && p.node.Solo() }

// A Network has a peer's own address on its LAN. It looks for others at whichever of the rest are set.
type Network struct {
	LAN, Introducer, Beacon netip.AddrPort
	Peers                   []netip.AddrPort
}

func (n Network) mesh(name string) lobby.Config {
	return lobby.Config{Lobby: name, LAN: n.LAN, Introducer: n.Introducer, Peers: n.Peers, Beacon: n.Beacon}
}

func (p *Peer) choose(choice hud.Choice) {
	switch choice {
	case hud.NoChoice:
		return
	case hud.ChooseSolo:
		p.begin(node.Config{Settings: p.nextSettings(), Solo: true})
	case hud.ChooseTutorial:
		p.beginTutorial()
	case hud.ChooseHost, hud.ChooseJoin:
		if err := p.goOnline(choice == hud.ChooseHost); err != nil {
			p.log.Warn("cannot play over the network", "cause", err)
			p.screen.Refuse(err.Error())
			return
		}
	case hud.ChooseRematch:
		p.node.Player.AskForRematch()
	case hud.ChooseQuit:
		p.quit = true
		return
	}
	p.screen.CloseMenu()
}

// nextSettings are the config's, with the menu's changes and the next seed.
func (p *Peer) nextSettings() sim.Settings {
	s, setup := p.config.Settings.match, &p.screen.Setup
	if p.tutorial == nil {
		s.Seed = max(s.Seed, p.node.Player.Settings.Seed)
	}
	s.Seed, s.Mode, s.Seats, s.Teams, s.Defenders = s.Seed+1, setup.Mode, setup.Seats, setup.Teams, min(s.Defenders, setup.Seats)
	p.config.Settings.match.Seed = s.Seed
	p.log.Info("a new match", "seed", s.Seed, "mode", s.Mode, "seats", s.Seats, "teams", s.Teams)
	return s
}

func (p *Peer) goOnline(hosts bool) error {
	if p.config.Connect == nil {
		return errors.New("this program has no network")
	}
	address := strings.TrimSpace(p.screen.Setup.Address)
	if hosts {
		address = ""
	}
	network, err := p.config.Connect(address)
	if err != nil {
		return err
	}
	p.begin(node.Config{Settings: p.nextSettings(), Hosts: hosts, Mesh: network.mesh(strings.TrimSpace(p.screen.Setup.Lobby))})
	if hosts && network.LAN.IsValid() {
		p.node.Player.Tell(p.now, fmt.Sprint("others can join you at ", network.LAN))
	}
	return nil
}

func (p *Peer) beginTutorial() {
	settings := tutorial.Settings()
	settings.Staging = p.config.Lab
	p.begin(node.Config{Settings: settings, Solo: true, Env: match.Env{Wish: AnySeat}})
	p.tutorial = tutorial.New(p.node.Player)
}

// begin leaves the game that the peer is in, if any, for one that cfg has the settings and the network of.
// To others it is a new process, with randomness of its own.
func (p *Peer) begin(cfg node.Config) {
	c, secret, old := &p.config, wire.Secret(p.config.Secret), p.node
	if old != nil {
		p.leaveNode()
		p.left, secret = append(p.left, old), sha256.Sum256(fmt.Append(secret[:], p.nodes))
	}
	cfg.Env = match.Env{
		Self: lobby.Who{Session: wire.Session(secret.Nth("session", 0)), ID: c.Identity.ID, Name: p.Name()},
		Key:  ed25519.NewKeyFromSeed(c.Identity.Key[:]), Secret: &secret, Wish: cmp.Or(cfg.Env.Wish, c.wish()), Witness: c.Witness, Build: sim.ThisBuild(),
		CheckEvery: c.Settings.checkEvery, Keep: c.Settings.keep, Audit: c.Lab, Backups: c.Backups,
		Stepped: chronicler(c.Watch.Happened),
	}
	p.censor(&cfg)
	cfg.Log, cfg.Flown, cfg.Punctual = c.Log, c.Bot, c.Virtual
	p.node, p.nodes, p.tutorial = node.New(p.now, cfg), p.nodes+1, nil
	if old != nil {
		p.node.Want, p.node.Held = max(old.Want, 2), old.Held
	}
	p.inspector.Node, p.shown = p.node, p.node.Player.Match
	p.screen.StartMatch()
}
