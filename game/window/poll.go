//go:build !nowindow

package window

import (
	"strings"
	"sync"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/treadlab/treadlab/game/internal/hud"
)

// renamed has the keys that ebiten has another name for.
var renamed = map[string]string{
	"bracketleft": "[", "bracketright": "]", "minus": "-", "equal": "=", "comma": ",",
	"period": ".", "slash": "/", "semicolon": ";", "quote": "'", "backslash": `\`,
}

// keyNames gives each key's name by its code, or nothing. The keypad's digits
// and Enter count as the main ones.
var keyNames = sync.OnceValue(func() (names [ebiten.KeyMax + 1]hud.Key) {
	for code := range names {
		name := strings.ToLower(ebiten.Key(code).String())
		name = strings.TrimPrefix(strings.TrimPrefix(name, "digit"), "numpad")
		if short, ok := renamed[name]; ok {
			name = short
		}
		names[code], _ = hud.ParseKey(name) // a key with no name is not reported
	}
	return names
})

// unlocked has what the keypad's digits are while NumLock is off. The others are nothing.
var unlocked = map[ebiten.Key]hud.Key{
	ebiten.KeyNumpad8: "arrowup", ebiten.KeyNumpad2: "arrowdown", ebiten.KeyNumpad4: "arrowleft", ebiten.KeyNumpad6: "arrowright",
	ebiten.KeyNumpad7: "home", ebiten.KeyNumpad1: "end",
}

// nameOf gives a key's name, or nothing.
func nameOf(code ebiten.Key, numLock bool) hud.Key {
	if !numLock && code >= ebiten.KeyNumpad0 && code <= ebiten.KeyNumpad9 {
		return unlocked[code]
	}
	return keyNames()[code]
}

// relayedName gives a key's name for a Relay. The keypad's keys are its own.
func relayedName(code ebiten.Key) hud.Key {
	switch name := strings.ToLower(code.String()); {
	case code == ebiten.KeyAlt || code == ebiten.KeyControl || code == ebiten.KeyShift || code == ebiten.KeyMeta: // each stands for either of a pair
		return ""
	case keyNames()[code] == "" || strings.HasPrefix(name, "numpad"):
		return hud.Key(name)
	}
	return keyNames()[code]
}

func pollLayout() layout {
	l := layout{}
	for i, name := range keyNames() {
		if code := ebiten.Key(i); len(name) == 1 && !strings.HasPrefix(code.String(), "Numpad") {
			l[name] = ebiten.KeyName(code)
		}
	}
	return l
}

var buttons = []struct {
	code ebiten.MouseButton
	name hud.Key
}{{ebiten.MouseButtonLeft, hud.LeftButton}, {ebiten.MouseButtonRight, hud.RightButton}, {ebiten.MouseButtonMiddle, "middle"}}

// poll collects what happened since the last frame, and acts on F11.
func poll(relays bool) batch {
	b := batch{now: time.Now(), text: ebiten.AppendInputChars(nil)}
	focused, numLock := ebiten.IsFocused(), ebiten.IsNumLockOn()
	for code := range ebiten.KeyMax + 1 {
		name := nameOf(code, numLock)
		if relays {
			name = relayedName(code)
		}
		k := keyState{name: name, struck: inpututil.IsKeyJustPressed(code), down: focused && ebiten.IsKeyPressed(code)}
		if name == "" || !k.struck && !k.down {
			continue
		}
		if name == "f11" {
			if k.struck {
				ebiten.SetFullscreen(!ebiten.IsFullscreen())
			}
			continue
		}
		if k.struck {
			k.prints, k.lifted = ebiten.KeyName(code), inpututil.IsKeyJustReleased(code)
		}
		b.keys = append(b.keys, k)
	}
	for _, button := range buttons {
		if button.code == ebiten.MouseButtonMiddle && !relays {
			continue
		}
		b.keys = append(b.keys, keyState{
			name:   button.name,
			struck: inpututil.IsMouseButtonJustPressed(button.code),
			down:   focused && ebiten.IsMouseButtonPressed(button.code),
		})
	}
	return b
}
