//go:build !nowindow

package realtime_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestAPeerIsAnOrdinaryUserOfItsOwnMachine(t *testing.T) {
	p := commands(t)
	p.Put("a.lua", `local function says(name, script)
  lab:real_time()
  return lab:peer(name, { program = "sh", args = { "echo $(" .. script .. ")" } }):wait_output("", "1m")
end
it("user", function()
  assert.equal("1000 ann ann ann 0000000000000000", says("ann", "id -u; id -un; id -gn; hostname; grep CapEff /proc/self/status | cut -f2"))
end)
it("folders", function()
  local script = "for d in /tmp /dev/shm; do cat $d/own-note 2>&-; hostname >$d/own-note; cat $d/own-note; done"
  assert.same({ "ann ann", "bob bob" }, { says("ann", script), says("bob", script) })
end)
it("system", function()
  assert.equal("home", says("ann", "for d in /usr /usr/bin /etc /sys; do test -w $d && echo $d; done; touch note && echo home"))
end)
it("devices", function()
  lab:real_time()
  lab:peer("ann", { program = "sh", args = { "head -c 4 /dev/urandom | wc -c >/dev/stderr" } }):wait_output("^4$", "1m")
end)`)
	p.Run("a.lua", options{}).Passes()
}

func TestAPeerFindsItsProgramsInTemporaryFolders(t *testing.T) {
	t.Parallel()
	labtest.NeedNamespaces(t)
	outside := labtest.New(t, "game/run", "#!/bin/sh\necho $(cat \"$(dirname \"$(readlink -f \"$0\")\")/level\" \"$1\"; tool; test -e \"$2\" || echo hidden)\n", "game/level", "level\n",
		"kit/bin/tool", "#!/bin/sh\ncat \"$(dirname \"$0\")/../lib/text\"\n", "kit/lib/text", "library\n", "links/other", "", "unrelated", "")
	for link, target := range map[string]string{"links/run": "../game/run", "tools": "kit/bin"} {
		if err := os.Symlink(target, outside.Path(link)); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"game/run", "kit/bin/tool"} {
		if err := os.Chmod(outside.Path(name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	p := labtest.New(t, "treadlab.toml", fmt.Sprintf("programs.p.command = [%q]", outside.Path("links/run")), "map", "map\n")
	want := "level map library"
	if hidden, _ := filepath.Match("/tmp/*/*", outside.Dir); hidden {
		want += " hidden"
	}
	p.Put("a.lua", fmt.Sprintf(`it("t", function()
  lab:real_time()
  assert.equal(%q, lab:peer("ann", { program = "p", args = { %q, %q } }):wait_output("", "1m"))
end)`, want, p.Path("map"), outside.Path("unrelated")))
	p.Env = []string{"PATH=" + outside.Path("tools") + ":.:/no/such/folder:" + os.Getenv("PATH")}
	p.Run("a.lua", options{}).Passes()
}
