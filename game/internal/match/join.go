package match

import (
	"crypto/ed25519"
	"encoding/binary"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/lobby"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

type publicKey [ed25519.PublicKeySize]byte

// A binding is what a match remembers of a peer, whoever hosts.
type binding struct {
	ID      wire.PeerID
	Key     publicKey // zero until its first Join
	Name    string
	Seat    sim.Seat // in a Join, the wish
	Witness WitnessWish
}

func (b *binding) Walk(w *field.Walker) {
	field.Bits(w, "id", &b.ID)
	field.Array(w, "key", b.Key[:])
	field.Text(w, "name", &b.Name, sim.MaxName)
	lobby.WalkWish(w, &b.Seat)
	field.Range(w, "witness", &b.Witness, WitnessIfNeeded, WitnessNever)
}

func (e *Env) binding() binding {
	return binding{e.Self.ID, publicKey(e.Key.Public().(ed25519.PublicKey)), e.Self.Name, e.Wish, e.Witness}
}

// join is a Join.
type join struct {
	binding
	Build int32 // the ID of the sender's sim.Build
	// Epoch and Tick are the host's, as last heard. Of two Joins for one id, the
	// later by these counts, so an old one that comes late or again does nothing.
	Epoch int32
	Tick  sim.Tick
	// Again marks a process that has played before. It leaves a seat to another
	// process with the same identity, or the two would take turns for ever.
	Again     bool
	Token     wire.Token // for the host to show from now on
	Signature [ed25519.SignatureSize]byte
}

func (j *join) walkSigned(w *field.Walker) {
	j.binding.Walk(w)
	field.Int(w, "build", &j.Build)
	field.Int(w, "epoch", &j.Epoch)
	field.Int(w, "tick", &j.Tick)
	field.Bool(w, "again", &j.Again)
	field.Bits(w, "token", &j.Token)
}

func (j *join) Walk(w *field.Walker) {
	j.walkSigned(w)
	field.Array(w, "signature", j.Signature[:])
}

// signed is what the signature covers. It names both processes, so the Join is
// of no use between any others.
func (j *join) signed(from, to wire.Session) []byte {
	b := binary.LittleEndian.AppendUint64([]byte("treadlab join"), uint64(from))
	return field.Append(binary.LittleEndian.AppendUint64(b, uint64(to)), field.Func(j.walkSigned))
}

// A reason is why a host refuses a peer.
type reason int32

const (
	notRefused reason = iota
	unknownToken
	matchFull
	seatInUse
	wrongKey
	otherRules
)

func (r reason) String() string {
	return [...]string{
		notRefused:   "",
		unknownToken: "The host no longer knows this connection.",
		matchFull:    "The match is full. This peer keeps asking, and gets the first seat that a player leaves.",
		seatInUse:    "Another process is playing with this identity. Close it, or give this one its own --identity file.",
		wrongKey:     "This id belongs to another key in this match. Use the identity file that joined first, or a new one.",
		otherRules:   "All players need the same release.",
	}[r]
}

// refuse is a Refuse. It shows the token of what it answers.
type refuse struct {
	Token  wire.Token
	Reason reason
}

func (r *refuse) Walk(w *field.Walker) {
	field.Bits(w, "token", &r.Token)
	field.Range(w, "reason", &r.Reason, unknownToken, otherRules)
}

// accept is an Accept: the token for the client to show from now on.
type accept struct{ Token wire.Token }

func (a *accept) Walk(w *field.Walker) { field.Bits(w, "token", &a.Token) }

// leave is a Leave.
type leave struct{}

func (*leave) Walk(*field.Walker) {}

// farewell sends a Leave in several datagrams, as nobody stays to send it again.
func farewell(flush func(), conn *wire.Conn) {
	for range 3 {
		conn.Send(wire.Leave, &leave{})
		flush()
	}
}
