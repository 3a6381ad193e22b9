package rig

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/netsim"
)

// Bounds on a track, so that a long test takes no more memory than a short one.
const (
	maxMarks   = 4000
	maxSamples = 512
)

// A track is a peer's lane of the report's timeline, and its lines on the plots.
type track struct {
	lane result.Lane

	samples          []sample
	sampleAt, spread time.Duration
}

// A sample has counters, so that any two give the rates between them.
type sample struct {
	at, rtt           time.Duration // rtt is 0 with nothing to measure
	in, out           uint64
	carried, lostOnIt uint64
}

// Mark puts a moment on the peer's lane.
func (p *Peer) Mark(kind result.MarkKind, text string) {
	marks := &p.track.lane.Marks
	if len(*marks) == maxMarks {
		*marks = slices.Delete(*marks, maxMarks/4, maxMarks/2)
	}
	*marks = append(*marks, result.Mark{Kind: kind, At: result.SecondsOf(p.Lab.Now()), Text: text})
}

// follow extends the lane to now.
func (t *track) follow(now time.Duration, phase string) {
	at, last := result.SecondsOf(now), len(t.lane.Spans)-1
	if last >= 0 {
		t.lane.Spans[last].To = at
	}
	if last < 0 || t.lane.Spans[last].Phase != phase {
		t.lane.Spans = append(t.lane.Spans, result.Span{Phase: phase, From: at, To: at})
	}
}

func (p *Peer) sample(now time.Duration) {
	t := &p.track
	if now < t.sampleAt {
		return
	}
	if len(t.samples) == maxSamples {
		for i := range maxSamples / 2 {
			t.samples[i] = t.samples[2*i]
		}
		t.samples, t.spread = t.samples[:maxSamples/2], 2*t.spread
	}
	t.spread = max(t.spread, time.Second)
	t.sampleAt = now + t.spread
	stats := p.Stats()
	lost := func(d netsim.Drops) uint64 { return d.Loss + d.Queue + d.MTU + d.Partition + d.Filter }
	s := sample{at: now, in: stats.Down.Bytes, out: stats.Up.Bytes,
		carried: stats.Up.Packets + stats.Down.Packets, lostOnIt: lost(stats.Up.Dropped) + lost(stats.Down.Dropped)}
	// A peer that is out of touch, or not yet in a match, may still tell of an old round trip or a guess.
	if status := p.Status(); !status.Trouble && status.Phase != "lobby" && status.Phase != "joining" && p.process.RTT != nil {
		s.rtt = p.process.RTT()
	}
	t.samples = append(t.samples, s)
}

func (t *track) series() []result.Series {
	if n := len(t.samples); n == 0 || t.samples[n-1].carried+t.samples[n-1].lostOnIt == 0 {
		return nil
	}
	var rtt, loss, in, out []result.Point
	for i := 1; i < len(t.samples); i++ {
		was, s := t.samples[i-1], t.samples[i]
		at, seconds := s.at.Seconds(), (s.at - was.at).Seconds()
		if s.rtt > 0 {
			rtt = append(rtt, result.Point{at, s.rtt.Seconds() * 1000})
		}
		if lost, carried := s.lostOnIt-was.lostOnIt, s.carried-was.carried; lost+carried > 0 {
			loss = append(loss, result.Point{at, 100 * float64(lost) / float64(lost+carried)})
		}
		in = append(in, result.Point{at, float64(s.in-was.in) / 1000 / seconds})
		out = append(out, result.Point{at, float64(s.out-was.out) / 1000 / seconds})
	}
	return []result.Series{
		{Peer: t.lane.Peer, Name: "rtt", Unit: "ms", Points: rtt},
		{Peer: t.lane.Peer, Name: "loss", Unit: "%", Points: loss},
		{Peer: t.lane.Peer, Name: "bandwidth in", Unit: "KB/s", Points: in},
		{Peer: t.lane.Peer, Name: "bandwidth out", Unit: "KB/s", Points: out},
	}
}
