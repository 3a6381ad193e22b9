package tcp

import (
	"bytes"
	"testing"
	"time"
)

func TestBothStreamsFindThePathWhenALinkNarrows(t *testing.T) {
	data := noise(150_000)
	for seed := range uint64(40) {
		loss, limit := "0%", 5*time.Second
		if seed%2 == 1 {
			loss, limit = "8%", time.Hour
		}
		p := newPair(t, seed, "delay", "30ms", "loss", loss, "duplicate", loss, "reorder", loss)
		client, server := p.connect(t)
		up, down := stream(client, server, data), stream(server, client, data[7:])
		for step := 0; ; step++ {
			if mtu := map[int]int{int(seed / 2): 1400, 20 + int(seed): 500}[step]; mtu > 0 {
				link := p.client.host.Link()
				link.Up.MTU, link.Down.MTU = mtu, mtu
				if err := p.client.host.SetLink(link); err != nil {
					t.Fatal(err)
				}
			}
			gotUp, endedUp := up()
			gotDown, endedDown := down()
			if endedUp && endedDown && bytes.Equal(gotUp, data) && bytes.Equal(gotDown, data[7:]) {
				break
			}
			if p.pass(5 * time.Millisecond); p.Now() > limit {
				t.Fatalf("seed %d: %d and %d bytes; %v, %v", seed, len(gotUp), len(gotDown), client.Err(), server.Err())
			}
		}
		if p.client.host.Stats().Up.Dropped.MTU == 0 {
			t.Errorf("seed %d: the link narrowed too late to matter", seed)
		}
	}
}
