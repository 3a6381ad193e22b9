package hud

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/treadlab/treadlab/game/internal/hud/typeface"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A Layout is every panel on screen, with all its text and marks in place.
// Everything in it is in device pixels.
type Layout struct {
	Bounds image.Rectangle
	Panels []Panel
	Camera Camera // of the panel named map
}

// A Panel is a part of the screen. Its marks are drawn first, in order.
type Panel struct {
	Name   string
	Rect   image.Rectangle
	Marks  []Mark
	Labels []Label
}

// A Label is a piece of text.
type Label struct {
	Text   string
	Face   *typeface.Face
	Pen    image.Point // where its baseline starts
	Colour color.NRGBA
	Line   int  // labels with the same number read as one line
	Shadow bool // it lies on a picture, and needs a dark edge
}

// MarkKind says what a mark is a picture of.
type MarkKind uint8

// The marks.
const (
	MarkBox     MarkKind = iota // a rectangle, with its corners rounded by Radius
	MarkBadge                   // a seat's livery
	MarkDrone                   // the symbol of Drone
	MarkChart                   // the minimap
	MarkDiorama                 // the lobby's picture
	MarkPointer                 // an arrow along Heading, to something that is out of the picture
	MarkRing                    // round a place on the map
)

// A Mark is whatever a panel shows that is not text.
type Mark struct {
	Kind MarkKind
	Rect image.Rectangle
	Livery
	Radius  int
	Drone   sim.DroneKind
	Heading sim.Angle
}

// contents has what fills each panel.
var contents = map[string]func(*writer){
	"net": (*writer).net, "telemetry": (*writer).telemetry, "events": (*writer).events,
	"map": (*writer).mapLabels, "minimap": (*writer).minimap, "roster": (*writer).roster,
	"air": (*writer).air, "orders": (*writer).orders, "chat": (*writer).chat,
	"help": (*writer).help, "over": (*writer).over, "lobby": (*writer).lobby, "tips": (*writer).tips,
	"menu": (*writer).menuPanel, "backdrop": (*writer).backdrop, "rematch": (*writer).rematch, "tutorial": (*writer).lesson,
	"hill": (*writer).hill,
}

// Layout lays the state out. It changes neither the screen nor the state.
func (s *Screen) Layout(st *State) *Layout {
	l := &Layout{Bounds: image.Rect(0, 0, s.px(s.width), s.px(s.height)), Panels: s.arrange(st, make([]Panel, 0, usualPanels))}
	if st.inMatch() {
		l.Camera = s.camera(st)
	}
	for i := range l.Panels {
		contents[l.Panels[i].Name](s.writerFor(&l.Panels[i], st))
	}
	return l
}

// Text is what the panel says, line by line.
func (p Panel) Text() string {
	var b strings.Builder
	for i, label := range p.Labels {
		switch {
		case i == 0:
		case label.Line == p.Labels[i-1].Line:
			b.WriteByte(' ')
		default:
			b.WriteByte('\n')
		}
		b.WriteString(label.Text)
	}
	return b.String()
}

// Faults lists the panels that overlap or leave the window, and the text that
// is cut off or runs into other text.
func (l *Layout) Faults() (faults []string) {
	for i, p := range l.Panels {
		if p.Rect.Empty() || !p.Rect.In(l.Bounds) {
			faults = append(faults, fmt.Sprintf("panel %s at %v is not inside the window, %v", p.Name, p.Rect, l.Bounds))
		}
		for _, q := range l.Panels[:i] {
			if p.Rect.Overlaps(q.Rect) {
				faults = append(faults, fmt.Sprintf("panels %s and %s overlap at %v", q.Name, p.Name, p.Rect.Intersect(q.Rect)))
			}
		}
		faults = append(faults, p.faults()...)
	}
	return faults
}

func (p Panel) faults() (faults []string) {
	inks := make([]image.Rectangle, len(p.Labels))
	for i, label := range p.Labels {
		inks[i] = label.Ink()
		if !inks[i].In(p.Rect) {
			faults = append(faults, fmt.Sprintf("text %q is cut off in panel %s", label.Text, p.Name))
		}
		// Only the band of the capitals counts here: a tail may reach down
		// between the accents of the next line.
		inks[i] = inks[i].Intersect(image.Rect(inks[i].Min.X, label.Pen.Y-label.Face.CapHeight(), inks[i].Max.X-1, label.Pen.Y))
		for j, other := range inks[:i] {
			if inks[i].Overlaps(other) {
				faults = append(faults, fmt.Sprintf("text %q runs into %q in panel %s", label.Text, p.Labels[j].Text, p.Name))
			}
		}
	}
	return faults
}

// Ink is the box around its letters.
func (l Label) Ink() image.Rectangle { return l.Face.Ink(l.Text).Add(l.Pen) }
