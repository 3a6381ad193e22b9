// Package sound turns what a seat knows into cues, and cues into samples. An
// [Ear] picks the cues, in the window and the lab alike, and a [Mixer] plays
// them. It touches no device.
package sound

import (
	"time"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// Kind says which sound a cue is.
type Kind uint8

// The cues. docs/tanks/sound.md says when each plays.
const (
	Engine Kind = iota
	Rotors
	Buzz

	Gun
	Shell
	Blast
	Hit
	HitEnemy
	Death
	Kill
	Wreck
	Respawn
	Launch
	Intercept
	Lost
	Warning
	Swarm
	Order
	Refused
	Built
	Captured
	Chat
	Over

	// Kinds is how many there are.
	Kinds
	loops = Gun
)

func (k Kind) String() string { return recipes[k].name }

// Loops reports whether it plays until it is stopped.
func (k Kind) Loops() bool { return k < loops }

// Length is how long it plays or, if it loops, how long one round is.
func (k Kind) Length() time.Duration { return recipes[k].length() }

// Full is a whole Volume, and a Pan that is all the way to the right.
const Full = 1000

// A Place is where a cue seems to come from.
type Place struct {
	Pan    int32 // from -Full, the left, to Full
	Volume int32 // up to Full
}

// here is the place of the own tank, and of what has no place.
var here = Place{Volume: Full}

const (
	// headWidth keeps what is close by near the middle.
	headWidth = 2 * sim.OneTile
	// halfAt is the distance at which a cue has half its volume.
	halfAt = 12 * sim.OneTile
	// faintest keeps what a far recon sees audible.
	faintest = Full / 5
)

// placeAt places a thing that is so far away, and so far of that to the east.
// North is always up on the screen, so the west is on the left.
func placeAt(east, distance sim.Dist) Place {
	pan := Full * int64(east) / int64(max(distance, east, -east)+headWidth)
	return Place{int32(pan), max(int32(Full*halfAt/(halfAt+distance)), faintest)}
}

// A Cue is one playing of a sound.
type Cue struct {
	Kind  Kind
	Place // at its start, with the player's volume
	// Tick is that of the event or view that caused it.
	Tick sim.Tick
	// Start and End are on the peer's clock. A loop that still plays ends at Never.
	Start, End time.Duration
}

// Never is the End of a loop that has not been stopped.
const Never time.Duration = 1<<63 - 1
