// Package pcap writes UDP datagrams, their refusals and TCP segments as a capture file that Wireshark opens.
package pcap

import (
	"bufio"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

const (
	snapLength = 1 << 18 // more than any IP packet
	hopLimit   = 64
)

// Writer writes raw IP packets with nanosecond times. It stops at its first
// error, which Flush reports.
type Writer struct {
	buffered *bufio.Writer
	file     *pcapgo.Writer
	packet   gopacket.SerializeBuffer
	err      error
}

// NewWriter begins a capture on w.
func NewWriter(w io.Writer) *Writer {
	buffered := bufio.NewWriterSize(w, 64<<10)
	file := pcapgo.NewWriterNanos(buffered)
	return &Writer{buffered, file, gopacket.NewSerializeBuffer(), file.WriteFileHeader(snapLength, layers.LinkTypeRaw)}
}

// Write adds a datagram. If either address is IPv6, so is the packet.
func (w *Writer) Write(at time.Time, from, to netip.AddrPort, payload []byte) {
	if w.err == nil {
		w.err = w.write(at, from, to, &layers.UDP{SrcPort: layers.UDPPort(from.Port()), DstPort: layers.UDPPort(to.Port())}, payload)
	}
}

// WriteSegment adds a TCP segment, with the ports and the checksum in its header set.
func (w *Writer) WriteSegment(at time.Time, from, to netip.AddrPort, segment []byte) {
	tcp := new(layers.TCP)
	if w.err == nil {
		w.err = tcp.DecodeFromBytes(segment, gopacket.NilDecodeFeedback)
	}
	if w.err == nil {
		tcp.SrcPort, tcp.DstPort = layers.TCPPort(from.Port()), layers.TCPPort(to.Port())
		w.err = w.write(at, from, to, tcp, tcp.Payload)
	}
}

// WriteRefusal adds ICMP's "port unreachable", for a datagram that went the other way.
func (w *Writer) WriteRefusal(at time.Time, from, to netip.AddrPort, _ []byte) {
	if w.err == nil {
		w.err = w.writeLayers(at, refusal(from, to)...)
	}
}

func refusal(closed, sender netip.AddrPort) []gopacket.SerializableLayer {
	ip := ipHeader(sender.Addr(), closed.Addr(), layers.IPProtocolUDP)
	udp := &layers.UDP{SrcPort: layers.UDPPort(sender.Port()), DstPort: layers.UDPPort(closed.Port())}
	_ = udp.SetNetworkLayerForChecksum(ip) // it is IP
	icmp := &layers.ICMPv4{TypeCode: layers.CreateICMPv4TypeCode(layers.ICMPv4TypeDestinationUnreachable, layers.ICMPv4CodePort)}
	return []gopacket.SerializableLayer{ipHeader(closed.Addr(), sender.Addr(), layers.IPProtocolICMPv4), icmp, ip, udp}
}

type transport interface {
	gopacket.SerializableLayer
	SetNetworkLayerForChecksum(gopacket.NetworkLayer) error
}

func (w *Writer) write(at time.Time, from, to netip.AddrPort, inner transport, payload []byte) error {
	protocol := layers.IPProtocolUDP
	if inner.LayerType() == layers.LayerTypeTCP {
		protocol = layers.IPProtocolTCP
	}
	ip := ipHeader(from.Addr().Unmap(), to.Addr().Unmap(), protocol)
	if err := inner.SetNetworkLayerForChecksum(ip); err != nil {
		return err
	}
	return w.writeLayers(at, ip, inner, gopacket.Payload(payload))
}

func (w *Writer) writeLayers(at time.Time, all ...gopacket.SerializableLayer) error {
	options := gopacket.SerializeOptions{FixLengths: true, ComputeChecksums: true}
	if err := gopacket.SerializeLayers(w.packet, options, all...); err != nil {
		return err
	}
	data := w.packet.Bytes()
	return w.file.WritePacket(gopacket.CaptureInfo{Timestamp: at, CaptureLength: len(data), Length: len(data)}, data)
}

type header interface {
	gopacket.NetworkLayer
	gopacket.SerializableLayer
}

func ipHeader(from, to netip.Addr, protocol layers.IPProtocol) header {
	if from.Is4() && to.Is4() {
		return &layers.IPv4{Version: 4, TTL: hopLimit, Protocol: protocol, SrcIP: from.AsSlice(), DstIP: to.AsSlice()}
	}
	src, dst := from.As16(), to.As16()
	return &layers.IPv6{Version: 6, HopLimit: hopLimit, NextHeader: protocol, SrcIP: src[:], DstIP: dst[:]}
}

// Flush writes out what is buffered, and reports the first error so far.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.err = w.buffered.Flush()
	}
	if w.err != nil {
		return fmt.Errorf("writing the capture: %w", w.err)
	}
	return nil
}
