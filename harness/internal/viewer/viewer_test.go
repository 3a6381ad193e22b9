package viewer

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A toy is a process that does nothing but show a picture. With none, drawing it panics.
type toy struct {
	rig.Life
	picture *image.RGBA
}

func (t toy) Start(*rig.Peer) (rig.Process, error) { return rig.Process{Life: t, Screen: t}, nil }
func (toy) Status() rig.Status                     { return rig.Status{} }
func (toy) Frozen() bool                           { return false }

func (t toy) Frame(bool) (f rig.Frame, err error) {
	if t.picture == nil {
		panic("broken")
	}
	f.Image = t.picture
	return f, nil
}

func TestGridFits(t *testing.T) {
	for _, area := range []image.Rectangle{image.Rect(4, 30, 636, 450), image.Rect(4, 30, 1196, 710), image.Rect(0, 0, 640, 2000)} {
		for n := 1; n <= 32; n++ {
			cells := grid(area, n, image.Pt(1200, 740), 20, 8)
			for i, cell := range cells {
				if len(cells) != n || !cell.In(area) || cell.Dy() < 40 {
					t.Fatalf("%d peers in %v: %v", n, area, cells)
				}
				for _, other := range cells[:i] {
					if cell.Overlaps(other) {
						t.Fatalf("%d peers in %v: %v overlaps %v", n, area, cell, other)
					}
				}
			}
		}
	}
}

func TestAClickEnlargesOnePeer(t *testing.T) {
	red := color.RGBA{0xFF, 0, 0, 0xFF}
	picture := image.NewRGBA(image.Rect(0, 0, 1200, 740))
	draw.Draw(picture, picture.Rect, image.NewUniform(red), image.Point{}, draw.Src)
	sc := scene{title: strings.Repeat("a long name\n", 99), screens: []screen{
		{name: "a", width: 1200, height: 740, source: toy{}},
		{name: "b", width: 1200, height: 740, source: toy{picture: picture}},
	}}
	var b board
	b.input(rig.Input{Kind: rig.Resize, Window: rig.Window{Width: 1200, Height: 740, Scale: 1500}})
	b.input(rig.Input{Kind: rig.Move, X: 900, Y: 370})
	for _, left := range []color.RGBA{card, red, card} {
		if got := b.draw(sc); got.RGBAAt(450, 450) != left || got.RGBAAt(1350, 450) != red {
			t.Fatalf("it shows %v and %v, want %v and red", got.RGBAAt(450, 450), got.RGBAAt(1350, 450), left)
		}
		b.input(rig.Input{Kind: rig.Press, Key: "left"})
	}
}

func TestAPauseEndsWithTheWindowOrTheRun(t *testing.T) {
	for _, closed := range []bool{true, false} {
		ctx, interrupt := context.WithCancel(t.Context())
		v := New()
		lab := rig.New(ctx, rig.Config{Recorder: record.New(record.Options{})})
		v.Follow(lab)
		if _, err := lab.AddPeer(rig.PeerConfig{HostConfig: netsim.HostConfig{Name: "a"}, Window: rig.Window{Width: 640, Height: 480, Scale: 1000}}, toy{}); err != nil {
			t.Fatal(err)
		}
		v.port.Input(rig.Input{Kind: rig.Resize, Window: rig.Window{Width: 640, Height: 480, Scale: 1000}})
		v.port.Input(rig.Input{Kind: rig.Press, Key: "space"})
		go func() {
			for _, shown := v.port.Frame(); !shown; _, shown = v.port.Frame() {
				time.Sleep(time.Millisecond)
			}
			if closed {
				close(v.port.closed)
			} else {
				interrupt()
			}
		}()
		if err := lab.Wait(time.Minute); (err == nil) != closed || (lab.Now() == time.Minute) != closed {
			t.Errorf("window closed: %v; the wait ends at %v with %v", closed, lab.Now(), err)
		}
		interrupt()
	}
}
