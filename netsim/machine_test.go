package netsim

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// A closedMachine refuses every datagram that is for it alone, and keeps a list of what happens.
type closedMachine struct {
	*Host
	events []string
}

func addMachine(t *testing.T, n *Network, config HostConfig) *closedMachine {
	host, err := n.AddHost(config)
	ok(t, err)
	m := &closedMachine{Host: host}
	host.Attach(m)
	return m
}

func (m *closedMachine) Datagram(from, to netip.AddrPort, payload []byte) {
	m.events = append(m.events, fmt.Sprintf("%s for %v", payload, to))
	if to.Addr() == m.Addr() {
		m.Refuse(to.Port(), from)
	}
}

func (m *closedMachine) Refused(port uint16, by netip.AddrPort) {
	m.events = append(m.events, fmt.Sprintf("%d refused by %v at %v", port, by, m.network.Now()))
}

func TestARefusalComesBackThroughALinkAndANATAndIsCaptured(t *testing.T) {
	n := newNetwork(t, 1)
	var file bytes.Buffer
	n.Capture(&file)
	server := addMachine(t, n, HostConfig{Name: "server"})
	client := addMachine(t, n, HostConfig{Name: "client", NAT: Symmetric, Link: Link{Up: settings(t, "delay=10ms"), Down: settings(t, "delay=30ms")}})
	client.SendDatagram(5, netip.AddrPortFrom(server.Addr(), 9), []byte("hi"))
	n.wait(time.Second)
	equal(t, "the client", strings.Join(client.events, "; "), "5 refused by 198.18.0.2:9 at 40ms")
	equal(t, "drops", server.Stats().Down.Dropped, Drops{NoListener: 1})

	ok(t, n.Close())
	reader, err := pcapgo.NewReader(&file)
	ok(t, err)
	var kinds []string
	for packet := range gopacket.NewPacketSource(reader, layers.LayerTypeIPv4).Packets() {
		kinds = append(kinds, packet.Layers()[1].LayerType().String())
	}
	equal(t, "the capture", strings.Join(kinds, " "), "UDP ICMPv4")
}

func TestRefusalsComeSixAtOnceAndThenOneASecond(t *testing.T) {
	n := newNetwork(t, 1)
	server, client := addMachine(t, n, HostConfig{Name: "server"}), addMachine(t, n, HostConfig{Name: "client"})
	for range 35 {
		client.SendDatagram(5, netip.AddrPortFrom(server.Addr(), 9), nil)
		n.wait(100 * time.Millisecond)
	}
	equal(t, "refusals", len(client.events), 6+3)
	equal(t, "drops", server.Stats().Down.Dropped.NoListener, 35)
}

func TestAMulticastKeepsItsAddressAndStaysOnItsLAN(t *testing.T) {
	n := newNetwork(t, 1)
	var all []*closedMachine
	for i, lan := range []string{"home", "home", "home", "away"} {
		all = append(all, addMachine(t, n, HostConfig{Name: fmt.Sprint(i), LAN: lan}))
	}
	n.Cut(all[0].Host, all[2].Host)
	all[0].SendToLAN(5, netip.MustParseAddrPort("239.1.1.1:9"), []byte("hi"))
	n.wait(time.Second)
	equal(t, "who heard", fmt.Sprint(all[0].events, all[1].events, all[2].events, all[3].events), "[] [hi for 239.1.1.1:9] [] []")
}
