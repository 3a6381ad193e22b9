package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/audio"
	"github.com/hajimehoshi/ebiten/v2/exp/textinput"
)

var (
	music *audio.Player
	field textinput.Field //nolint:staticcheck // games still use it
)

func all(values ...any) string { return strings.TrimSpace(fmt.Sprintln(values...)) }

// questions are asked on standard input, each in a line.
var questions = map[string]func() string{
	"size":     func() string { return all(ebiten.WindowSize()) },
	"position": func() string { return all(ebiten.WindowPosition()) },
	"monitor": func() string {
		m := ebiten.Monitor()
		return all(m.Name(), all(m.Size()), m.DeviceScaleFactor(), len(ebiten.AppendMonitors(nil)))
	},
	"state": func() string {
		var on []string
		for i, is := range []func() bool{
			ebiten.IsFocused, ebiten.IsWindowVisible, ebiten.IsWindowDecorated, ebiten.IsWindowFloating, ebiten.IsFullscreen,
			ebiten.IsWindowMaximized, ebiten.IsWindowMinimized, ebiten.IsCapsLockOn, ebiten.IsNumLockOn,
		} {
			if is() {
				on = append(on, strings.Fields("focused visible decorated floating fullscreen maximized minimized caps num")[i])
			}
		}
		return strings.Join(on, " ")
	},
	"cursor":  func() string { return all(ebiten.CursorMode()) },
	"pointer": func() string { return all(ebiten.CursorPosition()) },
	"keys": func() (names string) {
		for key := range ebiten.KeyMax + 1 {
			names += ebiten.KeyName(key)
		}
		return names
	},
	"library": func() string {
		var info ebiten.DebugInfo
		ebiten.ReadDebugInfo(&info)
		return all(info.GraphicsLibrary)
	},
	"rates": func() string { return all(ebiten.ActualTPS(), ebiten.ActualFPS()) },
	"tick":  func() string { return all(ebiten.Tick()) },
	"music": func() string { return all(music.IsPlaying(), music.Position().Round(100*time.Millisecond)) },
	"field": field.Text,
}

// orders come in the same way, and from the same goroutine, which is not the game's.
var orders = map[string]func(){
	"grow":       func() { ebiten.SetWindowSize(260, 140) },
	"limit":      func() { ebiten.SetWindowSizeLimits(-1, -1, 220, -1) },
	"move":       func() { ebiten.SetWindowPosition(30, 40) },
	"fullscreen": func() { ebiten.SetFullscreen(!ebiten.IsFullscreen()) },
	"maximize":   ebiten.MaximizeWindow,
	"minimize":   func() { ebiten.SetRunnableOnUnfocused(false); ebiten.MinimizeWindow() },
	"restore":    ebiten.RestoreWindow,
	"bare":       func() { ebiten.SetWindowDecorated(false) },
	"hide":       func() { ebiten.SetCursorMode(ebiten.CursorModeHidden) },
	"capture":    func() { ebiten.SetCursorMode(ebiten.CursorModeCaptured) },
	"stay":       func() { ebiten.SetWindowClosingHandled(true) },
	"pause":      func() { ebiten.SetTPS(0) },
	"sync":       func() { ebiten.SetTPS(ebiten.SyncWithFPS) },
	"tear":       func() { ebiten.SetVsyncEnabled(false) },
	"idle":       func() { ebiten.SetFPSMode(ebiten.FPSModeVsyncOffMinimum) }, //nolint:staticcheck // games still call it
	"schedule":   ebiten.ScheduleFrame,                                        //nolint:staticcheck // likewise
	"focus":      field.Focus,
	"load":       func() { music = audio.NewContext(44100).NewPlayerFromBytes(make([]byte, 4*44100+40)) },
	"play":       func() { music.Play() },
	"rewind":     func() { _ = music.Rewind() },
	"stream": func() {
		silent, _ := io.Pipe()
		music, _ = audio.NewContext(44100).NewPlayer(silent)
	},
}

func answer() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		if ask := questions[lines.Text()]; ask != nil {
			fmt.Println("answer:", ask())
		} else {
			orders[lines.Text()]()
			fmt.Println("answer: done")
		}
	}
}
