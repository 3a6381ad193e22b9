package hud_test

import (
	"flag"
	"image"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var randomSizes = flag.Int("sizes", 20, "how many random sizes the sweep adds")

const longNotice = "desync at tick 1727990: the host's tanks, drones, pillboxes, mines, depots and terrain differ " +
	"from ours, so this peer has stopped checking and has saved what it knows for a closer look"

// crowded fills a state with the longest texts and the largest figures.
func crowded(st *hud.State) *hud.State {
	st.Net = hud.Net{
		Role: "witness", HostName: hudtest.LongNames[8], Relayed: true, RTT: 12 * time.Second, Notice: longNotice,
		Sent: 99999999, Received: 99999999, Dropped: 9999999, Lead: 40, InFlight: 999, Checked: 9999999, Mismatches: 99999,
		Hash: 1<<64 - 1, HashTick: sim.MaxLimit,
	}
	if st.Lobby != nil {
		st.Lobby.Name, st.Lobby.Status, st.Lobby.Problem = hudtest.LongNames[8], longNotice, strings.Repeat(longNotice+". ", 4)
		return st
	}
	st.Respawn = longNotice
	for i := range st.View.Roster {
		s := &st.View.Roster[i]
		s.Score, s.Kills, s.Deaths, s.Pilot = s.Score*997, s.Kills*997, s.Deaths*997, sim.Pilot(i%3)
	}
	for i, text := range []string{strings.Repeat("W", sim.MaxChat), longNotice, strings.Repeat("界", 66)} {
		st.News = append(st.News, sim.Event{Tick: sim.MaxLimit, Kind: sim.EventChat, By: sim.Seat(i), Text: text})
	}
	return st
}

func sweptStates() map[string]*hud.State {
	names := hudtest.LongNames[:]
	waiting := crowded(hudtest.Dead(names...))
	waiting.View.Own.DiedAt -= 200
	teams := hudtest.Over(names...)
	teams.Settings.Teams = 4
	// Rules can be changed, and the panels follow them.
	rich := hudtest.Busy(names...)
	r, v := &rich.Settings.Rules, rich.View
	r.TankArmor, r.TankFuel, r.TankShells, r.DronesAloft, r.MaterialMax = 10000, 100000, 1000, 64, 1000
	v.Own.Armor, v.Own.Fuel, v.Own.Shells, v.Own.Bay, v.Own.Men = 10000, 100000, 1000, [...]int32{100, 100, 100}, 100
	for len(v.Drones) < 64 {
		v.Drones = append(v.Drones, sim.DroneView{Kind: sim.Interceptor, Task: sim.TaskOut, Link: 1000, EmptyAt: sim.MaxLimit})
	}
	for len(v.Pillboxes) < 200 {
		v.Pillboxes = append(v.Pillboxes, v.Pillboxes[0])
	}
	skirmish, teamSkirmish := crowded(hudtest.Busy(names...)), crowded(hudtest.Start(sim.MaxSeats, names...))
	skirmish.View.Skirmish = sim.SkirmishView{On: true, Holder: 8, Stocks: []sim.StockView{{Depot: 0}}}
	teamSkirmish.View.Skirmish = sim.SkirmishView{On: true, Holder: 9, Shields: []sim.ShieldView{{Until: 12000}}}
	teamSkirmish.Settings.Teams, teamSkirmish.Settings.Rules.ScoreHill = 12, 10000
	return map[string]*hud.State{
		"skirmish": skirmish, "team skirmish": teamSkirmish,
		"start": hudtest.Start(sim.MaxSeats, names...), "alone": hudtest.Start(1),
		"busy": hudtest.Busy(names...), "crowded": crowded(hudtest.Busy(names...)), "rich": rich,
		"waiting": waiting, "watching": hudtest.Seatless(names...),
		"over": crowded(hudtest.Over(names...)), "teams": teams,
		"lobby": hudtest.Lobby(names...), "stuck": crowded(hudtest.Lobby(names...)), "joining": {},
	}
}

// sweptSizes has both sides of each size at which the layout changes, and more at random.
func sweptSizes(random int) (sizes []hud.Input) {
	for i, w := range []int{640, 641, 699, 899, 900, 1099, 1100, 1200, 1921, 3840} {
		for j, h := range []int{480, 599, 600, 741, 2160} {
			sizes = append(sizes, resize(w, h, []int{1000, 1083, 1000, 1250, 500, 2000, 1750}[(i+3*j)%7]))
		}
	}
	rng := rand.New(rand.NewPCG(5, 6))
	for range random {
		reach := 1 + rng.IntN(8)
		sizes = append(sizes, resize(640+rng.IntN(3200/reach), 480+rng.IntN(1680/reach), 500+rng.IntN(1600)))
	}
	return sizes
}

func TestNoSizeOverlapsPanelsOrCutsText(t *testing.T) {
	for name, st := range sweptStates() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stride := hudtest.Stride
			if testing.Short() {
				stride *= 4
			}
			for sizes := range slices.Chunk(sweptSizes(*randomSizes), stride) {
				size := sizes[0]
				s := after(st, size)
				for _, inputs := range [][]hud.Input{
					{mouse(size.Width/2-20, size.Height/2), press("right")},
					{press("tab"), mouse(0, 0), press("2"), press("enter"), typed(strings.Repeat("Wide 界 ", 40))},
				} {
					for _, in := range inputs {
						s.Input(in, st)
					}
					l := s.Layout(st)
					if faults := l.Faults(); len(faults) > 0 {
						t.Fatalf("%d x %d at scale %d:\n%s", size.Width, size.Height, size.Scale, strings.Join(faults, "\n"))
					}
					for _, always := range []string{"map", "telemetry", "net"} {
						if st.View != nil && panel(l, always).Rect.Dx()*1000 < 160*size.Scale {
							t.Fatalf("%+v: %s is at %v", size, always, panel(l, always).Rect)
						}
					}
				}
			}
		})
	}
}

