// This file is added to Ebitengine's internal/ui. It runs Ebitengine's own frames, as
// its desktop backend does, at the refreshes of the lab's display.

package ui

import (
	"errors"
	"fmt"
	"image"
	"math"
	"sync"
	"syscall"

	"github.com/hajimehoshi/ebiten/v2/internal/atlas"
	"github.com/hajimehoshi/ebiten/v2/internal/clock"
	"github.com/hajimehoshi/ebiten/v2/internal/color"
	"github.com/hajimehoshi/ebiten/v2/internal/gamepad"
	"github.com/hajimehoshi/ebiten/v2/internal/graphicsdriver"
	"github.com/hajimehoshi/ebiten/v2/internal/graphicsdriver/remote"
	"github.com/hajimehoshi/ebiten/v2/internal/hook"
	"github.com/hajimehoshi/ebiten/v2/internal/thread"
	"github.com/hajimehoshi/ebiten/v2/internal/vmguest"
	"github.com/hajimehoshi/ebiten/v2/internal/vmprotocol"
)

// simMaxImageSize is what both of Mesa's software renderers can do.
const simMaxImageSize = 16384

// A simBackend keeps its input as the backend of exp/vmhost's guests does.
type simBackend struct {
	*remoteBackend
	window simWindow
	frame  vmguest.SimFrame // the next to report

	// strayX and strayY are how far a captured cursor is from where it will reappear.
	strayX, strayY float64

	everyTick, hasInput, scheduled, closed bool
}

func newSimBackend(u *UserInterface) uiBackend {
	r := &remoteBackend{UserInterface: u, graphics: remote.NewGraphics(), gamepadStates: []gamepad.VirtualGamepadState{}}
	r.inputState.CapsLock, r.inputState.NumLock = LockKeyStateOff, LockKeyStateOff
	return &simBackend{remoteBackend: r, scheduled: true}
}

// SimWarn tells the user of something that is not modelled.
func SimWarn(text string) { vmguest.SimTell(vmguest.SimReport{Warning: text}) }

func (b *simBackend) run(game Game, options *RunOptions) error {
	settings := vmguest.SimAsk(vmguest.SimReport{})
	b.everyTick = settings.DrawEveryTick
	b.window.open(b.UserInterface, options, settings.Size)
	b.mainThread, b.context, b.graphicsDriver = thread.NewNoopThread(), newContext(game, options.ScreenTransparent), b.graphics
	b.graphics.SetHost(simHost{})
	b.setGraphicsLibrary(GraphicsLibraryOpenGL)
	b.applyFPSMode()
	syscall.SimLook = b.look
	b.setRunningBackend(b)
	defer b.setRunningBackend(nil)
	defer b.setTerminated()
	for {
		if err := b.runFrame(); err != nil {
			last := vmguest.SimReport{Closed: true}
			if !errors.Is(err, RegularTermination) {
				last.Failure = fmt.Sprintf("its game ended with the error: %v", err)
			}
			vmguest.SimAsk(last) // so that it comes before anything that the game then prints
			return err
		}
		syscall.SimAwaitsWindow = true
		vmguest.SimTell(vmguest.SimReport{Frame: &b.frame})
		b.frame.Shown, b.frame.TookInput = false, false
		b.take(<-vmguest.SimRefreshes)
		syscall.SimAwaitsWindow = false
	}
}

func (b *simBackend) runFrame() error {
	if b.closed {
		return RegularTermination
	}
	if !b.isRunnableOnUnfocused() && b.window.minimized {
		return hook.SuspendAudio()
	}
	if b.FPSMode() == FPSModeVsyncOffMinimum && !b.scheduled && !b.hasInput && b.frame.Size == b.window.inside() {
		return hook.ResumeAudio()
	}
	b.scheduled = false
	if err := errors.Join(b.error(), hook.ResumeAudio(), gamepad.Update(0, b.gamepadStates)); err != nil {
		return err
	}
	draws, ticks := 1, clock.UpdateFrame()
	if b.everyTick && (ticks > 0 || b.Tick() > 0) {
		draws, ticks = ticks, 1
	}
	for range draws {
		size := b.window.inside()
		w, h, scale := float64(size.Width), float64(size.Height), float64(size.Scale)/1000
		drew, err := b.context.updateFrameImpl(b.graphics, ticks, w, h, int(math.Round(w*scale)), int(math.Round(h*scale)), scale, b.UserInterface, false)
		if simList.presenting = false; err != nil {
			return err
		}
		b.frame.Size, b.frame.Shown = size, b.frame.Shown || drew && b.IsFocused()
	}
	b.vibrationsBuf = gamepad.AppendVirtualGamepadVibrations(b.vibrationsBuf[:0])
	if err := vmguest.RunPostTickHooks(b, int(b.Tick())); err != nil || !simList.endFrame() {
		return err
	}
	return b.sendGraphics()
}

func (b *simBackend) sendGraphics() error {
	return errors.Join(atlas.FlushCommands(b.graphics, true), b.graphics.Flush())
}

