package replay

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/treadlab/treadlab/game/internal/sim"
)

func TestCheck(t *testing.T) {
	start := func() *tape { return newTape(t).begin(1, 0).until(30) }
	const armor = "  tanks[1].armor: recorded as 99, and now 100"
	for name, c := range map[string]struct {
		tape *tape
		want []string
	}{
		"a resync, a takeover and a new match": {start().begin(1, 40).until(50).begin(1, 45).until(70).begin(2, 0).until(5),
			[]string{"world 3: match 0000000000000001, ticks 45 to 70 (0:01)", "world 4: match 0000000000000002, ticks 0 to 5", "ok: 70 ticks"}},
		"a step that does not repeat": {start().badStep().until(50),
			[]string{"differs from tick 31", "desync: tick 31 of world 1 is the first that differs from its record, in tanks"}},
		"twice": {start().begin(1, 40).badStep().begin(1, 50).badStep(),
			[]string{"tick 41 of world 2", "again in 1 later world"}},
		"a witness that went wrong in a step":     {start().badStep().diverged().until(35), []string{"tick 31 of world 1", armor, "a witness's own"}},
		"a witness that went wrong between steps": {start().tamper().diverged().until(35), []string{"tick 30 of world 1", armor}},
	} {
		expect(t, name, report(t, c.tape.bytes()), c.want...)
	}
}

func TestSeekingGivesWhatPlayingGave(t *testing.T) {
	type state struct {
		hashes       sim.Hashes
		checked      checkpoint
		news, blasts []sim.Event
	}
	stateOf := func(p *Playback, at Moment) state {
		if err := p.Seek(t.Context(), at); err != nil || !p.agrees() {
			t.Fatalf("moment %d is not as recorded: %v", at, err)
		}
		news, blasts := p.news.of(1, nil, nil)
		return state{p.world.Hash(), p.checked, news, blasts}
	}
	f := newTape(t).begin(1, 0).until(399).begin(1, 380).begin(2, 7).until(250).file()
	var played []state
	for p, at := play(t, f), Moment(0); at < f.Len(); at++ {
		played = append(played, stateOf(p, at))
	}
	if s := played[399]; len(s.news) != newsKept || len(s.blasts) == 0 || s.checked.tick != 380 {
		t.Fatalf("%d news and %d blasts, with a checkpoint at %d", len(s.news), len(s.blasts), s.checked.tick)
	}
	moments, random := []Moment{f.Len() - 1, 0, 400, 399, 401, 200, 199, 500, 201}, rand.New(rand.NewPCG(1, 2))
	for range 60 {
		moments = append(moments, Moment(random.IntN(int(f.Len()))))
	}
	p := play(t, f)
	for _, at := range moments {
		if !reflect.DeepEqual(stateOf(p, at), played[at]) {
			t.Errorf("moment %d differs after a seek", at)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	// Long enough that the saves must spread out.
	const ticks = maxSaves*leastSpacing + 1000
	p := play(t, newTape(t).begin(1, 0).until(ticks).file())
	if found, err := p.Check(t.Context()); err != nil || len(found) > 0 {
		t.Fatal(found, err)
	}
	const perSave = 3 * (newsKept + blastsKept)
	for i, s := range p.saves[1:] {
		if s == nil || len(s.news) > perSave {
			t.Fatalf("save %d is missing, or too long", i+1)
		}
	}
	if held := cap(p.news.events); held > 2*(perSave+trimEvery) {
		t.Errorf("it has room for %d events", held)
	}
}

func TestALongJobCanBeStopped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	f := newTape(t).begin(1, 0).until(5).file()
	_, errCheck := play(t, f).Check(ctx)
	if _, err := Diff(ctx, f, f); !errors.Is(err, context.Canceled) || !errors.Is(errCheck, context.Canceled) {
		t.Error(errCheck, err)
	}
}

func TestDiff(t *testing.T) {
	from := func(tick sim.Tick) *tape { return newTape(t).begin(1, tick) }
	host := from(0).until(60).file()
	several := from(0).until(20).tamper().diverged().until(25).begin(1, 22).until(30).begin(2, 0).until(9).file()
	other := func(p *tape) *File { return mustOpen(t, underOtherRules(t, p.bytes())) }
	const armor = "[tanks] [{tanks[1].armor 100 99}]"
	for name, c := range map[string]struct {
		a, b  *File
		equal bool
		want  []string
	}{
		"another run":         {host, newTape(t).begin(9, 0).until(60).file(), true, []string{"the same in the 61 ticks that both hold ["}},
		"a witness":           {host, from(10).until(20).begin(1, 31).until(90).file(), true, []string{"the 41 ticks", "f holds ticks 0 to 60; f holds 2 worlds"}},
		"a takeover":          {host, from(0).until(20).begin(1, 20).until(60).file(), true, []string{"the 61 ticks"}},
		"several worlds":      {several, several, true, []string{"the 45 ticks"}},
		"its second match":    {several, newTape(t).begin(2, 3).until(9).file(), true, []string{"the 7 ticks"}},
		"cut short":           {host, mustOpen(t, from(0).until(9).data.Bytes()), true, []string{"the 10 ticks", "f is cut short"}},
		"nothing shared":      {host, from(61).until(70).file(), false, []string{"no tick in common", "ticks 61 to 70"}},
		"other orders":        {host, from(0).until(40).step().until(60).file(), false, []string{"is 41, after 41 that agree, in tanks", "orders of that tick differ", "{tanks[1].route[0].x"}},
		"wrong in a step":     {host, from(5).until(30).badStep().diverged().until(40).file(), false, []string{"is 31, after 26 that agree, in tanks " + armor}},
		"wrong between steps": {host, from(5).until(30).tamper().diverged().until(40).file(), false, []string{"is 30,", armor}},
		"no state":            {host, from(5).until(30).badStep().until(40).file(), false, []string{"is 31,", "does not play back", "[tanks] []"}},
		"other rules":         {other(from(0).until(9)), other(from(0).until(4).badStep()), false, []string{"is 5,", "other rules", "[tanks] []"}},
	} {
		got, err := Diff(t.Context(), c.a, c.b)
		back, errBack := Diff(t.Context(), c.b, c.a)
		if err != nil || errBack != nil || got.Equal() != c.equal || back.Tick != got.Tick || back.Agreed != got.Agreed {
			t.Errorf("%s: %+v, %v; and the other way %+v, %v", name, got, err, back, errBack)
		}
		expect(t, name, fmt.Sprint(got.Message(c.a, c.b), " ", got.Sections, got.Fields), c.want...)
	}
	_, err := Diff(t.Context(), host, other(from(0).until(4).badStep()))
	expect(t, "different rules", fmt.Sprint(err), "made under different rules")
}

func TestFind(t *testing.T) {
	f := newTape(t).begin(1, 10).until(20).begin(2, 0).until(15).file()
	for _, c := range []struct {
		world int
		tick  sim.Tick
		want  string
	}{
		{0, -1, "0 <nil>"}, {0, 12, "2 <nil>"}, {0, 3, "14 <nil>"}, {2, 12, "23 <nil>"}, {2, -1, "11 <nil>"},
		{0, 21, "no tick 21: it holds 2 worlds"}, {1, 3, "no tick 3 in world 1, which holds ticks 10 to 20"}, {3, 0, "no world 3"},
	} {
		expect(t, fmt.Sprint(c), fmt.Sprintln(f.Find(c.world, c.tick)), c.want)
	}
}
