package hud

import (
	"fmt"
	"image"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud/typeface"
	"github.com/treadlab/treadlab/game/internal/sim"
)

var wordmark = style{typeface.Bold, 52}

// lobby is the screen before a match: who is here, and what to do once it starts.
func (w *writer) lobby() {
	lobby := w.st.Lobby
	if lobby == nil {
		lobby = &Lobby{Status: "joining the match"}
	}
	r := w.panel.Rect
	// The picture has the height that a full lobby would leave.
	rows := clamp(max(lobby.Want, len(lobby.Peers)), 8, sim.MaxSeats)
	if height := min(w.room()-84-rows*22, w.height/2); height >= 130 {
		r.Min.Y = w.diorama(height)
	}
	margin := max(w.px(min(w.width/40, 32)), (r.Dx()-w.px(1200))/2)
	r = image.Rect(r.Min.X+margin, r.Min.Y+w.px(10), r.Max.X-margin, r.Max.Y-w.px(8))
	middle := r.Min.X + r.Dx()*11/20
	w.column(image.Rect(r.Min.X, r.Min.Y, middle-w.px(w.width/50), r.Max.Y))
	w.peers(lobby)

	w.column(image.Rect(middle+w.px(w.width/80), r.Min.Y, r.Max.X, r.Max.Y))
	if lobby.Problem != "" {
		top := w.end
		w.next(6)
		w.paragraph(body, Amber, lobby.Problem)
		w.next(6)
		w.box(image.Rect(w.left-w.px(8), top, w.right+w.px(8), w.end), 4, tint(Amber, 36))
		w.next(8)
	}
	if w.room() >= title+2*line {
		w.advice(firstMinute, body, clamp(w.room()/24, 2, 12))
	}
}

// diorama puts the game's name on a picture, and gives where that ends.
func (w *writer) diorama(height int) int {
	r := w.panel.Rect
	r.Max.Y = r.Min.Y + w.px(height)
	w.panel.Marks = append(w.panel.Marks, Mark{Kind: MarkDiorama, Rect: r})
	w.column(image.Rect(r.Min.X+w.px(min(w.width/40, 32)), (r.Min.Y+r.Max.Y)/2-w.px(42), r.Max.X, r.Max.Y))
	w.next(58)
	w.text(w.left, wordmark, Bright, "treadlab")
	w.next(24)
	w.text(w.left+w.px(2), large, Bright, "see first, shoot far")
	for i := range w.panel.Labels {
		w.panel.Labels[i].Shadow = true
	}
	return r.Max.Y
}

func (w *writer) peers(lobby *Lobby) {
	w.next(title - 4)
	count := fmt.Sprintf("%d here", len(lobby.Peers))
	if lobby.Want > 0 {
		count = fmt.Sprintf("%d of %d", len(lobby.Peers), lobby.Want)
	}
	w.between(w.text(w.left, heading, Faint, "LOBBY"), w.right-w.measure(small, count+"  "), small, Dim, lobby.Name)
	w.upTo(w.right, small, Dim, count)
	for _, text := range w.wrap(large, lobby.Status, w.right-w.left, 2) {
		w.next(22)
		w.text(w.left, large, Bright, text)
	}
	w.next(6)
	height := clamp(w.room()/max(len(lobby.Peers), min(lobby.Want, sim.MaxSeats), 1), line, 30)
	for i, p := range lobby.Peers {
		if left := len(lobby.Peers) - i; left > 1 && w.room() < 2*height {
			w.next(height)
			w.text(w.left, table, Dim, fmt.Sprintf("and %d more", left))
			return
		}
		w.next(height)
		if i%2 == 0 {
			w.box(image.Rect(w.left-w.px(6), w.top, w.right+w.px(6), w.end), 3, tint(Well, 150))
		}
		w.peer(p)
	}
	for i := len(lobby.Peers); i < lobby.Want && w.room() >= height; i++ {
		w.next(height)
		w.box(w.square(w.left, 8), 4, Well)
		w.text(w.left+w.px(16), body, Faint, "waiting for a player")
	}
}

func (w *writer) peer(p LobbyPeer) {
	link, ink := "no answer yet", Faint
	switch {
	case p.Self:
		link, ink = "you", Blue
	case p.Linked:
		link, ink = fmt.Sprintf("rtt %d ms", p.RTT.Round(time.Millisecond).Milliseconds()), Green
	}
	if p.Relayed && !p.Self {
		link, ink = "relayed, "+link, Amber
	}
	elected := ""
	if p.Elected {
		elected = "elected host"
	}
	w.box(w.square(w.left, 8), 4, ink)
	end := w.right - w.measure(table, link+"  "+elected+"  ")
	w.text(w.between(w.left+w.px(16), end, body, Bright, p.Name)+w.px(3), table, Amber, elected)
	w.upTo(w.right, table, ink, link)
}
