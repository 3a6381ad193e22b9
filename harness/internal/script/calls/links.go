package calls

import (
	"errors"
	"path/filepath"

	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/internal/linkspec"
	"github.com/treadlab/treadlab/netsim"
)

var (
	shareType = script.Share(netsim.ParseShare)
	rateType  = script.Rate(func(text string) (netsim.Rate, error) {
		var s netsim.Settings
		err := s.Set("rate", text)
		return s.Rate, err
	})
	presetType = script.Alias("Preset", "A typical link of some kind.", script.Enum(netsim.PresetNames()...))
	// settingTypes are by the words that linkspec has for them.
	settingTypes = map[string]*script.Type{
		"TIME": script.Duration, "SHARE": shareType, "RATE": rateType, "SHAPE": script.Enum("uniform", "normal", "pareto"), "FILE": script.String,
		"NUMBER": script.IntegerFrom(1), "BYTES": script.IntegerFrom(0), "SIZE": script.OneOf(script.IntegerFrom(1), script.String),
	}
	wayFields = script.Each(linkspec.Settings, func(s linkspec.Setting) script.Field { return opt(s.Name, settingTypes[s.Type()], s.Doc()) })
	wayType   = script.Record("LinkWay", "One direction of a link.", wayFields...)
	// LinkType is a preset or a table of settings.
	LinkType = script.OneOf(presetType, script.Record("Link", "A peer's way to the internet. A setting holds in each direction. The path of a trace is from the script.", append(params{
		opt("preset", presetType, "What the other settings change."),
		opt("up", wayType, "For what the peer sends."),
		opt("down", wayType, "For what it receives."),
	}, wayFields...)...))
	dropsType = script.Record("Drops", "Datagrams that never arrived, by cause. `filter` is `lab:drop`.",
		script.Counts("loss", "queue", "mtu", "nat", "partition", "filter", "no_listener", "socket")...)
	carriedType = script.Record("Carried", "What one direction of a link has done.",
		append(script.Counts("packets", "bytes", "duplicated", "reordered", "corrupted"), req("dropped", dropsType, ""))...)
)

// LinkOf reads a LinkType.
func LinkOf(l *Session, v script.Value) (link netsim.Link, err error) {
	if name, ok := script.As[string](v); ok {
		return netsim.Preset(name)
	}
	if preset := v.Get("preset"); !preset.IsNil() {
		link, err = netsim.Preset(preset.String())
	}
	errs := []error{err, l.setEach(v, link.Set), l.setEach(v.Get("up"), link.Up.Set), l.setEach(v.Get("down"), link.Down.Set)}
	if err := errors.Join(errs...); err != nil {
		return link, err
	}
	return link, link.Validate()
}

func (l *Session) setEach(settings script.Value, set func(name, value string) error) error {
	for _, f := range wayFields {
		v := settings.Get(f.Name)
		if v.IsNil() {
			continue
		}
		text := v.Text()
		if f.Name == "trace" && !filepath.IsAbs(text) {
			text = filepath.Join(filepath.Dir(l.Script), text)
		}
		if err := set(f.Name, text); err != nil {
			return err
		}
	}
	return nil
}

func carriedOf(c netsim.Counters) script.Table {
	d := c.Dropped
	return script.Table{"packets", c.Packets, "bytes", c.Bytes, "duplicated", c.Duplicated, "reordered", c.Reordered, "corrupted", c.Corrupted,
		"dropped", script.Table{"loss", d.Loss, "queue", d.Queue, "mtu", d.MTU, "nat", d.NAT, "partition", d.Partition,
			"filter", d.Filter, "no_listener", d.NoListener, "socket", d.Socket}}
}
