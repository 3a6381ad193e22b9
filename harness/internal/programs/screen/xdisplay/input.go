package xdisplay

import (
	"errors"
	"fmt"
	"image"
	"maps"
	"slices"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// A button is one of the mouse's. To X, a notch of the wheel is a click of a button too.
type button byte

const (
	left button = iota + 1
	middle
	right
	wheelUp
	wheelDown
)

const devicesExtension = "XInputExtension"

// A keymap knows where each symbol is on the display's US keyboard.
type keymap struct {
	places map[Key]keyPlace
	// spare has the key codes that the keyboard does not use, the longest unused first.
	// They are lent to the symbols that it lacks.
	spare []xproto.Keycode
}

type keyPlace struct {
	code    xproto.Keycode
	shifted bool
}

func (d *Desktop) readKeymap() error {
	setup := xproto.Setup(d.x)
	reply, err := xproto.GetKeyboardMapping(d.x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	k := &d.keymap
	k.places = map[Key]keyPlace{}
	code := setup.MinKeycode
	for symbols := range slices.Chunk(reply.Keysyms, int(reply.KeysymsPerKeycode)) {
		if slices.Max(symbols) == 0 && code > setup.MinKeycode { // toolkits ignore the first code
			k.spare = append(k.spare, code)
		}
		for level, symbol := range symbols[:2] {
			if _, known := k.places[Key(symbol)]; !known && symbol != 0 {
				k.places[Key(symbol)] = keyPlace{code, level == 1}
			}
		}
		code++
	}
	return nil
}

// find says where a symbol is, and first puts it on a spare key if it is nowhere.
func (d *Desktop) find(key Key) (keyPlace, error) {
	k := &d.keymap
	if place, ok := k.places[key]; ok {
		return place, nil
	}
	if len(k.spare) == 0 {
		return keyPlace{}, fmt.Errorf("the display's keyboard has no spare key for the symbol %#x", key)
	}
	place := keyPlace{code: k.spare[0]}
	k.spare = append(k.spare[1:], place.code)
	maps.DeleteFunc(k.places, func(_ Key, at keyPlace) bool { return at == place })
	k.places[key] = place
	symbol := xproto.Keysym(key)
	d.send(func() { xproto.ChangeKeyboardMapping(d.x, 1, place.code, 2, []xproto.Keysym{symbol, symbol}) })
	if first := d.firstEvents[devicesExtension]; first != 0 {
		// Chromium reads the map again only when X turns to another keyboard. No program sees this key, which was not down, go up.
		const keyRelease, xvfbKeyboard = 2, 7
		d.send(func() { xtest.FakeInput(d.x, first+keyRelease, byte(place.code), 0, d.screen.Root, 0, 0, xvfbKeyboard) })
	}
	return place, nil
}

func (d *Desktop) fake(event, detail byte, at image.Point) {
	d.send(func() { xtest.FakeInput(d.x, event, detail, 0, d.screen.Root, int16(at.X), int16(at.Y), 0) })
}

func (d *Desktop) setKey(key Key, down bool) error {
	place, err := d.find(key)
	if err != nil {
		return err
	}
	event := byte(xproto.KeyRelease)
	if down {
		event = xproto.KeyPress
	}
	d.fake(event, byte(place.code), image.Point{})
	return nil
}

// setCharacter presses or releases the key that types r, with Shift if it needs that.
func (d *Desktop) setCharacter(r rune, down bool) error {
	key := keyOfRune(r)
	place, err := d.find(key)
	switch {
	case err != nil:
		return err
	case !place.shifted:
		return d.setKey(key, down)
	case down:
		return errors.Join(d.setKey(shift, true), d.setKey(key, true))
	}
	return errors.Join(d.setKey(key, false), d.setKey(shift, false))
}

func (d *Desktop) setButton(b button, down bool) {
	event := byte(xproto.ButtonRelease)
	if down {
		event = xproto.ButtonPress
	}
	d.setPopupsSolid(true)
	d.fake(event, byte(b), image.Point{})
}
