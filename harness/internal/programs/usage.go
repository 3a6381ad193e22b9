package programs

import (
	"maps"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// measureEvery is the time between two points of a plot.
const measureEvery = time.Second

// usage is what a peer's processes have used.
type usage struct {
	// total has the sum of the CPU time, and the most of the rest.
	total driver.Usage
	up    time.Duration
	// last is of its latest process, as of lastAt. plotted is as of the latest point.
	last    driver.Usage
	lastAt  time.Duration
	plotted reading
	plots   map[string][]result.Point
	final   []gauge // at the test's end
}

// A reading has counters, so that any two give the rates between them.
type reading struct {
	at, up, cpu time.Duration
	frames      int
}

// A gauge is one figure of a program's usage.
type gauge struct {
	name, unit string
	value      float64
	isNoisy    bool
}

// measure brings the usage up to date.
func (p *player) measure() {
	u, now := &p.usage, p.Lab.Now()
	meter, is := p.process.Life.(driver.Meter)
	if !is {
		u.last, u.lastAt = driver.Usage{}, now
		return
	}
	m := meter.Usage()
	u.total = driver.Usage{
		CPU:    u.total.CPU + max(m.CPU-u.last.CPU, 0), // it falls when a child process ends
		Memory: max(u.total.Memory, m.Memory), Goroutines: max(u.total.Goroutines, m.Goroutines), Threads: max(u.total.Threads, m.Threads),
	}
	u.up, u.last, u.lastAt = u.up+now-u.lastAt, m, now
}

func (p *player) reading() reading {
	return reading{at: p.Lab.Now(), up: p.usage.up, cpu: p.usage.total.CPU, frames: p.frames()}
}

// gauges gives those that apply: the rates since a reading, and some amounts.
func (p *player) gauges(since reading, amounts driver.Usage) (gauges []gauge) {
	now := p.reading()
	if seconds := (now.up - since.up).Seconds(); seconds > 0 {
		gauges = append(gauges, gauge{"cpu", "ms/s", (now.cpu - since.cpu).Seconds() * 1000 / seconds, true})
		if p.machine.HasScreen {
			gauges = append(gauges, gauge{"fps", "", float64(now.frames-since.frames) / seconds, p.can.RealTime})
		}
	}
	for _, g := range []gauge{
		{"memory", "MB", float64(amounts.Memory) / 1e6, true},
		{"goroutines", "", float64(amounts.Goroutines), false},
		{"threads", "", float64(amounts.Threads), p.can.RealTime},
	} {
		if g.value > 0 {
			gauges = append(gauges, g)
		}
	}
	return gauges
}

// plotUsage is called at each of the rig's checks.
func (p *player) plotUsage(now time.Duration) {
	u := &p.usage
	if now < u.plotted.at+measureEvery {
		return
	}
	if p.measure(); !p.Down() && u.up > 0 && u.up < u.plotted.up+measureEvery/2 { // a rate over its first instants would dwarf the plot
		return
	}
	if u.plots == nil {
		u.plots = map[string][]result.Point{}
	}
	for _, g := range p.gauges(u.plotted, u.last) {
		u.plots[g.name] = append(u.plots[g.name], result.Point{now.Seconds(), g.value})
	}
	u.plotted = p.reading()
}

// recordUsage comes at the test's end, while the process still runs.
func (p *player) recordUsage() {
	p.measure()
	p.usage.final = p.gauges(reading{}, p.usage.total)
	for _, g := range p.usage.final {
		p.Plots = append(p.Plots, result.Series{Peer: p.Name, Name: g.name, Unit: g.unit, Noisy: g.isNoisy, Points: p.usage.plots[g.name]})
	}
}

// recordMetrics gives each peer its own, but for a crowd's many peers of one program, which share a mean and a most.
func (s *session) recordMetrics() {
	const mostAlone = 8
	used := func(who string, g gauge) {
		s.lab.Recorder.Used(who+" "+g.name, result.Metric{Value: g.value, Unit: g.unit, Noisy: g.isNoisy})
	}
	groups := map[string][]*player{}
	for _, p := range s.players {
		name := p.program.Name + map[bool]string{true: " servers", false: " clients"}[p.IsServer()]
		groups[name] = append(groups[name], p)
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		shared := map[string][]gauge{}
		for _, p := range groups[name] {
			for _, g := range p.usage.final {
				if s.lab.IsCrowd() && len(groups[name]) > mostAlone {
					shared[g.name] = append(shared[g.name], g)
				} else {
					used(p.Name, g)
				}
			}
		}
		for _, gauges := range shared { // Any order: each stands alone.
			sum, mean, most := 0.0, gauges[0], gauges[0]
			for _, g := range gauges {
				sum, most.value = sum+g.value, max(most.value, g.value)
			}
			mean.value = sum / float64(len(gauges))
			used(name+" (mean)", mean)
			used(name+" (most)", most)
		}
	}
}

var usageCalls = playerCalls{{
	Name: "usage", Doc: "What a program has used so far, over all its processes. The report has the same figures for the whole test. See [Findings](findings.md#what-a-program-used).",
	Returns: returns(script.Record("Usage", "What a program has used. A figure that does not apply is nil.",
		opt("fps", script.Number, "Frames for each second that it was up."),
		opt("cpu", script.Number, "Milliseconds of CPU time for each second that it was up. It is noisy."),
		opt("memory", script.Number, "The most megabytes that it had resident. It is noisy."),
		opt("goroutines", script.Integer, "The most that it had, with Go's patched runtime."),
		opt("threads", script.Integer, "The most that any other program had."),
	), ""),
	Do: func(p *player, _ *script.Call) (any, error) {
		p.measure()
		table := script.Table{}
		for _, g := range p.gauges(reading{}, p.usage.total) {
			table = append(table, g.name, g.value)
		}
		return table, nil
	},
}}
