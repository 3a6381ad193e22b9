package browser_test

import (
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

func project(t *testing.T) *labtest.Project {
	t.Parallel()
	labtest.NeedNamespaces(t)
	for _, program := range []string{"chromium", "node", "Xvfb"} {
		labtest.Need(t, program)
	}
	return labtest.CopyOf(t, "testdata")
}

func TestAPageIsHeardAskedAndRead(t *testing.T) {
	p := project(t)
	run := p.Run("page.lua", labtest.Options{Tags: []string{"page"}}).Passes()
	if log := p.Text(run.Artifact("peers.log")); strings.Contains(log, "[lab]") || strings.Contains(log, "ERROR:") {
		t.Errorf("the log has Chromium's own noise:\n%s", log)
	}
}

func TestABrowserOutlastsFaults(t *testing.T) {
	labtest.Stress(t)
	project(t).Run("page.lua", labtest.Options{Tags: []string{"restart"}}).Passes()
}

func TestRealScreensOfABrowser(t *testing.T) {
	labtest.NeedRealTime(t)
	project(t).Run("page.lua", labtest.Options{Tags: []string{"page"}, Real: true}).Passes()
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	labtest.NeedNamespaces(t)
	p := labtest.New(t, "treadlab.toml", `
[programs.browser]
browser = true
[programs.broken]
browser = true
command = ["./broken"]
[programs.shell]
command = ["/bin/sh"]
`, "a.lua", `
it("a browser needs a url such as", function() lab:peer("a", { program = "browser" }) end)
it("and not .server:8080.", function() lab:peer("a", { program = "browser", url = "server:8080" }) end)
it("sudo apt install chromium", function() lab:peer("a", { program = "browser", url = "http://a" }) end)
it("there is no file .*broken", function() lab:peer("a", { program = "broken", url = "http://a" }) end)
it("the option url is for a browser", function() lab:peer("a", { program = "shell", url = "http://a" }) end)
it("eval is for a browser", function() lab:peer("a", { program = "shell" }):eval("1") end)
`)
	p.OnlyOnPath()
	p.Run("a.lua", labtest.Options{}).FailsAsNamed()
}
