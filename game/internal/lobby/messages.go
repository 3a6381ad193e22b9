package lobby

import (
	"cmp"
	"errors"
	"math"
	"net/netip"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// lobbyKey stands for a lobby's name on the wire.
type lobbyKey uint64

func keyOf(lobby string) lobbyKey { return lobbyKey(xxhash.Sum64String(lobby)) }

// greeting is a Greet, an Answer or a Beacon. They are the same size, so that
// nobody can be sent more than they sent.
type greeting struct {
	Lobby  lobbyKey
	Ticket wire.Token // for the receiver to show from now on
}

func (g *greeting) Walk(w *field.Walker) {
	field.Bits(w, "lobby", &g.Lobby)
	field.Bits(w, "ticket", &g.Ticket)
}

// Who is a peer as the lobby knows it.
type Who struct {
	Session wire.Session
	ID      wire.PeerID
	Name    string
}

func (p *Who) walk(w *field.Walker) {
	field.Bits(w, "session", &p.Session)
	field.Bits(w, "id", &p.ID)
	field.Text(w, "name", &p.Name, sim.MaxName)
	if w.Reading() {
		p.Name = cleanName(p.Name)
	}
}

// listing is how to find a peer.
type listing struct {
	Who
	Public, LAN netip.AddrPort
	InMatch     bool
}

func (l *listing) Walk(w *field.Walker) {
	l.walk(w)
	walkAddr(w, "public", &l.Public)
	walkAddr(w, "lan", &l.LAN)
	field.Bool(w, "in_match", &l.InMatch)
}

func walkAddr(w *field.Walker, name string, addr *netip.AddrPort) {
	var b []byte
	if !w.Reading() {
		b, _ = netip.AddrPortFrom(addr.Addr().WithZone(""), addr.Port()).MarshalBinary() // it never fails
	}
	field.Bytes(w, name, &b, 18)
	if w.Reading() && addr.UnmarshalBinary(b) != nil {
		w.Fail(name, errors.New("not an address"))
	}
}

// registration is a Register.
type registration struct {
	Lobby   lobbyKey
	Who     Who
	LAN     netip.AddrPort
	Match   wire.MatchID
	Hosting bool
}

func (r *registration) Walk(w *field.Walker) {
	field.Bits(w, "lobby", &r.Lobby)
	r.Who.walk(w)
	walkAddr(w, "lan", &r.LAN)
	field.Bits(w, "match", &r.Match)
	field.Bool(w, "hosting", &r.Hosting)
}

// peersPerList keeps a list within a datagram, whatever the names.
const peersPerList = 6

// peerList is a Peers.
type peerList []listing

func (l *peerList) Walk(w *field.Walker) {
	field.List(w, "peers", (*[]listing)(l), peersPerList, (*listing).Walk)
}

// A Claim is a host's say that it runs a match.
type Claim struct {
	Match wire.MatchID
	Host  wire.PeerID
	Epoch int32    // how many takeovers and rematches came before
	Peers int32    // in touch with the host, itself included
	Tick  sim.Tick // as last heard
}

// Beats reports whether c stays when it meets another host: by more peers, then
// the later epoch, then the lower id.
func (c Claim) Beats(other Claim) bool {
	return cmp.Or(cmp.Compare(c.Peers, other.Peers), cmp.Compare(c.Epoch, other.Epoch), cmp.Compare(other.Host, c.Host)) > 0
}

// Walk walks the claim's fields.
func (c *Claim) Walk(w *field.Walker) {
	field.Bits(w, "match", &c.Match)
	field.Bits(w, "host", &c.Host)
	field.Int(w, "epoch", &c.Epoch)
	field.Int(w, "peers", &c.Peers)
	field.Int(w, "tick", &c.Tick)
}

// Status is what a peer tells its neighbours about itself.
type Status struct {
	Claim   Claim      // of the host that it follows; zero in the lobby
	InTouch bool       // with that host, or it is that host
	Route   wire.Route // to that host; empty for the host itself
	Millis  int32      // the route's round trip
	Holds   bool       // it has the whole world
}

func (s *Status) hosting() bool { return s.InTouch && s.Route.Len() == 0 }

// hello is a Hello: the probe's ping, the keep-alive and the routing table.
type hello struct {
	ID     wire.PeerID
	Name   string
	Ticket wire.Token
	Stamp  wire.Stamp
	Status Status
}

func (h *hello) Walk(w *field.Walker) {
	field.Bits(w, "id", &h.ID)
	field.Text(w, "name", &h.Name, sim.MaxName)
	field.Bits(w, "ticket", &h.Ticket)
	h.Stamp.Walk(w)
	h.Status.Claim.Walk(w)
	field.Bool(w, "in_touch", &h.Status.InTouch)
	h.Status.Route.Walk(w)
	field.Range(w, "millis", &h.Status.Millis, 0, math.MaxInt32/2)
	field.Bool(w, "holds", &h.Status.Holds)
}

// relaying is a Relay: it opens a datagram that crosses several links.
type relaying struct {
	Origin wire.Session
	Route  wire.Route
	Hop    int32 // which of the route's peers is to receive it now
}

func (r *relaying) Walk(w *field.Walker) {
	field.Bits(w, "origin", &r.Origin)
	r.Route.Walk(w)
	field.Range(w, "hop", &r.Hop, 0, wire.MaxHops-1)
}

// AnySeat is the wish of a peer that takes whichever seat is free.
const AnySeat sim.Seat = -2

// TeamWish is the wish for any seat of a side. It lies below AnySeat.
func TeamWish(side sim.Seat) sim.Seat { return AnySeat - 1 - side }

// WishedTeam gives the side that a wish is for, if it is a TeamWish.
func WishedTeam(wish sim.Seat) (side sim.Seat, ok bool) { return AnySeat - 1 - wish, wish < AnySeat }

// WalkWish walks a seat, sim.NoSeat, AnySeat or a TeamWish.
func WalkWish(w *field.Walker, wish *sim.Seat) {
	field.Range(w, "wish", wish, TeamWish(sim.MaxSeats-1), sim.MaxSeats-1)
}

// row is a Row: one peer's line of the matrix, and its result.
type row struct {
	Who     Who
	Version int32
	Wish    sim.Seat
	Waiting bool // it has heard of a match, so there is to be no election
	Cells   []cell
	Elected wire.Session // zero until it has a result
}

type cell struct {
	To     wire.Session
	Millis int32 // or noLink
}

func (r *row) Walk(w *field.Walker) {
	r.Who.walk(w)
	field.Int(w, "version", &r.Version)
	WalkWish(w, &r.Wish)
	field.Bool(w, "waiting", &r.Waiting)
	field.List(w, "cells", &r.Cells, maxContacts, func(c *cell, w *field.Walker) {
		field.Bits(w, "to", &c.To)
		field.Range(w, "millis", &c.Millis, noLink, maxMillis)
	})
	field.Bits(w, "elected", &r.Elected)
}

func (r *row) cell(to wire.Session) (millis int32, ok bool) {
	for _, c := range r.Cells {
		if c.To == to {
			return c.Millis, true
		}
	}
	return noLink, false
}
