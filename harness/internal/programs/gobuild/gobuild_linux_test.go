package gobuild_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestWatchBuildsAProgramAgain(t *testing.T) {
	t.Parallel()
	p := labtest.CopyOf(t, labtest.InRepository("harness/testdata/programs"))
	run := p.Start("works.lua", options{Grep: []string{"may exit at once"}, Watch: true})
	run.Await(`(?s)1 passed.*watching`)
	p.Put("guest/main.go", strings.Replace(p.Text("guest/main.go"), `"goodbye"`, `"goodnight"`, 1))
	run.Await(`(?s)main.go changed.*goodnight`)
}

func TestAProgramThatCannotBeBuiltSaysWhy(t *testing.T) {
	t.Parallel()
	p := labtest.New(t,
		"go.mod", "module m\n\ngo 1.25\n",
		"typo/main.go", "package main\n\nfunc main() { prnt() }\n",
		"library/lib.go", "package library\n",
		"treadlab.toml", "[programs]\ntypo.go = './typo'\nlibrary.go = './library'\ngone.go = './gone'\nforeign.go = 'nowhere.invalid/game'\n",
		"a.lua", `for says, name in pairs {
  ["treadlab.toml:2: .*\"typo\" does not build(?s:.*)main.go:3:15: undefined: prnt"] = "typo",
  ["is package library, and a program must be package main"] = "library",
  ["there is no folder ./gone"] = "gone",
  ["nowhere.invalid/game(?s:.*)go get"] = "foreign",
} do it(says, function() pcall(lab.peer, lab, "first", { program = name }) lab:peer("ann", { program = name }) end) end`,
	)
	p.Env = []string{"GOPROXY=off"}
	p.Run("a.lua", options{}).FailsAsNamed()
}

// It is among the real tests because it downloads an older Ebitengine.
func TestRealOlderEbitengineIsBuiltAgainstOurs(t *testing.T) {
	labtest.NeedRealTime(t)
	p := labtest.New(t,
		"go.mod", "module old\n\ngo 1.18\n\nrequire github.com/hajimehoshi/ebiten/v2 v2.3.4\n",
		"treadlab.toml", "programs.old.go = '.'",
		"main.go", `package main
import ("math/rand"; "github.com/hajimehoshi/ebiten/v2")
func main() {
	var last func() int
	for i := 0; i < 1; i++ { last = func() int { return i } }
	rand.Seed(1)
	println(last(), rand.Intn(100), ebiten.MaxTPS())
}`,
		"a.lua", `it("keeps its meaning", function() assert.equal("1 81 60", lab:peer("ann", { program = "old" }):wait_output("", "1s")) end)`,
	)
	if out, err := exec.Command("go", "-C", p.Dir, "mod", "tidy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	before := p.Text("go.mod") + p.Text("go.sum")
	if p.Run("a.lua", options{}).Passes(); p.Text("go.mod")+p.Text("go.sum") != before {
		t.Error("the module's files have changed")
	}
}
