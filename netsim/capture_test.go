package netsim

import (
	"bytes"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"
)

// captured gives a capture of a ping through a NAT and its answer.
func captured(t *testing.T, sizes ...int) (file *bytes.Buffer, want []string) {
	n, file := newNetwork(t, 1), new(bytes.Buffer)
	n.Capture(file)
	slow := Settings{Delay: 30*ms + 1}
	a, b := addNode(t, n, HostConfig{Name: "a", NAT: Symmetric, Link: Link{slow, slow}}), addNode(t, n, HostConfig{Name: "b"})
	for i, size := range sizes {
		a.socket.Send(b.socket.Addr(), bytes.Repeat([]byte("x"), size))
		n.wait(time.Second)
		b.socket.Send(b.got[i].from, []byte("pong"))
		n.wait(time.Second)
		want = append(want,
			fmt.Sprintf("%d.030000001 198.18.0.2 49152 198.18.0.3 7000 %d", 2*i, size+8),
			fmt.Sprintf("%d.030000001 198.18.0.3 7000 198.18.0.2 49152 12", 2*i+1))
	}
	ok(t, n.Close())
	return file, want
}

func TestCapture(t *testing.T) {
	file, want := captured(t, 5)
	reader, err := pcapgo.NewReader(file)
	ok(t, err)
	for i, payload := range []string{"xxxxx", "pong"} {
		data, info, err := reader.ReadPacketData()
		ok(t, err)
		packet := gopacket.NewPacket(data, reader.LinkType(), gopacket.Default)
		ip, udp := packet.NetworkLayer().(*layers.IPv4), packet.TransportLayer().(*layers.UDP)
		equal(t, "packet", fmt.Sprintf("%d.%09d %v %d %v %d %d", info.Timestamp.Unix(), info.Timestamp.Nanosecond(), ip.SrcIP, udp.SrcPort, ip.DstIP, udp.DstPort, udp.Length), want[i])
		equal(t, "payload", string(udp.Payload), payload)
	}
}

func TestTsharkReadsACapture(t *testing.T) {
	if _, err := exec.LookPath("tshark"); err != nil {
		t.Skip("needs tshark")
	}
	file, want := captured(t, 0, 1, 1200, maxPayload)
	// Only sound packets pass this filter. Port 7000 is otherwise taken for AFS.
	args := strings.Fields(`-n -r - -d udp.port==7000,data -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE -T fields -E separator=/s
		-e frame.time_epoch -e ip.src -e udp.srcport -e ip.dst -e udp.dstport -e udp.length
		-Y !_ws.malformed&&!_ws.expert&&ip.checksum.status==1&&udp.checksum.status==1`)
	tshark := exec.Command("tshark", args...)
	tshark.Stdin = file
	got, err := tshark.Output()
	ok(t, err)
	equal(t, "packets", strings.TrimSpace(string(got)), strings.Join(want, "\n"))
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("disk full") }

func TestACapturesErrorSurfacesAtClose(t *testing.T) {
	n := New(1)
	n.Capture(fullDisk{})
	wantError(t, n.Close(), "writing the capture: disk full")
}
