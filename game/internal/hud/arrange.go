package hud

import "image"

// The measures of the screen, in the window's pixels.
const (
	gutter = 6
	pad    = 10 // inside a panel
	line   = 17 // of text
	row    = 15 // of a table
	title  = 24 // a panel's heading, with the padding above it

	// Narrower than these, the window drops the right column, and gives the
	// strips a further line.
	roomForColumns = 900
	roomForStrips  = 1100
	// roomForDetail is the least height at which telemetry shows it all.
	roomForDetail = 600
	// roomForTips is the least height of the events panel that shares with the tips.
	roomForTips = 290
	// leastChart is the least height that is worth giving to the minimap.
	leastChart = 128
)

const usualPanels = 10

// rectOf is where a panel is, or is empty.
func (s *Screen) rectOf(st *State, name string) image.Rectangle {
	var room [usualPanels]Panel
	for _, p := range s.arrange(st, room[:0]) {
		if p.Name == name {
			return p.Rect
		}
	}
	return image.Rectangle{}
}

// A space is the room that is left. Panels are cut from its sides, so that
// none can overlap another.
type space struct{ image.Rectangle }

func (s *space) top(h int) image.Rectangle {
	cut := s.Rectangle
	cut.Max.Y, s.Min.Y = s.Min.Y+h, s.Min.Y+h+gutter
	return cut
}

func (s *space) bottom(h int) image.Rectangle {
	cut := s.Rectangle
	cut.Min.Y, s.Max.Y = s.Max.Y-h, s.Max.Y-h-gutter
	return cut
}

func (s *space) left(w int) image.Rectangle {
	cut := s.Rectangle
	cut.Max.X, s.Min.X = s.Min.X+w, s.Min.X+w+gutter
	return cut
}

func (s *space) right(w int) image.Rectangle {
	cut := s.Rectangle
	cut.Min.X, s.Max.X = s.Max.X-w, s.Max.X-w-gutter
	return cut
}

// arrange places the panels. The map's place depends on the window, the settings
// and what is open, and never on a counter or on the length of a text.
func (s *Screen) arrange(st *State, all []Panel) []Panel {
	add := func(name string, r image.Rectangle) {
		all = append(all, Panel{Name: name, Rect: image.Rect(s.px(r.Min.X), s.px(r.Min.Y), s.px(r.Max.X), s.px(r.Max.Y))})
	}
	room := space{image.Rect(0, 0, s.width, s.height).Inset(gutter)}
	if s.Level() == Full {
		add("net", room.top(s.netLines()*line+8))
	}
	if s.InMenu() {
		add("menu", room.left(clamp(s.width/3, 330, 380)))
	}
	switch {
	case !st.inMatch() && s.InMenu():
		add("backdrop", room.Rectangle)
	case !st.inMatch():
		add("lobby", room.Rectangle)
	case s.InMenu():
		add("map", room.Rectangle)
	case s.Level() == None:
		add("map", image.Rect(0, 0, s.width, s.height))
	default:
		s.arrangeMatch(room, st, add)
	}
	return all
}

func (s *Screen) arrangeMatch(room space, st *State, add func(string, image.Rectangle)) {
	strip := room.bottom(46)
	left := space{room.left(clamp(s.width/5, 200, 300))}
	add("telemetry", left.top(s.telemetryHeight()))
	if steps := len(s.stepsAhead(st)); steps > 0 && left.Dy() >= roomForTips && s.width >= roomForStrips {
		add("tips", left.bottom(title+7+35*steps))
	}
	add("events", left.Rectangle)

	switch {
	case s.help:
		add("help", room.right(clamp(s.width/4, 250, 300)))
	case st.View.Outcome.Over:
		column := space{room.right(clamp(s.width/3, 250, 420))}
		if spare := column.Dy() - overHead - overRows(st.Settings)*overRow - gutter; spare >= leastChart {
			add("minimap", column.bottom(min(spare, column.Dx())))
		}
		add("over", column.Rectangle)
	case s.width >= roomForColumns:
		arrangeRight(space{room.right(clamp(s.width*19/100, 228, 300))}, st, add)
	}
	if st.Lesson != nil {
		add("tutorial", room.top(s.lessonHeight()))
	}
	if st.View.Skirmish.On && !s.help && !st.View.Outcome.Over {
		add("hill", room.top(hillHeight))
	}
	add("map", room.Rectangle)
	switch {
	case s.chatting:
		add("chat", strip)
	case st.Rematch.Offered:
		add("rematch", strip)
	default:
		add("orders", strip)
	}
}

// arrangeRight gives up the minimap first, and then the air panel.
func arrangeRight(column space, st *State, add func(string, image.Rectangle)) {
	roster := title + int(st.Settings.Seats)*row + rosterLamps
	air := title + clamp(int(st.Settings.Rules.DronesAloft), 1, 24)*row + 4
	if !st.seated() || roster+gutter+air > column.Dy() {
		air = -gutter
	}
	if spare := column.Dy() - roster - air - 2*gutter; spare >= leastChart {
		add("minimap", column.top(min(spare, column.Dx())))
	}
	if air < 0 {
		add("roster", column.Rectangle)
		return
	}
	// What is still spare opens up the roster's rows, and then goes to air.
	add("roster", column.top(min(column.Dy()-gutter-air, roster+int(st.Settings.Seats)*4)))
	add("air", column.Rectangle)
}

func (s *Screen) netLines() int {
	if s.width < roomForStrips {
		return 3
	}
	return 2
}

// chart is the square of the minimap panel that the map fills.
func (s *Screen) chart(panel image.Rectangle) image.Rectangle {
	side := min(panel.Dx(), panel.Dy()) - s.px(8)
	if side <= 0 {
		return image.Rectangle{}
	}
	corner := panel.Min.Add(panel.Size().Sub(image.Pt(side, side)).Div(2))
	return image.Rectangle{Min: corner, Max: corner.Add(image.Pt(side, side))}
}

func (w *writer) minimap() {
	w.panel.Marks = append(w.panel.Marks, Mark{Kind: MarkChart, Rect: w.chart(w.panel.Rect)})
}
