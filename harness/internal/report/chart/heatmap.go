package chart

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A Heatmap shows where points fell, with y running down as on a screen.
type Heatmap struct {
	Heading
	Panels []Panel
	// Scale is that of these Panels, and of any others that they should be comparable with.
	Scale Scale
}

// A Scale is the area and the colours that some panels share.
type Scale struct {
	view view
	peak float64
}

// ScaleOf needs a point in each panel.
func ScaleOf(panels []Panel) Scale {
	s := Scale{view: viewOf(panels)}
	for _, p := range panels {
		s.peak = max(s.peak, slices.Max(s.view.density(p)))
	}
	return s
}

// A Panel is the points of one run.
type Panel struct {
	Caption string
	Cells   result.Cells
	Seeds   int
	// Map goes under the points, one pixel to a unit from 0, 0. It may be nil.
	Map image.Image
}

// A view is the cells that a Heatmap shows.
type view struct {
	scale       [2]int
	first, size [2]int64
	// crisp says that the cells are few and whole, like a board's, and so are not smoothed.
	crisp bool
}

const (
	// blurCells is the deviation of the smoothing, and blurReach where it is cut off.
	blurCells, blurReach = 1.3, 4
	mostCrispCells       = 48
	// Past mostStretch, x and y are taken to be of different units.
	mostStretch = 4.0
)

func viewOf(panels []Panel) view {
	var all result.Grid
	hasMap := false
	for _, p := range panels {
		if all.Merge(p.Cells); p.Map != nil {
			all.Add(0, 0)
			all.Add(float64(p.Map.Bounds().Dx()-1), float64(p.Map.Bounds().Dy()-1))
			hasMap = true
		}
	}
	cells := all.Cells()
	v := view{scale: cells.Scale}
	v.cover(cells)
	for axis := range v.scale {
		if !cells.Fractions[axis] || v.size[axis] == 1 {
			v.scale[axis] = max(v.scale[axis], 0)
		}
	}
	if v.cover(cells); v.aspect() != 0 {
		both := max(v.scale[0], v.scale[1])
		v.scale = [2]int{both, both}
		v.cover(cells)
	}
	v.crisp = cells.Fractions == [2]bool{} && max(v.size[0], v.size[1]) <= mostCrispCells
	if !v.crisp && !hasMap {
		for axis := range v.first {
			v.first[axis], v.size[axis] = v.first[axis]-blurReach, v.size[axis]+2*blurReach
		}
	}
	return v
}

func (v *view) cover(c result.Cells) {
	for axis := range v.scale {
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, cell := range c.Counts {
			at := cell[axis] >> (v.scale[axis] - c.Scale[axis])
			low, high = min(low, at), max(high, at)
		}
		v.first[axis], v.size[axis] = low, high-low+1
	}
}

func (v view) units(axis int, cells int64) float64 { return math.Ldexp(float64(cells), v.scale[axis]) }

// aspect is the width over the height, or 0 if they should not be drawn to one scale.
func (v view) aspect() float64 {
	if a := v.units(0, v.size[0]) / v.units(1, v.size[1]); a >= 1/mostStretch && a <= mostStretch {
		return a
	}
	return 0
}

// density gives the points per seed of each cell, row by row.
func (v view) density(p Panel) []float64 {
	field := make([]float64, v.size[0]*v.size[1])
	for _, cell := range p.Cells.Counts {
		x, y := cell[0]>>(v.scale[0]-p.Cells.Scale[0])-v.first[0], cell[1]>>(v.scale[1]-p.Cells.Scale[1])-v.first[1]
		field[y*v.size[0]+x] += float64(cell[2]) / float64(p.Seeds)
	}
	if v.crisp {
		return field
	}
	return v.blur(v.blur(field, 1, 0), 0, 1)
}

func (v view) blur(field []float64, dx, dy int64) []float64 {
	out := make([]float64, len(field))
	for step := int64(-blurReach); step <= blurReach; step++ {
		weight := math.Exp(-float64(step*step)/(2*blurCells*blurCells)) / (blurCells * math.Sqrt(2*math.Pi))
		for i, d := range field {
			if x, y := int64(i)%v.size[0]+step*dx, int64(i)/v.size[0]+step*dy; x >= 0 && x < v.size[0] && y >= 0 && y < v.size[1] {
				out[y*v.size[0]+x] += weight * d
			}
		}
	}
	return out
}

// sample reads a field at a place that is counted in cells from the view's corner.
func (v view) sample(field []float64, x, y float64) float64 {
	cell := func(x, y float64) float64 {
		return field[min(max(int64(y), 0), v.size[1]-1)*v.size[0]+min(max(int64(x), 0), v.size[0]-1)]
	}
	if v.crisp {
		return cell(x, y)
	}
	x0, y0 := math.Floor(x-0.5), math.Floor(y-0.5)
	fx, fy := x-0.5-x0, y-0.5-y0
	return (cell(x0, y0)*(1-fx)+cell(x0+1, y0)*fx)*(1-fy) + (cell(x0, y0+1)*(1-fx)+cell(x0+1, y0+1)*fx)*fy
}

var (
	void = color.RGBA{24, 28, 36, 255}
	ramp = []color.RGBA{{110, 30, 150, 255}, {190, 40, 120, 255}, {240, 90, 50, 255}, {255, 180, 30, 255}, {255, 255, 200, 255}}
)

func mix(a, b color.RGBA, share float64) color.RGBA {
	part := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*share + 0.5) }
	return color.RGBA{part(a.R, b.R), part(a.G, b.G), part(a.B, b.B), 255}
}

