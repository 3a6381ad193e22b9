package tanks

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// checkpoint takes a host's hashes, in the middle of its tick.
func (m *match) checkpoint(host *player, c game.Checkpoint) {
	m.checkpoints = append(m.checkpoints, c)
	if host.local != nil && m.lab.Recorder.WantsFields() {
		world, _ := host.local.peer.World() // a host has one
		for _, section := range world.Children {
			m.logField(section.Name, section)
		}
		m.fields.EndCheckpoint()
	}
}

func (m *match) logField(path string, f *game.Field) {
	switch f.Kind {
	case game.GroupField:
		for _, child := range f.Children {
			m.logField(path+"."+child.Name, child)
		}
	case game.ListField:
		m.fields.Add("#"+path, strconv.Itoa(len(f.Children)))
		for _, item := range f.Children {
			m.logField(path+"[]", item)
		}
	default:
		value := game.ValueOf(f)
		if cells, isGrid := value.([]string); isGrid {
			value = strings.Join(cells, " ")
		}
		m.fields.Add(path, fmt.Sprint(value))
	}
}

// Trace lists the checkpoints of every host so far.
func (m *match) Trace() (trace []golden.Checkpoint) {
	names := game.SectionNames()
	for _, c := range m.checkpoints {
		line := golden.Checkpoint{Tick: result.Tick(c.Tick), Hash: c.Hash}
		for i, hash := range c.Sections {
			line.Sections = append(line.Sections, golden.SectionHash{Name: names[i], Hash: hash})
		}
		trace = append(trace, line)
	}
	if len(trace) > 0 {
		trace[0].Defaults, trace[0].Fields = changedDefaults(), m.fields.Sums()
	}
	return trace
}

// changedDefaults lists the rules whose defaults are not those of the first release.
func changedDefaults() (changed []golden.ChangedDefault) {
	defaults := game.DefaultSettings()
	for _, r := range defaults.Rules() {
		if r.Text != r.Baseline {
			changed = append(changed, golden.ChangedDefault{Name: r.Name, Value: r.Text, Baseline: r.Baseline})
		}
	}
	return changed
}
