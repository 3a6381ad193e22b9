package vmguest

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/sight"
	"github.com/treadlab/treadlab/netsim"
)

// A Guest is a game's process.
type Guest interface {
	// Tell sends it a message.
	Tell(data []byte)
	// Look has a copy of the process send the graphics commands that the game has put off.
	Look() error
}

// Config describes a screen.
type Config struct {
	Network *netsim.Network
	Seed    [32]byte
	// Window has no width if the game is to choose the size.
	Window        rig.Window
	FPS           func() int
	DrawEveryTick bool
	// Sized tells the window's size, once the game has drawn in it. Failed tells why RunGame will return.
	Sized  func(rig.Window)
	Warn   func(text string)
	Failed func(error)
}

// A report comes from the game, and news goes to it. They are as in gosim/patch/_ebitengine/wire.go.
type (
	report struct {
		Frame            *frameReport
		Sound            *soundReport
		Graphics         []command
		Read             *readReport
		Warning, Failure string
		Text             string
		Closed           bool
	}
	frameReport struct {
		Size             rig.Window
		Shown, TookInput bool
		Field            int64
	}
	readReport struct {
		Image   imageID
		Regions []image.Rectangle
	}
	news struct {
		Size          rig.Window
		Input         []hostMessage
		DrawEveryTick bool
		OnlyText      bool
		Pixels        [][]byte
		Err           string
	}
)

// A Screen is the window, the controls and the loudspeaker of one process.
type Screen struct {
	Config
	Guest Guest
	controls
	speaker
	canvas  *canvas
	display *display
	timer   *netsim.Timer

	in, out bytes.Buffer
	decoder *gob.Decoder
	encoder *gob.Encoder

	size          rig.Window // of its last frame
	frames        int
	resized, over bool

	onlyText bool   // of the look that is under way
	words    string // from the last look
}

// New makes a screen, which stays dark until the game has drawn. ctx ends any wait for the renderer.
func New(ctx context.Context, c Config) *Screen {
	s := &Screen{Config: c, speaker: speaker{playing: map[int64]*Sound{}}, canvas: newCanvas(ctx), display: newDisplay(c.FPS(), c.Seed)}
	s.decoder, s.encoder, s.timer = gob.NewDecoder(&s.in), gob.NewEncoder(&s.out), c.Network.NewTimer(s.refresh)
	return s
}

// Heard takes a report from the game, or from a copy of it.
func (s *Screen) Heard(data []byte, asks bool) []byte {
	var r report
	s.in = *bytes.NewBuffer(data)
	answer := news{Size: s.Window, DrawEveryTick: s.DrawEveryTick, OnlyText: s.onlyText}
	switch err := s.decoder.Decode(&r); {
	case err != nil:
		s.Failed(fmt.Errorf("its Ebitengine has said what this treadlab cannot read: %w", err))
	case r.Frame != nil:
		s.endFrame(r.Frame)
	case r.Sound != nil:
		s.record(r.Sound, s.Network.Now())
	case r.Graphics != nil:
		s.canvas.add(r.Graphics)
	case r.Read != nil:
		if answer.Pixels, err = s.canvas.read(r.Read.Image, r.Read.Regions); err != nil {
			answer.Err = err.Error()
		}
	case r.Text != "":
		s.words = r.Text
	case r.Warning != "":
		s.Warn(r.Warning)
	case r.Closed:
		if s.over, s.given = true, 0; r.Failure != "" {
			s.Failed(errors.New(r.Failure))
		}
	}
	if !asks {
		return nil
	}
	return s.encode(&answer)
}

// encode gives bytes that last until its next call.
func (s *Screen) encode(n *news) []byte {
	_ = s.encoder.Encode(n) // it is plain data, and goes to memory
	return s.out.Next(s.out.Len())
}

func (s *Screen) endFrame(f *frameReport) {
	if f.Size != s.size {
		s.size = f.Size
		s.Sized(f.Size)
	}
	if f.Shown {
		s.frames++
	}
	if s.field = f.Field; f.TookInput {
		s.given = 0
	}
	s.display.fps = int64(s.FPS())
	s.timer.Reset(s.display.next(s.Network.Now()))
}

// refresh lets the game run its next frame.
func (s *Screen) refresh() {
	n := news{Input: s.nextInput()}
	if s.resized {
		n.Size, s.resized = s.Window, false
	}
	s.Guest.Tell(s.encode(&n))
}

// Opened reports whether the game has run a frame.
func (s *Screen) Opened() bool { return s.size.Width > 0 }

// Frames counts those that it has shown.
func (s *Screen) Frames() int { return s.frames }

// Close is for the end of the process.
func (s *Screen) Close() {
	s.over = true
	s.timer.Stop()
	s.canvas.close()
}

// Frame implements rig.Screen. It is the last that the game has finished.
func (s *Screen) Frame(bool) (f rig.Frame, err error) {
	defer s.canvas.remember()()
	if err = s.look(false); err == nil {
		f.Image, err = s.canvas.picture(s.bounds().Size())
		f.Text = linesOf(s.words)
	}
	return f, err
}

// Text implements sight.Reader. It needs no display. A screen with no words may have a font of the game's own, so it is unread.
func (s *Screen) Text() (page sight.Page, err error) {
	if err = s.look(true); err != nil {
		return page, err
	}
	if page.Lines = linesOf(s.words); page.Lines == nil {
		page.Unread = []image.Rectangle{s.bounds()}
	}
	return page, nil
}

// TextActs implements sight.Reader.
func (*Screen) TextActs() bool { return false }

func (s *Screen) look(onlyText bool) error {
	switch {
	case s.over:
		return errors.New("its window has closed")
	case !s.Opened():
		return rig.ErrNoWindow
	}
	s.onlyText = onlyText
	defer func() { s.onlyText = false }()
	return s.Guest.Look()
}

func (s *Screen) bounds() image.Rectangle {
	pixels := func(n int) int { return int(math.Round(float64(n) * (float64(s.size.Scale) / 1000))) }
	return image.Rect(0, 0, pixels(s.size.Width), pixels(s.size.Height))
}
