package game

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/match"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// The default UDP ports.
const (
	DefaultPort           = 47296
	DefaultIntroducerPort = 47300
)

// ID names a player for good. It prints as 16 hex digits, and is never 0.
type ID = wire.PeerID

// An Identity is an id, and the secret key that shows it to be one's own.
type Identity struct {
	ID  ID
	Key [ed25519.SeedSize]byte
}

// What a peer may ask for in place of a seat.
const (
	NoSeat  = sim.NoSeat
	AnySeat = lobby.AnySeat
)

// WitnessWish says whether a peer wants to run the world beside the host. One that
// always does gets it two minutes late, unless the host makes it a backup.
type WitnessWish = match.WitnessWish

// The wishes.
const (
	WitnessIfNeeded = match.WitnessIfNeeded
	WitnessAlways   = match.WitnessAlways
	WitnessNever    = match.WitnessNever
)

// Config is all that a Peer is made from.
type Config struct {
	Name     string
	Identity Identity
	// Secret is all the randomness that this process has. No two may share one.
	Secret [32]byte

	// Settings are those of a match that this peer starts.
	Settings Settings
	Solo     bool
	Seat     Seat // a seat, AnySeat or NoSeat
	Bot      bool // a bot flies the seat
	Witness  WitnessWish
	// Backups get the live world whenever this peer hosts, as does the one that it picks by itself.
	Backups []ID
	// Team, unless it is empty, asks for a seat in one of TeamNames. It goes with AnySeat.
	Team string
	// Tutorial makes a solo peer start with the tutorial, which has its own settings.
	Tutorial bool

	// Want is how many peers, this one included, an election waits for.
	Want  int
	Lobby string
	Network
	// Connect readies the network when the player hosts or joins from the menu. The address is
	// what they typed, and may be empty. Its error is shown to them. With none, they cannot.
	Connect func(address string) (Network, error)

	// Lab makes a match that this peer hosts take staging, and check all that it
	// tells a seat against the fog. It also lifts the embargo on what this peer writes.
	Lab bool
	// Virtual says that the peer is called exactly when it asks to be. It then checks that it keeps the protocol's times.
	Virtual bool

	Log    slog.Handler // or nil
	Record io.Writer    // gets a replay while the peer is host or witness; or nil
	Watch  Watch
}

// Validate says why no peer can be made from the config, if none can.
func (c *Config) Validate() error {
	switch {
	case c.Identity.ID == 0:
		return errors.New("a peer's id cannot be 0")
	case CheckName(c.Name) != nil:
		return CheckName(c.Name)
	case c.Seat < AnySeat || c.Seat >= MaxSeats:
		return fmt.Errorf("there is no seat %d: seats are 0 to %d", c.Seat, MaxSeats-1)
	case c.Team != "" && !slices.Contains(TeamNames(), c.Team):
		return fmt.Errorf("no team is named %.40q: teams are %s", c.Team, strings.Join(TeamNames(), ", "))
	case c.Team != "" && c.Seat != AnySeat:
		return errors.New("a peer that asks for a team cannot also ask for a certain seat, or for none")
	case c.Team != "" && c.Solo && slices.Index(TeamNames(), c.Team) >= int(c.Settings.match.Teams):
		return fmt.Errorf("this match has no %s team, as its setting teams is %d", c.Team, c.Settings.match.Teams)
	case c.Tutorial && !c.Solo:
		return errors.New("the tutorial is a solo game")
	case c.Want < 0 || c.Want > lobby.MaxLobbyMembers:
		return fmt.Errorf("a lobby cannot wait for %d peers: it holds up to %d", c.Want, lobby.MaxLobbyMembers)
	}
	return c.Settings.Validate()
}

// CheckName says why a player cannot have this name.
func CheckName(name string) error {
	if name == "" || name != sim.CleanText(name, sim.MaxName) {
		return fmt.Errorf("the name %.40q must be 1 to %d bytes of text, with no control characters and no space at either end", name, sim.MaxName)
	}
	return nil
}

// TeamNames lists the teams by their lowest seats. Each is named for its colour.
func TeamNames() (names []string) {
	for side := range Seat(MaxSeats) {
		names = append(names, hud.TeamName(side))
	}
	return names
}

func (c *Config) wish() Seat {
	if c.Team != "" {
		return lobby.TeamWish(Seat(slices.Index(TeamNames(), c.Team)))
	}
	return c.Seat
}

// CheckSize says why a window cannot have this size, and scale in thousandths.
func CheckSize(width, height, scale int) error { return hud.CheckSize(width, height, scale) }
