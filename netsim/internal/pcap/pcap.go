// Package pcap writes UDP datagrams, their refusals and TCP segments as a capture file that Wireshark opens.
package pcap

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/internal/ip"
)

// These make the head of a file.
const (
	nanosecondMagic = 0xa1b23c4d
	version         = 4<<16 | 2 // 2.4
	snapLength      = 1 << 18   // more than any IP packet
	rawIP           = 101
)

// Writer writes raw IP packets with nanosecond times. It stops at its first
// error, which Flush reports.
type Writer struct {
	buffered *bufio.Writer
	packet   []byte
	err      error
}

// NewWriter begins a capture on w.
func NewWriter(out io.Writer) *Writer {
	w := &Writer{buffered: bufio.NewWriterSize(out, 64<<10)}
	w.write(nil, nanosecondMagic, version, 0, 0, snapLength, rawIP)
	return w
}

// Write adds a datagram. If either address is IPv6, so is the packet.
func (w *Writer) Write(at time.Time, from, to netip.AddrPort, payload []byte) {
	w.add(at, ip.AppendDatagram(w.packet, from, to, payload))
}

// WriteSegment adds a TCP segment, with the ports and the checksum in its header set.
func (w *Writer) WriteSegment(at time.Time, from, to netip.AddrPort, segment []byte) {
	packet, err := ip.AppendSegment(w.packet, from, to, segment)
	if w.err == nil {
		w.err = err
	}
	w.add(at, packet)
}

// WriteRefusal adds ICMP's "port unreachable", for a datagram that went the other way.
func (w *Writer) WriteRefusal(at time.Time, from, to netip.AddrPort, _ []byte) {
	w.add(at, ip.AppendRefusal(w.packet, from, to))
}

func (w *Writer) add(at time.Time, packet []byte) {
	w.write(packet, uint32(at.Unix()), uint32(at.Nanosecond()), uint32(len(packet)), uint32(len(packet)))
	w.packet = packet[:0]
}

func (w *Writer) write(body []byte, head ...uint32) {
	if w.err != nil {
		return
	}
	record := w.buffered.AvailableBuffer()
	for _, n := range head {
		record = binary.LittleEndian.AppendUint32(record, n)
	}
	_, w.err = w.buffered.Write(append(record, body...))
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
