package rig

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/netsim"
)

// startLab starts 16 seats of fighting bots, some of them flown for peers. With
// no peers, it is a solo game.
func startLab(tb testing.TB, peers int) *Lab {
	tb.Helper()
	l := New(tb.Context(), Options{Seed: 1, Recorder: record.New(record.Options{ReportDir: tb.TempDir()}),
		Open: func(seed uint64) (Backend, error) { return Virtual(seed, nil), nil }})
	errs := []error{l.Match([][2]string{{"seats", "16"}, {"grace", "0s"}, {"limit", "24h"}}, nil)}
	way := netsim.Settings{Delay: 30 * time.Millisecond, Loss: netsim.Percent}
	c := PeerConfig{Name: "solo", Bot: true, Seat: game.AnySeat, Window: Window{game.DefaultWidth, game.DefaultHeight, 1000}}
	add := l.Solo
	for i := range max(peers, 1) {
		if peers > 0 {
			add, c.Name, c.Link = l.AddPeer, fmt.Sprint("peer ", i), netsim.Link{Up: way, Down: way}
		}
		_, err := add(c)
		errs = append(errs, err)
	}
	if err := errors.Join(append(errs, l.Start())...); err != nil {
		tb.Fatal(err)
	}
	return l
}

func TestHowAWaitIsDividedChangesNothing(t *testing.T) {
	var digests []string
	for _, step := range []time.Duration{21 * time.Second, 7 * time.Millisecond} {
		l := startLab(t, 3)
		for range 21 * time.Second / step {
			if err := l.Wait(step); err != nil {
				t.Fatal(err)
			}
		}
		digests = append(digests, l.digest())
		if err := l.Finish(false); err != nil {
			t.Error(err)
		}
	}
	if digests[0] != digests[1] {
		t.Errorf("the digests are %v", digests)
	}
}

func TestAPeerThatPanicsIsDownAndTheOthersPlayOn(t *testing.T) {
	l := startLab(t, 3)
	victim := l.Peers()[2]
	victim.process.(*process).send = nil // its next datagram panics
	if err := l.Wait(5 * time.Second); err != nil {
		t.Fatal(err)
	}
	found := l.Findings()
	if len(found) != 1 || found[0].Kind != checks.Panic || found[0].Peer != victim.Name || !victim.Down() || l.Tick() < 100 {
		t.Fatalf("at tick %d the findings are %+v", l.Tick(), found)
	}
	if err := errors.Join(victim.Restart(), l.Converge()); err != nil {
		t.Error(err)
	}
	if err := l.Finish(false); err == nil || !strings.Contains(err.Error(), "panic finding on peer 2") {
		t.Errorf("the test ends in %v", err)
	}
}

func TestALongLogKeepsItsEndsAndSaysWhatIsCut(t *testing.T) {
	l := startLab(t, 0)
	defer l.Finish(false) //nolint:errcheck // it only frees the lab
	p := l.Peers()[0]
	p.log.lines = nil
	const total = 3 * maxLogLines
	for i := range total {
		p.log.add(0, fmt.Sprint("line ", i))
	}
	text, kept := p.Log(), len(p.log.lines)-1
	for _, want := range []string{"line 0\n", fmt.Sprintln("line", total-1), fmt.Sprint(total-kept, " lines are left out")} {
		if !strings.Contains(text, want) || kept >= maxLogLines {
			t.Errorf("of %d lines, none has %q", kept, want)
		}
	}
}

func TestASpoolGivesBackAllThatItTookAndHoldsLittle(t *testing.T) {
	var s spool
	defer s.close()
	var want []byte
	for i := range spoolAfter {
		part := fmt.Append(nil, i)
		if _, err := s.Write(part); err != nil {
			t.Fatal(err)
		}
		want = append(want, part...)
	}
	if got, err := s.bytes(); err != nil || string(got) != string(want) || s.latest.Cap() > 4*spoolAfter {
		t.Errorf("%d bytes of %d, %v, with %d in memory", len(got), len(want), err, s.latest.Cap())
	}
}

// BenchmarkMinute is the place to profile the lab: one operation is a virtual minute.
func BenchmarkMinute(b *testing.B) {
	for _, peers := range []int{0, 3, 16} {
		b.Run(fmt.Sprint(peers, " peers"), func(b *testing.B) {
			l := startLab(b, peers)
			b.ReportAllocs()
			for b.Loop() {
				if err := l.Wait(time.Minute); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.N)*60/b.Elapsed().Seconds(), "x_real_time")
			if err := l.Finish(false); err != nil {
				b.Error(err)
			}
		})
	}
}
