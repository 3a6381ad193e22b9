package game

import (
	"context"
	"fmt"
	"io"

	"github.com/treadlab/treadlab/game/internal/desync"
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
	// Seat may be AnySeat, for the lowest that a peer flies, or NoSeat, for the whole battle with no fog.
	Seat Seat
	// World counts from 1. With 0 it is the first that holds the tick.
	World int
	// Tick may be -1, for the world's first.
	Tick Tick
}

// A ReplayViewer shows a replay on the game's own screen, with keys to pause,
// seek, and change the speed and the seat. A Replay has one at a time.
type ReplayViewer = replay.Viewer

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
	return replay.NewViewer(play, start.Seat, at)
}

// A Difference is how two replays, or two bundles, compare.
type Difference struct {
	Equal bool
	// Message is one line.
	Message string
	// Tick is the first that differs, or -1 if there is none to name.
	Tick Tick
	desync.Difference
}

func (d Difference) with(found desync.Difference) Difference {
	d.Difference = found
	if found.More > 0 {
		d.Message += fmt.Sprintf("; of its %d fields that differ, the first %d are kept", len(d.Fields)+found.More, len(d.Fields))
	}
	return d
}

// Diff compares two replays over the ticks that both hold.
func (r *Replay) Diff(ctx context.Context, other *Replay) (Difference, error) {
	c, err := replay.Diff(ctx, r.file, other.file)
	if err != nil {
		return Difference{}, err
	}
	d := Difference{Equal: c.Equal(), Message: c.Message(r.file, other.file), Tick: -1}
	if c.Differs {
		d.Tick = c.Tick
	}
	return d.with(c.Difference), nil
}

// MaxBundle bounds a bundle's file, in bytes.
const MaxBundle = desync.MaxBundle

// A Bundle is one side's state at a desync.
type Bundle = desync.Bundle

// ReadBundle reads what Watch.Bundle was given.
func ReadBundle(data []byte) (*Bundle, error) { return desync.ReadBundle(data) }

// DiffBundles compares two bundles.
func DiffBundles(x, y *Bundle) Difference {
	found := desync.Compare(x.Sections, y.Sections)
	d := Difference{Tick: Tick(x.Tick)}
	switch {
	case x.Tick != y.Tick:
		d.Tick, d.Message = -1, fmt.Sprintf("they are of different ticks, %d and %d, so they are not the two sides of one desync", x.Tick, y.Tick)
	case len(found.Sections) == 0:
		d.Equal, d.Tick, d.Message = true, -1, fmt.Sprintf("the same: every section agrees at tick %d", x.Tick)
	default:
		d.Message = fmt.Sprintf("the %s's state and the %s's differ at tick %d, in %s", x.Side, y.Side, x.Tick, found.Where())
		if len(found.Fields) == 0 {
			d.Message += "; the bundles hold no fields that differ, only hashes"
		}
	}
	return d.with(found)
}
