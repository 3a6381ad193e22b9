package rig

import (
	"image"
	"time"
)

// A screen goes when its process does. So that a crash has a picture, the lab glances at
// screens in real time: every glanceEvery, or less often if that takes over one part in glanceShare of the time.
const (
	glanceEvery = 200 * time.Millisecond
	glanceShare = 25
)

// A glance is a screen as the lab last saw it.
type glance struct {
	image *image.RGBA // or nil
	at    time.Duration
	// frames is how many its process had shown.
	frames int
}

// glance keeps each screen that has changed.
func (l *Lab) glance() {
	for _, p := range l.peers {
		if p.Down() || p.Frozen() {
			continue
		}
		screen, ok := p.process.Screen.(FrameCounter)
		if !ok {
			continue
		}
		if frames := screen.Frames(); frames == p.seen.frames {
			p.seen.at = l.Now()
		} else if f, err := screen.Frame(true); err == nil { // or else the last one stands
			p.seen.keep(f.Image, l.Now())
			p.seen.frames = frames
		}
	}
}

func (g *glance) keep(frame *image.RGBA, at time.Duration) {
	if g.image == nil {
		g.image = new(image.RGBA)
	}
	*g.image, g.at = image.RGBA{Pix: append(g.image.Pix[:0], frame.Pix...), Stride: frame.Stride, Rect: frame.Rect}, at
}

// glanceIfDue is called as time passes. A second run knows when the first went wrong, so it glances only just before.
func (s *stepper) glanceIfDue() {
	now := s.lab.Now()
	if s.first != nil {
		if m := s.first.culprit(); m != nil && m.at >= now && m.at <= now+Step {
			s.lab.glance()
		}
	} else if now >= s.glanceAt {
		s.lab.glance()
		s.glanceAt = now + max(glanceEvery, glanceShare*(s.lab.Now()-now))
	}
}
