// Package hudtest has states and inputs for the tests of the screen. The states
// are written out and not played, so their pixels outlast a change to the rules.
package hudtest

import (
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
