package match

import (
	"crypto/ed25519"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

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
	Again bool
	// Witnessed is the latest tick of this match whose world it has had, or 0.
	Witnessed sim.Tick
	Token     wire.Token // for the host to show from now on
	Signature [ed25519.SignatureSize]byte
}

func (j *join) walkSigned(w *field.Walker) {
	j.binding.Walk(w)
	field.Int(w, "build", &j.Build)
	field.Int(w, "epoch", &j.Epoch)
	field.Int(w, "tick", &j.Tick)
	field.Bool(w, "again", &j.Again)
	field.Int(w, "witnessed", &j.Witnessed)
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
	smallMTU
)

func (r reason) String() string {
	return [...]string{
		notRefused:   "",
		unknownToken: "The host no longer knows this connection.",
		matchFull:    "The match is full. This peer keeps asking, and gets the first seat that a player leaves.",
		seatInUse:    "Another process is playing with this identity. Close it, or give this one its own --identity file.",
		wrongKey:     "This id belongs to another key in this match. Use the identity file that joined first, or a new one.",
		otherRules:   "All players need the same release.",
		smallMTU:     "Small datagrams from the host arrive, and large ones do not. The path's MTU must let 1,200 bytes of UDP pass: check any VPN or tunnel. This peer tries again soon.",
	}[r]
}

// refuse is a Refuse. It shows the token of what it answers.
type refuse struct {
	Token  wire.Token
	Reason reason
}

func (r *refuse) Walk(w *field.Walker) {
	field.Bits(w, "token", &r.Token)
	field.Range(w, "reason", &r.Reason, unknownToken, smallMTU)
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

// A host refuses a peer of another build, and each names the rules that differ.
// For that, a Join or a Refuse is followed by a second message of its own kind,
// which holds the sender's sim.Build. With no second, its defaults are the baseline.

// firstRulesVersion is that of the first release.
const firstRulesVersion = 1

// differencesShown is how many rules a refusal names. It counts the rest.
const differencesShown = 3

// joinBody is a Join, and this build if its ID does not say all about it.
func (c *Client) joinBody() wire.Body {
	body := wire.Body(nil).With(wire.Join, &c.join)
	if c.join.Build != c.env.Build.RulesVersion {
		body = body.With(wire.Join, &c.env.Build)
	}
	return body
}

// buildDifferences says how the sender's build differs from this one. The rest
// is what follows its Join or Refuse. Without it, the sender has this rules
// version and the baseline's defaults.
func (e *Env) buildDifferences(rest wire.Body, rulesVersion int32) string {
	theirs := sim.BaselineBuild(rulesVersion)
	if len(rest) > 0 {
		m, _ := rest.Cut()
		if new(wire.Reader).Read(m, &theirs) != nil {
			return "this build cannot read them"
		}
	}
	found := e.Build.Differences(&theirs)
	switch {
	case len(found) == 0:
		return "one build has a rule that the other lacks"
	case len(found) > differencesShown:
		found = append(found[:differencesShown], fmt.Sprintf("and %d more", len(found)-differencesShown))
	}
	return strings.Join(found, "; ")
}

// refuseBuild answers the Join of another build. The member is nil unless the
// peer is known to the match.
func (h *Host) refuseBuild(back wire.Route, m *member, j *join, rest wire.Body) {
	h.env.Send(back, wire.Body(nil).With(wire.Refuse, &refuse{j.Token, otherRules}).With(wire.Refuse, &h.env.Build))
	if slices.Contains(h.otherBuilds, back.Target()) {
		return // it asks twice a second
	}
	h.otherBuilds = appendBounded(h.otherBuilds, back.Target(), 2*maxMembers)
	name, differences := sim.CleanText(j.Name, sim.MaxName), h.env.buildDifferences(rest, j.Build)
	h.env.Log.Warn("refused a peer whose build has other rules: "+differences, Who(j.ID, sim.NoSeat), "name", name)
	h.self.link.local.Tell(h.now, "refused "+name+": "+differences)
	if m != nil && !m.left && m.Key == (publicKey{}) {
		h.release(m) // the lobby kept a seat for it, which it will never fly
	}
}
