package lobby

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/game/internal/wire"
	"github.com/treadlab/treadlab/netsim"
)

func TestTheBestPlacedPeerIsElectedInTime(t *testing.T) {
	clean := lagged(30 * ms).Link
	lossy := both(netsim.Settings{Delay: 30 * ms, Loss: 20 * netsim.Percent})
	for _, c := range []struct {
		name         string
		link         netsim.Link
		peers, seeds int
		limit        time.Duration
	}{
		{"three", clean, 3, 1, 2200 * ms},
		{"sixteen", clean, 16, 1, 2200 * ms},
		{"three at 20% loss", lossy, 3, 20, 8 * time.Second},
		{"sixteen at 20% loss", lossy, 16, 2, 8 * time.Second},
		{"three on 2g", must(netsim.Preset("2g")), 3, 10, 14 * time.Second},
		{"sixteen on 2g", must(netsim.Preset("2g")), 16, 1, 14 * time.Second},
	} {
		t.Run(c.name, func(t *testing.T) {
			var took []time.Duration
			for seed := range c.seeds {
				w := newTown(t, uint64(seed), c.peers)
				for range c.peers - 1 {
					w.add(netsim.HostConfig{Link: c.link, NAT: netsim.PortRestricted})
				}
				if best := w.add(netsim.HostConfig{}); w.elect(c.limit) != best {
					t.Errorf("seed %d: the peer with no lag does not host: %v", seed, best.visit.Result())
				}
				took = append(took, w.Now())
			}
			slices.Sort(took)
			t.Logf("median %v, worst %v", took[len(took)/2], took[len(took)-1])
		})
	}
}

func TestTheMatrixHoldsTheLinksRoundTrips(t *testing.T) {
	w := newTown(t, 1, 3)
	for _, delay := range []time.Duration{0, 30 * ms, 150 * ms} {
		w.add(lagged(delay))
	}
	result := w.elect(4 * time.Second).visit.Result()
	if got := fmt.Sprint(result.Matrix.Millis, result.Ranked); got != "[[0 60 300] [60 0 360] [300 360 0]] [0 1 2]" {
		t.Error(got)
	}
}

func TestAChainElectsAndRelays(t *testing.T) {
	for _, c := range []struct {
		peers      int
		introduced bool
		limit      time.Duration
	}{{4, true, 6 * time.Second}, {4, false, 10 * time.Second}, {16, true, 9 * time.Second}} {
		w := newTown(t, 1, c.peers)
		for i := range c.peers {
			n := w.add(lagged(10*ms), func(cfg *Config) {
				if !c.introduced {
					noIntroducer(cfg)
					if i > 0 {
						cfg.Peers = []netip.AddrPort{w.nodes[i-1].socket.Addr()}
					}
				}
			})
			for _, far := range w.nodes[:max(i-1, 0)] {
				w.part(n, far)
			}
		}
		host, last := w.elect(c.limit), w.nodes[c.peers-1]
		if host != w.nodes[c.peers/2-1] || last.status.Route.Len() != c.peers/2 {
			t.Fatalf("%+v: %s hosts, by %v", c, host.host.Name(), last.status.Route)
		}
		w.talk(last, host, last.status.Route)
	}
}

func TestEveryPairOfNATsConnects(t *testing.T) {
	kinds := []netsim.NAT{netsim.FullCone, netsim.Restricted, netsim.PortRestricted, netsim.Symmetric}
	strict := kinds[2:]
	for _, first := range kinds {
		for _, second := range kinds {
			t.Run(fmt.Sprint(first, " and ", second), func(t *testing.T) {
				punches := (first != netsim.Symmetric || !slices.Contains(strict, second)) && (second != netsim.Symmetric || !slices.Contains(strict, first))
				w := newTown(t, 1, 3)
				a := w.add(netsim.HostConfig{Link: lagged(30 * ms).Link, NAT: first})
				b := w.add(netsim.HostConfig{Link: lagged(20 * ms).Link, NAT: second})
				third := w.add(lagged(40 * ms))
				route, host, limit := wire.Direct(b.session()), b, 2500*ms
				if !punches {
					route, host, limit = route.After(third.session()), third, 6*time.Second
				}
				if w.elect(limit) != host || (host.visit.Result().Matrix.link(0, 1) != noLink) != punches {
					t.Fatalf("the result is %v", host.visit.Result())
				}
				w.talk(a, b, route)
				w.wait(time.Minute) // past the life of an idle mapping
				w.talk(a, b, route)
			})
		}
	}
}

