package kernel_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

func habits(t *testing.T) *labtest.Project {
	t.Parallel()
	return labtest.New(t, "treadlab.toml", fmt.Sprintf("programs.habits.go = %q", must(filepath.Abs("testdata/habits"))),
		"habits.lua", string(must(os.ReadFile("testdata/habits.lua"))))
}

func TestHabitsHoldInVirtualTimeAndRepeat(t *testing.T) {
	p := habits(t)
	first, again := p.Run("habits.lua", labtest.Options{}).Passes(), p.Run("habits.lua", labtest.Options{}).Passes()
	for i, test := range first.Tests {
		if test.Digest != again.Tests[i].Digest {
			t.Errorf("%q does not repeat", test.Name)
		}
	}
}

func TestHabitsHoldOnLinux(t *testing.T) {
	labtest.NeedNamespaces(t)
	labtest.Stress(t)
	habits(t).Run("habits.lua", labtest.Options{Real: true, Jobs: 4}).Passes()
}

func TestTheReportTellsOfWhatHasNoEffectAndOfAPortThatLingers(t *testing.T) {
	p := habits(t)
	p.Put("a.lua", `it("t", function()
  lab:peer("cy", { program = "habits", args = { "rare" } }):wait_output("result ok", "1s")
  local server = lab:peer("server", { program = "habits", args = { "plain" } })
  lab:peer("ann", { program = "habits", args = { "quiet" } })
  lab:wait("1s")
  server:restart()
  server:wait_output("address already in use", "1s")
  lab:wait("61s")
  server:restart()
  server:wait_output("<nil> <nil>", "1s")
end)`)
	p.Run("a.lua", labtest.Options{}).Passes()
	labtest.Contains(t, p.Text("reports/latest/report.json"), "cy: it used the socket option TCP_CORK, which has no effect", "server: TCP port 3000 is still held",
		"cy: it asked for the TTL or the ECN", "cy: it asked for one of UDP's own options", "cy: it gave a datagram an ECN",
		"cy: it mapped a file for writing", "cy: it redirected its standard output or error", "cy: it got a signal while a system call waited")
}
