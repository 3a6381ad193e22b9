package sim

import (
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
)

// maxRules bounds the rules that another build may list.
const maxRules = 256

// A Build is what two programs must share to play together.
type Build struct {
	RulesVersion int32
	Defaults     Rules
}

// ThisBuild is that of this program.
func ThisBuild() Build { return Build{RulesVersion, defaultRules} }

// BaselineBuild is a build of that rules version in which no default has changed.
func BaselineBuild(rulesVersion int32) Build { return Build{rulesVersion, baseline} }

// ID is the rules version while no default has changed, as the first release
// expects. Otherwise it is a hash of the build, too large to be a version.
func (b *Build) ID() int32 {
	if b.Defaults == baseline {
		return b.RulesVersion
	}
	return int32(xxhash.Sum64(field.Append(nil, b))>>34) | 1<<30
}

// Walk walks the defaults with no names, in the baseline's order, so that they
// fit in a datagram. A read skips the rules that this build does not have.
func (b *Build) Walk(w *field.Walker) {
	field.Int(w, "rules_version", &b.RulesVersion)
	table := b.Defaults.table()
	var values []int32
	for _, row := range baselineRows {
		values = append(values, *table[row].value)
	}
	field.List(w, "defaults", &values, maxRules, func(v *int32, w *field.Walker) { field.Int(w, "value", v) })
	if w.Reading() {
		b.Defaults = baseline
		for i, v := range values[:min(len(values), len(baselineRows))] {
			*table[baselineRows[i]].value = v
		}
	}
}

// Differences lists how another build differs from this one, each as in
// "speed_road is 4 here and 4.5 there".
func (b *Build) Differences(other *Build) (found []string) {
	if b.RulesVersion != other.RulesVersion {
		found = append(found, fmt.Sprintf("the rules' version is %d here and %d there", b.RulesVersion, other.RulesVersion))
	}
	theirs := other.Defaults.table()
	for i, ours := range b.Defaults.table() {
		if *ours.value != *theirs[i].value {
			found = append(found, fmt.Sprintf("%s is %s here and %s there", ours.name, ours.text(), theirs[i].text()))
		}
	}
	return found
}