func TestPeersWhoCannotReachEachOtherAreToldSo(t *testing.T) {
	w := newTown(t, 1, 2)
	a, b := w.add(netsim.HostConfig{NAT: netsim.Symmetric}), w.add(netsim.HostConfig{NAT: netsim.Symmetric})
	for _, d := range []time.Duration{7 * time.Second, time.Minute} {
		w.wait(d)
		if !strings.HasPrefix(a.visit.Problem(), "p1 cannot reach p2,") || !strings.HasPrefix(b.visit.Sight().Problem, "p2 cannot reach p1,") {
			t.Fatalf("at %v: %+v and %+v", w.Now(), a.visit.Sight(), b.visit.Sight())
		}
	}
	if open := w.add(lagged(30 * ms)); w.elect(3*time.Second) != open {
		t.Error("the peer with an open port does not host")
	}
}

func TestBeaconsFindALobbyOnALAN(t *testing.T) {
	w := newTown(t, 1, 3)
	join := func(lan, lobby string) *node {
		return w.add(netsim.HostConfig{LAN: lan, NAT: netsim.Symmetric}, noIntroducer, func(c *Config) {
			c.Lobby, c.Beacon = lobby, netip.AddrPortFrom(netip.MustParseAddr("255.255.255.255"), gamePort)
		})
	}
	first, otherLobby, otherLAN := join("home", "x"), join("home", "y"), join("away", "x")
	w.wait(300 * ms)
	join("home", "x")
	join("home", "x")
	w.wait(time.Second)
	if len(otherLobby.contacts)+len(otherLAN.contacts) != 0 || first.Stats.Refused[wire.OtherLobby] == 0 {
		t.Errorf("strangers met: %v", first.Stats.Refused)
	}
	w.kill(otherLobby)
	w.kill(otherLAN)
	if w.elect(time.Second) != first {
		t.Error("the lowest id does not win the tie")
	}
}

func TestPeersBehindOneRouterMeetAtTheirLANAddresses(t *testing.T) {
	w := newTown(t, 1, 2)
	home := netsim.HostConfig{LAN: "home", NAT: netsim.Symmetric, Link: lagged(30 * ms).Link}
	a, b := w.add(home), w.add(home)
	w.elect(2 * time.Second)
	if addr := a.find(b.session()).link.addr; addr != b.socket.Addr() {
		t.Errorf("they meet at %v", addr)
	}
}

func TestOfDifferingResultsTheLowestIDsStands(t *testing.T) {
	w := newTown(t, 1, 3)
	lowest, best, chosen := w.add(lagged(50*ms)), w.add(lagged(0)), w.add(lagged(10*ms))
	// The lowest id holds another row for the best peer than the others do.
	lowest.alter = func(data []byte) []byte {
		h, body, _ := wire.Parse(data)
		var r row
		if first, _ := body.Cut(); h.From != best.session() || first.Kind != wire.Row || field.Read(first.Data, &r) != nil {
			return data
		}
		for i, c := range r.Cells {
			if c.To == lowest.session() {
				r.Cells[i].Millis = 900
			}
		}
		return datagram(h, message(wire.Row, &r))
	}
	if host := w.elect(3 * time.Second); host != chosen || host.visit.Result().Ranked[0] != 1 {
		t.Errorf("%s hosts, and its own result is %v", host.host.Name(), host.visit.Result())
	}
}

func TestALobbyWaitsForThePeersThatItWants(t *testing.T) {
	w := newTown(t, 1, 3)
	a := w.add(lagged(30 * ms))
	w.add(lagged(30 * ms))
	w.wait(20 * time.Second)
	if s := a.visit.Sight(); s.Status != "waiting for players: 2 of 3" || s.Problem != "" || !s.Peers[0].Self || s.Peers[1].RTT != 120*ms {
		t.Errorf("%+v", s)
	}
	late := w.add(lagged(0))
	if w.elect(2200*ms) != late || strings.Contains(late.log.String(), "WARN") {
		t.Errorf("the latecomer does not host, or warns:\n%s", &late.log)
	}
}

