package xdisplay

import (
	"errors"
	"fmt"
	"image"
	"math"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// Desktop is a display with one program on it. It stands in for a window
// manager: the newest window goes to the top left corner and has the keyboard.
// Its methods may be called from any goroutine.
type Desktop struct {
	*client
	keyboard keyboard
	paints   atomic.Uint64

	mu      sync.Mutex
	windows []xproto.Window // those shown, the newest last
	size    image.Point     // what each is given, or zero to leave them their own
	shownAt time.Time       // of the newest
}

// Connect takes charge of a display that has no windows yet, and of the socket.
func Connect(socket net.Conn) (*Desktop, error) {
	c, err := newClient(socket)
	if err != nil {
		return nil, err
	}
	d := &Desktop{client: c}
	if err := d.setUp(); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot set up the display: %w", err)
	}
	go d.manage()
	return d, nil
}

func (d *Desktop) setUp() error {
	defer d.limitWait()()
	if err := errors.Join(d.useExtension("XTEST"), d.useExtension("DAMAGE"), d.readKeyboard()); err != nil {
		return err
	}
	if _, err := damage.QueryVersion(d.x, 1, 1).Reply(); err != nil {
		return err
	}
	id, err := damage.NewDamageId(d.x)
	if err != nil {
		return err
	}
	root := d.screen.Root
	return errors.Join(
		damage.CreateChecked(d.x, id, xproto.Drawable(root), damage.ReportLevelRawRectangles).Check(),
		xproto.ChangeWindowAttributesChecked(d.x, root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check(),
		d.Move(image.Point{}),
	)
}

// Close ends the connection. The display goes on.
func (d *Desktop) Close() { d.close() }

// manage follows the windows until the connection ends. It passes over errors,
// which only say that a window had closed before a request about it arrived.
func (d *Desktop) manage() {
	for {
		event, err := d.x.WaitForEvent()
		switch e := event.(type) {
		case nil:
			if err == nil {
				return
			}
		case extensionEvent:
			d.paints.Add(1)
		case xproto.MapNotifyEvent:
			if !e.OverrideRedirect { // as menus and tooltips are
				d.setShown(e.Window, true)
			}
		case xproto.UnmapNotifyEvent:
			d.setShown(e.Window, false)
		case xproto.ConfigureNotifyEvent:
			if !e.OverrideRedirect && (e.X != 0 || e.Y != 0) {
				d.place(e.Window, image.Point{})
			}
			d.holdSize(e.Window, image.Pt(int(e.Width), int(e.Height)))
		}
	}
}

func (d *Desktop) setShown(window xproto.Window, shown bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.windows = slices.DeleteFunc(d.windows, func(w xproto.Window) bool { return w == window })
	if shown {
		d.windows, d.shownAt = append(d.windows, window), time.Now()
		d.place(window, d.size)
	}
	if len(d.windows) > 0 {
		xproto.SetInputFocus(d.x, xproto.InputFocusPointerRoot, d.windows[len(d.windows)-1], xproto.TimeCurrentTime)
	}
}

// holdSize undoes a new window's own change of size. Ebitengine sets its size again just after it has shown the window.
func (d *Desktop) holdSize(window xproto.Window, size image.Point) {
	const settling = 2 * time.Second
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.size != (image.Point{}) && size != d.size && slices.Contains(d.windows, window) && time.Since(d.shownAt) < settling {
		d.place(window, d.size)
	}
}

// place moves a window to the corner, and gives it a size unless that is zero.
func (d *Desktop) place(window xproto.Window, size image.Point) {
	mask, values := uint16(xproto.ConfigWindowX|xproto.ConfigWindowY), []uint32{0, 0}
	if size != (image.Point{}) {
		mask |= xproto.ConfigWindowWidth | xproto.ConfigWindowHeight
		values = append(values, uint32(size.X), uint32(size.Y))
	}
	xproto.ConfigureWindow(d.x, window, mask|xproto.ConfigWindowBorderWidth, append(values, 0))
}

func (d *Desktop) window() (xproto.Window, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.windows) == 0 {
		return 0, false
	}
	return d.windows[len(d.windows)-1], true
}

// HasWindow reports whether the program shows a window.
func (d *Desktop) HasWindow() bool {
	_, ok := d.window()
	return ok
}

// Paints is a count that grows whenever anything is drawn.
func (d *Desktop) Paints() uint64 { return d.paints.Load() }

// Resize gives a size to the window, and to any that the program opens later.
func (d *Desktop) Resize(size image.Point) error {
	if err := d.checkFits(size); err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.size = size; len(d.windows) > 0 {
		d.place(d.windows[len(d.windows)-1], size)
	}
	return nil
}

func (d *Desktop) checkFits(size image.Point) error {
	if width, height := int(d.screen.WidthInPixels), int(d.screen.HeightInPixels); size.X > width || size.Y > height {
		return fmt.Errorf("a window of %d x %d does not fit on its screen of %d x %d: start the peer with a size that large, and its screen will be too",
			size.X, size.Y, width, height)
	}
	return nil
}

// Size is the window's.
func (d *Desktop) Size() (image.Point, error) {
	defer d.limitWait()()
	window, ok := d.window()
	if !ok {
		return image.Point{}, rig.ErrNoWindow
	}
	g, err := xproto.GetGeometry(d.x, xproto.Drawable(window)).Reply()
	if errors.As(err, new(xproto.DrawableError)) {
		return image.Point{}, rig.ErrNoWindow
	} else if err != nil {
		return image.Point{}, fmt.Errorf("its display does not answer: %w", err)
	}
	size := image.Pt(int(g.Width), int(g.Height))
	return size, d.checkFits(size)
}

// Frame is a picture of the window, with whatever menus are open over it.
func (d *Desktop) Frame() (*image.RGBA, error) {
	defer d.limitWait()()
	size, err := d.Size()
	if err != nil {
		return nil, err
	}
	reply, err := xproto.GetImage(d.x, xproto.ImageFormatZPixmap, xproto.Drawable(d.screen.Root), 0, 0, uint16(size.X), uint16(size.Y), math.MaxUint32).Reply()
	if err != nil {
		return nil, fmt.Errorf("its display does not answer: %w", err)
	}
	pix := reply.Data // blue, green, red and a spare byte
	for i := 0; i+3 < len(pix); i += 4 {
		pix[i], pix[i+2], pix[i+3] = pix[i+2], pix[i], 0xff
	}
	return &image.RGBA{Pix: pix, Stride: 4 * size.X, Rect: image.Rectangle{Max: size}}, nil
}
