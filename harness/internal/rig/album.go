package rig

import (
	"fmt"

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
	off      bool
	moments  []result.Moment
	full     bool

	resizer pictures.Resizer
	bytes   int
	paths   map[uint64]string // by the hash of a screen's pixels
}

// take keeps every peer as it is now. It makes no findings and waits for no window, so the run stays as it was.
func (a *album) take(l *Lab, d detail) (kept bool) {
	if a.off {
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
	for _, p := range l.peers {
		view := result.PeerView{Peer: p.Name, Label: p.Status().Label}
		if !p.Down() && p.process.State != nil {
			view.State = result.Clip(p.process.State(), maxStateBytes)
		}
		if screen, err := p.Screen(); err == nil {
			if err := a.shoot(screen, side, &view); err != nil {
				view.State = result.Clip(err.Error(), maxStateBytes)
			}
		}
		m.Peers = append(m.Peers, view)
	}
	a.moments = append(a.moments, m)
	return true
}

func (a *album) shoot(screen Screen, side int, view *result.PeerView) error {
	frame, err := screen.Frame(true)
	if err != nil {
		return err
	}
	key := xxhash.Sum64(frame.Image.Pix) + uint64(side)
	if a.paths[key] == "" {
		data, err := a.resizer.JPEG(frame.Image, side)
		if err != nil {
			return err
		}
		if a.paths == nil {
			a.paths = map[uint64]string{}
		}
		a.bytes += len(data)
		a.paths[key] = a.recorder.Keep(fmt.Sprintf("step-%d-%s.jpg", len(a.moments)+1, view.Peer), "step", data)
	}
	view.Path, view.Width, view.Height = a.paths[key], frame.Image.Rect.Dx(), frame.Image.Rect.Dy()
	return nil
}
