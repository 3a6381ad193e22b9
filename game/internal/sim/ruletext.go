package sim

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game/internal/field"
	"github.com/treadlab/treadlab/internal/suggest"
)

// A rule is a row of the table, with its values as people write them.
type rule struct {
	value                *int32
	unit                 string
	name                 string
	initial, least, most string
	doc                  string
}

const (
	unitCount    = "count"
	unitDuration = "duration"
)

// Each unit makes rows for fields of its own type only.
var (
	count    = unitOf(unitCount, func(v *int32) *int32 { return v })
	factor   = unitOf("factor", func(v *int32) *int32 { return v })
	fraction = unitOf("share", func(v *int32) *int32 { return v })
	tiles    = unitOf("tiles", func(v *Dist) *int32 { return (*int32)(v) })
	speed    = unitOf("tiles/s", func(v *Dist) *int32 { return (*int32)(v) })
	accel    = unitOf("tiles/s²", func(v *Dist) *int32 { return (*int32)(v) })
	radians  = unitOf("rad", func(v *Angle) *int32 { return (*int32)(v) })
	turnRate = unitOf("rad/s", func(v *Angle) *int32 { return (*int32)(v) })
	duration = unitOf(unitDuration, func(v *Tick) *int32 { return (*int32)(v) })
)

func unitOf[T any](unit string, raw func(*T) *int32) func(v *T, name, initial, least, most, doc string) rule {
	return func(v *T, name, initial, least, most, doc string) rule {
		return rule{raw(v), unit, name, initial, least, most, doc}
	}
}

var decimal = regexp.MustCompile(`^([+-]?)(\d*)(?:\.(\d*?)0*)?$`)

// parse reads a value as the rule stores it, without regard to its range.
func (r rule) parse(text string) (int64, error) {
	parts := decimal.FindStringSubmatch(text)
	isNumber := parts != nil && strings.ContainsAny(text, "0123456789")
	switch {
	case r.unit == unitDuration && isNumber:
		return 0, fmt.Errorf("a duration needs a unit, as in %q", text+"s")
	case r.unit == unitDuration:
		return parseTicks(text)
	case !isNumber:
		return 0, fmt.Errorf("it takes a plain number, as in %s", r.initial)
	case r.unit == unitCount && parts[3] != "":
		return 0, errors.New("it takes a whole number")
	case len(parts[3]) > 3:
		return 0, errors.New("it takes at most three decimals")
	}
	digits := parts[1] + "0" + parts[2]
	if r.unit != unitCount {
		digits += (parts[3] + "000")[:3]
	}
	v, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return 0, r.rangeError()
	}
	return v, nil
}

// mustParse is parse for a value that is written in the code.
func (r rule) mustParse(text string) int32 {
	v, err := r.parse(text)
	if err != nil {
		panic("rule " + r.name + ": " + err.Error())
	}
	return int32(v)
}

func parseTicks(text string) (int64, error) {
	d, err := time.ParseDuration(text)
	if err != nil {
		return 0, errors.New(`it takes a duration, as in "4s" or "500ms"`)
	}
	if d%TickTime != 0 {
		return 0, fmt.Errorf("it must be a whole number of %v ticks", TickTime)
	}
	return int64(d / TickTime), nil
}

func (r rule) rangeError() error { return fmt.Errorf("it must be %s to %s", r.least, r.most) }

func (r rule) thousandths() int64 {
	switch r.unit {
	case unitCount:
		return int64(*r.value) * 1000
	case unitDuration:
		return Tick(*r.value).Duration().Milliseconds()
	}
	return int64(*r.value)
}

func (r rule) text() string {
	if r.unit == unitDuration {
		return field.FormatMilli(r.thousandths()) + "s"
	}
	return field.FormatMilli(r.thousandths())
}

// ruleBounds holds a rule's parsed default and range.
type ruleBounds struct{ initial, least, most int32 }

var defaultRules, bounds = parseTable()

