// Package hudtest has states and inputs for the tests of the screen. The states
// are written out and not played, so their pixels outlast a change to the rules.
package hudtest

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// LongNames has a name for each seat that is too long for any panel, or in
// another script, or both.
var LongNames = [sim.MaxSeats]string{
	"Wolfeschlegelsteinhausenbergerdorff the Elder",
	"Ἀλέξανδρος Παπαδιαμαντόπουλος ο Μέγας",
	"Александра Константиновна Преображенская",
	"戦車隊長の山田太郎とゆかいな仲間たち",
	"김수한무거북이와두루미",
	"Þórður Ásgeirsson Ørnulfsen-Łukasiewicz",
	"Nguyễn Thị Phương Thảo Đặng Trần",
	"عبد الرحمن بن محمد بن خلدون",
	strings.Repeat("W", sim.MaxName),
	strings.Repeat("i", sim.MaxName),
	"Zoe\u0308 Bronte\u0308 with combining marks",
	"🙂🚜💥 tank enjoyer 💥🚜🙂",
	"ÅÉÎÕÜ ĄĘĮŲ gjpqy ÅÉÎÕÜ ĄĘĮŲ gjpqy",
	"a b c d e f g h i j k l m n o p q r s t u v w x y z",
	"Ґалаґан Їжакевич-Євтушенко",
	"王小明的坦克和无人机部队",
}

const rtt = 60 * time.Millisecond

// Lobby is a lobby with a peer of each name, seen by the first.
func Lobby(names ...string) *hud.State {
	lobby := &hud.Lobby{Name: "friday", Want: len(names), Status: "measuring links"}
	for i, name := range names {
		lobby.Peers = append(lobby.Peers, hud.LobbyPeer{
			Name: name, Self: i == 0, Linked: i%5 != 4, Relayed: i%4 == 3, Elected: i == 1,
			RTT: time.Duration(20+37*i) * time.Millisecond,
		})
	}
	return &hud.State{Name: names[0], Lobby: lobby, Net: hud.Net{Sent: 31, Received: 28}}
}

// After gives the screen that these inputs leave.
func After(st *hud.State, inputs ...hud.Input) *hud.Screen {
	s := hud.NewScreen()
	for _, in := range inputs {
		s.Input(in, st)
	}
	return s
}

// Press is a key or button going down.
func Press(key hud.Key) hud.Input { return hud.Input{Kind: hud.Press, Key: key} }

// Release is a key or button coming up.
func Release(key hud.Key) hud.Input { return hud.Input{Kind: hud.Release, Key: key} }

// Typed is some text.
func Typed(text string) hud.Input { return hud.Input{Kind: hud.Typed, Text: text} }

// Wheel is a turn of the wheel.
func Wheel(steps int) hud.Input { return hud.Input{Kind: hud.Wheel, Steps: steps} }

// Mouse is a move to one of the window's pixels.
func Mouse(x, y int) hud.Input {
	return hud.Input{Kind: hud.Mouse, X: x * hud.Subpixels, Y: y * hud.Subpixels}
}

// Resize is a new size, at a scale in thousandths.
func Resize(w, h, scale int) hud.Input {
	return hud.Input{Kind: hud.Resize, Width: w, Height: h, Scale: scale}
}

// AnyScreen gives a screen of up to a size, with its scale, zoom and scroll
// drawn at random.
func AnyScreen(rng *rand.Rand, st *hud.State, w, h int) *hud.Screen {
	scale := []int{1000, 1083, 1250, 1500, 2000, hud.MinScale + rng.IntN(1500)}[rng.IntN(6)]
	s := After(st, Resize(hud.MinWidth+rng.IntN(w-hud.MinWidth+1), hud.MinHeight+rng.IntN(h-hud.MinHeight+1), scale), Wheel(rng.IntN(10)-6))
	for range rng.IntN(4) {
		key := []hud.Key{"w", "a", "s", "d", "tab"}[rng.IntN(5)]
		s.Input(Press(key), st)
		s.Advance(time.Duration(rng.IntN(3000)) * time.Millisecond)
		s.Input(Release(key), st)
	}
	return s
}
