package render

import (
	"image"
	"image/color"

	"github.com/treadlab/treadlab/game/internal/hud"
	"github.com/treadlab/treadlab/game/internal/render/ground"
	"github.com/treadlab/treadlab/game/internal/render/paint"
	"github.com/treadlab/treadlab/game/internal/sim"
)

// A Figure is one thing that is drawn on the map or the minimap.
type Figure struct {
	// Kind is such as "tank", "recon" or "bubble".
	Kind   string
	Owner  sim.Seat
	Colour color.NRGBA // before any shading
	// At and Radius are in 64ths of a device pixel.
	At     image.Point
	Radius int
	Angle  sim.Angle
	// Amount is a squad's men, or a gauge's thousandths.
	Amount  int
	Minimap bool
}

// List runs Draw's own code for the map and the minimap with no pixels, and gives what it would draw.
func List(s *hud.Screen, l *hud.Layout, st *hud.State, figures []Figure) []Figure {
	_, _, scale := s.Size()
	blind := paint.On(new(image.RGBA), image.Rectangle{})
	for _, p := range l.Panels {
		sc := &scene{Canvas: blind, State: st, cam: l.Camera, scale: scale, tank: s.TankSize() * paint.Px, list: &figures}
		if p.Name == "map" {
			sc.world(s)
		}
		for _, m := range p.Marks {
			if m.Kind == hud.MarkChart {
				sc.minimap(m.Rect)
			}
		}
	}
	return figures
}

// GroundAt draws one pixel of the map's ground.
func GroundAt(cam hud.Camera, st *hud.State, at image.Point) color.RGBA {
	pixel := image.NewRGBA(image.Rectangle{at, at.Add(image.Pt(1, 1))})
	ground.Draw(paint.On(pixel, pixel.Rect), cam, st)
	return pixel.RGBAAt(at.X, at.Y)
}

// listed adds a figure to the list, and reports whether there is one. If so, its pixels are not wanted.
func (sc *scene) listed(f Figure) bool {
	if sc.list != nil {
		*sc.list = append(*sc.list, f)
	}
	return sc.list != nil
}

func figure(kind string, owner sim.Seat, colour color.NRGBA, p paint.Pose) Figure {
	return Figure{Kind: kind, Owner: owner, Colour: colour, At: p.At, Angle: sim.Angle(p.Angle)}
}

// ring lists one, and gives back its radius.
func (sc *scene) ring(kind string, at image.Point, radius int) int {
	sc.listed(Figure{Kind: kind, Owner: sim.NoSeat, At: at, Radius: radius})
	return radius
}

// touches is Touches, which a list must ask of the map's panel.
func (sc *scene) touches(at image.Point, radius int) bool {
	return sc.Touches(at, radius) || sc.list != nil && at.Div(paint.Px).In(sc.cam.Rect.Inset(-radius/paint.Px))
}
