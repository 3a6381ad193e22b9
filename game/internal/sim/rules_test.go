package sim

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"unsafe"

	"github.com/treadlab/treadlab/game/internal/field"
)

func TestTheTableHasEveryRuleOnce(t *testing.T) {
	var r Rules
	places, names := map[*int32]bool{}, map[string]bool{}
	for _, row := range r.table() {
		places[row.value], names[row.name] = true, true
	}
	const fields = int(unsafe.Sizeof(r)) / 4
	is(t, "rows, places, names", [...]int{len(r.table()), len(places), len(names)}, [...]int{fields, fields, fields})
}

func TestSetReadsEachUnit(t *testing.T) {
	got, want := DefaultRules(), DefaultRules()
	want.GunReload, want.TankArmor, want.SpeedRoad, want.RamChance, want.Drones[Recon].Battery = 30, 250, 6250, 1000, 1800
	for name, text := range map[string]string{
		"gun_reload": "1.5s", "Tank_Armor": " 250.0\r\n", "speed_road": "6.25", "ram_chance": "1", "recon_battery": "1m30s",
	} {
		if err := got.Set(name, text); err != nil {
			t.Error(err)
		}
	}
	is(t, "rules", got, want)
	var read Rules
	if err := field.Read(field.Append(nil, &got), &read); err != nil {
		t.Error(err)
	}
	is(t, "rules read back", read, want)
}

func TestSetSaysWhatIsWrong(t *testing.T) {
	for _, c := range [][3]string{
		{"gun_relaod", "1s", `did you mean "gun_reload"?`},
		{"zzzzzzzz", "1", "docs/tanks/rules.md lists them"},
		{"gun_reload", "4", `needs a unit, as in "4s"`},
		{"gun_reload", "70ms", "whole number of 50ms ticks"},
		{"gun_reload", "soon", "it takes a duration"},
		{"gun_reload", "0s", "it must be 50ms to 10m"},
		{"tank_armor", "1.5", "a whole number"},
		{"tank_armor", "", "a plain number"},
		{"tank_armor", "1e3", "a plain number"},
		{"tank_armor", "99999999999999999999999", "it must be 1 to 10000"},
		{"speed_road", "1.2345", "at most three decimals"},
		{"speed_road", "-4", "it must be 0.5 to 12"},
	} {
		r := DefaultRules()
		if err := r.Set(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) || r != DefaultRules() {
			t.Errorf("%s=%s: got %v, want %q and no change", c[0], c[1], err, c[2])
		}
	}
}

func TestEveryRuleIsBounded(t *testing.T) {
	r := DefaultRules()
	for i, row := range r.table() {
		for _, beyond := range []int32{bounds[i].least - 1, bounds[i].most + 1} {
			*row.value = beyond
			is(t, row.name+" is valid as "+row.text(), r.validate() == nil, false)
			is(t, row.name+" is set to "+row.text(), new(Rules).Set(row.name, row.text()) == nil, false)
		}
		*row.value = bounds[i].initial
	}
}

// playUnder has a monkey play under some rules, and checks all that must still hold.
func playUnder(t *testing.T, seed uint64, r Rules, ticks Tick) {
	t.Helper()
	r.BubbleMin, r.IndirectMin = min(r.BubbleMin, r.BubbleMax), min(r.IndirectMin, r.IndirectMax)
	m := newMonkey(seed, func(s *Settings) { s.Rules, s.Grace = r, 0 })
	var v View
	for range ticks {
		step := m.step()
		if eventsTravel(t, step.Events); m.Tick()%16 != 0 {
			continue
		}
		audit(t, m.World, step)
		if err := field.Read(field.Append(nil, m.viewOf(0)), &v); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	is(t, "hash after a load", mustReload(t, m.World).Hash(), m.Hash())
}

func TestEachRuleCanBePlayedAtBothItsEnds(t *testing.T) {
	t.Parallel()
	defaults := DefaultRules()
	for i, info := range defaults.List() {
		for _, text := range []string{info.Min, info.Max} {
			r := defaults
			if err := r.Set(info.Name, text); err != nil {
				t.Fatal(err)
			}
			playUnder(t, uint64(i), r, Tick(many(20*second)))
		}
	}
}

func TestAnyMixOfExtremesCanBePlayed(t *testing.T) {
	t.Parallel()
	for seed := range uint64(many(60)) {
		r, rng := DefaultRules(), NewRand(seed, 5)
		for i, row := range r.table() {
			*row.value = [...]int32{bounds[i].least, bounds[i].initial, bounds[i].most}[rng.Below(3)]
		}
		playUnder(t, seed, r, 40*second)
	}
}

func TestTheDocsListEveryRule(t *testing.T) {
	const path, head = "../../../docs/tanks/rules.md", "| rule | default | unit | range | meaning |\n|---|---|---|---|---|\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	for _, r := range new(Rules).table() {
		fmt.Fprintf(&want, "| `%s` | %s | %s | %s to %s | %s |\n", r.name, r.initial, r.unit, r.least, r.most, r.doc)
	}
	prose, table, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), head)
	if *update {
		if err := os.WriteFile(path, []byte(prose+head+want.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if table != want.String() {
		t.Error("the table in docs/tanks/rules.md differs from the code; run go test ./game/internal/sim -run Docs -update")
	}
}
