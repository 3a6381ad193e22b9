package realnet

import (
	"context"
	"encoding/gob"
	"log/slog"
	"sync"
	"time"

	"github.com/treadlab/treadlab/game"
)

// An uplink is a child's standard output. It stands in for the Log, Record and
// Watch of the game's config, and deliver hands what it sent to the real ones.
type uplink struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (u *uplink) send(m message) {
	u.mu.Lock()
	defer u.mu.Unlock()
	_ = u.encoder.Encode(m) // with nobody to read it the input has ended too, which ends the process
}

func (u *uplink) Write(data []byte) (int, error) {
	u.send(message{Replay: data})
	return len(data), nil
}

func (u *uplink) log(level slog.Level, text string) { u.send(message{Log: &logRecord{level, text}}) }

func (u *uplink) callbacks() game.Watch {
	return game.Watch{
		Finding:        func(f game.Finding) { u.send(message{Finding: &f}) },
		Bundle:         func(name string, data []byte) { u.send(message{Bundle: &bundle{name, data}}) },
		Checkpoint:     func(c game.Checkpoint) { u.send(message{Checkpoint: &c}) },
		Applied:        func(a game.Applied) { u.send(message{Applied: &a}) },
		StagingRefused: func(why string) { u.send(message{StagingRefused: why}) },
	}
}

// deliver gives a message to whichever part of the config it is for, if the config has that.
func deliver(m message, c *game.Config) error {
	switch w := c.Watch; {
	case m.Log != nil && c.Log != nil:
		return c.Log.Handle(context.Background(), slog.NewRecord(time.Time{}, m.Log.Level, m.Log.Text, 0))
	case m.Replay != nil && c.Record != nil:
		_, err := c.Record.Write(m.Replay)
		return err
	case m.Finding != nil && w.Finding != nil:
		w.Finding(*m.Finding)
	case m.Bundle != nil && w.Bundle != nil:
		w.Bundle(m.Bundle.Name, m.Bundle.Data)
	case m.Checkpoint != nil && w.Checkpoint != nil:
		w.Checkpoint(*m.Checkpoint)
	case m.Applied != nil && w.Applied != nil:
		w.Applied(*m.Applied)
	case m.StagingRefused != "" && w.StagingRefused != nil:
		w.StagingRefused(m.StagingRefused)
	}
	return nil
}
