//go:build !nowindow

package window

import (
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/hud"
)

// A batch is what ebiten says of one frame. It keeps the order of the text,
// but not of the keys.
type batch struct {
	now  time.Time
	keys []keyState
	text []rune
}

type keyState struct {
	name           hud.Key
	prints         string // what it types in this layout, if anything
	struck, lifted bool   // at some time in the frame
	down           bool   // at its end
}

// How Backspace repeats.
const (
	repeatDelay = 400 * time.Millisecond
	repeatEvery = 35 * time.Millisecond
)

// A keyboard turns batches into inputs, in the order that a person most likely
// made them.
type keyboard struct {
	send     func(hud.Input)
	held     []hud.Key
	repeatAt time.Time
	layout   layout
	// inLine is whether the last Enter opened a line of text. An Enter in the
	// same frame as some text came after it if so, and before it if not.
	inLine bool
	// relays says that the app is a Relay, whose lines no Enter opens.
	relays bool
}

func isModifier(name hud.Key) bool {
	return slices.ContainsFunc([]string{"shift", "control", "alt", "meta"}, func(kind string) bool { return strings.HasPrefix(string(name), kind) })
}

func (k *keyboard) report(b batch) {
	var first, last, rest []keyState
	for _, key := range b.keys {
		switch {
		case !key.struck:
		case key.name == "enter" && !k.inLine && !k.relays, isModifier(key.name):
			first = append(first, key)
		case key.name == "enter" || key.name == "escape":
			last = append(last, key)
		default:
			rest = append(rest, key)
		}
	}
	for _, key := range first {
		k.press(key.name, b.now)
	}
	for _, key := range append(k.write(b, rest), last...) {
		k.press(key.name, b.now)
	}
	for _, name := range slices.Clone(k.held) {
		if !slices.ContainsFunc(b.keys, func(key keyState) bool { return key.name == name && key.down }) {
			k.release(name)
		}
	}
	if slices.Contains(k.held, "backspace") && !b.now.Before(k.repeatAt) {
		k.press("backspace", b.now)
		k.repeatAt = b.now.Add(repeatEvery)
	}
}

// write sends the text, each letter after the press of its key. The text is
// also the only sign of two taps on one key. It returns the keys that typed
// nothing.
func (k *keyboard) write(b batch, struck []keyState) []keyState {
	silent := slices.Clone(struck)
	for _, r := range b.text {
		typedIt := func(key keyState) bool { return strings.EqualFold(key.prints, string(r)) }
		if i := slices.IndexFunc(struck, typedIt); i >= 0 && (struck[i].lifted || slices.ContainsFunc(silent, typedIt)) {
			k.press(struck[i].name, b.now)
			silent = slices.DeleteFunc(silent, typedIt)
		}
		k.send(hud.Input{Kind: hud.Typed, Text: string(r)})
	}
	return silent
}

func (k *keyboard) press(name hud.Key, now time.Time) {
	k.release(name)
	k.held = append(k.held, name)
	k.send(hud.Input{Kind: hud.Press, Key: name})
	switch name {
	case "enter":
		k.inLine = !k.inLine
	case "escape":
		k.inLine = false
	case "backspace":
		k.repeatAt = now.Add(repeatDelay)
	}
}

func (k *keyboard) release(name hud.Key) {
	if i := slices.Index(k.held, name); i >= 0 {
		k.held = slices.Delete(k.held, i, i+1)
		k.send(hud.Input{Kind: hud.Release, Key: name})
	}
}
