package xdisplay

import (
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// A Button is one of the mouse's. To X, a notch of the wheel is a click of a button too.
type Button byte

// The buttons.
const (
	Left Button = iota + 1
	Middle
	Right
	WheelUp
	WheelDown
)

// keyboard knows where each symbol is on the display's US keyboard.
type keyboard struct {
	sync.Mutex
	places map[Key]keyPlace
	// spare has the key codes that the keyboard does not use, the longest unused first.
	// They are lent to the symbols that it lacks.
	spare []xproto.Keycode
}

type keyPlace struct {
	code    xproto.Keycode
	shifted bool
}

func (d *Desktop) readKeyboard() error {
	setup := xproto.Setup(d.x)
	reply, err := xproto.GetKeyboardMapping(d.x, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return err
	}
	k := &d.keyboard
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
	k := &d.keyboard
	k.Lock()
	defer k.Unlock()
	if place, ok := k.places[key]; ok {
		return place, nil
	}
	if len(k.spare) == 0 {
		return keyPlace{}, fmt.Errorf("the display's keyboard has no spare key for the symbol %#x", key)
	}
	place := keyPlace{code: k.spare[0]}
	k.spare = append(k.spare[1:], place.code)
	for other, at := range k.places {
		if at == place {
			delete(k.places, other)
		}
	}
	k.places[key] = place
	symbol := xproto.Keysym(key)
	return place, xproto.ChangeKeyboardMappingChecked(d.x, 1, place.code, 2, []xproto.Keysym{symbol, symbol}).Check()
}

func (d *Desktop) fake(event, detail byte, at image.Point) error {
	defer d.limitWait()()
	if err := xtest.FakeInputChecked(d.x, event, detail, 0, d.screen.Root, int16(at.X), int16(at.Y), 0).Check(); err != nil {
		return fmt.Errorf("its display takes no input: %w", err)
	}
	return nil
}

// SetKey presses or releases a key.
func (d *Desktop) SetKey(key Key, down bool) error {
	place, err := d.find(key)
	if err != nil {
		return err
	}
	event := byte(xproto.KeyRelease)
	if down {
		event = xproto.KeyPress
	}
	return d.fake(event, byte(place.code), image.Point{})
}

// SetCharacter presses or releases the key that types r, with Shift if it needs that.
func (d *Desktop) SetCharacter(r rune, down bool) error {
	key := keyOfRune(r)
	place, err := d.find(key)
	switch {
	case err != nil:
		return err
	case !place.shifted:
		return d.SetKey(key, down)
	case down:
		return errors.Join(d.SetKey(shift, true), d.SetKey(key, true))
	}
	return errors.Join(d.SetKey(key, false), d.SetKey(shift, false))
}

// SetButton presses or releases a button of the mouse.
func (d *Desktop) SetButton(button Button, down bool) error {
	event := byte(xproto.ButtonRelease)
	if down {
		event = xproto.ButtonPress
	}
	return d.fake(event, byte(button), image.Point{})
}

// Move puts the mouse at a point of the window.
func (d *Desktop) Move(to image.Point) error { return d.fake(xproto.MotionNotify, 0, to) }
