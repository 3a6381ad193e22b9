package programs_test

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestAnAssertionAfterChaosShrinks(t *testing.T) {
	t.Parallel()
	p := labtest.Testdata(t, "programs")
	for name, script := range map[string]string{
		"program": `local ann = lab:peer("ann", { program = "guest", args = { "count" } })
  lab:chaos {}
  assert.is_nil(ann:output():find("life 2"))`,
		"tanks": `local ann, bob = lab:peer("ann"), lab:peer("bob")
  lab:start()
  lab:chaos { duration = "20s", faults = { "cuts", "freezes" } }
  assert.equal(0, ann:link_stats().up.dropped.partition + bob:link_stats().up.dropped.partition)`,
	} {
		p.Put("a.lua", "it('other', error)\nit('holds', function()\n  "+script+"\nend)\n")
		o := p.Run("a.lua", options{Grep: []string{"holds"}, Seed: "3", Shrink: true, NoSteps: true}).Fails()
		r := o.Tests[0]
		if !strings.Contains(r.Error, "shrunk to 1 of") {
			t.Fatalf("%s: %s", name, r.Error)
		}
		p.Put("a.lua", p.Text(o.Artifact("shrunk.lua")))
		message, _, _ := strings.Cut(strings.SplitN(r.Error, ": ", 2)[1], ",")
		if again := p.Run("a.lua", options{NoSteps: true}).Fails().Tests; len(again) != 1 || !strings.Contains(again[0].Error, message) {
			t.Errorf("%s: the shrunk script gives %+v, and not %q", name, again, message)
		}
	}
}
