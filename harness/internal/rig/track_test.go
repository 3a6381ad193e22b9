package rig_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A pinger is a caller that tells of a round trip, whatever its status.
type pinger struct {
	caller
	status rig.Status
}

func (p *pinger) Start(peer *rig.Peer) (rig.Process, error) {
	_, err := p.caller.Start(peer)
	return rig.Process{Life: p, RTT: func() time.Duration { return 40 * time.Millisecond }}, err
}

func (p *pinger) Status() rig.Status { return p.status }

func TestTheRoundTripIsPlottedOnlyWhileItIsMeasured(t *testing.T) {
	t.Parallel()
	l, p := newTable(t), new(pinger)
	_, err := l.AddPeer(named("cat"), p)
	l.must(err)
	l.must(l.Wait(500 * time.Millisecond))
	playing := rig.Status{Phase: "playing"}
	for i, status := range []rig.Status{{Phase: "joining"}, playing, playing, {Phase: "playing", Trouble: true}, {Phase: "lobby"}, playing} {
		if p.status = status; i == 2 {
			p.Freeze(time.Second)
		}
		l.must(l.Wait(time.Second))
	}
	var got []int
	for _, s := range l.finish().Series {
		for _, point := range s.Points {
			if s.Name == "rtt" {
				got = append(got, int(point[0]))
			}
		}
	}
	if fmt.Sprint(got) != "[2 6]" {
		t.Errorf("it has points at %v s", got)
	}
}