func parseTable() (defaults Rules, all []ruleBounds) {
	for _, r := range defaults.table() {
		*r.value = r.mustParse(r.initial)
		all = append(all, ruleBounds{*r.value, r.mustParse(r.least), r.mustParse(r.most)})
	}
	return defaults, all
}

// DefaultRules are the rules that nobody has changed.
func DefaultRules() Rules { return defaultRules }

// Set changes the named rule. A number is a plain decimal in the rule's unit,
// and a duration is written as "4s" or "500ms".
func (r *Rules) Set(name, text string) error {
	table := r.table()
	i, err := findRule(table, name)
	if err != nil {
		return err
	}
	v, err := table[i].parse(strings.TrimSpace(text))
	if err == nil && (v < int64(bounds[i].least) || v > int64(bounds[i].most)) {
		err = table[i].rangeError()
	}
	if err != nil {
		return fmt.Errorf("rule %s cannot be %.40q: %w", table[i].name, text, err)
	}
	*table[i].value = int32(v)
	return nil
}

const maxRuleName = 40

func findRule(table []rule, name string) (int, error) {
	want := strings.ToLower(strings.TrimSpace(name))
	if i := slices.IndexFunc(table, func(r rule) bool { return r.name == want }); i >= 0 {
		return i, nil
	}
	var names []string
	for _, r := range table {
		names = append(names, r.name)
	}
	nearest := suggest.Nearest(want, names)
	if nearest == "" {
		return 0, fmt.Errorf("no rule is named %.40q; docs/tanks/rules.md lists them", name)
	}
	return 0, fmt.Errorf("no rule is named %.40q; did you mean %q?", name, nearest)
}

func (r *Rules) validate() error {
	if *r == defaultRules {
		return nil
	}
	for i, row := range r.table() {
		if *row.value < bounds[i].least || *row.value > bounds[i].most {
			return fmt.Errorf("rule %s cannot be %s: %w", row.name, row.text(), row.rangeError())
		}
	}
	switch {
	case r.BubbleMin > r.BubbleMax:
		return errors.New("rule bubble_min is more than bubble_max")
	case r.IndirectMin > r.IndirectMax:
		return errors.New("rule indirect_min is more than indirect_max")
	}
	return nil
}

// RuleInfo describes one rule and its value.
type RuleInfo struct {
	Name        string
	Text        string // the value, as Set takes it
	Thousandths int64  // of its unit; of a second for a duration
	Min, Max    string
	Baseline    string // its value in the first release, written as Text is
}

// List describes every rule, in the table's order.
func (r *Rules) List() []RuleInfo {
	list, first := make([]RuleInfo, len(bounds)), baseline.table()
	for i, row := range r.table() {
		list[i] = RuleInfo{row.name, row.text(), row.thousandths(), row.least, row.most, first[i].text()}
	}
	return list
}

type ruleChange struct{ name, text string }

func (c *ruleChange) walk(w *field.Walker) {
	field.Text(w, "name", &c.name, maxRuleName)
	field.Text(w, "value", &c.text, maxRuleName)
}

// Walk writes and reads only the rules that differ from the baseline, by name,
// so that what is stored outlives a new rule or default. It describes them all.
func (r *Rules) Walk(w *field.Walker) {
	if w.Describing() {
		r.describe(w)
		return
	}
	var changes []ruleChange
	if w.Reading() {
		*r = baseline
	} else if *r != baseline {
		for _, info := range r.List() {
			if info.Text != info.Baseline {
				changes = append(changes, ruleChange{info.Name, info.Text})
			}
		}
	}
	field.List(w, "rules", &changes, len(bounds), (*ruleChange).walk)
	if !w.Reading() {
		return
	}
	for _, c := range changes {
		if err := r.Set(c.name, c.text); err != nil {
			w.Fail("rules", err)
			return
		}
	}
}

func (r *Rules) describe(w *field.Walker) {
	for i, row := range r.table() {
		walk := field.Milli[int32]
		if row.unit == unitCount || row.unit == unitDuration {
			walk = field.Range[int32]
		}
		walk(w, row.name, row.value, bounds[i].least, bounds[i].most)
	}
}
