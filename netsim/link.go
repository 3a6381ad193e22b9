package netsim

import (
	"fmt"
	"time"
)

// Link is a host's way to the internet. The zero value is a perfect link.
type Link struct {
	Up   Settings // for what the host sends
	Down Settings // for what it receives
}

// Set changes one setting in both directions, as [Settings.Set] does in one.
func (l *Link) Set(name, value string) error {
	changed := *l
	if err := changed.Up.Set(name, value); err != nil {
		return err
	}
	if read := changed.Up.Trace; read != nil && read != l.Up.Trace {
		changed.Down.Trace = read // the path may be a pipe, which reads only once
	} else if err := changed.Down.Set(name, value); err != nil {
		return err
	}
	*l = changed
	return nil
}

// Validate reports a setting that is out of range, or two that conflict.
func (l Link) Validate() error {
	up, down := l.Up.validate(), l.Down.validate()
	switch {
	case up != nil && down != nil && up.Error() == down.Error():
		return up
	case up != nil:
		return fmt.Errorf("up: %w", up)
	case down != nil:
		return fmt.Errorf("down: %w", down)
	}
	return nil
}

// String describes the link, such as "delay 30ms, loss 2% each way".
func (l Link) String() string {
	up, down := l.Up.String(), l.Down.String()
	switch {
	case up != down:
		return "up: " + up + "; down: " + down
	case l == Link{}:
		return up
	}
	return up + " each way"
}

const ms = time.Millisecond

var presets = []struct {
	name string
	Settings
}{
	{"lan", Settings{Delay: ms / 2}},
	{"wifi", Settings{Delay: 5 * ms, Jitter: 5 * ms, Distribution: Pareto, Loss: 2 * Percent, Burst: 4}},
	{"fiber", Settings{Delay: 10 * ms, Jitter: 1 * ms}},
	{"cable", Settings{Delay: 25 * ms, Jitter: 5 * ms}},
	{"dsl", Settings{Delay: 30 * ms, Jitter: 10 * ms}},
	{"broadband", Settings{Delay: 32 * ms, Jitter: 12 * ms, Loss: 2 * Percent}},
	{"congested", Settings{Delay: 50 * ms, Jitter: 50 * ms, Loss: 1 * Percent}},
	{"5g", Settings{Delay: 30 * ms, Jitter: 20 * ms, Loss: 4 * Percent}},
	{"4g", Settings{Delay: 100 * ms, Jitter: 20 * ms, Loss: 4 * Percent}},
	{"3g", Settings{Delay: 360 * ms, Jitter: 30 * ms, Loss: 7 * Percent}},
	{"2g", Settings{Delay: 520 * ms, Jitter: 50 * ms, Loss: 7 * Percent}},
	{"satellite", Settings{Delay: 300 * ms, Jitter: 10 * ms, Loss: Percent / 2}},
}

// PresetNames lists the names that [Preset] takes.
func PresetNames() []string {
	names := make([]string, len(presets))
	for i, preset := range presets {
		names[i] = preset.name
	}
	return names
}

// Preset gives a typical link of a kind such as "4g", alike in both directions.
func Preset(name string) (Link, error) {
	i, err := choose("link preset", name, PresetNames())
	if err != nil {
		return Link{}, err
	}
	return Link{Up: presets[i].Settings, Down: presets[i].Settings}, nil
}
