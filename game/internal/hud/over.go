package hud

import (
	"cmp"
	"fmt"
	"image"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// The heights of the match-over screen: all but its rows, and a row with room to spare.
const (
	overHead = 114
	overRow  = 30
)

// overRows counts the rows that the match-over screen would like. With teams, one says who won.
func overRows(s *sim.Settings) int { return int(s.Seats + s.Teams + min(s.Teams, 1)) }

// over is the match-over screen: who won, and the scores from the best down.
func (w *writer) over() {
	v, teams := w.st.View, Teams(w.st.View.Roster, w.st.Settings)
	w.left, w.right = w.left+w.px(4), w.right-w.px(4)
	w.heading("MATCH OVER", "")
	w.verdict()

	w.next(line)
	w.scores(small, "kills", "deaths", "score")
	seats := make([]sim.Seat, len(v.Roster))
	for i := range seats {
		seats[i] = sim.Seat(i)
	}
	slices.SortStableFunc(seats, func(a, b sim.Seat) int { return cmp.Compare(v.Roster[b].Score, v.Roster[a].Score) })
	gap := min(len(teams), 1) * 6
	height := clamp((w.room()-gap)/max(len(seats)+len(teams), 1), row, overRow)
	for _, t := range teams[:min(len(teams), w.room()/height)] {
		w.next(height)
		w.between(w.badge(w.left+w.px(21), w.st.Livery(t.Side)), w.right-3*w.scoreWidth(), strong, Bright, TeamName(t.Side))
		w.scores(strong, fmt.Sprint(t.Kills), fmt.Sprint(t.Deaths), fmt.Sprint(t.Score))
	}
	w.next(gap)
	rows := clamp(w.room()/height, 0, len(seats))
	for place := range rows {
		if place == rows-1 { // a short list ends with the player's own line
			place = max(place, slices.Index(seats, v.Seat))
		}
		seat := seats[place]
		s := v.Roster[seat]
		w.next(height)
		w.highlight(seat)
		w.upTo(w.left+w.px(14), table, Faint, fmt.Sprint(place+1))
		w.between(w.badge(w.left+w.px(21), w.st.Livery(seat)), w.right-3*w.scoreWidth(), body, Bright, nameOf(seat, v.Roster))
		w.scores(body, fmt.Sprint(s.Kills), fmt.Sprint(s.Deaths), fmt.Sprint(s.Score))
	}
}

func (w *writer) scoreWidth() int { return clamp((w.right-w.left)/7, w.px(40), w.px(56)) }

// scores writes a row's cells against the right edge.
func (w *writer) scores(s style, cells ...string) {
	for i, cell := range cells {
		ink := Dim
		if i == len(cells)-1 && s != small {
			ink = Bright
		}
		w.upTo(w.right-(len(cells)-1-i)*w.scoreWidth(), s, ink, w.face(s).Shorten(cell, w.scoreWidth()-w.px(3)))
	}
}

func (w *writer) verdict() {
	v, settings, size := w.st.View, w.st.Settings, huge
	if w.height < roomForDetail {
		size = large
	}
	var headline, note string
	switch winner := v.Outcome.Winner; {
	case winner == sim.NoSeat:
		headline = "a draw"
	case settings.Teams > 0:
		headline = TeamName(settings.Side(winner)) + " team wins"
		if settings.Allied(v.Seat, winner) {
			headline, note = "you won", headline
		} else if w.st.seated() {
			headline, note = "you lost", headline
		}
	case winner == v.Seat:
		headline = "you win"
	default:
		headline = w.face(size).Shorten(nameOf(winner, v.Roster), w.right-w.left-w.measure(size, " wins")-w.px(10)) + " wins"
	}
	ink, top := w.st.Livery(v.Outcome.Winner).Colour, w.end
	if note == "" {
		w.next(size.size * 5 / 2)
		w.centred(size, ink, headline)
	} else {
		w.next(size.size * 7 / 4)
		w.centred(size, Bright, headline)
		w.next(line)
		w.centred(strong, ink, note)
		w.next(6)
	}
	w.box(image.Rect(w.left-w.px(5), top, w.right+w.px(5), w.end), 4, tint(ink, 44))
	w.next(4)
}

// Rematch is how a rematch stands.
type Rematch struct {
	Offered, Asked bool // to this player, and by this player
	// At is when it starts at the latest, or 0 while nobody has asked. Awaited counts those who have yet to.
	At      sim.Tick
	Awaited int
}

const rematchKey Key = "f5"

func (s *Screen) rematchButton(panel image.Rectangle) image.Rectangle {
	return image.Rect(0, 0, s.px(120), s.px(30)).Add(panel.Min).Add(image.Pt(s.px(8), s.px(8)))
}

func (s *Screen) onRematchButton(st *State) bool {
	panel := s.rectOf(st, "rematch")
	_, ok := s.mouseIn(s.rematchButton(panel).Intersect(panel))
	return ok && s.pinned == nil
}

// rematch takes the palette's place, since a match that is over takes no orders.
func (w *writer) rematch() {
	r, face := w.st.Rematch, tint(Green, 70)
	if r.Asked {
		face = Well
	}
	w.next(4)
	w.next(30)
	button := w.rematchButton(w.panel.Rect)
	w.pushButton(button, face, Bright, "rematch")
	x := w.keycap(button.Max.X+w.px(8), "F5", Well, Bright) + w.px(12)
	text := "The same players, on a new map. Escape has more choices."
	switch left := seconds(r.At - w.st.View.Tick); {
	case r.At > 0 && r.Asked:
		text = fmt.Sprintf("It starts in %s, or once all have asked: %d to go.", left, r.Awaited)
	case r.At > 0:
		text = "Another player has asked for one. It starts in " + left + "."
	case r.Asked:
		text = "You have asked."
	}
	w.between(x, w.right, body, Dim, text)
}
