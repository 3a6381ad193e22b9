package wire

import (
	"encoding/binary"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/netsim"
)

const (
	ms         = time.Millisecond
	flushEvery = 10 * ms
)

// raw is a message of exactly these bytes.
type raw []byte

func (r raw) Walk(w *field.Walker) { field.Array(w, "raw", r) }

func noise(seed uint64, size int) raw {
	data := make(raw, size)
	random := rand.New(rand.NewPCG(seed, 0))
	for i := range data {
		data[i] = byte(random.Uint32())
	}
	return data
}

// An end is one side of a connection. It has no Window in front of it, so
// every copy that the link makes reaches the streams.
type end struct {
	Port
	conn   *Conn
	host   *netsim.Host
	socket *netsim.Socket
	got    []Message
	sends  map[seq]int // how often each chunk of the first lane went out
}

// A pair is two ends, with a link on the first.
type pair struct {
	*netsim.Network
	a, b *end
}

func newPair(t testing.TB, seed uint64, link netsim.Link) pair {
	t.Helper()
	p := pair{netsim.New(seed), &end{}, &end{}}
	t.Cleanup(func() { _ = p.Close() }) // only a capture can fail
	p.start(t, p.a, p.b, netsim.HostConfig{Name: "a", Link: link})
	p.start(t, p.b, p.a, netsim.HostConfig{Name: "b"})
	return p
}

func (p pair) start(t testing.TB, e, other *end, config netsim.HostConfig) {
	var err error
	if e.host, err = p.AddHost(config); err != nil {
		t.Fatal(err)
	}
	e.conn, e.sends = NewConn(0, 7), map[seq]int{}
	if e.socket, err = e.host.Listen(1, func(from netip.AddrPort, data []byte) {
		_, body, err := e.Open(from, data)
		if err == nil {
			err = e.receive(p.Now(), body)
		}
		e.Refuse(err)
	}); err != nil {
		t.Fatal(err)
	}
	var timer *netsim.Timer
	timer = p.NewTimer(func() {
		if p.Now()%(100*ms) == 0 {
			e.conn.Send(Heartbeat, raw{})
		}
		e.conn.Flush(p.Now(), func(body Body) {
			if len(body) > MaxBody {
				t.Errorf("a body of %d bytes", len(body))
			}
			for _, n := range chunksIn(body) {
				e.sends[n]++
			}
			e.Send(other.socket.Addr(), Header{}, body)
		})
		e.Drain(e.socket.Send)
		timer.Reset(p.Now() + flushEvery)
	})
	timer.Reset(0)
}

func (e *end) receive(now time.Duration, body Body) error {
	var s Sealing
	first, rest := body.Cut()
	if err := new(Reader).Read(first, &s); err != nil {
		return err
	}
	_, err := e.conn.Receive(now, s, rest, func(m Message) error {
		if m.Kind != Heartbeat {
			e.got = append(e.got, Message{m.Kind, slices.Clone(m.Data)})
		}
		return nil
	})
	return err
}

// chunksIn gives the numbers of the first lane's chunks in a body.
func chunksIn(body Body) (numbers []seq) {
	for m := range body.Messages() {
		if lane, reliable := m.Kind.Lane(); reliable && lane == 0 {
			numbers = append(numbers, seq(binary.LittleEndian.Uint16(m.Data)))
		}
	}
	return numbers
}

// flushed gives the bodies that a connection sends now.
func flushed(c *Conn, now time.Duration) (bodies []Body) {
	c.Flush(now, func(b Body) { bodies = append(bodies, slices.Clone(b)) })
	return bodies
}

// settle runs until both ends have had everything acknowledged.
func (p pair) settle(t testing.TB, limit time.Duration) {
	t.Helper()
	waiting := func(e *end) int { return e.conn.Unacked(Order) + e.conn.Unacked(World) }
	for limit += p.Now(); waiting(p.a)+waiting(p.b) > 0; p.RunUntil(p.Now() + flushEvery) {
		if p.Now() > limit {
			t.Fatalf("at %v, %d and %d chunks still wait", p.Now(), waiting(p.a), waiting(p.b))
		}
	}
}

// expect holds what an end got against what was sent, a lane at a time.
func (e *end) expect(t testing.TB, want ...Message) {
	t.Helper()
	byLane := func(a, b Message) int {
		laneA, _ := a.Kind.Lane()
		laneB, _ := b.Kind.Lane()
		return laneA - laneB
	}
	got, want := slices.SortedStableFunc(slices.Values(e.got), byLane), slices.SortedStableFunc(slices.Values(want), byLane)
	if len(got) != len(want) {
		t.Fatalf("got %d messages, want %d", len(got), len(want))
	}
	for i, m := range got {
		if m.Kind != want[i].Kind || !slices.Equal(m.Data, want[i].Data) {
			t.Fatalf("message %d is a %v of %d bytes, not the %v of %d", i, m.Kind, len(m.Data), want[i].Kind, len(want[i].Data))
		}
	}
}

func send(c *Conn, kind Kind, data raw) Message {
	c.Send(kind, data)
	return Message{kind, data}
}

func both(s netsim.Settings) netsim.Link { return netsim.Link{Up: s, Down: s} }

var wretched = both(netsim.Settings{Delay: 30 * ms, Jitter: 10 * ms,
	Loss: 20 * netsim.Percent, Duplicate: 20 * netsim.Percent, Reorder: 20 * netsim.Percent})
