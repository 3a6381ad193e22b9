package gosim_test

import (
	"flag"
	"fmt"
	"go/version"
	"runtime"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim/patch"
)

var releases = flag.Bool("releases", false, "download the other releases of Go, and run programs under each")

func TestOtherReleasesOfGo(t *testing.T) {
	if !*releases {
		t.Skip("it downloads them: run `make go-releases`")
	}
	for _, release := range patch.Releases {
		if release == version.Lang(runtime.Version()) {
			continue
		}
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			// The first of its line is the one that is sure to exist.
			toolchain := release + ".0"
			p := labtest.Testdata(t, "programs")
			p.Env = []string{"GOTOOLCHAIN=" + toolchain}
			p.Put("version/go.mod", "module version\n\ngo 1.21\n")
			p.Put("version/main.go", `package main; import "runtime"; func main() { println(runtime.Version()) }`)
			p.Put("version/treadlab.toml", "programs.version.go = '.'")
			p.Put("version/a.lua", fmt.Sprintf(`it("t", function() assert.equal(%q, lab:peer("ann", { program = "version" }):wait_output("go.*", "1s")) end)`, toolchain))
			p.Run("version/a.lua", options{}).Passes()

			first, again := p.Run("works.lua", options{}).Passes(), p.Run("works.lua", options{Jobs: 4}).Passes()
			for i, test := range first.Tests {
				if test.Digest != again.Tests[i].Digest {
					t.Errorf("%q does not repeat", test.Name)
				}
			}
			p.Run("fails.lua", options{NoSteps: true}).FailsAsNamed()

			zoo := labtest.CopyOf(t, labtest.InRepository("harness/internal/programs/peek/testdata"))
			zoo.Env = p.Env
			zoo.Put("go.mod", "module zoo\n\ngo 1.25\n")
			zoo.Put("treadlab.toml", "programs.zoo.go = './zoo'")
			zoo.Run("values.lua", options{}).Passes()
		})
	}
}
