package gosim_test

import (
	"fmt"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestRunningAheadChangesNoDigest(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "programs")
	o := options{Tags: []string{"same"}, Seeds: fmt.Sprint("1..", labtest.Size(1, 8)), NoSteps: true}
	ahead := p.Run("ahead.lua", o).Passes().Tests
	o.Params = []string{"slice=50"}
	for i, held := range p.Run("ahead.lua", o).Passes().Tests {
		if held.Digest != ahead[i].Digest {
			t.Errorf("%s has the digest %s under seed %d, and %s if its programs run ahead", held.Name, held.Digest, held.Seed, ahead[i].Digest)
		}
	}
	p.Run("ahead.lua", options{Tags: []string{"switches"}}).Passes()
}