// look runs in a copy of the process, and tells the window's text and draws all that has been put off. The game's own code
// runs on only if a long turn has been paused within Ebitengine, or within the last step of a frame.
func (b *simBackend) look(mayWait bool) bool {
	inFrame, atlasLock := atlas.SimState()
	for _, lock := range []*sync.Mutex{atlasLock, &simList.Mutex, &vmguest.SimLock} {
		if !lock.TryLock() {
			return false
		}
		lock.Unlock()
	}
	if simList.presenting && mayWait {
		return false
	}
	var err error
	if simList.onlyText = vmguest.SimAsk(vmguest.SimReport{}).OnlyText; !inFrame && !simList.onlyText {
		err = atlas.BeginFrame(b.graphics)
	}
	simList.settle(nil)
	if vmguest.SimTell(vmguest.SimReport{Text: simTextOf(b.context.screen)}); simList.onlyText {
		return true
	}
	if err = errors.Join(err, atlas.EndFrame(b.graphics), b.sendGraphics()); err != nil {
		panic(err)
	}
	return true
}

func (b *simBackend) take(news vmguest.SimNews) {
	if news.Size.Width > 0 {
		b.window.resize(news.Size)
	}
	for _, m := range news.Input {
		b.hasInput = true
		switch m.Kind {
		case vmprotocol.HostMessageKindPressKey:
			b.press(Key(m.Code))
		case vmprotocol.HostMessageKindReleaseKey:
			b.releaseKey(Key(m.Code))
		case vmprotocol.HostMessageKindMoveCursor:
			b.moveCursor(m.X, m.Y)
			b.strayX, b.strayY = 0, 0
		case vmguest.SimMoveCursorBy:
			b.moveCursor(b.rawCursorX+m.X, b.rawCursorY+m.Y)
			if b.window.cursor == CursorModeCaptured {
				b.strayX, b.strayY = b.strayX+m.X, b.strayY+m.Y
			}
		case vmguest.SimCloseWindow:
			b.inputState.WindowBeingClosed, b.closed = true, !b.desktopWindow.isWindowClosingHandled()
			b.window.minimized = false
		case vmprotocol.HostMessageKindPressMouseButton:
			b.pressMouseButton(MouseButton(m.Code))
		case vmprotocol.HostMessageKindReleaseMouseButton:
			b.releaseMouseButton(MouseButton(m.Code))
		case vmprotocol.HostMessageKindScrollWheel:
			b.scrollWheel(m.X, m.Y)
		case vmprotocol.HostMessageKindTypeRune:
			b.typeRune(m.Rune)
		case vmprotocol.HostMessageKindUpdateGamepads:
			b.updateGamepads(m.GamepadStates)
		case vmprotocol.HostMessageKindPressTouch:
			b.setTouch(TouchID(m.Code), m.X, m.Y)
		case vmprotocol.HostMessageKindReleaseTouch:
			b.releaseTouch(TouchID(m.Code))
		case vmprotocol.HostMessageKindTextInputState:
			b.frame.Field = 0
			vmguest.RunTextInputStateHandler(m.TextInputID, m.TextInputState)
		}
	}
}

func (b *simBackend) press(key Key) {
	b.pressKey(key)
	switch s := &b.inputState; key {
	case KeyCapsLock:
		s.CapsLock = NewLockKeyStateFromBool(!s.IsCapsLockOn())
	case KeyNumLock:
		s.NumLock = NewLockKeyStateFromBool(!s.IsNumLockOn())
	}
}

func (b *simBackend) readInputState(into *InputState) {
	b.remoteBackend.readInputState(into)
	b.hasInput, b.frame.TookInput = false, true
}

// EncodeGuestMessage hears from exp/textinput.
func (b *simBackend) EncodeGuestMessage(m *vmprotocol.GuestMessage) error {
	if m.Kind == vmprotocol.GuestMessageKindTextInput {
		b.frame.Field = m.TextInputID
	} else if m.Kind == vmprotocol.GuestMessageKindTextInputEnd && m.TextInputID == b.frame.Field {
		b.frame.Field = 0
	}
	return nil
}

func (b *simBackend) ScheduleFrame() { b.scheduled = true }

func (b *simBackend) applyFPSMode() {
	if b.FPSMode() == FPSModeVsyncOffMaximum {
		SimWarn("it turned vsync off, but in virtual time each frame waits for the display; the option fps sets how long")
	}
}

// A simHost stands for the graphics card.
type simHost struct{}

func (simHost) MaxImageSize() (int, error)            { return simMaxImageSize, nil }
func (simHost) ColorSpace() (color.ColorSpace, error) { return color.ColorSpaceSRGB, nil }

func (simHost) SendGraphicsCommands(commands []vmprotocol.GraphicsCommand) error {
	vmguest.SimTell(vmguest.SimReport{Graphics: commands})
	return nil
}

func (simHost) ReadPixels(id graphicsdriver.ImageID, regions []image.Rectangle) ([][]byte, error) {
	answer := vmguest.SimAsk(vmguest.SimReport{Read: &vmguest.SimRead{Image: id, Regions: regions}})
	if answer.Err != "" {
		return nil, errors.New(answer.Err)
	}
	return answer.Pixels, nil
}
