package xdisplay

import (
	"errors"
	"fmt"
	"image"
	"math"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// Desktop is a display with one program on it. It stands in for a window
// manager: the newest window goes to the top left corner and has the keyboard.
//
// It acts only within [Desktop.Advance], and knows no time but what that is given, so it
// works in virtual time too. Only [Connect] and [Desktop.Frame] wait for X.
// Its methods may be called from any goroutine, and its fields belong to the caller of Advance.
type Desktop struct {
	// Refresh is the period in which at most one frame is counted. It starts as a 60th of a second.
	Refresh time.Duration
	// Frozen says that the program is stopped, so input stays in the queue.
	Frozen bool

	*client

	mu  sync.Mutex
	now time.Duration

	sizes   map[xproto.Window]image.Point // of every child of the root
	windows []xproto.Window               // those shown, the newest last
	size    image.Point                   // what each is given, or zero to leave them their own
	shownAt time.Duration                 // of the newest
	// popups are the menus and the like that have been shown, and whether the pointer can enter each.
	popups map[xproto.Window]bool

	// paintID is in each event that tells of paint.
	paintID damage.Damage
	painted int
	drawn   moment // when the program was last seen to draw

	keymap  keymap
	inputs  []input
	given   int                // inputs that X has yet to confirm
	changes map[control]moment // the last press or release of each
	typedAt time.Duration
	nudged  moment // the last step of a motion
	// firstEvents has the extensions that inputs have needed.
	firstEvents map[string]byte
}

// A moment is a time, and how many frames had been seen by then.
type moment struct {
	at     time.Duration
	frames int
}

// Connect takes charge of a display that has no windows yet, and of the socket.
// Windows are given the size, unless it is zero.
func Connect(socket net.Conn, size image.Point) (*Desktop, error) {
	c, err := newClient(socket)
	if err != nil {
		return nil, err
	}
	d := &Desktop{
		Refresh: time.Second / 60, client: c, size: size, typedAt: -typeTime,
		sizes: map[xproto.Window]image.Point{}, changes: map[control]moment{},
		popups: map[xproto.Window]bool{}, firstEvents: map[string]byte{},
	}
	if err := d.setUp(); err != nil {
		d.Close()
		return nil, fmt.Errorf("cannot set up the display: %w", err)
	}
	return d, nil
}

func (d *Desktop) setUp() error {
	defer d.limitWait()()
	if err := errors.Join(d.checkFits(d.size), d.useExtension("XTEST"), d.useExtension("DAMAGE"), d.readKeymap()); err != nil {
		return err
	}
	if _, err := damage.QueryVersion(d.x, 1, 1).Reply(); err != nil {
		return err
	}
	id, err := damage.NewDamageId(d.x)
	if err != nil {
		return err
	}
	d.paintID = id
	root := d.screen.Root
	xtest.FakeInput(d.x, xproto.MotionNotify, 0, 0, root, 0, 0, 0)
	if err := damage.CreateChecked(d.x, id, xproto.Drawable(root), damage.ReportLevelRawRectangles).Check(); err != nil {
		return err
	}
	d.dropEvents() // X begins by calling the whole screen damaged
	return xproto.ChangeWindowAttributesChecked(d.x, root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check()
}

// Close ends the connection, without waiting for X. The display goes on.
func (d *Desktop) Close() { d.close() }

// Advance handles the events that have been read from X so far, and then gives the input that is due.
// It should be called whenever X has sent something, and every few milliseconds while input is waiting.
// No more is read from X while 5,000 events wait for it.
func (d *Desktop) Advance(now time.Duration) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now = now
	if err := d.handleEvents(); err != nil {
		return err
	}
	if d.Frozen { // it may have been stopped while it had X to itself
		d.sentAt = now
	}
	switch {
	case d.waiting() > 0 && d.socket.broken.Load():
		return errors.New("its display takes no input: it has closed the connection")
	case d.waiting() > 0 && d.unconfirmed && now-d.sentAt > answerLimit:
		return fmt.Errorf("its display takes no input: it has not answered for %v", answerLimit)
	case d.unconfirmed:
		return nil
	}
	err := d.giveInputs()
	d.flush(now)
	return err
}

// handleEvents passes over most errors, which only say that a window had closed before a request about it arrived.
func (d *Desktop) handleEvents() error {
	for {
		event, err := d.x.PollForEvent()
		if paint, ok := event.(damage.NotifyEvent); ok {
			d.countPaint(paint.Area)
		} else if event != nil {
			d.manage(event)
		}
		switch err.(type) {
		case confirmation:
			d.unconfirmed, d.given = false, 0
		case xproto.ValueError:
			return fmt.Errorf("its display has refused an input: %w", err)
		case nil:
			if event == nil {
				return nil
			}
		}
	}
}

// TakePaint handles some bytes from X at once, if they tell only of paint, as most do. Otherwise they are for the socket's reader.
func (d *Desktop) TakePaint(news []byte, now time.Duration) (ok bool) {
	const eventSize, idAt = 32, 8
	for event := range slices.Chunk(news, eventSize) {
		if len(event) < eventSize || event[0] < firstExtensionEvent || event[0] >= 128 || damage.Damage(xgb.Get32(event[idAt:])) != d.paintID {
			return false
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now = now
	for event := range slices.Chunk(news, eventSize) {
		d.countPaint(damage.NotifyEventNew(event).(damage.NotifyEvent).Area)
	}
	return true
}

func (d *Desktop) countPaint(area xproto.Rectangle) {
	d.painted += int(area.Width) * int(area.Height)
	if d.drawn.frames == 0 || d.now/d.Refresh != d.drawn.at/d.Refresh {
		d.drawn.frames++
	}
	d.drawn.at = d.now
}

// Painted is the area, in pixels, of all that has been drawn so far.
func (d *Desktop) Painted() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.painted
}

// Frames counts the periods of Refresh in which something was drawn, since a frame may be drawn in many pieces.
func (d *Desktop) Frames() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.drawn.frames
}

// Frame is a picture of the window, with whatever menus are open over it. It waits for X, so it is for real time only.
func (d *Desktop) Frame() (*image.RGBA, error) {
	size, err := d.Size()
	if err != nil {
		return nil, err
	}
	defer d.limitWait()()
	reply, err := xproto.GetImage(d.x, xproto.ImageFormatZPixmap, xproto.Drawable(d.screen.Root), 0, 0, uint16(size.X), uint16(size.Y), math.MaxUint32).Reply()
	if err != nil {
		return nil, fmt.Errorf("its display does not answer: %w", err)
	}
	return Picture(reply.Data, 4*size.X, size), nil
}

// Picture copies the top left corner of a screen. Its rows are stride bytes apart, and each pixel is blue, green, red and a spare byte.
func Picture(pix []byte, stride int, size image.Point) *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: size})
	for y := range size.Y {
		from, to := pix[y*stride:][:4*size.X], picture.Pix[y*picture.Stride:]
		for i := 0; i < len(from); i += 4 {
			to[i], to[i+1], to[i+2], to[i+3] = from[i+2], from[i+1], from[i], 0xff
		}
	}
	return picture
}
