package game_test

import (
	"bytes"
	"fmt"
	"io"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
)

// A recordedPair is two peers on a perfect link, each with all that it wrote.
type recordedPair struct {
	peers   [2]*game.Peer
	addrs   [2]netip.AddrPort
	tapes   [2]bytes.Buffer
	bundles [2][]byte
	now     time.Duration
}

func newRecordedPair(t *testing.T) *recordedPair {
	p := &recordedPair{addrs: [2]netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:1"), netip.MustParseAddrPort("127.0.0.1:2")}}
	for i := range p.peers {
		peer, err := game.NewPeer(game.Config{
			Name: fmt.Sprint("p", i), Identity: game.Identity{ID: game.ID(i + 1), Key: [32]byte{byte(i)}}, Secret: [32]byte{byte(i)},
			Settings: game.DefaultSettings(), Seat: game.AnySeat, Bot: true, Lab: true, Want: 2, Network: game.Network{LAN: p.addrs[i], Peers: []netip.AddrPort{p.addrs[1-i]}},
			Record: &p.tapes[i], Watch: game.Watch{Bundle: func(_ string, data []byte) { p.bundles[i] = data }},
		})
		if err != nil {
			t.Fatal(err)
		}
		p.peers[i] = peer
	}
	return p
}

func (p *recordedPair) wait(d time.Duration) {
	for end := p.now + d; p.now < end; p.now += 10 * time.Millisecond {
		for i, peer := range p.peers {
			peer.Advance(p.now)
			peer.Drain(func(_ netip.AddrPort, data []byte) { p.peers[1-i].Receive(p.now, p.addrs[i], data) })
		}
	}
}

func (p *recordedPair) replay(t *testing.T, i int) *game.Replay {
	data := p.tapes[i].Bytes()
	r, err := game.OpenReplay(fmt.Sprint("p", i), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestBundlesAndReplaysNameAWitnesssDesync(t *testing.T) {
	const host, witness = 0, 1
	p := newRecordedPair(t)
	p.wait(5 * time.Second)
	if d, err := p.replay(t, host).Diff(t.Context(), p.replay(t, witness)); err != nil || !d.Equal {
		t.Fatalf("before the fault: %+v, %v", d, err)
	}
	if err := p.peers[witness].Tamper(game.Tamper{Section: "tanks", ID: 3, Field: "armor", Add: -1, At: 123}); err != nil {
		t.Fatal(err)
	}
	p.wait(5 * time.Second)
	p.peers[host].Leave()
	p.peers[witness].EndRecording()

	const want = "123 [tanks] [{tanks[3].armor 100 99}]"
	a, errA := game.ReadBundle(p.bundles[host])
	b, errB := game.ReadBundle(p.bundles[witness])
	if errA != nil || errB != nil {
		t.Fatal(errA, errB)
	}
	if d := game.DiffBundles(a, b); fmt.Sprint(d.Tick, d.Sections, d.Fields) != want {
		t.Errorf("the bundles: %+v", d)
	}
	if d, err := p.replay(t, host).Diff(t.Context(), p.replay(t, witness)); err != nil || fmt.Sprint(d.Tick, d.Sections, d.Fields) != want {
		t.Errorf("the replays: %+v, %v", d, err)
	}
	for i, verdict := range []string{host: "\nok: ", witness: "\ndesync: tick 123 of world 1"} {
		report, agrees, err := p.replay(t, i).Check(t.Context())
		if text := strings.Join(report, "\n"); err != nil || agrees != (i == host) || !strings.Contains(text, verdict) || strings.Contains(text, "cut short") {
			t.Errorf("peer %d: %v\n%s", i, err, text)
		}
	}
}
