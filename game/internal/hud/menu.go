package hud

import (
	"fmt"
	"image"
	"slices"

	"github.com/treadlab/treadlab/game/internal/sim"
)

// A Choice is what the player has picked, in the menu or at a match's end.
type Choice uint8

// The choices. The Setup says how a new game is to be.
const (
	NoChoice Choice = iota
	ChooseSolo
	ChooseTutorial
	ChooseHost
	ChooseJoin
	ChooseRematch
	ChooseQuit
)

// Setup is all that the menu can change.
type Setup struct {
	Mode         sim.Mode
	Seats, Teams int32
	// Lobby and Address are as typed, and so is Name.
	Lobby, Address, Name string
	Volume               int // in percent
}

const (
	volumeStep = 10
	// maxAddress is the longest host name, and a port.
	maxAddress = 260
	maxLobby   = 64
)

// A page is one list of the menu's entries.
type page uint8

const (
	closed page = iota
	mainPage
	matchPage
	networkPage
)

var pageTitles = [...]string{mainPage: "menu", matchPage: "new match", networkPage: "host or join a game"}

// menu is where the player is in the menu.
type menu struct {
	page     page
	selected string // an entry's label, since entries come and go under the player's hand
	problem  string // why the last choice came to nothing
}

// place is that of the selected entry, or else of the first.
func (m *menu) place(all []entry) int {
	return max(slices.IndexFunc(all, func(e entry) bool { return e.label == m.selected }), 0)
}

// An entry is a row of the menu. It is a button, unless it has a value to step through or a text to type.
type entry struct {
	label, note string

	choice Choice
	opens  page // for a button with no choice

	value string
	step  func(by int32)

	text  *string
	limit int
}

func (s *Screen) entries(st *State) []entry {
	setup, leaves := &s.Setup, ""
	if st.Net.Role != "solo" {
		leaves = " You leave the game that you are in."
	}
	back := entry{label: "back", opens: mainPage}
	switch s.menu.page {
	case matchPage:
		return append(setup.entries(), entry{label: "start", choice: ChooseSolo, note: "Play against bots, on a new map." + leaves}, back)
	case networkPage:
		return slices.Concat([]entry{
			{label: "lobby", text: &setup.Lobby, limit: maxLobby, note: "Only players who give the same name meet. It may stay empty."},
			{label: "address", text: &setup.Address, limit: maxAddress, value: "this network", note: "Where to join: a host, or host:port. Leave it empty to look on this network."},
			{label: "join", choice: ChooseJoin, note: "Look for a game, and take a bot's seat in it." + leaves},
		}, setup.entries(), []entry{{label: "host", choice: ChooseHost, note: "Start a match that others can join at any time." + leaves}, back})
	}
	all := []entry{{label: "resume"}}
	if st.inMatch() && st.View.Outcome.Over {
		all = append(all, entry{label: "rematch", choice: ChooseRematch, note: "The same players and settings, on a new map."})
	}
	return append(all,
		entry{label: "new match", opens: matchPage, note: "Choose a mode, the players and the teams."},
		entry{label: "tutorial", choice: ChooseTutorial, note: "Learn the game a step at a time, with nobody hunting you." + leaves},
		entry{label: "host or join a game", opens: networkPage, note: "Play with other people."},
		entry{label: "volume", value: fmt.Sprint(setup.Volume, "%"), step: func(by int32) { setup.Volume = clamp(setup.Volume+int(by)*volumeStep, 0, 100) }},
		entry{label: "name", text: &setup.Name, limit: sim.MaxName, value: st.Name, note: "It counts from the next game that you start or join."},
		entry{label: "quit", choice: ChooseQuit},
	)
}