// heat colours the ground for a level from 0 to 1. Few levels keep the file small.
func heat(ground color.RGBA, level float64) color.RGBA {
	level = math.Round(level*48) / 48
	at := level * float64(len(ramp)-1)
	i := min(int(at), len(ramp)-2)
	return mix(ground, mix(ramp[i], ramp[i+1], at-float64(i)), min(level*2.5, 0.92))
}

// A Layout says what is where in a Heatmap's picture. The page cuts the panels out of that, and letters them itself.
type Layout struct {
	// Width and Height are those of each panel, in pixels.
	Width  float64       `json:"width"`
	Height float64       `json:"height"`
	Panels []PanelCorner `json:"panels"`
	// X and Y have their ticks At a share of the panel's side.
	X []Tick `json:"x"`
	Y []Tick `json:"y"`
	// Key says what the Colours mean, and Levels what they are worth along the way.
	Key     string   `json:"key"`
	Colours []string `json:"colours"`
	Levels  []Tick   `json:"levels"`
}

// A PanelCorner is the top left of a panel.
type PanelCorner struct {
	Caption string  `json:"caption"`
	Left    float64 `json:"left"`
	Top     float64 `json:"top"`
}

const panelSide, panelGutter, panelTop = 640.0, 84.0, headingHeight + 24

// Layout is that of the picture which Draw gives.
func (h Heatmap) Layout() Layout {
	v := h.Scale.view
	l := Layout{Width: panelSide, Height: panelSide, Key: fmt.Sprintf("points per seed in a cell of %.4g × %.4g", v.units(0, 1), v.units(1, 1))}
	if a := v.aspect(); a != 0 {
		l.Width, l.Height = math.Round(panelSide*min(a, 1)), math.Round(panelSide*min(1/a, 1))
	}
	if !v.crisp {
		l.Key += ", smoothed"
	}
	for i, p := range h.Panels {
		l.Panels = append(l.Panels, PanelCorner{p.Caption, panelGutter + float64(i)*(panelGutter+l.Width), panelTop})
	}
	l.X, l.Y = v.ticks(0, l.Width), v.ticks(1, l.Height)
	for i := range 17 {
		level := float64(i) / 16
		c := heat(void, level)
		if l.Colours = append(l.Colours, fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)); i%4 == 0 {
			l.Levels = append(l.Levels, Tick{fmt.Sprintf("%.3g", level*level*h.Scale.peak), level})
		}
	}
	return l
}

// Draw colours by the square root, so that a thin scatter shows beside a hot spot.
func (h Heatmap) Draw() image.Image {
	v, l := h.Scale.view, h.Layout()
	bottom := panelTop + l.Height
	c := newCanvas(max((panelGutter+l.Width)*float64(len(h.Panels)), panelGutter+panelSide)+2*margin, bottom+128, h.Heading)
	for i, p := range h.Panels {
		corner := l.Panels[i].Left
		c.text(c.fit(p.Caption, max(l.Width+panelGutter/2, panelSide/float64(len(h.Panels)))), corner, panelTop-16, left, ink)
		c.DrawImage(v.paint(p, v.density(p), h.Scale.peak, int(l.Width), int(l.Height)), int(corner), int(panelTop))
		for _, t := range l.X {
			x := corner + t.At*l.Width
			c.line(x, bottom, x, bottom+6, 1, muted)
			c.text(t.Label, x, bottom+20, centre, muted)
		}
		for _, t := range l.Y {
			y := panelTop + t.At*l.Height
			c.line(corner-6, y, corner, y, 1, muted)
			c.text(c.fit(t.Label, panelGutter-12), corner-10, y, right, muted)
		}
	}
	l.drawKey(c, axis{0, 1, panelGutter, panelGutter + panelSide}, bottom+48)
	return c.Image()
}

// ticks gives those along x or y, for a side of so many pixels.
func (v view) ticks(along int, pixels float64) []Tick {
	a, ticks := axis{v.units(along, v.first[along]), v.units(along, v.first[along]+v.size[along]), 0, 1}, []Tick{}
	if v.crisp { // a whole number stands in the middle of its cell
		a.low, a.high = a.low-0.5, a.high-0.5
	}
	for _, at := range a.ticks(max(int(pixels/100), 2)) {
		if !v.crisp || at == math.Trunc(at) {
			ticks = append(ticks, Tick{number(at), a.at(at)})
		}
	}
	return ticks
}

func (v view) paint(p Panel, field []float64, peak float64, width, height int) image.Image {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for py := range height {
		for px := range width {
			x, y := (float64(px)+0.5)/float64(width)*float64(v.size[0]), (float64(py)+0.5)/float64(height)*float64(v.size[1])
			ground := void
			unit := image.Pt(int(math.Floor(math.Ldexp(x+float64(v.first[0]), v.scale[0]))), int(math.Floor(math.Ldexp(y+float64(v.first[1]), v.scale[1]))))
			if p.Map != nil && unit.In(p.Map.Bounds()) {
				ground = color.RGBAModel.Convert(p.Map.At(unit.X, unit.Y)).(color.RGBA)
			}
			img.SetRGBA(px, py, heat(ground, math.Sqrt(v.sample(field, x, y)/peak)))
		}
	}
	return img
}

func (l Layout) drawKey(c canvas, levels axis, y float64) {
	for x := levels.first; x < levels.last; x++ {
		c.SetColor(heat(void, (x-levels.first)/(levels.last-levels.first)))
		for dy := range 14 {
			c.SetPixel(int(x), int(y)+dy)
		}
	}
	for _, t := range l.Levels {
		c.text(t.Label, levels.at(t.At), y+30, anchor(t.At), muted)
	}
	c.text(l.Key, levels.at(0.5), y+56, centre, muted)
}
