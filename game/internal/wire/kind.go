package wire

// Kind says what a message is. docs/tanks/protocol.md describes each by its name.
type Kind uint8

// The kinds. Their numbers are on the wire, so a change needs a new Version.
const (
	// Between neighbours, or with the introducer.

	Greet Kind = iota
	Answer
	Beacon
	Register
	Peers
	Hello
	Row
	Relay

	// Between a client and its host; may be lost.

	Join
	Refuse
	Accept
	Seal
	Ack
	Heartbeat
	Snapshot
	Report
	PadRequest
	PadGrant
	PadWait
	PadTake
	Leave

	// Reliable and in order, on the seat's lane.

	Welcome
	Order
	Receipt
	Event
	Checkpoint
	Desync

	// Reliable and in order, on a witness's lane, so that a whole world on its
	// way holds up no event.

	World
	Members
	Step
	Dismiss
	Diverged

	kinds
)

// KindNames has each kind's name, by its number.
var KindNames = [kinds]string{
	"greet", "answer", "beacon", "register", "peers", "hello", "row", "relay",
	"join", "refuse", "accept", "seal", "ack", "heartbeat", "snapshot", "report",
	"pad_request", "pad_grant", "pad_wait", "pad_take", "leave",
	"welcome", "order", "receipt", "event", "checkpoint", "desync",
	"world", "members", "step", "dismiss", "diverged",
}

func (k Kind) String() string { return KindNames[k] }

const lanes = 2

// Lane gives the reliable stream that carries k, if one does.
func (k Kind) Lane() (lane int, reliable bool) {
	if k >= World {
		return 1, true
	}
	return 0, k >= Welcome
}
