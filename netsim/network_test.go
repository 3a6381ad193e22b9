package netsim

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestDelayAddsUpAlongThePath(t *testing.T) {
	n := newNetwork(t, 1)
	a := addNode(t, n, HostConfig{Name: "a", Link: Link{Up: Settings{Delay: 1 * ms}, Down: Settings{Delay: 20 * ms}}})
	b := addNode(t, n, HostConfig{Name: "b", Link: Link{Up: Settings{Delay: 300 * ms}, Down: Settings{Delay: 4000 * ms}}})
	a.socket.Send(b.socket.Addr(), []byte("there"))
	b.socket.Send(a.socket.Addr(), []byte("back"))
	n.wait(time.Minute)
	equal(t, "at b", b.got[0], delivery{4001 * ms, a.socket.Addr(), "there"})
	equal(t, "at a", a.got[0], delivery{320 * ms, b.socket.Addr(), "back"})
	equal(t, "a's counters", a.Stats(), Stats{Up: Counters{Packets: 1, Bytes: 5}, Down: Counters{Packets: 1, Bytes: 4}})
}

func TestLANs(t *testing.T) {
	n := newNetwork(t, 1)
	dead := Link{Up: Settings{Loss: hundredPercent}, Down: Settings{Loss: hundredPercent}}
	a := addNode(t, n, HostConfig{Name: "a", LAN: "home", NAT: Symmetric, Link: dead})
	b := addNode(t, n, HostConfig{Name: "b", LAN: "home", Link: dead})
	far := addNode(t, n, HostConfig{Name: "far", LAN: "office", NAT: FullCone})
	public := addNode(t, n, HostConfig{Name: "public"})

	equal(t, "a, as its neighbor sees it", a.seenBy(t, b), a.socket.Addr())
	equal(t, "private addresses of two LANs", far.Addr(), a.Addr())
	equal(t, "from another LAN", far.reaches(b, b.socket.Addr()), false)
	equal(t, "from the internet", public.reaches(b, b.socket.Addr()), false)
	equal(t, "drops at the far LAN", far.Stats().Up.Dropped, Drops{NoListener: 1})
	equal(t, "drops on the internet", public.Stats().Up.Dropped, Drops{NoListener: 1})
	equal(t, "loopback", a.reaches(a, netip.MustParseAddrPort("127.0.0.1:7000")), true)

	equal(t, "broadcast", b.reaches(a, netip.AddrPortFrom(broadcast, testPort)), true)
	equal(t, "its own broadcast", b.got[len(b.got)-1].text, "b")
	equal(t, "broadcasts heard elsewhere", len(far.got)+len(public.got), 0)
	equal(t, "a's link", a.Stats(), Stats{})

	ok(t, a.SetLink(Link{}))
	ok(t, b.SetLink(Link{}))
	equal(t, "one public IP", a.seenBy(t, public).Addr(), b.seenBy(t, public).Addr())
}

func TestRefusals(t *testing.T) {
	n := newNetwork(t, 1)
	a := addNode(t, n, HostConfig{Name: "a", LAN: "home", NAT: FullCone})
	for want, config := range map[string]HostConfig{
		"needs a name":                        {},
		"another host has that name":          {Name: "a"},
		`unknown NAT kind "cone"`:             {Name: "b", NAT: "cone"},
		`its NAT is "none"`:                   {Name: "b", LAN: "home", NAT: NoNAT},
		`which "a" made with NAT "full-cone"`: {Name: "b", LAN: "home", NAT: Symmetric},
	} {
		_, err := n.AddHost(config)
		wantError(t, err, want)
	}
	_, err := a.Listen(testPort, func(netip.AddrPort, []byte) {})
	wantError(t, err, "in use")
	_, err = a.Listen(0, func(netip.AddrPort, []byte) {})
	wantError(t, err, "other than 0")
	wantError(t, a.SetLink(Link{Up: Settings{Delay: -1}}), "negative")
	equal(t, "the link after a refusal", a.Link(), Link{})
	for _, to := range []string{"[::1]:7", "0.0.0.0:0", "198.18.0.1:1", "224.0.0.1:7", "192.168.0.1:1"} {
		a.socket.Send(netip.MustParseAddrPort(to), nil)
	}
	a.socket.Send(netip.AddrPort{}, nil)
	n.wait(0)
	equal(t, "drops", a.Stats().Up.Dropped, Drops{NoListener: 6})
}

func TestCutsAndTheFilter(t *testing.T) {
	for _, lan := range []string{"", "home"} {
		n := newNetwork(t, 1)
		a, b := addNode(t, n, HostConfig{Name: "a", LAN: lan}), addNode(t, n, HostConfig{Name: "b", LAN: lan})
		ways := func() [2]bool { return [2]bool{a.reaches(b, b.socket.Addr()), b.reaches(a, a.socket.Addr())} }
		n.Cut(a.Host, b.Host)
		equal(t, "IsCut", [2]bool{n.IsCut(a.Host, b.Host), n.IsCut(b.Host, a.Host)}, [2]bool{true, false})
		equal(t, "cut", ways(), [2]bool{false, true})
		n.Heal()
		n.SetFilter(func(from, to *Host, payload []byte) bool { return from.Name()+to.Name()+string(payload) != "bab" })
		equal(t, "filtered", ways(), [2]bool{true, false})
		n.SetFilter(nil)
		equal(t, "free", ways(), [2]bool{true, true})
		equal(t, "a's drops", a.Stats().Up.Dropped, Drops{Partition: 1})
		equal(t, "b's drops", b.Stats().Up.Dropped, Drops{Filter: 1})
	}
}

