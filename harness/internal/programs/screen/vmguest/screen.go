package vmguest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"math"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A Guest is a game's process.
type Guest interface {
	// Tell writes to the game's connection.
	Tell(data []byte)
	// Look runs talk with a copy of the process, and then ends the copy. Its exchange
	// writes to the copy's connection, and gives what the copy writes next.
	Look(talk func(exchange func([]byte) ([]byte, error)) error) error
	// After gives the lab's time once so much has passed on the game's clock.
	After(d time.Duration) time.Duration
}

// Config describes a screen.
type Config struct {
	Network *netsim.Network
	// Window has no width if the game is to choose the size.
	Window        rig.Window
	DrawEveryTick bool
	// Sized tells the window's size, once the game has called RunGame. Failed tells why RunGame will return.
	Sized  func(rig.Window)
	Failed func(error)
}

// A Screen is the window, the controls and the loudspeaker of one process.
type Screen struct {
	Config
	Guest Guest
	controls
	speaker
	canvas *canvas

	in, out bytes.Buffer
	decoder *gob.Decoder
	encoder *gob.Encoder
	// waiting counts the messages that the game has yet to finish with.
	waiting                       int
	greeted, ticked, inTick, over bool

	timer   *netsim.Timer
	tps     int
	due     time.Duration // of the next tick
	overdue bool
	sized   rig.Window // as the game has been told
}

// New makes a screen, which stays dark until Connected. ctx ends any wait for the renderer.
func New(ctx context.Context, c Config) *Screen {
	s := &Screen{Config: c, tps: 60, canvas: newCanvas(ctx)}
	s.decoder, s.encoder, s.timer = gob.NewDecoder(&s.in), gob.NewEncoder(&s.out), c.Network.NewTimer(s.tick)
	return s
}

// Connected says that the game has called RunGame, and which size it has asked for.
func (s *Screen) Connected(own image.Point) {
	if s.Window.Width == 0 {
		s.Window.Width, s.Window.Height = cmp.Or(own.X, 640), cmp.Or(own.Y, 480)
	}
	s.Sized(s.Window)
	s.Guest.Tell([]byte(handshake))
}

// Heard takes what the game has written. It is whole messages, since the game is at rest.
func (s *Screen) Heard(data []byte) {
	if !s.greeted {
		if s.greeted = true; string(data) != handshake {
			s.stop(errors.New("its Ebitengine speaks another protocol than this treadlab's; check for a replace line in its go.mod"))
			return
		}
		s.due = s.Network.Now()
		s.tick()
		return
	}
	err := s.decode(data, s.take)
	if err != nil {
		s.stop(err)
	}
	if s.waiting == 0 && s.inTick {
		s.inTick, s.ticked = false, true
		if s.DrawEveryTick && !s.over {
			s.ask(hostMessage{Kind: advanceFrame})
			s.answerScale()
		}
	}
	s.flush()
	if s.waiting == 0 && s.overdue {
		s.tick()
	}
}

func (s *Screen) decode(data []byte, take func(*guestMessage) error) (err error) {
	s.in.Reset()
	s.in.Write(data)
	for err == nil && s.in.Len() > 0 {
		var m guestMessage
		if err = s.decoder.Decode(&m); err == nil {
			err = take(&m)
		}
	}
	return err
}

func (s *Screen) take(m *guestMessage) error {
	switch m.Kind {
	case done:
		if s.waiting--; m.Terminated {
			s.stop(nil)
		} else if m.Err != "" {
			return fmt.Errorf("its game ended with the error: %s", m.Err)
		}
	case requestedTPS:
		s.tps = m.RequestedTPS
	case audioControls:
		s.control(m, s.Network.Now())
	case audioData:
		s.record(m)
	case textInputBegins:
		s.field = m.TextInputID
	case textInputEnds:
		if s.field == m.TextInputID {
			s.field = 0
		}
	default:
		s.serve(m)
	}
	return nil
}

