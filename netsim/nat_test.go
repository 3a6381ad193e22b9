package netsim

import (
	"net/netip"
	"testing"
	"time"
)

var natKinds = []NAT{FullCone, Restricted, PortRestricted, Symmetric}

func eachNAT(t *testing.T, test func(t *testing.T, n *Network, client, server, other *node)) {
	for _, kind := range natKinds {
		t.Run(string(kind), func(t *testing.T) {
			n := newNetwork(t, 1)
			test(t, n, addNode(t, n, HostConfig{Name: "client", NAT: kind}), addNode(t, n, HostConfig{Name: "server"}), addNode(t, n, HostConfig{Name: "other"}))
		})
	}
}

func TestWhomEachNATLetsIn(t *testing.T) {
	eachNAT(t, func(t *testing.T, _ *Network, client, server, other *node) {
		kind, public := client.lan.kind, client.seenBy(t, server)
		equal(t, "own address is private", client.Addr().IsPrivate(), true)
		equal(t, "public address is private", public.Addr().IsPrivate(), false)
		equal(t, "the server", server.reaches(client, public), true)
		equal(t, "the server's other port", listenOn(t, server.Host, 1).reaches(client, public), kind == FullCone || kind == Restricted)
		equal(t, "a stranger", other.reaches(client, public), kind == FullCone)
		equal(t, "an unmapped port", server.reaches(client, netip.AddrPortFrom(public.Addr(), 80)), false)
		equal(t, "drops", client.Stats().Down.Dropped, Drops{NAT: uint64(4 - len(client.got))})
		equal(t, "one public port for all", client.seenBy(t, other) == public, kind != Symmetric)
		equal(t, "the stranger, once written to", other.reaches(client, public), kind != Symmetric)
	})
}

func TestHolePunching(t *testing.T) {
	strict := func(kind NAT) bool { return kind == PortRestricted || kind == Symmetric }
	for _, kindA := range natKinds {
		for _, kindB := range natKinds {
			n := newNetwork(t, 1)
			introducer := addNode(t, n, HostConfig{Name: "introducer"})
			a, b := addNode(t, n, HostConfig{Name: "a", NAT: kindA}), addNode(t, n, HostConfig{Name: "b", NAT: kindB})
			atA, atB := a.seenBy(t, introducer), b.seenBy(t, introducer)
			for range 3 {
				if a.reaches(b, atB) {
					atA = b.got[0].from
				}
				if b.reaches(a, atA) {
					atB = a.got[0].from
				}
			}
			hopeless := strict(kindA) && strict(kindB) && (kindA == Symmetric || kindB == Symmetric)
			equal(t, string(kindA+" with "+kindB), a.reaches(b, atB) && b.reaches(a, atA), !hopeless)
		}
	}
}

func TestMappingsExpire(t *testing.T) {
	eachNAT(t, func(t *testing.T, n *Network, client, server, _ *node) {
		public := client.seenBy(t, server)
		for range 3 {
			n.wait(30*time.Second - 1)
			equal(t, "just in time", server.reaches(client, public), true)
		}
		n.wait(30 * time.Second)
		equal(t, "too late", server.reaches(client, public), false)
		fresh := client.seenBy(t, server)
		equal(t, "the same public port again", fresh == public, false)
		equal(t, "the old port", server.reaches(client, public), false)
		equal(t, "the new port", server.reaches(client, fresh), true)
	})
}

func TestAnIdleFlowClosesWhileItsSocketIsBusy(t *testing.T) {
	eachNAT(t, func(t *testing.T, n *Network, client, server, other *node) {
		kind, public, busy := client.lan.kind, client.seenBy(t, server), client.seenBy(t, other)
		for range 4 {
			n.wait(10 * time.Second)
			equal(t, "the busy flow's address", client.seenBy(t, other), busy)
		}
		equal(t, "the idle flow", server.reaches(client, public), kind == FullCone)
		again := client.seenBy(t, server)
		equal(t, "the same public port again", again == public, kind != Symmetric)
		equal(t, "the flow, reopened", server.reaches(client, again), true)
	})
}

