package netsim

import (
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"testing"
	"time"
)

// Each figure is measured over this many datagrams, and may miss its setting
// by this many standard errors.
const (
	samples        = 200_000
	standardErrors = 4
)

var steady = stream{count: samples, gap: ms}

func near(t *testing.T, what string, got, want, bound float64) {
	t.Helper()
	t.Logf("%s: set %.6g, measured %.6g, bound %.2g", what, want, got, bound)
	if !(math.Abs(got-want) <= bound) {
		t.Errorf("%s is out of bounds", what)
	}
}

func nearShare(t *testing.T, what string, count int, want float64) {
	t.Helper()
	near(t, what+" %", 100*float64(count)/samples, 100*want, 100*standardErrors*math.Sqrt(want*(1-want)/samples))
}

func TestAccuracyOfLoss(t *testing.T) {
	for _, loss := range []Share{Percent / 10, 2 * Percent, 20 * Percent, 100 * Percent} {
		got, _ := steady.through(t, Settings{Loss: loss})
		nearShare(t, "loss", samples-len(got), float64(loss)/1e6)
	}
}

func TestAccuracyOfBursts(t *testing.T) {
	for _, s := range []Settings{{Loss: 5 * Percent, Burst: 1}, {Loss: 5 * Percent, Burst: 4}, {Loss: 20 * Percent, Burst: 10}} {
		got, _ := steady.through(t, s)
		runs, next := 0.0, 0
		for _, a := range append(got, arrival{number: samples}) {
			if a.number > next {
				runs++
			}
			next = a.number + 1
		}
		lost, share, length := float64(samples-len(got)), float64(s.Loss)/1e6, float64(s.Burst)
		// A two-state chain's losses are correlated, which widens the error of their share.
		memory := 1 - 1/length - share/(length*(1-share))
		shareError := math.Sqrt(share * (1 - share) / samples * (1 + memory) / (1 - memory))
		near(t, s.String()+": loss %", 100*lost/samples, 100*share, 100*standardErrors*shareError)
		near(t, s.String()+": run length", lost/runs, length, standardErrors*math.Sqrt(length*(length-1)/runs))
	}
	got, _ := steady.through(t, settings(t, "loss=100% burst=4"))
	equal(t, "arrivals in a blackout", len(got), 0)
}

func TestAccuracyOfDuplication(t *testing.T) {
	got, counters := steady.through(t, settings(t, "duplicate=3%"))
	twins := len(got) - len(slices.Compact(got))
	nearShare(t, "duplicate", twins, 0.03)
	equal(t, "counter", counters.Duplicated, uint64(twins))
}

func TestAccuracyOfReordering(t *testing.T) {
	for _, gap := range []time.Duration{time.Microsecond, 20 * ms} {
		got, counters := stream{count: samples, gap: gap}.through(t, settings(t, "reorder=5%"))
		nearShare(t, "reorder, "+gap.String()+" apart,", late(got), 0.05)
		equal(t, "counter", counters.Reordered, uint64(late(got)))
	}
	got, counters := stream{count: 1}.through(t, settings(t, "reorder=100%"))
	equal(t, "a lone datagram's wait", got[0].took, 250*ms)
	equal(t, "a lone datagram's counter", counters.Reordered, 0)
}

func TestAccuracyOfCorruption(t *testing.T) {
	n := newNetwork(t, 1)
	a := addNode(t, n, HostConfig{Name: "a"})
	b, err := n.AddHost(HostConfig{Name: "b", Link: Link{Down: settings(t, "corrupt=1%")}})
	ok(t, err)
	damaged, flipped := 0, uint16(0)
	in, err := b.Listen(testPort, func(_ netip.AddrPort, payload []byte) {
		if word := uint16(payload[0])<<8 | uint16(payload[1]); word != 0 {
			equal(t, "bits flipped", bits.OnesCount16(word), 1)
			damaged, flipped = damaged+1, flipped|word
		}
	})
	ok(t, err)
	for range samples {
		a.socket.Send(in.Addr(), []byte{0, 0})
		n.wait(ms)
	}
	nearShare(t, "corrupt", damaged, 0.01)
	equal(t, "counter", b.Stats().Down.Corrupted, uint64(damaged))
	equal(t, "bits ever flipped", flipped, math.MaxUint16)
}

func TestAccuracyOfJitter(t *testing.T) {
	const delay, jitter = 100.0, 10.0 // ms
	for _, c := range []struct {
		shape               Distribution
		deviation, kurtosis float64
		least, most         float64
		beyondJitter        float64 // the share that takes more than delay plus jitter
	}{
		{Uniform, jitter / math.Sqrt(3), 1.8, 90, 110, 0},
		{Normal, jitter, 3, 40, 160, 0.1607},        // for a sum of 12 uniform draws; a true normal has 0.1587
		{Pareto, jitter, 44, 93.4, 213.2, 0.088185}, // (1.495 + 0.751648)^-3
	} {
		got, _ := stream{count: samples, gap: time.Second}.through(t, Settings{Delay: delay * ms, Jitter: jitter * ms, Distribution: c.shape})
		var sum, squares float64
		beyond := 0
		for _, a := range got {
			took := float64(a.took) / float64(ms)
			if took < c.least || took > c.most {
				t.Fatalf("%v: a datagram took %v", c.shape, a.took)
			}
			if took > delay+jitter {
				beyond++
			}
			sum, squares = sum+took, squares+took*took
		}
		mean, name := sum/samples, c.shape.String()
		near(t, name+" mean ms", mean, delay, standardErrors*c.deviation/math.Sqrt(samples))
		near(t, name+" deviation ms", math.Sqrt(squares/samples-mean*mean), c.deviation, standardErrors*c.deviation*math.Sqrt((c.kurtosis-1)/(4*samples)))
		nearShare(t, name+" tail", beyond, c.beyondJitter)
	}
}

func TestJitterNeverReorders(t *testing.T) {
	for _, shape := range distributionNames {
		got, _ := steady.through(t, settings(t, "delay=10ms jitter=50ms distribution="+shape))
		equal(t, shape+" arrivals", len(got), samples)
		equal(t, shape+" late arrivals", late(got), 0)
	}
}

func TestAccuracyOfRate(t *testing.T) {
	const size = 125 // 1,000 bits
	for _, rate := range []Rate{56 * Kbit, Mbit, 7 * Gbit} {
		twiceAsFast := stream{count: samples, size: size, gap: 1000 * time.Second / time.Duration(2*rate)}
		got, _ := twiceAsFast.through(t, Settings{Rate: rate})
		carried := float64(len(got)*size*8) / got[len(got)-1].at.Seconds()
		near(t, "rate kbit/s", carried/1000, float64(rate)/1000, float64(rate)/1000*1e-6)
	}
}

func TestAccuracyOfQueueDelay(t *testing.T) {
	// 25,000 bytes take 200 ms at 1 Mbit/s, and one datagram takes 1 ms.
	got, counters := stream{count: samples, size: 125, gap: ms / 2}.through(t, settings(t, "rate=1Mbit queue=25000"))
	near(t, "wait in a full queue, ms", float64(got[len(got)/2].took)/float64(ms), 200, 1)
	equal(t, "drops by other causes", counters.Dropped, Drops{Queue: counters.Dropped.Queue})
}

func TestDelayAloneDropsNothing(t *testing.T) {
	got, _ := stream{count: samples}.through(t, settings(t, "delay=10s queue=100"))
	equal(t, "arrivals", len(got), samples)
	equal(t, "last", got[samples-1], arrival{samples - 1, 10 * time.Second, 10 * time.Second})
}
