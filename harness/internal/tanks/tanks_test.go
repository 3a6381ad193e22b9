package tanks

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// startLab starts 16 seats of fighting bots, some of them flown for peers. With
// no peers, it is a solo game.
func startLab(tb testing.TB, peers int) *match {
	tb.Helper()
	m, _ := matchOf(calls.NewSession(tb.Context(), runner.Env{Seed: 1, Recorder: record.New(record.Options{ReportDir: tb.TempDir()})}))
	path := filepath.Join(tb.TempDir(), "start.lua")
	err := os.WriteFile(path, fmt.Appendf(nil, `it("starts", function()
		lab:match { seats = 16, grace = "0s", limit = "24h" }
		for i = 0, %d - 1 do lab:peer("peer " .. i, { pilot = "bot", link = { delay = "30ms", loss = "1%%" } }) end
		if %[1]d == 0 then lab:solo("solo", { pilot = "bot" }) else lab:start() end
	end)`, peers), 0o600)
	s := script.New(tb.Context(), calls.NewFixture(Plugin).API, sandbox.Config{Path: path, Sources: new(sandbox.Sources)})
	defer s.Close()
	tests, failure := s.Load()
	if failure == nil {
		failure = s.Run(tests[0], m.lab)
	}
	if err != nil || failure != nil {
		tb.Fatal(err, failure)
	}
	return m
}

func TestHowAWaitIsDividedChangesNothing(t *testing.T) {
	var digests []string
	for _, step := range []time.Duration{21 * time.Second, 7 * time.Millisecond} {
		l := startLab(t, 3).lab
		for range 21 * time.Second / step {
			if err := l.Wait(step); err != nil {
				t.Fatal(err)
			}
		}
		digests = append(digests, fmt.Sprintf("%d %x", l.Network.Sim().Digest(), l.Game.AppendDigest(nil)))
		if err := l.Finish(false); err != nil {
			t.Error(err)
		}
	}
	if digests[0] != digests[1] {
		t.Errorf("the digests are %v", digests)
	}
}

func TestAPeerThatPanicsIsDownAndTheOthersPlayOn(t *testing.T) {
	m := startLab(t, 3)
	l, victim := m.lab, m.peers[2]
	victim.local.send = nil // its next datagram panics
	if err := l.Wait(5 * time.Second); err != nil {
		t.Fatal(err)
	}
	found := l.Findings.List()
	if len(found) != 1 || found[0].Kind != rig.Panic || found[0].Peer != victim.Name || !victim.Down() || m.Tick() < 100 {
		t.Fatalf("at tick %d the findings are %+v", m.Tick(), found)
	}
	if err := errors.Join(l.Do(rig.Restart{Peer: victim.Peer}), l.Do(convergence{match: m})); err != nil {
		t.Error(err)
	}
	if err := l.Finish(false); err == nil || !strings.Contains(err.Error(), "panic finding on peer 2") {
		t.Errorf("the test ends in %v", err)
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
			l := startLab(b, peers).lab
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
