package peek_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

const watched = `state = ["main.state.scores", "main.kinds.nan", "main.state.boss.id"]` + "\ntick = 'main.state.tick'"

// project has the program zoo, with more keys, and a script.
func project(t *testing.T, keys, script string) *labtest.Project {
	zoo := labtest.InRepository("harness/internal/programs/peek/testdata/zoo")
	return labtest.New(t, "a.lua", script, "treadlab.toml", fmt.Sprintf("[programs.zoo]\ngo = %q\n%s", zoo, keys))
}

// underEachDriver gives a test the keys that choose one.
func underEachDriver(t *testing.T, test func(t *testing.T, keys string)) {
	t.Parallel()
	t.Run("patched", func(t *testing.T) {
		t.Parallel()
		test(t, "")
	})
	t.Run("traced", func(t *testing.T) {
		t.Parallel()
		labtest.Stress(t)
		labtest.NeedNamespaces(t)
		test(t, "traced = true\nldflags = '-s -w'\n")
	})
}

func TestValuesAreRead(t *testing.T) {
	script, err := os.ReadFile("testdata/values.lua")
	if err != nil {
		t.Fatal(err)
	}
	underEachDriver(t, func(t *testing.T, keys string) {
		project(t, keys, string(script)).Run("a.lua", labtest.Options{}).Passes()
	})
}

func TestLookingChangesNoDigest(t *testing.T) {
	underEachDriver(t, func(t *testing.T, keys string) {
		digest := func(more, look string) string {
			script := `it("plays", function() local zoo = lab:peer("zoo", { program = "zoo" }) for i = 1, 20 do lab:wait("50ms") ` + look + ` end end)`
			return project(t, keys+more, script).Run("a.lua", labtest.Options{}).Passes().Tests[0].Digest
		}
		if plain, peeked, stated := digest("", ""), digest("", `zoo:peek("main.state")`), digest(watched, ""); plain == "" || peeked != plain || stated != plain {
			t.Errorf("the digest is %q, but %q with peeks and %q with state", plain, peeked, stated)
		}
	})
}

func TestTheManifestsStateIsCompared(t *testing.T) {
	underEachDriver(t, func(t *testing.T, keys string) {
		o := project(t, keys+watched, `it("differs", function()
  local ann = lab:peer("ann", { program = "zoo" })
  lab:wait("33ms")
  lab:peer("bob", { program = "zoo", args = { 17 } })
  lab:wait("1s")
  assert.same({ ann = 1, bob = 2 }, ann:state()["main.state.scores"])
end)`).Run("a.lua", labtest.Options{}).Fails("ann and bob differ at tick 17, in main.state.scores: main.state.scores.bob is 2 on ann and 3 on bob")
		labtest.Contains(t, fmt.Sprint(o.Tests[0].Story), "ann: main.state.boss.id was never there to be read")
	})
}

func TestMistakesAreTold(t *testing.T) {
	labtest.Stress(t)
	t.Parallel()
	for keys, message := range map[string]string{
		"state = ['main.state.scors']\ntick = 'main.state.tick'": "cannot read main.state.scors: main.state is a main.world, which has no field scors; did you mean scores?",
		"state = ['main.state']\ntick = 'main.kinds.text'":       `the tick main.kinds.text is "é", and must be a whole number`,
		"state = ['main.state']":                                 "needs both of state",
		"state = ['main.state']\ntick = 'main.state.tick + 1'":   `treadlab.toml:4: "main.state.tick + 1" is no path`,
		"state = 'main.state'\ntick = 'main.state.tick'":         "treadlab.toml:3: state must be a list of strings",
		"state = ['main.state.tick']\ntick = 'main.state.tick'":  "delve is for the prompt",
	} {
		project(t, keys, `it("a", function() local zoo = lab:peer("zoo", { program = "zoo" }) lab:wait("1s") zoo:delve() end)`).Run("a.lua", labtest.Options{}).Fails(message)
	}
}

func TestGameIsWhatRunGameWasGiven(t *testing.T) {
	labtest.Stress(t)
	underEachDriver(t, func(t *testing.T, keys string) {
		if keys != "" {
			labtest.Need(t, "Xvfb")
		}
		p := labtest.Testdata(t, "screens")
		p.Put("treadlab.toml", "[programs.screen]\ngo = './screen'\n"+keys)
		p.Put("a.lua", `it("counts", function()
  local ann = lab:peer("ann", { program = "screen", args = { "state" } })
  assert.error_matches(function() ann:peek("game.ticks") end, "has not called RunGame yet")
  ann:wait_output('"tick":5,', "30s")
  local game = ann:peek("game")
  assert.near(ann:state().tick, game.ticks, 1)
  assert.same({ 2, false }, { #game.size, game.trail ~= nil })
end)`)
		p.Run("a.lua", labtest.Options{}).Passes()
	})
}

func TestThePromptWaitsForTheBuildAndOffersDelve(t *testing.T) {
	t.Parallel()
	p := project(t, "", `it("a", function() local zoo = lab:peer("zoo", { program = "zoo" }) lab:wait("55ms") lab:pause() end)`)
	run := p.Command("a.lua", labtest.Options{Debug: true})
	run.Stdin = strings.NewReader("zoo:delve()\n'tick ' .. zoo:peek('main.state.tick')\n")
	out, _ := run.CombinedOutput()
	labtest.Contains(t, string(out), " attach ", `"tick 5"`, "1 passed")
}