func TestThePeerThatHoldsUpAMatchIsNamed(t *testing.T) {
	for holdout := range 2 { // the lowest id, then the elected host
		w := newTown(t, 1, 2)
		for _, delay := range []time.Duration{30 * ms, 0, 30 * ms} {
			w.add(lagged(delay))
		}
		w.nodes[holdout].want = 4
		w.wait(4 * time.Second)
		if got := w.nodes[2].visit.Sight().Status; got != fmt.Sprintf("p2 is elected host; waiting for p%d to be ready", holdout+1) {
			t.Error(got)
		}
	}
}

func TestAPeerThatDiesInTheLobbyIsNotWaitedFor(t *testing.T) {
	for _, at := range []time.Duration{70 * ms, time.Second, 1800 * ms} {
		w := newTown(t, 1, 2)
		doomed, next := w.add(lagged(10*ms)), w.add(lagged(30*ms))
		w.add(lagged(60 * ms))
		w.RunUntil(at)
		w.kill(doomed)
		if w.elect(7*time.Second) != next {
			t.Errorf("after a death at %v, the wrong peer hosts", at)
		}
	}
}

func TestARestartInTheLobbyCountsOnce(t *testing.T) {
	w := newTown(t, 1, 3)
	old := w.add(lagged(0))
	w.add(lagged(30 * ms))
	w.add(lagged(30 * ms))
	w.wait(time.Second)
	w.kill(old)
	again := w.start(old.host, 1)
	if w.elect(2200*ms) != again || len(again.visit.Result().Peers) != 3 || again.visit.Problem() != "" {
		t.Errorf("%+v", again.visit.Sight())
	}
}

func TestARestartInAMatchNeedsNoElection(t *testing.T) {
	w := newTown(t, 1, 2)
	host, old := w.add(lagged(0)), w.add(netsim.HostConfig{Link: lagged(30 * ms).Link, NAT: netsim.PortRestricted})
	w.elect(3 * time.Second)
	w.want = 1
	for range 2 * maxLinksPerAddr {
		w.kill(old)
		old = w.start(old.host, 2)
		if w.elect(500*ms) != host {
			t.Fatal("the host changed")
		}
	}
}

func TestALatecomerWhoCannotReachTheMatchStartsNoOther(t *testing.T) {
	w := newTown(t, 1, 1)
	w.add(netsim.HostConfig{NAT: netsim.Symmetric})
	w.elect(2 * time.Second)
	late := w.add(netsim.HostConfig{NAT: netsim.Symmetric})
	w.wait(15 * time.Second)
	if late.status.InTouch || !strings.Contains(late.visit.Problem(), "cannot reach the match's host") {
		t.Errorf("%+v", late.visit.Sight())
	}
}

func TestTwoPeersWithOneIdentityAreToldSo(t *testing.T) {
	w := newTown(t, 1, 2)
	a := w.add(lagged(10 * ms))
	b := w.add(lagged(10*ms), func(c *Config) { c.Self.ID = 1 })
	w.wait(time.Second)
	if !strings.Contains(a.visit.Problem(), "p2 has the same identity") || !strings.Contains(b.visit.Problem(), "--identity") {
		t.Errorf("%+v and %+v", a.visit.Sight(), b.visit.Sight())
	}
}

func TestASilentIntroducerIsNamedUntilItAnswers(t *testing.T) {
	w := newTown(t, 1, 2)
	w.SetFilter(func(_, _ *netsim.Host, _ []byte) bool { return false })
	a := w.add(lagged(30 * ms))
	w.wait(8 * time.Second)
	if !strings.Contains(a.visit.Problem(), w.desk.Addr().String()+" does not answer") || strings.Count(a.log.String(), "WARN") != 1 {
		t.Errorf("%q, and the log is:\n%s", a.visit.Problem(), &a.log)
	}
	w.SetFilter(nil)
	for range 2 {
		w.wait(7 * time.Second)
		if a.visit.Problem() != "" {
			t.Error(a.visit.Problem())
		}
		w.introducer = NewIntroducer(wire.Secret{9}, w.introducer.log) // it restarts
	}
}
