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
	level   slog.Level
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

func (u *uplink) Enabled(_ context.Context, level slog.Level) bool { return level >= u.level }

// The game logs through neither of these.
func (u *uplink) WithAttrs([]slog.Attr) slog.Handler { panic("a peer's log has no fixed attributes") }
func (u *uplink) WithGroup(string) slog.Handler      { panic("a peer's log has no groups") }

func (u *uplink) Handle(_ context.Context, r slog.Record) error {
	line := logRecord{Level: r.Level, Message: r.Message}
	for a := range r.Attrs {
		line.Attrs = append(line.Attrs, [2]string{a.Key, a.Value.Resolve().String()})
	}
	u.send(message{Log: &line})
	return nil
}

func (u *uplink) watch() game.Watch {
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
		r := slog.NewRecord(time.Now(), m.Log.Level, m.Log.Message, 0)
		for _, a := range m.Log.Attrs {
			r.AddAttrs(slog.String(a[0], a[1]))
		}
		return c.Log.Handle(context.Background(), r)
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

// leastLevel is the lowest level that a log wants.
func leastLevel(log slog.Handler) slog.Level {
	level := slog.LevelDebug
	for level <= slog.LevelError && (log == nil || !log.Enabled(context.Background(), level)) {
		level++
	}
	return level
}
