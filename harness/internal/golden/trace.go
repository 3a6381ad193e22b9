package golden

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// Checkpoint is the world's hash at one tick, and the hashes of its sections.
type Checkpoint struct {
	Tick     result.Tick
	Hash     uint64
	Sections []SectionHash
	// Defaults and Fields are set on a trace's first checkpoint alone. Either may be nil.
	Defaults []ChangedDefault
	Fields   FieldSums
}

// SectionHash is the hash of one section, whose name is one word.
type SectionHash struct {
	Name string
	Hash uint64
}

// Trace is the checkpoints of a run, in order.
type Trace []Checkpoint

// Text is the trace as a .hashes file.
func (t Trace) Text() []byte {
	out := bytes.NewBufferString(traceFormat.header())
	for _, d := range t.defaults() {
		out.WriteString(d.comment())
	}
	for _, c := range t {
		fmt.Fprintf(out, "%d %016x", c.Tick, c.Hash)
		for _, s := range c.Sections {
			fmt.Fprintf(out, " %s=%016x", s.Name, s.Hash)
		}
		out.WriteByte('\n')
	}
	out.WriteString(t.fields().comments())
	return out.Bytes()
}

// ReadTrace reads a .hashes file.
func ReadTrace(path string) (Trace, error) {
	data, err := wholefile.Read(path, traceFormat.maxBytes)
	if err != nil {
		return nil, err
	}
	return parseTrace(path, data)
}

func parseTrace(path string, data []byte) (Trace, error) {
	lines, err := traceFormat.lines(path, data)
	if err != nil {
		return nil, err
	}
	var t Trace
	var defaults []ChangedDefault
	fields := FieldSums{}
	for n, line := range lines {
		if line[0] == '#' {
			defaults = appendDefault(defaults, line)
			fields.read(line)
			continue
		}
		c, err := parseCheckpoint(strings.Fields(line))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, n, err)
		}
		t = append(t, c)
	}
	if len(t) > 0 {
		t[0].Defaults = defaults
	}
	if len(t) > 0 && len(fields) > 0 {
		t[0].Fields = fields
	}
	return t, nil
}

// MaxSections bounds those of one checkpoint.
const MaxSections = 256

func parseCheckpoint(words []string) (c Checkpoint, err error) {
	if len(words) < 2 || len(words) > 2+MaxSections {
		return c, fmt.Errorf("want a tick, the world's hash and up to %d of SECTION=HASH", MaxSections)
	}
	tick, err := strconv.ParseUint(words[0], 10, 63)
	if err != nil {
		return c, fmt.Errorf("%q is not a tick", result.Clip(words[0], 40))
	}
	c.Tick = result.Tick(tick)
	if c.Hash, err = parseHash(words[1]); err != nil {
		return c, err
	}
	for _, word := range words[2:] {
		name, hex, ok := strings.Cut(word, "=")
		if !ok || name == "" {
			return c, fmt.Errorf("%q is not SECTION=HASH", result.Clip(word, 40))
		}
		if _, twice := c.section(name); twice {
			return c, fmt.Errorf("the section %q is there twice", result.Clip(name, 40))
		}
		hash, err := parseHash(hex)
		if err != nil {
			return c, err
		}
		c.Sections = append(c.Sections, SectionHash{name, hash})
	}
	return c, nil
}

func parseHash(hex string) (uint64, error) {
	hash, err := strconv.ParseUint(hex, 16, 64)
	if err != nil || len(hex) != 16 {
		return 0, fmt.Errorf("%q is not a hash of 16 hex digits", result.Clip(hex, 40))
	}
	return hash, nil
}

func (c Checkpoint) section(name string) (uint64, bool) {
	i := slices.IndexFunc(c.Sections, func(s SectionHash) bool { return strings.EqualFold(s.Name, name) })
	if i < 0 {
		return 0, false
	}
	return c.Sections[i].Hash, true
}

// differingSections includes those that only one of the two has.
func differingSections(a, b Checkpoint) []string {
	var names []string
	for _, s := range b.Sections {
		if hash, ok := a.section(s.Name); !ok || hash != s.Hash {
			names = append(names, s.Name)
		}
	}
	for _, s := range a.Sections {
		if _, ok := b.section(s.Name); !ok {
			names = append(names, s.Name)
		}
	}
	return names
}

// Divergence is the first checkpoint at which two traces part.
type Divergence struct {
	Tick     result.Tick
	Sections []string
	Message  string
	// change is the same for traces that differ in the same way.
	change string
}

