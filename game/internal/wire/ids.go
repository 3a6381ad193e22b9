// Package wire is the protocol's carriage: datagrams, the messages in them,
// round-trip stamps, and reliable streams that split what is large into
// chunks. It does not know what the messages mean.
package wire

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/treadlab/treadlab/game/internal/field"
)

// PeerID names a player for good. Seats belong to it.
type PeerID uint64

func (id PeerID) String() string { return MatchID(id).String() }

// Session names one run of a peer's process. Links and routes belong to it, so
// a restarted peer shares nothing with its late datagrams.
type Session uint64

// MatchID names a match, whoever hosts it. Zero is no match.
type MatchID uint64

func (id MatchID) String() string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(id)))
}

// Token is a number that only those who were told it can show.
type Token uint64

// Secret is a process's private randomness.
type Secret [32]byte

// Token derives a number that cannot be guessed without the secret.
func (s *Secret) Token(purpose string, of []byte) Token {
	var room [96]byte
	sum := sha256.Sum256(append(append(append(room[:0], s[:]...), purpose...), of...))
	return Token(binary.LittleEndian.Uint64(sum[:]))
}

// Nth is the nth token for a purpose.
func (s *Secret) Nth(purpose string, n int) Token {
	return s.Token(purpose, binary.LittleEndian.AppendUint64(nil, uint64(n)))
}

// MaxHops is the most links that a route may cross.
const MaxHops = 8

// A Route lists the peers that a datagram visits, its target last. The zero
// value leads nowhere.
type Route struct {
	n    int32
	hops [MaxHops]Session
}

// Direct is the route of one link.
func Direct(to Session) Route { return Route{}.After(to) }

// After is the route that goes to first and then follows r, which must be
// shorter than MaxHops.
func (r Route) After(first Session) Route {
	copy(r.hops[1:], r.hops[:r.n])
	r.hops[0] = first
	r.n++
	return r
}

// Len counts the route's links.
func (r *Route) Len() int { return int(r.n) }

// Hop is the ith peer on the route.
func (r *Route) Hop(i int) Session { return r.hops[i] }

// Target is where the route ends.
func (r *Route) Target() Session { return r.hops[max(r.n-1, 0)] }

// Visits reports whether s is on the route.
func (r *Route) Visits(s Session) bool { return slices.Contains(r.hops[:r.n], s) }

// Back is the way from r's target to origin, where r began.
func (r Route) Back(origin Session) Route {
	back := Direct(origin)
	for _, s := range r.hops[:r.n-1] {
		back = back.After(s)
	}
	return back
}

// Walk walks the route's hops.
func (r *Route) Walk(w *field.Walker) {
	field.Range(w, "length", &r.n, 0, MaxHops)
	for i := range r.n {
		field.Bits(w, "hop", &r.hops[i])
	}
	clear(r.hops[r.n:])
}
