package pcap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

func TestACaptureHasEachPacketWithItsTimeAndEnds(t *testing.T) {
	var file bytes.Buffer
	w, at := NewWriter(&file), time.Unix(5, 7)
	a, b, c := netip.MustParseAddrPort("192.0.2.1:10"), netip.MustParseAddrPort("192.0.2.2:20"), netip.MustParseAddrPort("[2001:db8::1]:30")
	w.Write(at, a, b, []byte("one"))
	w.Write(at, c, c, []byte("two"))
	w.WriteSegment(at, b, a, append([]byte{12: 5 << 4, 19: 0}, "three"...))
	flushErr := w.Flush()
	r, err := pcapgo.NewReader(&file)
	if err := errors.Join(flushErr, err); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"192.0.2.1->192.0.2.2 UDP 10->20 one", "2001:db8::1->2001:db8::1 UDP 30->30 two", "192.0.2.2->192.0.2.1 TCP 20->10 three"} {
		data, info, err := r.ReadPacketData()
		if err != nil {
			t.Fatal(err)
		}
		p := gopacket.NewPacket(data, layers.LinkTypeRaw, gopacket.Default)
		inner := p.TransportLayer()
		got := fmt.Sprintf("%v %v %v %s", p.NetworkLayer().NetworkFlow(), inner.LayerType(), inner.TransportFlow(), inner.LayerPayload())
		if got != want || !info.Timestamp.Equal(at) {
			t.Errorf("got %s at %v, want %s", got, info.Timestamp, want)
		}
	}
}

func TestFlushReportsASegmentThatIsCutShort(t *testing.T) {
	w := NewWriter(io.Discard)
	if w.WriteSegment(time.Time{}, netip.AddrPort{}, netip.AddrPort{}, []byte{1}); w.Flush() == nil {
		t.Error("there is no error")
	}
}
