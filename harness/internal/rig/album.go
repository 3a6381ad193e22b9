package rig

import (
	"fmt"
	"image"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/pictures"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
)

const (
	// screensKept is about how many a step view has. Past maxAlbumBytes or maxMoments only the failure is kept.
	screensKept   = 150
	maxAlbumBytes = 7 << 20
	maxMoments    = 300
	maxStateBytes = 2000
)

// A detail says how large the screens of a moment are kept.
type detail uint8

const (
	overview detail = iota // small
	closeUp                // large, while the album is under half full
	failure                // large
)

// An album is the moments of a step view, with their screens.
type album struct {
	recorder *record.Recorder
	// sparing keeps only a failure, since pictures would slow a test in real time.
	sparing bool
	moments []result.Moment
	full    bool

	resizer pictures.Resizer
	bytes   int
	paths   map[uint64]string // by the hash of a screen's pixels
}

// take keeps the peers as they are now. It makes no findings and waits for no window, so the run stays as it was.
func (a *album) take(l *Lab, peers []*Peer, d detail) (kept bool) {
	if a.sparing && d != failure {
		return false
	}
	if d != failure && (a.bytes > maxAlbumBytes || len(a.moments) >= maxMoments) {
		a.full = true
		return false
	}
	side := 700
	if d == failure || d == closeUp && a.bytes < maxAlbumBytes/2 {
		side = 1400
	}
	m := result.Moment{At: result.SecondsOf(l.Now()), Tick: l.Game.Tick()}
	for _, p := range peers {
		view := result.PeerView{Peer: p.Name, Label: p.Status().Label}
		if !p.Down() && p.process.State != nil {
			view.State = result.Clip(p.process.State(), maxStateBytes)
		}
		picture, err := p.pictureFor(&view)
		if picture != nil {
			err = a.shoot(picture, side, &view)
		}
		if err != nil {
			view.State = result.Clip(err.Error(), maxStateBytes)
		}
		m.Peers = append(m.Peers, view)
	}
	a.moments = append(a.moments, m)
	return true
}

// pictureFor gives the peer's screen, or nil. If that has gone it gives the last that was seen, and says so in the label.
func (p *Peer) pictureFor(view *result.PeerView) (_ *image.RGBA, err error) {
	if screen, none := p.Screen(); none == nil && !p.Lab.over {
		var frame Frame
		if frame, err = screen.Frame(true); err == nil {
			return frame.Image, nil
		}
	}
	if p.seen.image == nil || !p.Lab.realTime && p.failure == "" {
		return nil, err
	}
	view.Label += fmt.Sprintf(", last seen at %.2f s", p.seen.at.Seconds())
	return p.seen.image, nil
}

func (a *album) shoot(picture *image.RGBA, side int, view *result.PeerView) error {
	key := xxhash.Sum64(picture.Pix) + uint64(side)
	if a.paths[key] == "" {
		data, err := a.resizer.JPEG(picture, side)
		if err != nil {
			return err
		}
		if a.paths == nil {
			a.paths = map[uint64]string{}
		}
		a.bytes += len(data)
		a.paths[key] = a.recorder.Keep(fmt.Sprintf("step-%d-%s.jpg", len(a.moments)+1, view.Peer), "step", data)
	}
	view.Path, view.Width, view.Height = a.paths[key], picture.Rect.Dx(), picture.Rect.Dy()
	return nil
}
