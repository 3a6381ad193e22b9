package checks

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// A scene looks at a host and a client once a second, and keeps what is reported.
type scene struct {
	now   time.Duration
	peers []Sight
	found []string
}

func newScene() *scene {
	playing := game.Status{InTouch: true, Match: 9, HostID: 1, Stream: 7}
	w := &scene{peers: []Sight{{"ann", 1, true, playing}, {"bob", 2, true, playing}}}
	w.peers[0].Host = true
	return w
}

func (w *scene) report(kind result.FindingKind, peer game.ID, _ string) {
	w.found = append(w.found, fmt.Sprintf("%s of %d at %v", kind, uint64(peer), w.now))
}

func (w *scene) pass(seconds int, look func()) {
	for range seconds {
		look()
		w.now += time.Second
	}
}

func (w *scene) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(w.found, want) {
		t.Errorf("found %q, want %q", w.found, want)
	}
}

func TestOrdersMustBeAppliedOnceEachAndInOrder(t *testing.T) {
	for _, c := range []struct {
		applied []int
		found   int
	}{{[]int{1, 2, 3}, 0}, {[]int{1, 2, 2, 3}, 1}, {[]int{1, 3, 4}, 1}, {[]int{2, 1, 3}, 2}} {
		w, o := newScene(), Orders{}
		for i, nth := range c.applied {
			o.Applied(game.Applied{Peer: 2, Stream: 7, Nth: nth}, w.report)
			o.Applied(game.Applied{Peer: 3, Stream: 8, Nth: i + 1}, w.report)
		}
		if len(w.found) != c.found {
			t.Errorf("%v gave %q, want %d findings", c.applied, w.found, c.found)
		}
	}
}

func TestAnAcknowledgedOrderMustBeAppliedWhileTheHostRuns(t *testing.T) {
	w, o := newScene(), Orders{}
	look := func() { o.Look(w.now, w.peers, w.report) }
	w.peers[1].Acked = 1
	w.pass(4, look)
	o.Applied(game.Applied{Peer: 2, Stream: 7, Nth: 1}, w.report)
	w.peers[1].Acked, w.peers[0].Awake = 2, false
	w.pass(16, look)
	w.expect(t)
	w.peers[0].Awake = true
	w.pass(20, look)
	w.expect(t, "order of 2 at 25s")
}

func TestAGhostIsDeadFor25SecondsInTouch(t *testing.T) {
	settings := game.DefaultSettings()
	w, g := newScene(), NewGhosts(settings.Rules())
	members := []game.Member{{ID: 2, Seat: 1, InTouch: true, Dead: true, MayDrop: true}, {Seat: 2, InTouch: true, Dead: true}}
	look := func() {
		g.LookAtMatch(w.now, &w.peers[0], members, w.peers, w.report)
		g.EndRound(w.now)
	}
	w.pass(24, look)
	w.peers[1].InTouch = false
	w.pass(6, look)
	w.peers[1].InTouch = true
	w.pass(20, look)
	members[0].Deaths++
	w.pass(60, look)
	w.expect(t, "ghost of 2 at 1m15s")
}

func TestTheRulesCanGiveAPilotLonger(t *testing.T) {
	settings := game.DefaultSettings()
	if err := settings.SetRule("respawn_wait", "1m"); err != nil {
		t.Fatal(err)
	}
	if got := NewGhosts(settings.Rules()).limit; got != 80*time.Second {
		t.Errorf("the limit is %v", got)
	}
}

func TestTwoHostsOfOneMatchHave10SecondsOnceTheyCanMeet(t *testing.T) {
	w, h, reach := newScene(), Hosts{}, false
	look := func() { h.Look(w.now, w.peers, func(int, int) bool { return reach }, w.report) }
	w.peers[1].Host = true
	w.pass(20, look)
	reach, w.peers[1].Match = true, 10
	w.pass(20, look)
	w.peers[1].Match = 9
	w.pass(30, look)
	w.expect(t, "split_brain of 2 at 50s")
}