// Diverge returns nil when the traces are the same. Only their hashes decide
// that. If they differ, it also names the defaults and fields that changed between them.
func Diverge(was, now Trace) *Divergence {
	d := firstDifference(was, now)
	if d != nil {
		d.Message += describeDefaults(was.defaults(), now.defaults())
		d.change = "in " + cmp.Or(strings.Join(d.Sections, ", "), "the checkpoints")
		if lines, change := compareFields(was, now); lines != nil {
			d.Message, d.change = d.Message+"\n  "+strings.Join(lines, "\n  "), change
		}
	}
	return d
}

func firstDifference(was, now Trace) *Divergence {
	shared := min(len(was), len(now))
	for i := range shared {
		a, b := was[i], now[i]
		if a.Tick != b.Tick {
			return &Divergence{Tick: min(a.Tick, b.Tick), Message: fmt.Sprintf("checkpoint %d was at tick %d and is now at tick %d", i+1, a.Tick, b.Tick)}
		}
		sections := differingSections(a, b)
		if a.Hash == b.Hash && len(sections) == 0 {
			continue
		}
		where := "the world's hash alone"
		if len(sections) > 0 {
			where = result.OneLine(strings.Join(sections, ", "))
		}
		return &Divergence{Tick: a.Tick, Sections: sections, Message: fmt.Sprintf("the first checkpoint that differs is at tick %d (%d of %d), in %s", a.Tick, i+1, len(now), where)}
	}
	if len(was) == len(now) {
		return nil
	}
	longer, fate := now, "new"
	if len(was) > shared {
		longer, fate = was, "missing"
	}
	tick := longer[shared].Tick
	return &Divergence{Tick: tick, Message: fmt.Sprintf("%s became %d: those from tick %d on are %s, and the rest agree",
		result.Count(len(was), "checkpoint"), len(now), tick, fate)}
}

// CheckTrace holds a trace against its golden. The use has no path when
// nothing could be compared.
func (s Store) CheckTrace(name string, t Trace) (result.GoldenUse, error) {
	path, err := s.locate(name, TraceExt)
	if err != nil {
		return result.GoldenUse{}, err
	}
	if len(t) == 0 {
		return result.GoldenUse{}, errors.New("there is no checkpoint to compare yet; let the match run for longer first")
	}
	var m *mismatch
	if want, err := ReadTrace(s.source(path)); errors.Is(err, errNewer) {
		return result.GoldenUse{}, err
	} else if err != nil {
		m = unreadable(err)
	} else if d := Diverge(want, t); d != nil {
		m = &mismatch{result.GoldenDiffers, d.Message, d.change}
	} else if s.Update && t.fields() != nil && t.fields().comments() != want.fields().comments() {
		m = &mismatch{state: result.GoldenDiffers, what: "its checkpoints are the same, and it now has the hashes of today's fields"}
	}
	return s.settle(fmt.Sprintf("the hash trace %q", name), path, m, func() error { return wholefile.Write(s.staged(path), t.Text()) })
}

// A ChangedDefault is a setting of the game whose default, in the build that made a
// trace, is not its baseline. A setting that a trace does not list had its baseline.
type ChangedDefault struct{ Name, Value, Baseline string }

// Bounds on the defaults that are read from a trace, and named in a message.
const maxDefaults, defaultsShown = 1000, 10

var defaultComment = lazy.Regexp(`^# default (\w{1,64})=(\S{1,64}) \(baseline (\S{1,64})\)$`)

// comment is its line in a trace. It is a comment, since only hashes decide whether two traces differ.
func (d ChangedDefault) comment() string {
	return fmt.Sprintf("# default %s=%s (baseline %s)\n", d.Name, d.Value, d.Baseline)
}

// appendDefault adds the default that a comment gives, if it gives one.
func appendDefault(defaults []ChangedDefault, comment string) []ChangedDefault {
	m := defaultComment().FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(comment), " ")))
	if m == nil || len(defaults) == maxDefaults {
		return defaults
	}
	return append(defaults, ChangedDefault{m[1], m[2], m[3]})
}

func (t Trace) defaults() []ChangedDefault {
	if len(t) == 0 {
		return nil
	}
	return t[0].Defaults
}

// valueIn is the default of d's setting in a trace that lists these.
func (d ChangedDefault) valueIn(defaults []ChangedDefault) string {
	for _, other := range defaults {
		if other.Name == d.Name {
			return other.Value
		}
	}
	return d.Baseline
}

// describeDefaults is a clause that names the defaults that differ, or "".
func describeDefaults(was, now []ChangedDefault) string {
	var changes []string
	for _, d := range slices.Concat(was, now) {
		a, b := d.valueIn(was), d.valueIn(now)
		change := fmt.Sprintf("%s was %s and is now %s", d.Name, a, b)
		if a != b && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	if len(changes) == 0 {
		return ""
	}
	return "; the defaults changed: " + listOf(changes, defaultsShown)
}
