//go:build linux && amd64

package traced_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/result"
)

type options = labtest.Options

const buildRogue = "gcc -O1 -pthread -o bin/rogue rogue.c"

// says gives what a program prints before the line "done".
func says(p *labtest.Project, o options, peer string) string {
	p.Put("a.lua", `it("t", function() local p = lab:peer("ann", `+peer+`) p:wait_output("^done", "3m") print(p:output()) end)`)
	return p.Run("a.lua", o).Passes().Tests[0].Output
}

func TestWaitsSignalsAndProcessesAreAsOnLinux(t *testing.T) {
	p := built(t, "gcc -O1 -pthread -o bin/linux linux.c -lutil")
	linux := says(p, options{Real: true}, `{ program = "linux" }`)
	if diff := cmp.Diff(linux, says(p, options{Repeat: "2"}, `{ program = "linux" }`)); diff != "" || strings.Count(linux, "cases[i]())) = 0") != 13 {
		t.Errorf("Linux gives:\n%s\nand virtual time differs by:\n%s", linux, diff)
	}
}

func TestTheShortcutChangesNothingButTheStops(t *testing.T) {
	p := built(t, "gcc -O1 -pthread -o bin/looks looks.c")
	run := func(name, args string) (said string, stops int) {
		p.Env = []string{"TREADLAB_CALL_LOG=" + p.Path(name)}
		return says(p, options{}, `{ program = "looks", args = { `+args+` } }`), strings.Count(p.Text(name), "\n")
	}
	want, most := run("raw.txt", `"raw"`)
	got, stops := run("diverted.txt", "")
	if diff := cmp.Diff(want, got); diff != "" || stops > most/3 {
		t.Errorf("%d stops became %d, and the output differs by:\n%s", most, stops, diff)
	}
}

func TestTheLabsMachineDoesNotShowThrough(t *testing.T) {
	const look = `{ program = "sh", clock = { offset = "2h" }, args = { [[
id; hostname; nproc; ls /sys/devices/system/cpu; touch c a b; sleep 61; echo > b; ls -f; date -r a +%T; date -r b +%T
ls -i; echo $$; df . | tail -1 | tr -s ' ' | cut -d' ' -f2-4; head -c9 /dev/urandom | base64
cd /proc; cat uptime loadavg stat meminfo cpuinfo self/stat self/status self/statm sys/kernel/random/uuid; echo done]] } }`
	p := built(t)
	first := says(p, options{Repeat: "2"}, look)
	labtest.Contains(t, strings.Join(strings.Fields(first), " "), "uid=1000(ann) gid=1000(ann) groups=1000(ann) ann 2 cpu0 cpu1 online possible present . .. a b c 02:00:00 02:01:01")
	if diff := cmp.Diff(first, says(labtest.CopyOf(t, "testdata"), options{}, look)); diff != "" {
		t.Errorf("from another folder: %s", diff)
	}
}

func TestAddressesDoNotDependOnThePath(t *testing.T) {
	const peer = `{ program = "rogue", args = { "addresses" } }`
	p := built(t, buildRogue)
	first := says(p, options{}, peer)
	p.Env = []string{"PATH=/a/folder/with/a/name/of/some/length:" + os.Getenv("PATH")}
	if second := says(p, options{}, peer); first != second || !strings.Contains(first, "0x7ff") {
		t.Errorf("%s became %s", first, second)
	}
}

func TestBusyLoopsLetTimePass(t *testing.T) {
	says(built(t, buildRogue), options{Repeat: "2"}, `{ program = "rogue", args = { "busy" } }`)
}

func TestAProgramThatMisbehavesFailsItsOwnTest(t *testing.T) {
	p := built(t, buildRogue)
	p.Put("rogue.lua", p.Text("rogue.lua")+`it("goes on", function() lab:peer("ann", { program = "sh", args = { "echo well" } }):wait_output("well", "1s") end)`)
	tests := p.Run("rogue.lua", options{Jobs: 1, ExcludeTags: labtest.Size([]string{"slow"}, nil)}).Fails().Tests
	for _, test := range tests[:len(tests)-1] {
		if want, _, _ := strings.Cut(test.Name, " #"); !regexp.MustCompile(`(?s)` + want).MatchString(test.Error) {
			t.Errorf("want %s\ngot %s: %s", want, test.Status, test.Error)
		}
	}
	if last := tests[len(tests)-1]; last.Status != result.Passed {
		t.Errorf("the test after them: %s", last.Error)
	}
}

