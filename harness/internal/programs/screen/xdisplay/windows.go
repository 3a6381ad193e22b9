package xdisplay

import (
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// manage follows the windows.
func (d *Desktop) manage(event xgb.Event) {
	switch e := event.(type) {
	case xproto.CreateNotifyEvent:
		d.sizes[e.Window] = image.Pt(int(e.Width), int(e.Height))
	case xproto.DestroyNotifyEvent:
		delete(d.sizes, e.Window)
		delete(d.popups, e.Window)
	case xproto.ReparentNotifyEvent:
		delete(d.sizes, e.Window)
		if e.Parent == d.screen.Root && !e.OverrideRedirect { // a move makes X tell its size
			d.send(func() { xproto.ConfigureWindow(d.x, e.Window, xproto.ConfigWindowX, []uint32{uint32(e.X ^ 1)}) })
		}
	case xproto.MapNotifyEvent:
		if !e.OverrideRedirect { // as menus and tooltips are
			d.setShown(e.Window, true)
		} else if _, known := d.popups[e.Window]; !known {
			d.popups[e.Window] = true
		}
	case xproto.UnmapNotifyEvent:
		d.setShown(e.Window, false)
	case xproto.ConfigureNotifyEvent:
		d.sizes[e.Window] = image.Pt(int(e.Width), int(e.Height))
		if !e.OverrideRedirect && (e.X != 0 || e.Y != 0) {
			d.place(e.Window, image.Point{})
		}
		d.holdSize(e.Window)
	}
}

func (d *Desktop) setShown(window xproto.Window, shown bool) {
	d.windows = slices.DeleteFunc(d.windows, func(w xproto.Window) bool { return w == window })
	if shown {
		d.windows, d.shownAt = append(d.windows, window), d.now
		d.place(window, d.size)
	}
	if newest := d.newest(); newest != xproto.WindowNone {
		d.send(func() { xproto.SetInputFocus(d.x, xproto.InputFocusPointerRoot, newest, xproto.TimeCurrentTime) })
	}
}

// holdSize undoes a new window's own change of size. Ebitengine sets its size again just after it has shown the window.
func (d *Desktop) holdSize(window xproto.Window) {
	const settling = 2 * time.Second
	if d.size != (image.Point{}) && d.sizes[window] != d.size && slices.Contains(d.windows, window) && d.now-d.shownAt < settling {
		d.place(window, d.size)
	}
}

// place moves a window to the corner, and gives it a size unless that is zero.
func (d *Desktop) place(window xproto.Window, size image.Point) {
	mask, values := uint16(xproto.ConfigWindowX|xproto.ConfigWindowY), []uint32{0, 0}
	if size != (image.Point{}) {
		mask |= xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
		values = append(values, uint32(size.X), uint32(size.Y))
		d.sizes[window] = size // at once, so that nobody takes the size that it opened with for its own
	}
	d.send(func() { xproto.ConfigureWindow(d.x, window, mask|xproto.ConfigWindowBorderWidth, append(values, 0)) })
}

func (d *Desktop) newest() xproto.Window {
	if len(d.windows) == 0 {
		return xproto.WindowNone
	}
	return d.windows[len(d.windows)-1]
}

// resize gives a size to the window, and to any that the program opens later.
func (d *Desktop) resize(size image.Point) {
	if d.size = size; len(d.windows) > 0 {
		d.place(d.newest(), size)
	}
}

func (d *Desktop) checkFits(size image.Point) error {
	if width, height := int(d.screen.WidthInPixels), int(d.screen.HeightInPixels); size.X > width || size.Y > height {
		return fmt.Errorf("a window of %d x %d does not fit on its screen of %d x %d: start the peer with a size that large, and its screen will be too",
			size.X, size.Y, width, height)
	}
	return nil
}

// Size is the window's, as of the last [Desktop.Advance]. Without a window the error is [rig.ErrNoWindow].
func (d *Desktop) Size() (image.Point, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	size, ok := d.sizes[d.newest()]
	if !ok {
		return size, rig.ErrNoWindow
	}
	return size, d.checkFits(size)
}
