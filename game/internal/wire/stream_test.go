package wire

import (
	"errors"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

func TestStreamsDeliverOnceAndInOrder(t *testing.T) {
	sizes := []int{0, 1, 40, ChunkSize - 1, ChunkSize, ChunkSize + 1, 2 * ChunkSize}
	kinds := []Kind{Order, Step, Event, Welcome, World}
	for seed := range uint64(5) {
		p := newPair(t, seed, wretched)
		var toA, toB []Message
		for i := range 300 {
			toB = append(toB, send(p.a.conn, kinds[i%len(kinds)], noise(uint64(i), sizes[i%len(sizes)])))
			toA = append(toA, send(p.b.conn, Event, noise(uint64(i), 12)))
			p.RunUntil(p.Now() + 20*ms)
		}
		p.settle(t, 10*time.Second)
		p.RunUntil(p.Now() + time.Second)
		p.a.expect(t, toA...)
		p.b.expect(t, toB...)
		if up := p.a.host.Stats().Up; up.Dropped.Loss == 0 || up.Duplicated == 0 || up.Reordered == 0 {
			t.Fatalf("the link was kind: %+v", up)
		}
		if n := p.a.Stats.Dropped() + p.b.Stats.Dropped(); n != 0 {
			t.Errorf("%d honest datagrams were refused", n)
		}
	}
}

func TestChunkNumbersWrapWithTheBoundaryPairSwapped(t *testing.T) {
	from, to := NewConn(0, 0), &end{conn: NewConn(0, 0)}
	var want []Message
	var bodies []Body
	for i := range 16 {
		want = append(want, send(from, Order, raw{byte(i)}))
		bodies = append(bodies, flushed(from, 0)...)
	}
	last := slices.IndexFunc(bodies, func(b Body) bool { return chunksIn(b)[0] == 1<<16-1 })
	if last < 1 || chunksIn(bodies[last+1])[0] != 0 {
		t.Fatal("the numbers do not wrap in mid-stream")
	}
	bodies[last], bodies[last+1] = bodies[last+1], bodies[last]
	for _, body := range slices.Concat(bodies, bodies) {
		if err := to.receive(0, body); err != nil {
			t.Fatal(err)
		}
	}
	to.expect(t, want...)
	if err := (&end{conn: from}).receive(0, flushed(to.conn, 0)[0]); err != nil || from.Unacked(Order) != 0 {
		t.Errorf("%d chunks wait after the acknowledgement: %v", from.Unacked(Order), err)
	}
}

func TestAStreamOutlivesItsNumbers(t *testing.T) {
	p := newPair(t, 1, both(netsim.Settings{Delay: 5 * ms, Loss: 5 * netsim.Percent, Reorder: 5 * netsim.Percent}))
	var want []Message
	for i := range 1<<16 + 500 {
		want = append(want, send(p.a.conn, Order, raw{byte(i), byte(i >> 8), byte(i >> 16)}))
	}
	p.settle(t, time.Minute)
	p.b.expect(t, want...)
}

func TestChunkedMessagesOverlap(t *testing.T) {
	for seed := range uint64(20) {
		p := newPair(t, seed, wretched)
		want := []Message{send(p.a.conn, Welcome, noise(1, 20_000)), send(p.a.conn, World, noise(2, 30_000))}
		p.RunUntil(40 * ms)
		if len(p.b.got) > 0 {
			t.Fatal("the first were whole before the next began")
		}
		want = append(want, send(p.a.conn, Welcome, noise(3, 20_000)))
		p.settle(t, 10*time.Second)
		p.b.expect(t, want...)
	}
}

func TestOnlyMissingChunksAreSentAgain(t *testing.T) {
	for _, delay := range []time.Duration{0, 30 * ms, 150 * ms} {
		p := newPair(t, 1, both(netsim.Settings{Delay: delay}))
		p.RunUntil(time.Second)
		want := map[seq]int{}
		for i := range seq(40) {
			want[firstSeq+i] = 1
		}
		lose := map[seq]int{firstSeq: 1, 1<<16 - 1: 2, 0: 1, 31: 1}
		for n, times := range lose {
			want[n] += times
		}
		p.SetFilter(func(_, _ *netsim.Host, payload []byte) bool {
			_, body, _ := Parse(payload)
			return !slices.ContainsFunc(chunksIn(body), func(n seq) bool { lose[n]--; return lose[n] >= 0 })
		})
		m := send(p.a.conn, Welcome, noise(1, 40*ChunkSize))
		p.settle(t, 2*time.Second)
		p.b.expect(t, m)
		if !maps.Equal(p.a.sends, want) {
			t.Errorf("at %v each way, sent %v, want %v", delay, p.a.sends, want)
		}
	}
}

func TestALargeMessageDoesNotChokeANarrowLink(t *testing.T) {
	const chunks = 200
	for rate, most := range map[netsim.Rate]int{64 * netsim.Kbit: chunks * 5 / 4, 256 * netsim.Kbit: chunks, netsim.Mbit: chunks} {
		p := newPair(t, 1, both(netsim.Settings{Delay: 30 * ms, Rate: rate}))
		p.RunUntil(time.Second)
		m := send(p.b.conn, World, noise(1, chunks*ChunkSize))
		for ; p.b.conn.Unacked(World) > 0 && p.Now() < time.Minute; p.RunUntil(p.Now() + 100*ms) {
			if p.b.conn.Meter.Silent(p.Now(), 6*time.Second) {
				t.Fatalf("at %v, the queue makes the peer count as gone", rate)
			}
		}
		p.a.expect(t, m)
		if sent := p.b.Stats.KindsOut[World].Count; sent > most {
			t.Errorf("at %v, %d chunks took %d sends", rate, chunks, sent)
		}
	}
}

// The path is a relay between the worst presets, and the load a witness's.
func TestAStreamKeepsUpOverALongLossyPath(t *testing.T) {
	const tick, steps, most = 50 * ms, 6000, 2500 * ms
	for seed := range uint64(10) {
		p := newPair(t, seed, both(netsim.Settings{Delay: 950 * ms, Jitter: 50 * ms, Loss: 33 * netsim.Percent}))
		p.RunUntil(5 * time.Second)
		send(p.a.conn, World, noise(1, 20_000))
		behind := 0
		for sent := range steps {
			send(p.a.conn, Step, noise(2, 40))
			p.RunUntil(p.Now() + tick)
			behind += sent - len(p.b.got)
		}
		if lag := time.Duration(behind/steps) * tick; lag > most {
			t.Errorf("under seed %d it is %v behind on average", seed, lag)
		}
	}
}

func TestAWorldOnItsWayHoldsUpNoEvent(t *testing.T) {
	p := newPair(t, 1, both(netsim.Settings{Delay: 30 * ms}))
	world := send(p.a.conn, World, noise(1, MaxMessage))
	p.RunUntil(100 * ms)
	event := send(p.a.conn, Event, raw{1})
	p.RunUntil(100*ms + flushEvery + 30*ms)
	p.b.expect(t, event)
	p.settle(t, 10*time.Second)
	p.b.expect(t, event, world)
}

func TestNoPartOfAnOversizeMessageIsDelivered(t *testing.T) {
	for _, extra := range []int{1, 3 * ChunkSize} {
		p := newPair(t, 1, netsim.Link{})
		send(p.a.conn, World, make(raw, MaxMessage+extra))
		next := send(p.a.conn, Step, noise(1, 2*ChunkSize))
		p.settle(t, 10*time.Second)
		p.b.expect(t, next)
		if n := p.b.Stats.Refused[Oversize]; n != 1 {
			t.Errorf("refused %d times, want once", n)
		}
	}
}

func TestAStreamCarriesOnAfterABlackout(t *testing.T) {
	p := newPair(t, 1, both(netsim.Settings{Delay: 30 * ms}))
	p.RunUntil(time.Second)
	p.Cut(p.a.host, p.b.host)
	m := send(p.a.conn, Welcome, noise(1, 30*ChunkSize))
	p.RunUntil(20 * time.Second)
	p.Heal()
	p.settle(t, time.Second)
	p.b.expect(t, m)
}

func TestConnRefusesWhatNoSenderWouldSend(t *testing.T) {
	for name, body := range map[string]Body{
		"a chunk with no number":    Body(nil).With(Order, raw{1}),
		"a chunk beyond the window": Body(nil).With(Order, raw{0, 1, 0}),
		"a short ack":               Body(nil).With(Ack, raw{0}),
		"an ack of no lane":         Body(nil).With(Ack, raw{lanes, 0, 0}),
		"an ack of what never left": Body(nil).With(Ack, raw{0, 0, 0}),
	} {
		_, err := NewConn(0, 0).Receive(0, Sealing{}, body, func(Message) error { t.Errorf("%s was delivered", name); return nil })
		if !errors.Is(err, Malformed) {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestThePrefaceGoesUntilTheOtherEndIsHeard(t *testing.T) {
	c := NewConn(0, 0)
	c.Preface = Body(nil).With(Accept, noise(1, 64))
	c.Send(Welcome, noise(2, 2*ChunkSize))
	prefaced := func(b Body) bool {
		return slices.ContainsFunc(slices.Collect(b.Messages()), func(m Message) bool { return m.Kind == Accept })
	}
	if bodies := flushed(c, 0); len(bodies) != 2 || !prefaced(bodies[0]) || !prefaced(bodies[1]) || len(bodies[0]) > MaxBody {
		t.Errorf("the first flush is %x", bodies)
	}
	if bodies := flushed(c, ms); len(bodies) != 0 {
		t.Errorf("%d datagrams with nothing due", len(bodies))
	}
	_, err := c.Receive(ms, Sealing{}, nil, nil)
	if bodies := flushed(c, time.Second); err != nil || len(bodies) == 0 || slices.ContainsFunc(bodies, prefaced) {
		t.Errorf("once heard, the flush is %x: %v", bodies, err)
	}
}

// The input is a run of messages for a connection that has chunks in flight.
func FuzzConnReceive(f *testing.F) {
	c := NewConn(0, 0)
	c.Send(Order, raw{1, 2})
	c.Send(World, noise(1, ChunkSize+5))
	c.Send(Snapshot, raw{3})
	for _, body := range flushed(c, 0) {
		_, rest := body.Cut()
		f.Add([]byte(rest), int32(1), int32(2), int32(3))
	}
	f.Add([]byte(Body(nil).With(Ack, raw{0, 0xf9, 0xff, 6}).With(Event, raw{0xf0, 0, 1, 9})), int32(0), int32(0), int32(-1))
	f.Fuzz(func(t *testing.T, data []byte, sent, echo, held int32) {
		if !Body(data).sound() || len(data) > MaxDatagram {
			return
		}
		c := NewConn(0, 0)
		c.Send(Welcome, make(raw, 4*ChunkSize))
		flushed(c, 0)
		for range 2 {
			_, err := c.Receive(time.Second, Sealing{stamp: Stamp{sent, echo, max(held, nothingHeld)}}, data, func(Message) error { return nil })
			if cause := Malformed; err != nil && !errors.As(err, &cause) {
				t.Errorf("%v is no cause", err)
			}
		}
		if len(c.in[0].early) > window || len(c.in[1].early) > window || c.Meter.RTT() < 0 {
			t.Errorf("%d and %d chunks are held, at %v", len(c.in[0].early), len(c.in[1].early), c.Meter.RTT())
		}
		for _, body := range flushed(c, 2*time.Second) {
			if !body.sound() || len(body) > MaxBody {
				t.Errorf("it sends %x", body)
			}
		}
	})
}