func TestA32BitProgramIsRefused(t *testing.T) {
	p := built(t, "as --32 -o old.o old.s", "ld -m elf_i386 -o bin/old old.o")
	if exec.Command(p.Path("bin/old")).Run() != nil {
		t.Skip("this Linux runs no 32-bit program")
	}
	p.Put("a.lua", `
it("old is a 32-bit program.*lab:real_time", function() lab:peer("ann", { program = "old" }) end)
it("limit.*old is a 32-bit program", function() lab:peer("ann", { program = "sh", args = { "/project/bin/old || true" } }) lab:wait("1s") end)`)
	p.Run("a.lua", options{}).FailsAsNamed()
}

func TestARestartKeepsFilesAndGivesNewLuck(t *testing.T) {
	p := built(t)
	p.Put("a.lua", `it("t", function()
  local p = lab:peer("ann", { program = "sh", args = { [[trap 'echo bye; exit' TERM; echo >> /tmp/runs; read word; echo $word $(wc -l < /tmp/runs) $$ $(od -N8 -An -tx8 /dev/urandom)
while sleep 1; do echo tick; done]] } })
  local function start() p:write("run\n") return p:wait_output("run (%d) (%d+) (%x+)", "1s") end
  local runs, pid, luck = start()
  p:restart()
  local runsNow, pidNow, luckNow = start()
  assert.same({ "1", "2" }, { runs, runsNow })
  assert.is_true(pid ~= pidNow and luck ~= luckNow)
  p:freeze("10s")
  p:wait_output("tick", "11s")
  assert.near(10.1, lab:now(), 0.11)
  p:leave()
  p:wait_output("bye", "2s")
end)`)
	p.Run("a.lua", options{Repeat: "2"}).Passes()
}

func TestNoPacketReachesTheLabsOwnNetwork(t *testing.T) {
	p := built(t, buildRogue)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close() //nolint:errcheck // nothing has connected
	p.Put("a.lua", fmt.Sprintf(`it("t", function() lab:peer("ann", { program = "rogue", args = { "knock", %d } }):wait_output("connect: Connection refused", "1s") end)`, listener.Addr().(*net.TCPAddr).Port))
	p.Run("a.lua", options{}).Passes()
}

func TestNothingOutlivesAKilledRun(t *testing.T) {
	p, mark := built(t, buildRogue), fmt.Sprint("mark-", time.Now().UnixNano())
	p.Put("a.lua", fmt.Sprintf(`it("t", function()
  lab:peer("ann", { program = "sh", args = { "setsid sh -c 'sleep 99; :' %s & sleep 1; /project/bin/rogue spin %[1]s" } })
  lab:wait("2s")
end)`, mark))
	run := p.Start("a.lua", options{})
	run.Until("both have started", func() bool {
		return labtest.ProcessesWith("\x00spin\x00"+mark) != nil && labtest.ProcessesWith("sleep 99; :\x00"+mark) != nil
	})
	run.Kill()
	run.Until("both have gone", func() bool { return labtest.ProcessesWith(mark) == nil })
}

func TestADenialGivesTheWayOut(t *testing.T) {
	for want, wrapper := range map[string][]string{
		"does not let the lab trace a program.*SYS_PTRACE.*lab:real_time": {"strace", "-f", "--seccomp-bpf", "-e", "trace=none", "-o", "/dev/null"},
		"does not let the lab make namespaces.*max_user_namespaces":       {"unshare", "-Ur", "sh", "-c", `echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"`, "sh"},
	} {
		t.Run(wrapper[0], func(t *testing.T) {
			labtest.Need(t, wrapper[0])
			p := built(t)
			p.Put("a.lua", `it("t", function() lab:peer("ann", { program = "sh" }) end)`)
			run := p.Command("a.lua", options{})
			wrapped := exec.Command(wrapper[0], append(wrapper[1:], run.Args...)...)
			wrapped.Dir = run.Dir
			if out, _ := wrapped.CombinedOutput(); !regexp.MustCompile(`(?s)` + want).Match(out) {
				t.Errorf("%s", out)
			}
		})
	}
}

// Xvfb calls msync whenever it comes to rest, which must count as no sync.
func TestAScreenIsNoWriteToTheDisk(t *testing.T) {
	labtest.Need(t, "Xvfb")
	p := built(t)
	p.Put("treadlab.toml", "[programs.sh]\ncommand = [\"sh\", \"-c\"]\nscreen = true\n")
	p.Put("a.lua", `it("t", function()
  local p = lab:peer("ann", { program = "sh", args = { "sleep 1; xkbcomp :0 /tmp/keys; echo done; sleep 9" } })
  lab:wait("0.5s")
  p:kill_at_write {}
  p:wait_output("done", "2s")
end)`)
	p.Run("a.lua", options{}).Passes()
}
