package xdisplay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

// queueClose does as a window manager's close button: it asks the newest window
// to close or, if that takes no such message, cuts its program off the display.
func (d *Desktop) queueClose() {
	var names [2]xproto.InternAtomCookie
	var protocols, deleteWindow xproto.Atom
	var window xproto.Window
	var property xproto.GetPropertyCookie

	d.queue(func() bool { return d.isReady() && d.isAllSeen() }, func() error {
		window = d.newest()
		for i, name := range []string{"WM_PROTOCOLS", "WM_DELETE_WINDOW"} {
			d.send(func() { names[i] = xproto.InternAtom(d.x, false, uint16(len(name)), name) })
		}
		return nil
	})
	d.queue(d.isAnswered, func() error {
		first, err1 := names[0].Reply()
		second, err2 := names[1].Reply()
		if err := errors.Join(err1, err2); err != nil {
			return fmt.Errorf("its display cannot close a window: %w", err)
		}
		protocols, deleteWindow = first.Atom, second.Atom
		d.send(func() { property = xproto.GetProperty(d.x, false, window, protocols, xproto.AtomAtom, 0, 64) })
		return nil
	})
	d.queue(d.isAnswered, func() error {
		reply, _ := property.Reply()
		if reply != nil && lists(reply, xproto.AtomNone) { // Godot takes the name only if it exists, and then listens for what it got
			deleteWindow = xproto.AtomNone
		}
		switch {
		case reply == nil: // it has closed meanwhile
		case lists(reply, deleteWindow):
			message := xproto.ClientMessageEvent{Format: 32, Window: window, Type: protocols,
				Data: xproto.ClientMessageDataUnionData32New([]uint32{uint32(deleteWindow), xproto.TimeCurrentTime, 0, 0, 0})}
			d.send(func() { xproto.SendEvent(d.x, false, window, xproto.EventMaskNoEvent, string(message.Bytes())) })
		default:
			d.send(func() { xproto.KillClient(d.x, uint32(window)) })
		}
		return nil
	})
}

// isAllSeen reports whether the game has had time to see every key and button.
func (d *Desktop) isAllSeen() bool {
	for c := range d.changes { // Any order: all must be.
		if !d.isSeen(c) {
			return false
		}
	}
	return true
}

func lists(property *xproto.GetPropertyReply, atom xproto.Atom) bool {
	return property.Format == 32 && slices.ContainsFunc(slices.Collect(slices.Chunk(property.Value, 4)), func(b []byte) bool { return xproto.Atom(xgb.Get32(b)) == atom })
}
