package game

import (
	"context"
	"image"
	"io"
	"time"

	"github.com/treadlab/treadlab/game/internal/replay"
)

// ReplayMagic is how every replay starts.
const ReplayMagic = replay.Magic

// A Replay is a recorded match: one world or more, each with the ticks that
// followed from it. It is for one goroutine at a time.
type Replay struct {
	file *replay.File
	play *replay.Playback // once it has been run
}

// OpenReplay finds out whether data is a sound replay, under any rules. The data
// is read again for as long as the Replay is in use. The name is for messages.
func OpenReplay(name string, data *io.SectionReader) (*Replay, error) {
	file, err := replay.Open(name, data)
	if err != nil {
		return nil, err
	}
	return &Replay{file: file}, nil
}

func (r *Replay) playback() (_ *replay.Playback, err error) {
	if r.play == nil {
		r.play, err = replay.NewPlayback(r.file)
	}
	return r.play, err
}

// Check runs the match again, and holds each tick against its recorded hash. The
// report is lines of text. A replay that was made under other rules is an error.
func (r *Replay) Check(ctx context.Context) (report []string, agrees bool, err error) {
	play, err := r.playback()
	if err != nil {
		return nil, false, err
	}
	found, err := play.Check(ctx)
	if err != nil {
		return nil, false, err
	}
	return r.file.Report(found), len(found) == 0, nil
}

// A ReplayStart says where, and from which seat, to watch a replay.
type ReplayStart struct {
	// Seat may be AnySeat, for the lowest that a peer flies.
	Seat Seat
	// World counts from 1. With 0 it is the first that holds the tick.
	World int
	// Tick may be -1, for the world's first.
	Tick Tick
}

// A ReplayViewer shows a replay on the game's own screen, with keys to pause,
// seek, and change the speed and the seat. A Replay has one at a time.
type ReplayViewer struct{ viewer *replay.Viewer }

// Watch makes a viewer, which is playing.
func (r *Replay) Watch(ctx context.Context, start ReplayStart) (*ReplayViewer, error) {
	play, err := r.playback()
	if err != nil {
		return nil, err
	}
	at, err := r.file.Find(start.World, start.Tick)
	if err == nil && start.Seat == AnySeat {
		start.Seat, err = play.FirstPilot(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	viewer, err := replay.NewViewer(play, start.Seat, at)
	if err != nil {
		return nil, err
	}
	return &ReplayViewer{viewer}, nil
}

// Input takes one thing that the watcher does.
func (v *ReplayViewer) Input(in Input) { v.viewer.Input(in) }

// Frame lets the watcher's time pass, and gives the picture and whether it has
// changed. The picture is valid until the next call.
func (v *ReplayViewer) Frame(passed time.Duration) (img *image.RGBA, changed bool, err error) {
	v.viewer.Advance(passed)
	return v.viewer.Frame()
}
