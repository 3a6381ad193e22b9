package sim

import "github.com/treadlab/treadlab/game/internal/field"

// OrderKind says what an order asks for.
type OrderKind int32

// The orders. A pilot may give those up to OrderChat, and the rest come only
// from the host.
const (
	OrderMove        OrderKind = iota // drive to the tile of At
	OrderFire                         // fire at At
	OrderInterceptor                  // an interceptor to the bubble
	OrderRecon                        // a recon to At; a Value names the one in the air that is to go
	OrderStrike                       // a strike toward At, likewise
	OrderRecall                       // all drones home
	OrderHalt
	OrderShrink  // the bubble, by a tile
	OrderGrow    // the bubble, by a tile
	OrderCapture // squad: take the pillbox at At
	OrderPillbox // squad: build one at At, or repair the one there
	OrderReturn  // squad: come back
	OrderWall    // squad, at At
	OrderMine    // squad, at At
	OrderRoad    // squad, at At
	OrderHarvest // squad, at At
	OrderChat    // say Text: to everyone, or to the seat's side if Arg is ChatTeam

	OrderDrop // respawn on pad Arg, or on the nearest free ground for NoPad; Value is the death that it ends
	OrderSeat // the seat is now flown as Arg, a Pilot, under the name Text

	// Staging, which a match refuses unless its settings allow it.

	OrderStage   // set Arg, a StageField, to Value, or the place to At
	OrderDestroy // the seat's tank
	OrderSetTile // the tile of At becomes Arg, a Terrain
	OrderSpawn   // Arg, a SpawnKind, at At, owned by the seat or by NoSeat
)

// orderNames has each kind's name, by its number.
var orderNames = []string{
	"move", "fire", "interceptor", "recon", "strike", "recall", "halt", "shrink", "grow",
	"capture", "pillbox", "return", "wall", "mine", "road", "harvest", "chat",
	"drop", "seat", "stage", "destroy", "set_tile", "spawn",
}

func (k OrderKind) String() string { return orderNames[k] }

// ByPilot reports whether a pilot may give this kind of order.
func (k OrderKind) ByPilot() bool { return k >= 0 && k <= OrderChat }

// NoPad is the Arg of a drop onto open ground.
const NoPad = -1

// ChatTeam is the Arg of a chat that only the speaker's side is told.
const ChatTeam = 1

// Limits on text, in bytes.
const (
	MaxChat = 200
	MaxName = 96
)

// Pilot says who flies a seat.
type Pilot int32

// The pilots.
const (
	PilotBot    Pilot = iota // one of the host's bots
	PilotPerson              // a peer
	PilotAway                // a peer that has gone silent; the seat is kept
)

// PilotNames has each pilot's name, by its number.
var PilotNames = []string{"bot", "person", "away"}

// StageField is the part of a tank that an OrderStage sets.
type StageField int32

// What can be staged. Fuel is in whole units, and a heading is an Angle.
const (
	StageX StageField = iota // At.X, leaving y as it is
	StageY                   // At.Y, leaving x as it is
	StagePlace
	StageHeading
	StageArmor
	StageShells
	StageFuel
	StageMaterial
)

// SpawnKind is what an OrderSpawn makes.
type SpawnKind int32

// What can be spawned.
const (
	SpawnRecon SpawnKind = iota
	SpawnInterceptor
	SpawnStrike
	SpawnMine
	SpawnPillbox
)

// SpawnNames has each kind's name, by its number.
var SpawnNames = []string{"recon", "interceptor", "strike", "mine", "pillbox"}

// An Order is the only way to change the world.
type Order struct {
	Seat  Seat
	Kind  OrderKind
	At    Point
	Arg   int32
	Value int32
	Text  string
}

// Walk walks the order's fields.
func (o *Order) Walk(w *field.Walker) {
	WalkSeat(w, "seat", &o.Seat)
	field.Enum(w, "kind", &o.Kind, orderNames)
	o.At.Walk(w)
	field.Int(w, "arg", &o.Arg)
	field.Int(w, "value", &o.Value)
	field.Text(w, "text", &o.Text, MaxChat)
}
