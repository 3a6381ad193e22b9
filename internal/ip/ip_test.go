package ip

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
)

type header interface {
	gopacket.NetworkLayer
	gopacket.SerializableLayer
}

func theirHeader(from, to netip.AddrPort, p layers.IPProtocol) header {
	if from.Addr().Is4() && to.Addr().Is4() {
		return &layers.IPv4{Version: 4, TTL: 64, Protocol: p, SrcIP: from.Addr().AsSlice(), DstIP: to.Addr().AsSlice()}
	}
	src, dst := from.Addr().As16(), to.Addr().As16()
	return &layers.IPv6{Version: 6, HopLimit: 64, NextHeader: p, SrcIP: src[:], DstIP: dst[:]}
}

func theirDatagram(from, to netip.AddrPort) (header, *layers.UDP) {
	h, udp := theirHeader(from, to, layers.IPProtocolUDP), &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}
	_ = udp.SetNetworkLayerForChecksum(h) // it is IP
	return h, udp
}

func isTheirs(t *testing.T, got []byte, all ...gopacket.SerializableLayer) {
	t.Helper()
	want := gopacket.NewSerializeBuffer()
	if err := gopacket.SerializeLayers(want, gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}, all...); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(got, want.Bytes()) {
		t.Fatalf("got %x, and gopacket makes %x", got, want.Bytes())
	}
}

func TestPacketsAreThoseOfGopacket(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := func(n int) []byte {
		b := make([]byte, n)
		_, _ = source.Read(b) // it never fails
		return b
	}
	address := func(size int) netip.AddrPort {
		addr, _ := netip.AddrFromSlice(random(size))
		return netip.AddrPortFrom(addr, uint16(source.Uint64()))
	}
	for i := range 400 {
		from, to, payload := address(4+i&1*12), address(4+i&2*6), random(i*i/3)
		h, udp := theirDatagram(from, to)
		isTheirs(t, AppendDatagram([]byte{1}, from, to, payload)[1:], h, udp, gopacket.Payload(payload))

		segment, tcp := append(random(tcpHeader), payload...), new(layers.TCP)
		segment[12] = tcpHeader / 4 << 4
		got, err := AppendSegment(nil, from, to, segment)
		if err != nil || tcp.DecodeFromBytes(segment, gopacket.NilDecodeFeedback) != nil {
			t.Fatalf("%x is refused: %v", segment, err)
		}
		h, tcp.SrcPort, tcp.DstPort = theirHeader(from, to, layers.IPProtocolTCP), layers.TCPPort(from.Port()), layers.TCPPort(to.Port())
		_ = tcp.SetNetworkLayerForChecksum(h) // it is IP
		isTheirs(t, got, h, tcp, gopacket.Payload(payload))
	}
	closed, sender := address(4), address(4)
	h, udp := theirDatagram(sender, closed)
	icmp := &layers.ICMPv4{TypeCode: layers.CreateICMPv4TypeCode(layers.ICMPv4TypeDestinationUnreachable, layers.ICMPv4CodePort)}
	isTheirs(t, AppendRefusal(nil, closed, sender), theirHeader(closed, sender, layers.IPProtocolICMPv4), icmp, h, udp)
}

var ann, bob = netip.MustParseAddrPort("192.0.2.1:10"), netip.MustParseAddrPort("192.0.2.2:20")

func TestNoDatagramHasAChecksumOfZero(t *testing.T) {
	for n := range 1 << 16 {
		if packet := AppendDatagram(nil, ann, bob, be.AppendUint16(nil, uint16(n))); be.Uint16(packet[v4Header+6:]) == 0 {
			t.Fatalf("%x has", packet)
		}
	}
}

func TestAPacketReadsBack(t *testing.T) {
	packet := AppendDatagram(nil, ann, bob, []byte("hello"))
	p, ok := Parse(append(packet, "padding"...))
	if _, refuses := p.Refused(); !ok || refuses || p.Protocol != UDP || p.From != ann || p.To != bob || string(p.Datagram()) != "hello" {
		t.Errorf("a datagram reads as %+v", p)
	}
	for size := range len(packet) {
		if _, ok := Parse(packet[:size]); ok != (size >= v4Header+udpHeader) {
			t.Errorf("cut to %d bytes, it reads: %v", size, ok)
		}
	}
	p, _ = Parse(AppendRefusal(nil, bob, ann))
	if refused, ok := p.Refused(); !ok || refused.From != ann || refused.To != bob {
		t.Errorf("a refusal is of %+v", refused)
	}
}
