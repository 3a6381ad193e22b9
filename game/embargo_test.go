package game_test

import (
	"bytes"
	"io"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
)

const twoMinutes = game.Tick(2 * time.Minute / game.TickTime)

// A recorder is a peer as `--record` makes it, with all that it has written.
type recorder struct {
	*game.Peer
	tape, log bytes.Buffer
	bundles   int
}

// newRecorders starts a match that lasts for limit. The first peer hosts, and the second is its backup.
func newRecorders(t *testing.T, n int, limit string) (*table, []*recorder) {
	t.Parallel()
	table, all := &table{tb: t}, make([]*recorder, n)
	for i := range all {
		r := new(recorder)
		all[i], r.Peer = r, table.add(func(c *game.Config) {
			c.Want, c.Witness, c.Record, c.Log = n, game.WitnessAlways, &r.tape, slog.NewTextHandler(&r.log, nil)
			c.Watch.Bundle = func(string, []byte) { r.bundles++ }
			if err := c.Settings.Set("limit", limit); err != nil {
				t.Fatal(err)
			}
		})
	}
	table.wait(3 * time.Second)
	return table, all
}

var worldLine = regexp.MustCompile(`ticks (\d+) to (\d+)`)

// reach is the last tick of a replay's first match that follows from its start with no gap.
func (r *recorder) reach(t *testing.T) (last game.Tick) {
	t.Helper()
	if r.tape.Len() == 0 {
		return 0
	}
	replay, err := game.OpenReplay("replay", io.NewSectionReader(bytes.NewReader(r.tape.Bytes()), 0, int64(r.tape.Len())))
	if err != nil {
		t.Fatal(err)
	}
	report, agrees, err := replay.Check(t.Context())
	if err != nil || !agrees {
		t.Fatal(report, err)
	}
	for _, m := range worldLine.FindAllStringSubmatch(strings.Join(report, "\n"), -1) {
		from, _ := strconv.Atoi(m[1])
		to, _ := strconv.Atoi(m[2])
		if game.Tick(from) <= last+10 { // a witness starts a little after its host
			last = max(last, game.Tick(to))
		}
	}
	return last
}

func TestNoReplayHasTheLastTwoMinutesUntilTheMatchEnds(t *testing.T) {
	table, peers := newRecorders(t, 3, "150s")
	table.wait(140 * time.Second)
	for i, p := range peers {
		if late := table.hash().Tick - p.reach(t); late < twoMinutes || late > twoMinutes+10 {
			t.Errorf("the replay of peer %d is %d ticks behind", i, late)
		}
	}
	if _, err := peers[2].Hash(); err == nil {
		t.Error("a peer that only asked has a live world")
	}
	for _, line := range []string{`gets the live world.* name="peer 1"`, `gets the world late.* name="peer 2"`} {
		if !regexp.MustCompile(line).Match(peers[0].log.Bytes()) {
			t.Errorf("the host's log lacks %s", line)
		}
	}
	table.wait(10 * time.Second)
	for i, p := range peers {
		if last := p.reach(t); last < 3000 {
			t.Errorf("after the end, the replay of peer %d stops at tick %d", i, last)
		}
	}
}

func TestTheHostSendsAPeerThatOnlyAsksNoLiveWorld(t *testing.T) {
	table, peers := newRecorders(t, 3, "15m")
	table.wait(10 * time.Second)
	for i, want := range []int{0, 1, 0} {
		if got := peers[i].Traffic().ByMessage["world"].Received; min(got, 1) != want {
			t.Errorf("peer %d has had %d chunks of the world", i, got)
		}
	}
}

func TestATakeoverLeavesNoGapInALateReplay(t *testing.T) {
	table, peers := newRecorders(t, 4, "170s")
	table.wait(130 * time.Second)
	table.meddle = func(from, to int, datagram []byte) [][]byte {
		if from == 0 || to == 0 {
			return nil
		}
		return [][]byte{datagram}
	}
	table.wait(20 * time.Second)
	// One of the late witnesses is the backup now, and has caught up.
	for i, p := range peers[1:] {
		if late := peers[1].Status().WorldTick - p.reach(t); !peers[1].Status().Host || late < twoMinutes-130 || late > twoMinutes+10 {
			t.Errorf("the replay of peer %d is %d ticks behind", i+1, late)
		}
	}
	table.wait(30 * time.Second)
	for i, p := range peers[1:] {
		if last := p.reach(t); last < 3400 {
			t.Errorf("the replay of peer %d stops or skips at tick %d", i+1, last)
		}
	}
}

func TestQuittingShowsNothingOfAMatchThatGoesOn(t *testing.T) {
	table, peers := newRecorders(t, 2, "15m")
	table.wait(5 * time.Second)
	if peers[1].Leave(); peers[1].tape.Len() > 0 || !strings.Contains(peers[1].log.String(), "left out") {
		t.Errorf("the backup wrote %d bytes, and logged:\n%s", peers[1].tape.Len(), &peers[1].log)
	}
	table.deliver()
	end := table.hash().Tick
	if peers[0].Leave(); peers[0].reach(t) != end {
		t.Errorf("the match ended with its last peer at tick %d, and the replay at %d", end, peers[0].reach(t))
	}
}

func TestAPlayerWhoComesBackGetsTheMinutesThatWereLeftOut(t *testing.T) {
	table, peers := newRecorders(t, 2, "40s")
	table.wait(30 * time.Second)
	peers[1].Leave()
	table.deliver()
	table.meddle = func(from, to int, datagram []byte) [][]byte {
		if from == 1 || to == 1 {
			return nil
		}
		return [][]byte{datagram}
	}
	back := new(recorder)
	table.add(func(c *game.Config) {
		c.Identity, c.Witness, c.Record = game.Identity{ID: 2, Key: [32]byte{1}}, game.WitnessAlways, &back.tape
	})
	table.wait(10 * time.Second)
	if last := back.reach(t); last < 800 {
		t.Errorf("its replay has the match from the start to tick %d", last)
	}
}

func TestBundlesAndLogsTellWhatTheFogHidesTwoMinutesLate(t *testing.T) {
	table, peers := newRecorders(t, 2, "15m")
	if err := peers[1].Tamper(game.Tamper{Section: "tanks", ID: 3, Field: "armor", Add: -1, At: 60}); err != nil {
		t.Fatal(err)
	}
	told := func() (bundles int, fields, pads bool) {
		logs := peers[0].log.String() + peers[1].log.String()
		return peers[0].bundles + peers[1].bundles, strings.Contains(logs, "tanks[3].armor"), strings.Contains(logs, " pad=")
	}
	table.wait(115 * time.Second)
	if bundles, fields, pads := told(); bundles > 0 || fields || pads || !strings.Contains(peers[0].log.String(), "desync at tick 60") {
		t.Errorf("%d bundles; fields: %v; pads: %v; or no word of the desync", bundles, fields, pads)
	}
	table.wait(2 * time.Minute)
	if bundles, fields, pads := told(); bundles != 2 || !fields || !pads {
		t.Errorf("later, %d bundles; fields: %v; pads: %v", bundles, fields, pads)
	}
}
