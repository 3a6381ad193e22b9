package wire

import (
	"math"
	"testing"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

func TestRTTIsTheLinks(t *testing.T) {
	for _, rtt := range []time.Duration{0, 60 * ms, 300 * ms} {
		for _, loss := range []netsim.Share{0, 20 * netsim.Percent} {
			p := newPair(t, 1, both(netsim.Settings{Delay: rtt / 2, Loss: loss, Duplicate: loss}))
			for now := 2 * time.Second; now < 10*time.Second; now += 70 * ms {
				p.RunUntil(now)
				for _, m := range []*Meter{&p.a.conn.Meter, &p.b.conn.Meter} {
					if !m.Measured() || (m.RTT()-rtt).Abs() > 5*ms {
						t.Fatalf("at %v and %v loss, a link of %v measures %v", now, loss, rtt, m.RTT())
					}
				}
			}
		}
	}
}

func TestRTTHoldsWhileTheStampsWrap(t *testing.T) {
	const wrap, skew = math.MaxInt32 * stampUnit, 300 * ms
	a, b := NewMeter(wrap-time.Second), NewMeter(wrap-time.Second)
	for now := wrap - time.Second; now < wrap+time.Second; now += 100 * ms {
		there := b.Hear(now+skew+30*ms, a.Stamp(now))
		back := a.Hear(now+80*ms, b.Stamp(now+skew+50*ms))
		if !there || !back || a.RTT() != 60*ms || a.Silent(now+80*ms, 100*ms) {
			t.Fatalf("%v from the wrap: newest %v and %v, rtt %v", now-wrap, there, back, a.RTT())
		}
	}
	if b.Hear(wrap+2*time.Second, a.Stamp(wrap-ms)) {
		t.Error("a stamp from before the wrap counts as the newest")
	}
}

func TestAPathThatWorksOneWayIsSilentAtBothEnds(t *testing.T) {
	const limit = 6 * time.Second
	p := newPair(t, 1, both(netsim.Settings{Delay: 30 * ms}))
	p.RunUntil(time.Second)
	p.Cut(p.a.host, p.b.host)
	for _, at := range []time.Duration{limit, limit + 2*time.Second} {
		p.RunUntil(at)
		if a, b := p.a.conn.Meter.Silent(at, limit), p.b.conn.Meter.Silent(at, limit); a != (at > limit) || b != a {
			t.Errorf("at %v, silent: %v and %v", at, a, b)
		}
	}
}
