package golden

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/report"
)

// A ChangedDefault is a rule whose default, in the build that made a trace, is
// not that of the game's first release. A trace lists no other rule, so one from
// the first release, which lists none, still says what its defaults were.
type ChangedDefault struct{ Rule, Value, Baseline string }

// Bounds on the defaults that are read from a trace, and named in a message.
const maxDefaults, defaultsShown = 1000, 10

var defaultComment = regexp.MustCompile(`^# default (\w{1,64})=(\S{1,64}) \(baseline (\S{1,64})\)$`)

// comment is its line in a trace. A comment, since it explains a difference and makes none.
func (d ChangedDefault) comment() string {
	return fmt.Sprintf("# default %s=%s (baseline %s)\n", d.Rule, d.Value, d.Baseline)
}

// appendDefault adds the default that a comment gives, if it gives one.
func appendDefault(defaults []ChangedDefault, comment string) []ChangedDefault {
	m := defaultComment.FindStringSubmatch(strings.ToLower(strings.Join(strings.Fields(comment), " ")))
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

// valueIn is the default of d's rule in a trace that lists these.
func (d ChangedDefault) valueIn(defaults []ChangedDefault) string {
	for _, other := range defaults {
		if other.Rule == d.Rule {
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
		change := fmt.Sprintf("%s was %s and is now %s", d.Rule, a, b)
		if a != b && !slices.Contains(changes, change) {
			changes = append(changes, change)
		}
	}
	switch {
	case len(changes) == 0:
		return ""
	case len(changes) > defaultsShown:
		changes = append(changes[:defaultsShown], fmt.Sprintf("and %d more", len(changes)-defaultsShown))
	}
	return "; the defaults changed: " + report.OneLine(strings.Join(changes, ", "))
}
