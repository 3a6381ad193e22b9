// Package hud is the player's side of the screen: it turns keys and mouse into
// orders, and what a peer knows into panels of text. It draws no pixels.
package hud

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// State is all that a peer knows that its screen may show. The same state and
// the same Screen give the same frame.
type State struct {
	Name  string
	Lobby *Lobby // nil once there is a match to show
	Net   Net

	Settings *sim.Settings
	Map      *sim.Map // as this seat knows it
	// View is the newest snapshot with everything moved to where it is drawn
	// now: the own tank predicted, and the rest between snapshots.
	View *sim.View
	// Clock is the match's time in the picture, which runs on between ticks.
	// Blasts, smoke and wrecks are timed by it.
	Clock time.Duration
	// News and Blasts are the latest events of those kinds, oldest first.
	News, Blasts []sim.Event
	HostSeat     sim.Seat
	// Respawn says why a dead pilot still waits, such as "no pad is free".
	Respawn string
	// Launched has the kinds of drone that this player, and not a bot before, has ordered up.
	Launched [sim.DroneKinds]bool
	Rematch  Rematch
	// AllSeeing says that the view is the whole battle, as a replay can show it.
	AllSeeing bool
	Lesson    *Lesson // nil outside the tutorial
	// Address is where others on its network can reach it, if that is known.
	Address string
}

// Net is what the net panel shows.
type Net struct {
	Role                    string // "solo", "host", "witness", "client" or "replay"
	HostName                string
	Relayed                 bool
	RTT                     time.Duration
	Sent, Received, Dropped int

	// Checked and Mismatches count prediction checks, and Compared the checkpoints that were held against the host's.
	Lead, InFlight, Checked, Mismatches, Compared int

	Hash     uint64
	HashTick sim.Tick
	// Notice is a desync, a lost link or a new host, in plain words.
	Notice string
}

// Lobby is what the lobby screen shows.
type Lobby struct {
	Name   string
	Want   int
	Peers  []LobbyPeer // this peer too, by id
	Status string      // what is going on, in a line: "measuring links"
	// Problem is why it cannot go on, in a few sentences; empty if it can.
	Problem string
}

// LobbyPeer is a row of the lobby screen.
type LobbyPeer struct {
	Name    string
	Self    bool
	Linked  bool // whether RTT is known
	RTT     time.Duration
	Relayed bool
	Elected bool
}