func TestRebind(t *testing.T) {
	for _, kind := range append([]NAT{NoNAT}, natKinds...) {
		n := newNetwork(t, 1)
		server := addNode(t, n, HostConfig{Name: "server"})
		a, b := addNode(t, n, HostConfig{Name: "a", NAT: kind, LAN: "home"}), addNode(t, n, HostConfig{Name: "b", LAN: "home"})
		old, neighbor := a.seenBy(t, server), b.seenBy(t, server)
		equal(t, "before", server.reaches(a, old), true)
		a.Rebind()
		equal(t, "the old address", server.reaches(a, old), false)
		fresh := a.seenBy(t, server)
		equal(t, "the address is unchanged", fresh == old, false)
		equal(t, "the new address", server.reaches(a, fresh), true)
		equal(t, "the neighbor's address", b.seenBy(t, server), neighbor)
		equal(t, "from the neighbor", b.reaches(a, a.socket.Addr()), true)
	}
}

func TestAReopenedPortKeepsItsMappings(t *testing.T) {
	eachNAT(t, func(t *testing.T, _ *Network, client, server, _ *node) {
		public := client.seenBy(t, server)
		client.socket.Close()
		equal(t, "a closed port", server.reaches(client, public), false)
		again := listenOn(t, client.Host, testPort)
		client.socket.Close()
		equal(t, "from the closed socket", client.reaches(server, server.socket.Addr()), false)
		equal(t, "the reopened port", server.reaches(again, public), true)
		equal(t, "its address", again.seenBy(t, server), public)
		equal(t, "drops down", client.Stats().Down.Dropped, Drops{NoListener: 1})
		equal(t, "drops up", client.Stats().Up.Dropped, Drops{Socket: 1})
	})
}

func TestARouterOutlivesItsPorts(t *testing.T) {
	n := newNetwork(t, 1)
	client, server := addNode(t, n, HostConfig{Name: "client", NAT: Symmetric}), addNode(t, n, HostConfig{Name: "server"})
	for i := range maxMappings + 2 {
		client.Rebind()
		if public := client.seenBy(t, server); i >= maxMappings-2 {
			equal(t, "the answer", server.reaches(client, public), true)
		}
	}
}

func TestParseNAT(t *testing.T) {
	kind, err := ParseNAT("Full-Cone")
	ok(t, err)
	equal(t, "kind", kind, FullCone)
	_, err = ParseNAT("symetric")
	wantError(t, err, `did you mean "symmetric"?`)
}

func TestNATTimeoutAndRefresh(t *testing.T) {
	for _, kind := range natKinds {
		for _, outboundOnly := range []bool{false, true} {
			n := newNetwork(t, 1)
			addNode(t, n, HostConfig{Name: "first", LAN: "home", NAT: kind, NATTimeout: 10 * time.Second, NATOutboundOnly: outboundOnly})
			client, server := addNode(t, n, HostConfig{Name: "client", LAN: "home"}), addNode(t, n, HostConfig{Name: "server"})
			public := client.seenBy(t, server)
			for range 3 {
				n.wait(10*time.Second - 1)
				equal(t, "just in time", server.reaches(client, public), true)
				equal(t, "the address after a keep-alive", client.seenBy(t, server), public)
			}
			n.wait(6 * time.Second)
			equal(t, "6 s after the keep-alive", server.reaches(client, public), true)
			n.wait(6 * time.Second)
			equal(t, "12 s after the keep-alive", server.reaches(client, public), !outboundOnly)
			n.wait(10 * time.Second)
			equal(t, "after 10 s of silence", server.reaches(client, public), false)
		}
	}
}

func TestNATSettingsThatWouldDoNothingAreRefused(t *testing.T) {
	n := newNetwork(t, 1)
	addNode(t, n, HostConfig{Name: "first", LAN: "home", NAT: FullCone, NATTimeout: time.Second})
	addNode(t, n, HostConfig{Name: "alike", LAN: "home", NATTimeout: time.Second})
	for want, config := range map[string]HostConfig{
		"is negative":          {NAT: FullCone, NATTimeout: -1},
		"but no NAT":           {NATTimeout: time.Second},
		"give it a kind":       {NAT: NoNAT, NATOutboundOnly: true},
		"another timeout":      {LAN: "home", NATTimeout: time.Minute},
		"the LAN's first host": {LAN: "home", NATOutboundOnly: true},
	} {
		config.Name = "new"
		_, err := n.AddHost(config)
		wantError(t, err, want)
	}
}
