package game_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game"
)

// sameMatch plays on, and fails unless the table's match is one that nobody meddled with.
func sameMatch(t *testing.T, meddled *table) {
	t.Helper()
	calm := newTable(t, 3)
	calm.wait(30 * time.Second)
	meddled.wait(30 * time.Second)
	if got, want := meddled.hash(), calm.hash(); got.Tick != want.Tick || got.Hash != want.Hash {
		t.Errorf("the match is at %x, tick %d, and left alone at %x, tick %d", got.Hash, got.Tick, want.Hash, want.Tick)
	}
	if len(meddled.found) > 0 || calm.peers[2].Status().Orders == 0 {
		t.Errorf("findings %v, and %d orders of a client", meddled.found, calm.peers[2].Status().Orders)
	}
}

func TestBadDatagramsChangeNothingAndAreCountedByCause(t *testing.T) {
	dice := rand.New(rand.NewPCG(1, 2))
	var earlier [3][3][][]byte
	for _, c := range []struct {
		name   string
		causes []string
		spoil  func(from, to int, datagram []byte) []byte
	}{
		{"random", []string{"short", "foreign"}, func(int, int, []byte) []byte {
			d := make([]byte, dice.IntN(200))
			for i := range d {
				d[i] = byte(dice.Uint32())
			}
			return d
		}},
		{"cut", []string{"short", "corrupt"}, func(_, _ int, d []byte) []byte { return d[:dice.IntN(len(d))] }},
		{"replayed", []string{"replayed"}, func(from, to int, d []byte) []byte {
			sent := &earlier[from][to]
			*sent = append(*sent, slices.Clone(d))
			return (*sent)[dice.IntN(len(*sent))]
		}},
		{"of another version", []string{"version"}, func(_, _ int, d []byte) []byte { return edited(d, func(d []byte) { d[6]++ }) }},
		{"with a guessed ticket", []string{"stranger"}, func(_, _ int, d []byte) []byte { return edited(d, func(d []byte) { d[15]++ }) }},
	} {
		t.Run(c.name, func(t *testing.T) {
			table, spoilt := newTable(t, 3), 0
			table.meddle = func(from, to int, d []byte) [][]byte {
				if to != 0 || !game.Holds(d, "seal") {
					return [][]byte{d}
				}
				spoilt++
				return [][]byte{d, c.spoil(from, to, d)}
			}
			sameMatch(t, table)
			refused := table.peers[0].Traffic().Refused
			for _, cause := range c.causes {
				spoilt -= refused[cause]
				if refused[cause] == 0 {
					t.Errorf("none counted as %s", cause)
				}
			}
			if spoilt != 0 {
				t.Errorf("%d are not among %v in %v", spoilt, c.causes, refused)
			}
		})
	}
}

func TestAnIDWithoutItsKeyGetsNoSeat(t *testing.T) {
	table := newTable(t, 3)
	impostor := table.add(func(c *game.Config) { c.Identity.ID = 3 })
	sameMatch(t, table)
	if _, problem := impostor.Waiting(); impostor.Status().Phase != game.Joining || !strings.Contains(problem, "another key") {
		t.Errorf("the impostor is %s, and is told %q", impostor.Status().Phase, problem)
	}
	if n := table.peers[0].Traffic().Refused["bad_key"]; n == 0 || n != table.peers[0].Traffic().ByMessage["join"].Received-2 {
		t.Errorf("%d Joins are counted as bad_key, of %+v", n, table.peers[0].Traffic().ByMessage["join"])
	}
}

func TestOfTwoProcessesWithOneIdentityTheNewerPlays(t *testing.T) {
	table := newTable(t, 3)
	twin := table.add(func(c *game.Config) { c.Identity = game.Identity{ID: 3, Key: [32]byte{2}} })
	table.wait(20 * time.Second)
	_, problem := table.peers[2].Waiting()
	if s := twin.Status(); !s.InTouch || s.Seat != 2 || !strings.Contains(problem, "Another process") {
		t.Errorf("the newer is %+v, and the older is told %q", s, problem)
	}
}

func TestANormalMatchRefusesStaging(t *testing.T) {
	table := newTable(t, 2)
	if err := table.peers[1].Destroy(0); err == nil {
		t.Error("a client staged")
	}
	if err := table.peers[0].Destroy(1); err != nil {
		t.Fatal(err)
	}
	table.wait(time.Second)
	if !table.peers[0].Result().Seats[1].Alive {
		t.Error("the tank was destroyed")
	}
}

func TestLookingAtAPeerChangesNothing(t *testing.T) {
	table := newTable(t, 3)
	table.meddle = func(_, to int, d []byte) [][]byte {
		p := table.peers[to]
		if p.Status().Tick%40 == 0 {
			p.Layout()
			_, _ = p.World()
		}
		_, _ = p.Tank()
		_, _ = p.Hash()
		p.Undrawn()
		p.Net()
		return [][]byte{d}
	}
	sameMatch(t, table)
}

func TestABadConfigIsRefused(t *testing.T) {
	for want, change := range map[string]func(*game.Config){
		"id cannot be 0":     func(c *game.Config) { c.Identity.ID = 0 },
		"control characters": func(c *game.Config) { c.Name = "a\nb" },
		"no seat 16":         func(c *game.Config) { c.Seat = 16 },
		"holds up to 32":     func(c *game.Config) { c.Want = 33 },
		"checkpoint must be": func(c *game.Config) { _ = c.Settings.Set("checkpoint", "0s") },
	} {
		c := game.Config{Name: "a", Identity: game.Identity{ID: 1}, Settings: game.DefaultSettings()}
		change(&c)
		if _, err := game.NewPeer(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// A peer that has joined can send any bytes under a good ticket and token. They
// may spoil its own game or, from a host, the match; they must crash nobody.
func FuzzMessagesOfAMatch(f *testing.F) {
	const firstMessage = 27
	for i := range uint16(24) {
		f.Add(uint8(1+i%5), i*7, uint8(1<<(i%8)), i%3 == 0)
	}
	f.Fuzz(func(t *testing.T, every uint8, place uint16, flip uint8, toHost bool) {
		table, count := newTable(t, 2), 0
		table.add(func(c *game.Config) { c.Witness = game.WitnessAlways })
		table.meddle = func(_, to int, d []byte) [][]byte {
			if count++; count%(int(every)+1) != 0 || toHost != (to == 0) || len(d) <= firstMessage {
				return [][]byte{d}
			}
			return [][]byte{edited(d, func(d []byte) { d[firstMessage+(int(place)+count)%(len(d)-firstMessage)] ^= flip })}
		}
		for range 4 {
			table.wait(time.Second)
			for _, p := range table.peers {
				p.Layout()
				p.Events("")
			}
		}
	})
}
