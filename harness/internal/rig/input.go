package rig

import (
	"cmp"
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A Key is a key or a mouse button, by its name.
type Key string

// An InputKind says which fields of an Input count.
type InputKind uint8

// The kinds of input.
const (
	Press   InputKind = iota // Key
	Release                  // Key
	Type                     // Text
	Move                     // X and Y
	Wheel                    // Steps
	Resize                   // Window
	MoveBy                   // X and Y, which are whole
	Close                    // the window's close button
)

// An Input is one thing that a person does.
type Input struct {
	Kind   InputKind
	Key    Key
	Text   string
	X, Y   float64 // in the window's pixels, before its scale
	Steps  int
	Window Window
}

// Stroke is a key going down and up.
func Stroke(key Key) []Input { return []Input{{Kind: Press, Key: key}, {Kind: Release, Key: key}} }

// Controls gives those of the peer's process, if it runs and has any.
func (p *Peer) Controls() (Controls, error) {
	process, err := p.Process()
	if err == nil && process.Controls != nil {
		return process.Controls, nil
	}
	return nil, cmp.Or(err, fmt.Errorf("%s has no screen, so it takes no keys or mouse", p))
}

// Give hands inputs to the process as its window would. They go on the timeline
// as one mark, unless the text for that is empty.
func (p *Peer) Give(text string, inputs ...Input) error {
	if text != "" && !p.Down() {
		p.Remember(text)
		p.Mark(result.InputMark, text)
	}
	for i, in := range inputs {
		if i > 0 && p.left { // the first have made it quit
			break
		}
		controls, err := p.Controls()
		if err == nil {
			err = controls.Input(in)
		}
		if err != nil {
			return err
		}
		if in.Kind == Move {
			p.Pointed(in.X, in.Y)
		}
	}
	return nil
}

// A Motion is what is done with a key, by the name of its call.
type Motion string

// The motions.
const (
	Tap   Motion = "key"
	Hold  Motion = "press"
	LetGo Motion = "release"
)

// A Keystroke works a key, which goes by any of its names.
type Keystroke struct {
	Peer   *Peer
	Motion Motion
	Key    string
}

func (a Keystroke) Call() Call { return Call{a.Peer, string(a.Motion), []any{a.Key}} }

func (a Keystroke) Apply(*Lab) error {
	key, err := a.Peer.parseKey(a.Key)
	if err != nil {
		return err
	}
	stroke := Stroke(key)
	return a.Peer.Give(string(a.Motion)+" "+string(key), map[Motion][]Input{Tap: stroke, Hold: stroke[:1], LetGo: stroke[1:]}[a.Motion]...)
}

func (p *Peer) parseKey(name string) (Key, error) {
	controls, err := p.Controls()
	if err != nil {
		return "", err
	}
	return controls.ParseKey(name)
}

// A Click moves the cursor, and taps a button.
type Click struct {
	Peer   *Peer
	X, Y   float64
	Button Key
}

func (a Click) Call() Call { return Call{a.Peer, "click", []any{a.X, a.Y, string(a.Button)}} }

func (a Click) Apply(*Lab) error {
	if _, err := a.Peer.parseKey(string(a.Button)); err != nil {
		return err
	}
	return a.Peer.Give(fmt.Sprintf("%s click at %v, %v px", a.Button, a.X, a.Y), append([]Input{{Kind: Move, X: a.X, Y: a.Y}}, Stroke(a.Button)...)...)
}

// A Scroll turns the wheel.
type Scroll struct {
	Peer  *Peer
	Steps int
}

func (a Scroll) Call() Call { return Call{a.Peer, "wheel", []any{a.Steps}} }

func (a Scroll) Apply(*Lab) error {
	return a.Peer.Give(fmt.Sprint("wheel ", a.Steps), Input{Kind: Wheel, Steps: a.Steps})
}

// Typing types a text.
type Typing struct {
	Peer *Peer
	Text string
}

func (a Typing) Call() Call { return Call{a.Peer, "type", []any{a.Text}} }

func (a Typing) Apply(*Lab) error {
	return a.Peer.Give("type "+a.Text, Input{Kind: Type, Text: a.Text})
}

// Pointing moves the cursor to a place.
type Pointing struct {
	Peer *Peer
	X, Y float64
}

func (a Pointing) Call() Call { return Call{a.Peer, "mouse", []any{a.X, a.Y}} }

func (a Pointing) Apply(*Lab) error {
	a.Peer.Remember(fmt.Sprintf("mouse to %v, %v px", a.X, a.Y))
	return a.Peer.Give("", Input{Kind: Move, X: a.X, Y: a.Y})
}

// A Nudge moves the mouse by a distance, wherever the cursor is.
type Nudge struct {
	Peer *Peer
	X, Y int
}

func (a Nudge) Call() Call { return Call{a.Peer, "mouse_by", []any{a.X, a.Y}} }

func (a Nudge) Apply(*Lab) error {
	a.Peer.Remember(fmt.Sprintf("mouse by %d, %d px", a.X, a.Y))
	return a.Peer.Give("", Input{Kind: MoveBy, X: float64(a.X), Y: float64(a.Y)})
}
