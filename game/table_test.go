package game_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
)

// A table has peers on a network with no delay. The first hosts.
type table struct {
	tb    testing.TB
	now   time.Duration
	peers []*game.Peer
	born  []time.Duration
	found []game.Finding
	// meddle, if set, gives what arrives in place of a datagram.
	meddle func(from, to int, datagram []byte) [][]byte
}

func addressOf(i int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{10, 0, 0, byte(i + 1)}), game.DefaultPort)
}

// newTable starts a match of n peers, each flown by a bot.
func newTable(tb testing.TB, n int) *table {
	t := &table{tb: tb}
	for range n {
		t.add(func(c *game.Config) { c.Want = n })
	}
	t.wait(3 * time.Second)
	for i, p := range t.peers {
		if s := p.Status(); s.Phase != game.Playing || s.Host != (i == 0) {
			tb.Fatalf("peer %d: %+v", i, s)
		}
	}
	return t
}

func (t *table) add(change func(*game.Config)) *game.Peer {
	i := len(t.peers)
	c := game.Config{
		Name: fmt.Sprint("peer ", i), Identity: game.Identity{ID: game.ID(i + 1), Key: [32]byte{byte(i)}}, Secret: [32]byte{byte(i)},
		Settings: game.DefaultSettings(), Seat: game.AnySeat, Bot: true, Want: 2, Network: game.Network{LAN: addressOf(i)},
		Watch: game.Watch{Finding: func(f game.Finding) { t.found = append(t.found, f) }},
	}
	for other := range i {
		c.Peers = append(c.Peers, addressOf(other))
	}
	change(&c)
	p, err := game.NewPeer(c)
	if err != nil {
		t.tb.Fatal(err)
	}
	t.peers, t.born = append(t.peers, p), append(t.born, t.now)
	return p
}

func (t *table) wait(d time.Duration) {
	for end := t.now + d; t.now < end; t.now += game.TickTime {
		for i, p := range t.peers {
			p.Advance(t.now - t.born[i])
		}
		for round := 0; round < 20 && t.deliver(); round++ {
		}
	}
}

func (t *table) deliver() (any bool) {
	for from, p := range t.peers {
		p.Drain(func(addr netip.AddrPort, datagram []byte) {
			to, arrive := int(addr.Addr().As4()[3])-1, [][]byte{datagram}
			if to < 0 || to >= len(t.peers) || to == from {
				return
			}
			any = true
			if t.meddle != nil {
				arrive = t.meddle(from, to, datagram)
			}
			for _, d := range arrive {
				t.peers[to].Receive(t.now-t.born[to], addressOf(from), d)
			}
		})
	}
	return any
}

func (t *table) hash() game.Checkpoint {
	h, err := t.peers[0].Hash()
	if err != nil {
		t.tb.Fatal(err)
	}
	return h
}

// edited changes a copy of a datagram, and gives that a good checksum.
func edited(datagram []byte, edit func([]byte)) []byte {
	d := slices.Clone(datagram)
	edit(d)
	binary.LittleEndian.PutUint32(d[2:], crc32.Checksum(d[6:], crc32.MakeTable(crc32.Castagnoli)))
	return d
}
