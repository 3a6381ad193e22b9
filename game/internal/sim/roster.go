package sim

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/treadlab/treadlab/game/internal/field"
)

var callsigns = [MaxSeats]string{
	"Anvil", "Brick", "Cinder", "Dune", "Ember", "Flint", "Gravel", "Husk",
	"Ingot", "Jasper", "Kiln", "Loam", "Marl", "Nickel", "Ochre", "Peat",
}

type score struct {
	Seat  Seat
	Name  string
	Pilot Pilot
	Score int32
	Kills int32
}

func (s *score) Walk(w *field.Walker) {
	walkOwnSeat(w, &s.Seat)
	field.Text(w, "name", &s.Name, MaxName)
	field.Enum(w, "pilot", &s.Pilot, PilotNames)
	field.Int(w, "score", &s.Score)
	field.Int(w, "kills", &s.Kills)
}

// Standing is a seat's line in the roster, and zero for a seat that the match lacks.
func (w *World) Standing(seat Seat) (line Standing) {
	if w.settings.HasSeat(seat) {
		w.fillStanding(seat, &line)
	}
	return line
}

func (w *World) fillStanding(seat Seat, line *Standing) {
	s, t := &w.scores[seat], &w.tanks[seat]
	line.Name, line.Pilot, line.Score, line.Kills = s.Name, s.Pilot, s.Score, s.Kills
	line.Alive, line.Deaths, line.GraceUntil = t.Alive, t.Deaths, t.GraceUntil
}

// CleanText makes text fit for one line of a screen or log: valid UTF-8 with no
// control characters or direction overrides, of at most limit bytes.
func CleanText(text string, limit int) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return -1
		}
		return r
	}, strings.ToValidUTF8(text, "")))
	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), limit)], ""))
}

func (w *World) seat(t *tank, pilot Pilot, name string) string {
	if pilot < PilotBot || pilot > PilotAway {
		return fmt.Sprintf("no pilot has the number %d", pilot)
	}
	s := &w.scores[t.Seat]
	switch {
	case pilot == PilotBot:
		s.Name = callsigns[t.Seat]
		w.endGrace(t)
	case pilot == PilotAway:
		t.halt()
	case s.Pilot == PilotBot:
		t.halt()
		t.GraceUntil = w.match.Tick + w.settings.Grace
	}
	if name = CleanText(name, MaxName); name != "" {
		s.Name = name
	}
	s.Pilot = pilot
	if w.match.Tick > 1 {
		w.tell(Everyone, Event{Kind: EventSeat, By: NoSeat, Target: t.Seat, Amount: int32(pilot), Text: s.Name})
	}
	return ""
}

// judge ends the match at its time limit, or without respawn when no two sides
// are left to fight. A side that plays alone plays until it is dead.
func (w *World) judge() {
	winners, over := w.seats, w.match.Tick >= w.settings.Limit
	if !w.settings.Respawn {
		var alive SeatSet
		for i := range w.seated() {
			if w.tanks[i].Alive {
				alive |= w.allies[i]
			}
		}
		if alive == 0 || alive == w.team(alive.first()) && alive != w.seats {
			winners, over = alive, true
		}
	}
	if !over {
		return
	}
	w.match.Outcome = Outcome{Over: true, Winner: w.best(winners)}
	for i := range w.seated() {
		w.tanks[i].halt()
	}
	w.tell(Everyone, Event{Kind: EventOver, By: w.match.Outcome.Winner, Target: NoSeat, What: when(w.settings.Teams > 0, "team")})
}

// best is the top seat of the side with the highest total, or NoSeat for a tie.
func (w *World) best(among SeatSet) Seat {
	winner, most, found := NoSeat, int64(0), false
	for ; among != 0; among &^= w.team(among.first()) {
		top, total := among.first(), int64(0)
		for team := w.team(top); team != 0; team &= team - 1 {
			s := &w.scores[team.first()]
			total += int64(s.Score)
			if s.Score > w.scores[top].Score {
				top = s.Seat
			}
		}
		if !found || total > most {
			winner, most, found = top, total, true
		} else if total == most {
			winner = NoSeat
		}
	}
	return winner
}
