package linkspec

import (
	"slices"
	"testing"

	"github.com/treadlab/treadlab/netsim"
)

func TestEverySettingOfNetsimIsDescribed(t *testing.T) {
	var names []string
	for _, s := range Settings {
		names = append(names, s.Name)
	}
	if !slices.Equal(names, netsim.SettingNames()) {
		t.Errorf("described are %v, and netsim has %v", names, netsim.SettingNames())
	}
}