func TestAnotherHostChangesNoLinksLuck(t *testing.T) {
	run := func(crowd int) []time.Duration {
		n := newNetwork(t, 1)
		link := Link{Up: settings(t, "loss=20% delay=9ms jitter=9ms"), Down: settings(t, "loss=20%")}
		var others []*node
		for i := range crowd {
			others = append(others, addNode(t, n, HostConfig{Name: fmt.Sprint(i), Link: link}))
		}
		a, b := addNode(t, n, HostConfig{Name: "a", Link: link}), addNode(t, n, HostConfig{Name: "b", Link: link})
		for range 200 {
			for _, other := range others {
				other.socket.Send(a.socket.Addr(), nil)
			}
			a.socket.Send(b.socket.Addr(), nil)
			n.wait(20 * ms)
		}
		var times []time.Duration
		for _, d := range b.got {
			times = append(times, d.at)
		}
		return times
	}
	if alone := run(0); len(alone) == 0 || !slices.Equal(alone, run(3)) {
		t.Error("other hosts changed what b received")
	}
}

// churn has hosts of every kind write to addresses that someone has heard
// from, while they come, fall silent and rebind.
func churn(t testing.TB, n *Network) (stats []Stats) {
	luck := newRandom(n.seed, "churn")
	rough := settings(t, "delay=20ms jitter=10ms loss=5% burst=2 duplicate=2% reorder=2% corrupt=2% rate=1Mbit")
	nodes := []*node{addNode(t, n, HostConfig{Name: "first"})}
	pick := func() *node { return nodes[luck.below(int64(len(nodes)))] }
	for step := range 3000 {
		if i := len(nodes); step%20 == 0 && i < 12 {
			rough.Distribution = Distribution(i % 3)
			kind := append([]NAT{NoNAT}, natKinds...)[i%5]
			nodes = append(nodes, addNode(t, n, HostConfig{Name: fmt.Sprint(i), NAT: kind, LAN: fmt.Sprint(i % 10), Link: Link{rough, rough}}))
		}
		from, to := pick(), pick().socket.Addr()
		if heard := pick().got; len(heard) > 0 && luck.chance(70*Percent) {
			to = heard[len(heard)-1-int(luck.below(int64(min(len(heard), 10))))].from
		}
		from.socket.Send(to, fmt.Append(nil, "datagram ", step))
		if luck.chance(Percent / 2) {
			pick().Rebind()
		}
		if luck.chance(Percent / 2) {
			n.wait(20 * time.Second)
		}
		n.wait(30 * ms)
	}
	for _, node := range nodes {
		stats = append(stats, node.Stats())
	}
	return stats
}

func TestCachedRoutesAreVnetsOwn(t *testing.T) {
	digests := map[uint64]bool{}
	for seed := range uint64(6) {
		cached, asked := newNetwork(t, seed), newNetwork(t, seed)
		asked.noRouteCache = true
		stats := churn(t, cached)
		equal(t, "same counters", slices.Equal(stats, churn(t, asked)), true)
		equal(t, "digest", cached.Digest(), asked.Digest())
		equal(t, "a NAT both let in and kept out", stats[3].Down.Packets > 0 && stats[3].Down.Dropped.NAT > 0, true)
		digests[cached.Digest()] = true
	}
	equal(t, "different digests", len(digests), 6)
}

// The digest of a run is the same on every machine, and in every version.
func TestDigestIsFixed(t *testing.T) {
	n := newNetwork(t, 1)
	churn(t, n)
	equal(t, "digest", fmt.Sprintf("%016x", n.Digest()), "25ae0c4087f82e14")
}

func TestDigestSeesTimeAndEveryByte(t *testing.T) {
	digest := func(at time.Duration, payload []byte) uint64 {
		n := newNetwork(t, 1)
		a := addNode(t, n, HostConfig{Name: "a"})
		n.wait(at)
		a.socket.Send(a.socket.Addr(), payload)
		n.wait(0)
		return n.Digest()
	}
	const size = 19
	seen := []uint64{digest(0, make([]byte, size)), digest(1, make([]byte, size)), digest(0, make([]byte, size+1))}
	for i := range size {
		payload := make([]byte, size)
		payload[i] = 0x80
		seen = append(seen, digest(0, payload))
	}
	slices.Sort(seen)
	equal(t, "different digests", len(slices.Compact(seen)), size+3)
}

// synctest fails a test that leaves a goroutine behind.
func TestCloseLeavesNoGoroutine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := New(1)
		churn(t, n)
		ok(t, n.Close())
		ok(t, n.Close())
		_, err := n.AddHost(HostConfig{Name: "late"})
		wantError(t, err, "closed")
	})
}

func TestNoAllocationForADatagram(t *testing.T) {
	n := newNetwork(t, 1)
	round := mesh(t, n, 8, settings(t, "delay=20ms jitter=5ms loss=2% duplicate=2% reorder=2% corrupt=2% rate=10Mbit"))
	for range 2000 {
		round()
	}
	equal(t, "allocations in a round of 8", testing.AllocsPerRun(1000, round), 0)
}