// serve does what is the same for the game and for a copy of it.
func (s *Screen) serve(m *guestMessage) {
	switch m.Kind {
	case graphics:
		s.canvas.add(m.GraphicsCommands)
	case queryPixels:
		pixels, err := s.canvas.read(m.ReadImageID, m.ReadRegions)
		answer := hostMessage{Kind: answerPixels, Pixels: pixels}
		if err != nil {
			answer.Err = err.Error()
		}
		s.send(answer)
	case queryMaxImageSize:
		s.send(hostMessage{Kind: answerMaxImageSize, MaxImageSize: maxImageSize})
	case queryColorSpace:
		s.send(hostMessage{Kind: answerColorSpace, ColorSpace: sRGB})
	default:
	}
}

func (s *Screen) send(m hostMessage) {
	_ = s.encoder.Encode(&m) // it is plain data, and goes to memory
}

func (s *Screen) ask(m hostMessage) {
	s.waiting++
	s.send(m)
}

// answerScale answers ahead of time what each tick and frame asks first, which saves a turn.
func (s *Screen) answerScale() { s.send(hostMessage{Kind: answerScale, ScaleFactor: s.scale()}) }

func (s *Screen) scale() float64 { return float64(s.Window.Scale) / 1000 }

func (s *Screen) sizeMessage() hostMessage {
	w, h := float64(s.Window.Width), float64(s.Window.Height)
	return hostMessage{Kind: setOutsideSize, OutsideWidth: w, OutsideHeight: h, ScreenWidth: int(math.Round(w * s.scale())), ScreenHeight: int(math.Round(h * s.scale()))}
}

func (s *Screen) flush() {
	if s.out.Len() > 0 {
		s.Guest.Tell(s.out.Bytes())
		s.out.Reset()
	}
}

// tick has the game run its Update, as soon as it has finished the last. Ticks that it has missed are not made up.
func (s *Screen) tick() {
	if s.overdue = s.waiting > 0; s.overdue || s.over {
		return
	}
	if s.sized != s.Window {
		s.sized = s.Window
		s.ask(s.sizeMessage())
	}
	s.giveInput(s.ask)
	tps := s.tps
	if tps <= 0 { // in step with the display, or paused
		tps = 60
	}
	s.play(tps, s.ask)
	if s.tps != 0 {
		s.inTick = true
		s.ask(hostMessage{Kind: advanceTick})
		s.answerScale()
	}
	s.flush()
	now := s.Network.Now()
	period := s.Guest.After(time.Second/time.Duration(tps)) - now
	if s.due += period; s.due <= now {
		s.due = now + period
	}
	s.timer.Reset(s.due)
}

// stop makes the game's RunGame return.
func (s *Screen) stop(cause error) {
	if !s.over {
		s.over = true
		if s.ask(hostMessage{Kind: closeSession}); cause != nil {
			s.Failed(cause)
		}
	}
}

// Opened reports whether the game has run its Update.
func (s *Screen) Opened() bool { return s.ticked }

// Close is for the end of the process.
func (s *Screen) Close() {
	s.over = true
	s.timer.Stop()
	s.canvas.close()
}

// Frame implements rig.Screen. The game's Draw runs in a copy of its process, so nothing that it does can reach the run.
func (s *Screen) Frame(bool) (f rig.Frame, err error) {
	switch {
	case s.over:
		return f, errors.New("its window has closed")
	case !s.ticked:
		return f, rig.ErrNoWindow
	}
	defer s.canvas.remember()()
	defer s.out.Reset()
	err = s.Guest.Look(func(exchange func([]byte) ([]byte, error)) error {
		if err := s.finishInCopy(s.waiting, exchange); err != nil {
			return err
		}
		s.send(s.sizeMessage())
		s.send(hostMessage{Kind: advanceFrame})
		s.answerScale()
		return s.finishInCopy(2, exchange)
	})
	if err == nil {
		f.Image, err = s.canvas.picture()
	}
	return f, err
}

func (s *Screen) finishInCopy(waiting int, exchange func([]byte) ([]byte, error)) error {
	for waiting > 0 {
		data, err := exchange(s.out.Bytes())
		s.out.Reset()
		if err == nil {
			err = s.decode(data, func(m *guestMessage) error {
				if s.serve(m); m.Kind == done {
					waiting--
				}
				if m.Err != "" {
					return errors.New(m.Err)
				}
				return nil
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