func TestFaultsFire(t *testing.T) {
	st := hudtest.Busy()
	for want, plant := range map[string]func(net, telemetry *hud.Panel){
		"panels net and telemetry overlap": func(net, telemetry *hud.Panel) { telemetry.Rect.Min.Y = net.Rect.Max.Y - 1 },
		"is not inside the window":         func(net, _ *hud.Panel) { net.Rect.Max.X = hud.DefaultWidth + 1 },
		`"Anvil" is cut off in panel net`:  func(net, _ *hud.Panel) { net.Labels[0].Pen = net.Rect.Min.Add(image.Pt(0, 4)) },
		`runs into "Anvil" in panel net`:   func(net, _ *hud.Panel) { net.Labels[1].Pen = net.Labels[0].Pen },
	} {
		l := hud.NewScreen().Layout(st)
		plant(&l.Panels[0], &l.Panels[1])
		if faults := l.Faults(); len(faults) != 1 || !strings.Contains(faults[0], want) {
			t.Errorf("the faults are %q, want one with %q", faults, want)
		}
	}
}

func FuzzAnyTextFits(f *testing.F) {
	for _, text := range append(hudtest.LongNames[:], "", " ", "\xff\x00\n", "a"+strings.Repeat("\u0301\u0323", 40), "\u0361\u0361x", "│█▄▀ Ǻ Ẳ ⌠⌡") {
		f.Add(text, uint16(0), uint16(0), uint16(583))
		f.Add(text, uint16(560), uint16(260), uint16(500))
	}
	st := hudtest.Busy()
	f.Fuzz(func(t *testing.T, text string, w, h, scale uint16) {
		st.Name, st.Net.Notice, st.Net.HostName = text, text, text
		for i := range st.View.Roster {
			st.View.Roster[i].Name = text
		}
		st.News = append(st.News[:4], sim.Event{Kind: sim.EventChat, Text: text})
		for _, st := range []*hud.State{st, hudtest.Lobby(text, text)} {
			s := after(st, resize(640+int(w%3201), 480+int(h%1681), 500+int(scale%3501)), press("enter"), typed(text))
			if faults := s.Layout(st).Faults(); len(faults) > 0 {
				t.Error(strings.Join(faults, "\n"))
			}
		}
	})
}
