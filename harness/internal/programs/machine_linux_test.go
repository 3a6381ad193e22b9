package programs_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

var machineFolder, _ = filepath.Abs("../../testdata/programs/machine")

// machineProject has a script, a.lua, which can call look(name, sight).
func machineProject(t *testing.T, top, script string) *labtest.Project {
	t.Parallel()
	return labtest.New(t, "given/file", "", "treadlab.toml", fmt.Sprintf("%s\n[programs]\ngame = { go = %q, files = ['given'] }\nguest.go = %q\n", top, machineFolder, guestFolder),
		"a.lua", `local function look(name, sight) return lab:peer(name, { program = "game", args = { sight } }) end `+script)
}

func TestAProgramSeesItsMachineAsOnLinux(t *testing.T) {
	const script = `
for sight, want in pairs {
  dates = "[" .. ("true "):rep(13) .. "true]", modes = "-rw-r--r-- drwxr-xr-x -rw-r--r--", devices = "one two three", clocks = "[true true true]", spins = "10",
  paths = "[ /a /a/b /game /given /given/file /link] ~/a/b ~/a ~/game ~/game",
} do
  it(sight, function()
    local p = look("p", sight)
    p:write("three\n")
    assert.equal(want, p:wait_output("", "1m"))
  end)
end
it("pid", function()
  local p = look("p", "pid")
  for _ = 1, 3 do
    assert.equal("[true true]", p:wait_output("", "1m"))
    p:restart()
  end
end)`
	for name, o := range map[string]options{"virtual": {}, "real": {Real: true, Grep: []string{"^[^d]|devices"}}} { // real dates go by the machine's load
		t.Run(name, func(t *testing.T) {
			if o.Real {
				labtest.NeedNamespaces(t)
			}
			p := machineProject(t, "", script)
			run := p.Command("a.lua", o)
			run.Path, run.Args = "/bin/sh", append([]string{"sh", "-c", `umask 077; exec "$@"`, "sh"}, run.Args...)
			if out, _ := run.CombinedOutput(); !strings.Contains(string(out), " passed, 0 failed, 0 skipped") {
				t.Errorf("%s", out)
			}
		})
	}
}

func TestChanceAndOrderFollowTheSeed(t *testing.T) {
	p := machineProject(t, "date = 2031-05-06", `it("t", function() for _, name in ipairs { "ann", "bob" } do print(look(name, "luck"):wait_output("", "1s")) end end)`)
	const seeds = 20
	seen, again := [5]map[string]bool{{}, {}, {}, {}, {}}, p.Run("a.lua", options{Seeds: "1..3", Report: "again"})
	for i, r := range p.Run("a.lua", options{Seeds: fmt.Sprint("1..", seeds)}).Passes().Tests {
		for j, word := range strings.Fields(r.Output) {
			seen[j%5][word] = true
		}
		if i < len(again.Tests) && r.Digest != again.Tests[i].Digest {
			t.Errorf("seed %d does not repeat", r.Seed)
		}
	}
	if !seen[0]["2031-05-06"] || len(seen[0]) != 1 || len(seen[1]) != 2*seeds || len(seen[2]) != seeds || len(seen[3]) != 2*seeds || len(seen[4]) < 4 {
		t.Errorf("the dates, dice, seconds, secrets and orders are %v", seen)
	}
}

func TestACertificateFromTheFutureIsExplained(t *testing.T) {
	machineProject(t, "", `it("not valid on 2026-01-01.* date = 2027-03-05", function()
  local p = lab:peer("p", { program = "guest", args = { "echo" } })
  p:write("x509: certificate has expired or is not yet valid: current time 2026-01-01T00:00:00Z is before 2027-03-04T10:00:00Z\n")
  p:wait_output("connected", "1s")
end)`).Run("a.lua", options{}).FailsAsNamed()
}