// entries are those that shape a match.
func (s *Setup) entries() []entry {
	teams := "none"
	if s.Teams > 0 {
		teams = fmt.Sprint(s.Teams)
	}
	return []entry{
		{label: "mode", value: s.Mode.String(), note: sim.ModeHelp[s.Mode], step: func(by int32) {
			n := int32(len(sim.ModeNames))
			s.Mode = sim.Mode((int32(s.Mode) + by + n) % n)
		}},
		{label: "players", value: fmt.Sprint(s.Seats), note: "Bots fill the seats that people leave.", step: func(by int32) {
			s.Seats = clamp(s.Seats+by, 1, sim.MaxSeats)
			s.Teams = min(s.Teams, s.Seats)
		}},
		{label: "teams", value: teams, note: "Team mates share their sight and their depots.", step: func(by int32) {
			if s.Teams += by; s.Teams == 1 { // one team has nobody to fight
				s.Teams += by
			}
			s.Teams = clamp(s.Teams, 0, s.Seats)
		}},
	}
}

// InMenu reports whether the menu is open.
func (s *Screen) InMenu() bool { return s.menu.page != closed }

// Refuse says in the menu why a choice cannot be had.
func (s *Screen) Refuse(why string) { s.menu.problem = why }

// StartMatch shuts all that is open but the menu, and follows the tank.
func (s *Screen) StartMatch() {
	s.look, s.before, s.pinned, s.hint = look{follow: true}, nil, nil, ""
}

// CloseMenu goes back to the game.
func (s *Screen) CloseMenu() { s.menu = menu{} }

func (s *Screen) pressInMenu(key Key, st *State) Action {
	all := s.entries(st)
	m := &s.menu
	at := m.place(all)
	e, next := all[at], all[(at+1)%len(all)]
	m.problem = ""
	switch {
	case key == "escape" && m.page != mainPage:
		*m = menu{page: mainPage}
	case key == "escape":
		s.CloseMenu()
	case key == "arrowup":
		m.selected = all[(at+len(all)-1)%len(all)].label
	case key == "enter" && e.text != nil && next.choice == ChooseQuit: // a second Enter must not quit
		m.selected = all[0].label
	case key == "arrowdown", key == "tab", key == "enter" && e.text != nil:
		m.selected = next.label
	case key == LeftButton:
		return s.clickInMenu(all, st)
	case e.text != nil:
		if key == "backspace" {
			*e.text = withoutLast(*e.text)
		}
	case e.step != nil && key == "arrowleft":
		e.step(-1)
	case e.step != nil && (key == "arrowright" || key == "enter"):
		e.step(1)
	case e.step == nil && (key == "enter" || key == "space"):
		return s.choose(e)
	case slices.ContainsFunc(bindings, func(b binding) bool { return b.key == key }):
		s.hint = "the menu is open"
	}
	return Action{}
}

func (s *Screen) choose(e entry) Action {
	if e.choice == NoChoice {
		s.menu = menu{page: e.opens}
	}
	return Action{Choice: e.choice}
}

// pointInMenu selects the entry under the cursor, and gives its row.
func (s *Screen) pointInMenu(all []entry, st *State) (row image.Rectangle, ok bool) {
	panel := s.rectOf(st, "menu")
	for i, e := range all {
		if _, ok := s.mouseIn(s.menuRow(panel, i)); ok {
			s.menu.selected = e.label
			return s.menuRow(panel, i), true
		}
	}
	return row, false
}

func (s *Screen) clickInMenu(all []entry, st *State) Action {
	row, ok := s.pointInMenu(all, st)
	switch e := all[s.menu.place(all)]; {
	case !ok || e.text != nil:
	case e.step == nil:
		return s.choose(e)
	default:
		for i, arrow := range s.menuArrows(row) {
			if _, ok := s.mouseIn(arrow); ok {
				e.step(int32(2*i - 1))
			}
		}
	}
	return Action{}
}

func (s *Screen) writeInMenu(text string, st *State) {
	all := s.entries(st)
	if e := all[s.menu.place(all)]; e.text != nil && !extend(e.text, text, e.limit) {
		s.Refuse(fmt.Sprintf("The %s holds %d bytes at most.", e.label, e.limit))
	}
}
