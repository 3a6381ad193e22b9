package xdisplay

import (
	"image"
	"maps"
	"slices"

	"github.com/jezek/xgb/shape"
	"github.com/jezek/xgb/xproto"
)

// queueMotion moves the mouse by a step for each frame. Many games capture the pointer by putting it back in
// the middle of the window, Chromium only when it is within 15% of an edge. A longer step would end at that edge.
func (d *Desktop) queueMotion(by image.Point) {
	if n := len(d.inputs); n > 0 && d.inputs[n-1].rest != nil {
		*d.inputs[n-1].rest = d.inputs[n-1].rest.Add(by)
		return
	}
	d.queueExtension("SHAPE")
	const relative = 1
	d.inputs = append(d.inputs, input{rest: &by, due: func() bool {
		return d.mayMove() && d.now-d.nudged.at >= stepTime && (d.isIdle() || d.drawn.frames > d.nudged.frames)
	}, give: func() error {
		most := d.sizes[d.newest()].Div(8)
		step := by.Div(max(stepsOver(by.X, most.X), stepsOver(by.Y, most.Y)))
		by, d.nudged = by.Sub(step), moment{d.now, d.drawn.frames}
		d.setPopupsSolid(false)
		d.fake(xproto.MotionNotify, relative, step)
		return nil
	}})
}

// stepsOver is how many steps of that length a distance takes, and one at least.
func stepsOver(distance, step int) int { return max(distance-1, -distance-1, 0)/max(step, 1) + 1 }

// setPopupsSolid says whether the pointer can enter menus and the like, which it cannot from a motion until a click or a move.
// Chromium miscounts a step across the edge of its own notice, which it shows when a page locks the pointer.
func (d *Desktop) setPopupsSolid(solid bool) {
	for _, w := range slices.Sorted(maps.Keys(d.popups)) {
		switch was := d.popups[w]; {
		case solid && !was:
			d.send(func() { shape.Mask(d.x, shape.SoSet, shape.SkInput, w, 0, 0, xproto.PixmapNone) })
		case was && !solid:
			d.send(func() { shape.Rectangles(d.x, shape.SoSet, shape.SkInput, xproto.ClipOrderingUnsorted, w, 0, 0, nil) })
		}
		d.popups[w] = solid
	}
}
