package sim

import (
	"slices"
	"strings"
	"testing"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/game/internal/field"
)

func TestTheBaselineIsTheFirstReleases(t *testing.T) {
	const releasedRules = 111
	released := strings.Fields(baselineText)[:releasedRules]
	if xxhash.Sum64String("1 "+strings.Join(released, " ")) != BaselineID {
		t.Error("baselineText has changed, and stored replays depend on it. Change a default in rules.go alone")
	}
	for i, row := range baseline.table() {
		if !slices.Contains(baselineRows, i) {
			t.Errorf("add %s to the end of baselineText", row.name)
		}
	}
}

func TestSavedRulesMeanTheSameUnderAnyDefaults(t *testing.T) {
	defer func(was Rules) { defaultRules = was }(defaultRules)
	var least, most Rules
	for i := range bounds {
		*least.table()[i].value, *most.table()[i].value = bounds[i].least, bounds[i].most
	}
	for _, rules := range []Rules{baseline, least, most} {
		defaultRules = rules
		saved := field.Append(nil, &rules)
		for _, defaultRules = range []Rules{baseline, least, most} {
			var got Rules
			is(t, "the error", field.Read(saved, &got), nil)
			is(t, "the rules", got, rules)
		}
	}
}

func TestABuildTravelsAndNamesWhatDiffers(t *testing.T) {
	first, other := BaselineBuild(1), BaselineBuild(2)
	other.Defaults.SpeedRoad, other.Defaults.GunReload = 4500, 30
	var got Build
	is(t, "the error", field.Read(field.Append(nil, &other), &got), nil)
	is(t, "the differences", strings.Join(first.Differences(&got), "; "),
		"the rules' version is 1 here and 2 there; speed_road is 4 here and 4.5 there; gun_reload is 4s here and 1.5s there")
	is(t, "the first release's id", first.ID(), 1)
	is(t, "the id after travel", got.ID(), other.ID())
	got.Defaults.SpeedRoad++
	is(t, "another default has the same id", got.ID() == other.ID(), false)
}
