package scribe

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/treadlab/treadlab/game"
)

type player struct {
	*Scribe
	t   *testing.T
	now time.Duration
}

func newPlayer(t *testing.T) *player {
	peer, err := game.NewPeer(game.Config{Name: "ada", Identity: game.Identity{ID: 1}, Settings: game.DefaultSettings(), Solo: true})
	if err != nil {
		t.Fatal(err)
	}
	scene := Scene{Player: "ada", Settings: []Setting{{"seed", "5"}, {"grace", "60s"}, {"seed", "1"}}, Rules: []Setting{{"a.b", "0.5"}}}
	return &player{Scribe: New(peer, scene), t: t}
}

func (p *player) wait(ticks int) {
	for range ticks {
		p.now += game.TickTime
		p.peer.Advance(p.now)
	}
}

func (p *player) tap(keys ...game.Key) {
	for _, key := range keys {
		p.Input(game.Input{Kind: game.Press, Key: key})
		if len(key) == 1 {
			p.Input(game.Input{Kind: game.Typed, Text: string(key)})
		}
		p.Input(game.Input{Kind: game.Release, Key: key})
	}
}

func (p *player) point(x, y float64) {
	in, err := p.peer.Aim(x, y)
	if err != nil {
		p.t.Fatal(err)
	}
	p.Input(in)
}

func TestTheScriptReadsAsTheGameWasPlayed(t *testing.T) {
	p := newPlayer(t)
	p.Input(game.Input{Kind: game.Resize, Width: 1000, Height: 700, Scale: 1500})
	p.tap("left", "x") // neither does anything
	p.wait(19)
	p.point(60.25, 20.5)
	p.point(64.25, 22.75)
	p.tap("left", "1", "2", "right")
	p.wait(10)
	p.tap("enter", "h", "1", `"`, "enter", "w")
	for _, steps := range []int{1, 1, -1} {
		p.Input(game.Input{Kind: game.Wheel, Steps: steps})
	}
	p.Input(game.Input{Kind: game.Press, Key: "a"})
	p.wait(10)
	p.Input(game.Input{Kind: game.Release, Key: "a"})
	p.tap("f12")
	p.wait(1)
	p.End()
	end, _ := p.peer.Hash()
	want := "-- Recorded with `treadlab play --record-script`, version 2." + fmt.Sprintf(`
-- Run it once with --update, to keep its frames as goldens.
it("plays as recorded", function()
  lab:match { seed = 1, grace = "60s", rules = { ["a.b"] = 0.5 } }
  local me = lab:solo("ada", { size = { 1000, 700 }, scale = 1.5 })

  lab:at_tick(20) -- 1s
  me:click_tile(64, 22) -- move
  me:key("1") -- interceptor
  me:point_tile(64.25, 22.75)
  me:key("2") -- recon
  me:click_tile(64.25, 22.75, "right") -- fire
  me:key("enter")
  me:type("h1\"")

  lab:at_tick(30) -- 1.5s
  me:key("enter") -- chat
  me:key("w")
  me:wheel(2)
  me:wheel(-1)
  me:press("a")

  lab:at_tick(40) -- 2s
  me:release("a")
  me:point_tile(64, 22)
  me:expect_frame("shot-1")

  lab:at_tick(41) -- 2.05s
  assert.equal("%016x", (lab:hash()))
end)
`, end.Hash)
	if diff := cmp.Diff(want, string(p.Lua())); diff != "" {
		t.Error(diff)
	}
}

func TestACrashLeavesTheOrdersThatLedToIt(t *testing.T) {
	p := newPlayer(t)
	p.End()
	p.wait(4)
	p.tap("h")
	p.Reopen()
	if script := string(p.Lua()); strings.Contains(script, "assert") || !strings.Contains(script, "halt\n  -- The game crashed") {
		t.Error(script)
	}
}

func TestAFullScriptEndsWhereItFilled(t *testing.T) {
	p := newPlayer(t)
	for range maxSteps + 1 {
		p.tap("tab")
	}
	full := string(p.Lua())
	p.wait(5)
	p.tap("h")
	p.Reopen()
	p.End()
	if p.Ended() == "" || string(p.Lua()) != full || !strings.Contains(full, "lab:hash()") || p.peer.Status().Orders != 1 {
		t.Errorf("the script ends %q", p.Lua()[len(full)-100:])
	}
}

func TestTheScriptHasNothingOfTheMenuAndEndsWithItsMatch(t *testing.T) {
	p := newPlayer(t)
	p.wait(9)
	p.tap("escape", "1", "arrowdown", "f9", "escape", "h")
	p.wait(10)
	end, _ := p.peer.Hash()
	p.tap("f10", "arrowdown", "arrowdown", "enter") // the tutorial
	p.wait(30)
	p.tap("1")
	p.Reopen()
	p.End()
	want := fmt.Sprintf(`("ada")
  me:key("f9")

  lab:at_tick(10) -- 500ms
  me:key("h") -- halt

  lab:at_tick(20) -- 1s
  assert.equal("%016x", (lab:hash()))
end)
`, end.Hash)
	if script := string(p.Lua()); !strings.HasSuffix(script, want) || p.Ended() == "" {
		t.Error(script)
	}
}
