package lobby

import (
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/wire"
	"github.com/treadlab/treadlab/netsim"
)

const (
	ms        = time.Millisecond
	pollEvery = 10 * ms
	gamePort  = 47296
)

// A town is an introducer and some peers on a virtual network.
type town struct {
	*netsim.Network
	t          *testing.T
	want       int
	introducer *Introducer
	desk       *netsim.Socket // the introducer's
	nodes      []*node
}

// A node drives a mesh with the least that a match would: the elected one
// hosts, and the others follow the first offer that they get.
type node struct {
	*Mesh
	host   *netsim.Host
	socket *netsim.Socket
	timer  *netsim.Timer
	visit  *Lobby
	want   int
	status Status
	mail   []Mail
	log    strings.Builder
	// alter, if set, changes each datagram that comes.
	alter func([]byte) []byte
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newTown(t *testing.T, seed uint64, want int) *town {
	w := &town{Network: netsim.New(seed), t: t, want: want, introducer: newIntroducer()}
	t.Cleanup(func() { _ = w.Close() }) // only a capture can fail
	w.desk = must(must(w.AddHost(netsim.HostConfig{Name: "introducer"})).Listen(47300, func(from netip.AddrPort, data []byte) {
		w.introducer.Receive(w.Now(), from, data)
		w.introducer.Drain(w.desk.Send)
	}))
	var timer *netsim.Timer
	timer = w.NewTimer(func() {
		timer.Reset(w.introducer.Advance(w.Now()))
		w.introducer.Drain(w.desk.Send)
	})
	timer.Reset(0)
	return w
}

func newIntroducer() *Introducer { return NewIntroducer(wire.Secret{1}, slog.New(slog.DiscardHandler)) }

// add starts a peer. Ids count from 1, and the names are p1, p2 and so on.
func (w *town) add(host netsim.HostConfig, options ...func(*Config)) *node {
	host.Name = fmt.Sprint("p", len(w.nodes)+1)
	return w.start(must(w.AddHost(host)), wire.PeerID(len(w.nodes)+1), options...)
}

func (w *town) start(host *netsim.Host, id wire.PeerID, options ...func(*Config)) *node {
	n := &node{host: host, want: w.want}
	w.nodes = append(w.nodes, n)
	cfg := Config{
		Self: Who{wire.Session(100 + len(w.nodes)), id, host.Name()}, Secret: &wire.Secret{2, byte(len(w.nodes))},
		LAN: netip.AddrPortFrom(host.Addr(), gamePort), Introducer: w.desk.Addr(), Log: slog.New(slog.NewTextHandler(&n.log, nil)),
	}
	for _, option := range options {
		option(&cfg)
	}
	n.Mesh = NewMesh(cfg)
	n.visit = n.Enter(w.Now(), AnySeat)
	flush := func() {
		n.Drain(func(to netip.AddrPort, payload []byte) {
			if len(payload) > wire.MaxDatagram {
				w.t.Errorf("a datagram of %d bytes", len(payload))
			}
			n.socket.Send(to, payload)
		})
	}
	n.socket = must(host.Listen(gamePort, func(from netip.AddrPort, data []byte) {
		if n.alter != nil {
			data = n.alter(data)
		}
		mail, err := n.Receive(w.Now(), from, data)
		if n.Refuse(err); len(mail.Body) > 0 {
			n.mail = append(n.mail, Mail{mail.Back, slices.Clone(mail.Body)})
		}
		flush()
	}))
	n.timer = w.NewTimer(func() {
		n.step(w.Now())
		flush()
		n.timer.Reset(w.Now() + pollEvery)
	})
	n.timer.Reset(w.Now())
	return n
}

func (n *node) step(now time.Duration) {
	if !n.status.InTouch {
		if offers := n.Offers(now, nil); len(offers) > 0 {
			n.status = Status{Claim: offers[0].Claim, InTouch: true, Route: offers[0].Route, Millis: offers[0].Millis}
		} else if n.visit.Poll(now, n.want) {
			n.status = Status{Claim: Claim{Match: wire.MatchID(n.session()), Host: n.cfg.Self.ID}, InTouch: true, Holds: true}
		}
	}
	n.Poll(now, n.status)
}

func (n *node) session() wire.Session { return n.cfg.Self.Session }

func (w *town) kill(n *node) {
	n.timer.Stop()
	n.socket.Close()
	n.Mesh = nil
}

func (w *town) wait(d time.Duration) { w.RunUntil(w.Now() + d) }

func (w *town) part(a, b *node) {
	w.Cut(a.host, b.host)
	w.Cut(b.host, a.host)
}

// elect runs until every living peer follows one host, and returns that host.
func (w *town) elect(limit time.Duration) *node {
	w.t.Helper()
	living := slices.DeleteFunc(slices.Clone(w.nodes), func(n *node) bool { return n.Mesh == nil })
	for limit += w.Now(); ; w.wait(pollEvery) {
		stuck := slices.IndexFunc(living, func(n *node) bool { return !n.status.InTouch })
		if stuck < 0 {
			break
		}
		if w.Now() >= limit {
			w.t.Fatalf("at %v, %s is stuck: %+v", w.Now(), living[stuck].host.Name(), living[stuck].visit.Sight())
		}
	}
	hosts := slices.DeleteFunc(living, func(n *node) bool { return !n.status.hosting() })
	if len(hosts) != 1 {
		w.t.Fatalf("%d peers host", len(hosts))
	}
	return hosts[0]
}

// talk sends the longest body along a route, and an answer by the way back.
func (w *town) talk(from, to *node, route wire.Route) {
	w.t.Helper()
	body := wire.Body(nil).With(wire.Snapshot, field.Func(func(w *field.Walker) { field.Array(w, "", make([]byte, wire.MaxBody-3)) }))
	for range 2 {
		to.mail = nil
		from.SendBy(route, body)
		w.wait(time.Second)
		if len(to.mail) != 1 || !slices.Equal(to.mail[0].Body, body) || to.mail[0].Back.Target() != from.session() {
			w.t.Fatalf("%s got %d bodies from %s by %v", to.host.Name(), len(to.mail), from.host.Name(), route)
		}
		from, to, route = to, from, to.mail[0].Back
	}
}

func both(s netsim.Settings) netsim.Link { return netsim.Link{Up: s, Down: s} }

func lagged(d time.Duration) netsim.HostConfig {
	return netsim.HostConfig{Link: both(netsim.Settings{Delay: d})}
}

func noIntroducer(c *Config) { c.Introducer = netip.AddrPort{} }

func datagram(h wire.Header, body wire.Body) (data []byte) {
	var p wire.Port
	p.Send(netip.AddrPort{}, h, body)
	p.Drain(func(_ netip.AddrPort, payload []byte) { data = payload })
	return data
}

func message(kind wire.Kind, m field.Walkable) wire.Body { return wire.Body(nil).With(kind, m) }
