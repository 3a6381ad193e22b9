package hud_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/hud/hudtest"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var (
	after   = hudtest.After
	press   = hudtest.Press
	release = hudtest.Release
	typed   = hudtest.Typed
	wheel   = hudtest.Wheel
	mouse   = hudtest.Mouse
	resize  = hudtest.Resize
)

// panel gives the panel of that name, which is zero if it is not on screen.
func panel(l *hud.Layout, name string) hud.Panel {
	for _, p := range l.Panels {
		if p.Name == name {
			return p
		}
	}
	return hud.Panel{}
}

// says checks that a panel has each phrase, wherever its lines break.
func says(t *testing.T, l *hud.Layout, name string, phrases ...string) {
	t.Helper()
	text := strings.ReplaceAll(panel(l, name).Text(), "\n", " ")
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("panel %s lacks %q: %q", name, phrase, text)
		}
	}
}

func TestEachControlGivesItsOrder(t *testing.T) {
	// The cursor is three tiles east and two south of the tank.
	st, aim := hudtest.Start(8), sim.Point{X: 67500, Y: 18500}
	controls := map[hud.Key]sim.Order{
		"left": {Kind: sim.OrderMove, At: aim}, "right": {Kind: sim.OrderFire, At: aim},
		"1": {Kind: sim.OrderInterceptor}, "2": {Kind: sim.OrderRecon, At: aim}, "3": {Kind: sim.OrderStrike, At: aim},
		"r": {Kind: sim.OrderRecall}, "h": {Kind: sim.OrderHalt}, "[": {Kind: sim.OrderShrink}, "]": {Kind: sim.OrderGrow},
		"4": {Kind: sim.OrderCapture, At: aim}, "5": {Kind: sim.OrderPillbox, At: aim}, "6": {Kind: sim.OrderReturn},
		"7": {Kind: sim.OrderWall, At: aim}, "8": {Kind: sim.OrderMine, At: aim},
		"9": {Kind: sim.OrderRoad, At: aim}, "0": {Kind: sim.OrderHarvest, At: aim},
	}
	given := map[sim.OrderKind]bool{}
	for _, name := range hud.KeyNames {
		key := hud.Key(name)
		order, ordered := controls[key]
		want := hud.Action{Order: order, Ordered: ordered, Screenshot: key == "f12"}
		if got := after(st, mouse(606+3*26, 368+2*26)).Input(press(key), st); got != want {
			t.Errorf("%s gives %+v, want %+v", key, got, want)
		}
		given[order.Kind] = given[order.Kind] || ordered
	}
	for kind := range sim.OrderChat {
		if !given[kind] {
			t.Errorf("no key gives %v", kind)
		}
	}
}

func TestAKeyThatDoesNothingSaysWhy(t *testing.T) {
	for _, c := range []struct {
		st   *hud.State
		key  hud.Key
		hint string
	}{
		{hudtest.Start(8), "2", "recon: point at the map first"},
		{hudtest.Seatless(), "1", "you have no seat, so you can only watch"},
		{hudtest.Seatless(), "enter", "you have no seat, so you cannot chat"},
	} {
		// The hint is whole even on the narrowest map.
		s := after(c.st, resize(640, 480, 1000), press("tab"), mouse(20, 200))
		if got := s.Input(press(c.key), c.st); got.Ordered {
			t.Errorf("%s gives %+v", c.key, got)
		}
		says(t, s.Layout(c.st), "map", c.hint)
	}
}

func TestNoOrderBeforeAMatch(t *testing.T) {
	for _, st := range []*hud.State{hudtest.Lobby("alice"), {}} {
		s := after(st, mouse(600, 400), wheel(1))
		for _, name := range hud.KeyNames {
			if got := s.Input(press(hud.Key(name)), st); got.Ordered {
				t.Errorf("%s gives %+v", name, got)
			}
		}
	}
}

func chatting(s *hud.Screen, st *hud.State) bool {
	return slices.ContainsFunc(s.Layout(st).Panels, func(p hud.Panel) bool { return p.Name == "chat" })
}

func TestChat(t *testing.T) {
	st := hudtest.Start(8)
	s := after(st, typed("lost"), press("enter"), typed(" héllo\t世界x"), press("backspace"))
	if got := s.Input(press("1"), st); got.Ordered || !chatting(s, st) {
		t.Errorf("a key gives %+v while the line is open", got)
	}
	says(t, s.Layout(st), "chat", "héllo世界")
	if got, want := s.Input(press("enter"), st).Order, (sim.Order{Kind: sim.OrderChat, Text: "héllo世界"}); got != want || chatting(s, st) {
		t.Errorf("Enter gives %+v, want %+v", got, want)
	}

	for key, text := range map[hud.Key]string{"escape": "never mind", "enter": "  "} {
		s = after(st, press("enter"), typed(text))
		if got := s.Input(press(key), st); got.Ordered || chatting(s, st) {
			t.Errorf("%s after %q gives %+v", key, text, got)
		}
	}

	s = after(st, press("enter"), typed(strings.Repeat("界", 100)))
	says(t, s.Layout(st), "map", "a message holds 200 bytes at most")
	if got := s.Input(press("enter"), st).Order.Text; got != strings.Repeat("界", 66) {
		t.Errorf("a long line is sent as %q", got)
	}
}

func TestRangeRingsShowWhileTheButtonIsHeld(t *testing.T) {
	st := hudtest.Busy()
	s := after(st, wheel(-2), mouse(700, 500), press("right"))
	says(t, s.Layout(st), "map", "direct to 10", "indirect from 12")
	if s.Input(release("right"), st); s.Ranging() {
		t.Error("the rings stay after the release")
	}
}

func TestHelpOpensAndShuts(t *testing.T) {
	st := hudtest.Start(8)
	says(t, after(st, press("tab")).Layout(st), "help", "drive there", "screenshot", "ON THE MAP", "THE FIRST MINUTE")
	for _, key := range []hud.Key{"tab", "escape"} {
		if panel(after(st, press("tab"), press(key)).Layout(st), "help").Name != "" {
			t.Errorf("%s leaves help open", key)
		}
	}
}

func TestParseKey(t *testing.T) {
	for name, want := range map[string]hud.Key{"R": "r", "Tab": "tab", "F12": "f12", "[": "[", "Return": "enter", " ": "space"} {
		if got, err := hud.ParseKey(name); got != want || err != nil {
			t.Errorf("%q is %q, %v; want %q", name, got, err, want)
		}
	}
	for name, want := range map[string]string{"entre": `did you mean "enter"?`, "": "names are like", strings.Repeat("x", 1<<20): "starts with"} {
		if _, err := hud.ParseKey(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q gives %v, want %q", name, err, want)
		}
	}
}

func TestSizeLimits(t *testing.T) {
	for _, c := range []struct {
		w, h, scale int
		refusal     string
	}{
		{640, 480, 500, ""}, {3840, 2160, 2000, ""}, {639, 480, 1000, "smaller than"},
		{640, 480, 4001, "a scale of 4.001"}, {5000, 480, 2000, "over the limit"},
	} {
		err := hud.CheckSize(c.w, c.h, c.scale)
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%+v gives %v", c, err)
		}
		if err := hud.CheckSize(after(nil, resize(c.w, c.h, c.scale)).Size()); err != nil {
			t.Errorf("a resize to %+v is not held to the limits: %v", c, err)
		}
	}
}
