//go:build !nowindow

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness"
)

var screensFolder, _ = filepath.Abs(root + "harness/testdata/screens")

func enterScreens(t testing.TB) { enterCopyOf(t, screensFolder) }

func needXvfb(t *testing.T) {
	if _, err := exec.LookPath("Xvfb"); err != nil {
		t.Skip("Xvfb is not installed")
	}
}

func needNamespaces(t *testing.T) {
	if out, err := exec.Command("unshare", "--user", "--map-root-user", "--net", "--pid", "--fork", "--mount-proc", "true").CombinedOutput(); err != nil {
		t.Skipf("there are no user namespaces here: %v %s", err, out)
	}
}

// onlyOnPath leaves the PATH with nothing but these programs.
func onlyOnPath(t *testing.T, programs ...string) {
	dir := t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, name))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", dir)
}

func TestAnEbitengineGameNeedsNoDisplayUntilAFrame(t *testing.T) {
	enterScreens(t)
	onlyOnPath(t, "go")
	expectCommand(t, "run works.lua --exclude-tags frames", exitOK, " 0 failed", "0 skipped")
	expectOwnFailures(t, "fails.lua")
	expectCommand(t, "run works.lua --grep scale", exitFailed, "there is no Xvfb on the PATH", "apt install xvfb")
}

func TestLookingAtAnEbitengineGameChangesNothing(t *testing.T) {
	needXvfb(t)
	enterScreens(t)
	results := runLab(t, exitOK, "works.lua", "--tags", "frames", "--jobs", "1")
	unseen, seen := results[len(results)-2], results[len(results)-1]
	if unseen.Digest != seen.Digest || textOf(t, unseen.artifact(t, "last.png")) != textOf(t, seen.artifact(t, "last.png")) {
		t.Errorf("%q and %q differ in their digests or their last frames", unseen.Name, seen.Name)
	}
}

func TestAGoldenKnowsItsRenderer(t *testing.T) {
	needXvfb(t)
	enterScreens(t)
	putText(t, "a.lua", `it("a", function() local ann = lab:peer("ann", { program = "screen", args = { "count" } }) lab:wait("1s") ann:expect_frame("a", { region = { 80, 0, 40, 50 } }) end)`)
	t.Setenv("GALLIUM_DRIVER", "softpipe")
	expectCommand(t, "run a.lua --update", exitOK)
	expectCommand(t, "run a.lua", exitOK)
	t.Setenv("GALLIUM_DRIVER", "llvmpipe")
	putText(t, "a.lua", strings.Replace(textOf(t, "a.lua"), "1s", "2s", 1))
	expectCommand(t, "run a.lua", exitFailed, "drawn by softpipe, and this frame by llvmpipe")
}

func TestCommandsRunInNamespaces(t *testing.T) {
	needNamespaces(t)
	enterScreens(t)
	expectCommand(t, "run native.lua --pcap", exitOK, " 0 failed", "0 skipped")
}

func TestACommandSaysWhatItLacks(t *testing.T) {
	needNamespaces(t)
	enterScreens(t)
	putText(t, "a.lua", `it("a", function() lab:peer("ann", { program = "blind", args = { "echo no luck; read line" } }):key("a") lab:wait("500ms") end)`)
	denied := treadlabIn(t, ".", "run", "native.lua", "--grep", "SIGTERM")
	cmd := exec.Command("unshare", append([]string{"--user", "--map-root-user", "sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}, denied.Args...)...)
	cmd.Env = denied.Env
	out, _ := cmd.CombinedOutput() // the test fails
	expectAll(t, string(out), "does not let the lab make namespaces", "in Docker", "1 failed")
	if _, err := exec.LookPath("Xvfb"); err == nil {
		expectCommand(t, "run a.lua", exitFailed, "has no window open", "no luck")
	}
	onlyOnPath(t, "sh")
	expectCommand(t, "run a.lua", exitFailed, "apt install xvfb")
}

// descendants lists the processes below one, by their folders in /proc.
func descendants(folder string) (all []string) {
	lists, _ := filepath.Glob(folder + "/task/*/children") // the pattern is sound
	for _, list := range lists {
		pids, _ := os.ReadFile(list) // it may have just ended
		for pid := range strings.FieldsSeq(string(pids)) {
			all = append(append(all, "/proc/"+pid), descendants("/proc/"+pid)...)
		}
	}
	return all
}

func TestNoDisplayOrNamespaceOutlivesAKilledRun(t *testing.T) {
	needNamespaces(t)
	needXvfb(t)
	enterScreens(t)
	mark := fmt.Sprint("mark-", time.Now().UnixNano())
	putText(t, "a.lua", `it("draws", function() local ann = lab:peer("ann", { program = "screen" }) lab:wait("1s") ann:pixel(0, 0) end)
it("waits", function() lab:peer("ann", { program = "blind", args = { "setsid sh -c 'sleep 999; :' `+mark+` & wait" } }) lab:wait("1m") end)`)
	expectCommand(t, "run a.lua --grep draws", exitOK) // builds it
	run := &scriptRun{process: startProcess(t, treadlabIn(t, ".", "run", "a.lua", "--jobs", "1"))}
	run.until("the command runs", func() bool { return len(processesOf(mark)) >= 2 })
	all := descendants(fmt.Sprint("/proc/", run.cmd.Process.Pid))
	if len(all) < 7 {
		t.Fatalf("want a worker, a renderer, a keeper, two displays and two shells, and got %q", all)
	}
	_ = run.stop(syscall.SIGKILL)
	for _, folder := range all {
		run.until(folder+" has gone", func() bool {
			args, _ := os.ReadFile(folder + "/cmdline") // which a zombie lacks too
			return len(args) == 0
		})
	}
}

func TestRealScreensTakeTheSameScript(t *testing.T) {
	needRealTime(t)
	enterScreens(t)
	expectCommand(t, "run works.lua --tags both --real", exitOK, "2 passed")
}

func TestRealTCPTakesAsLongAsTheVirtual(t *testing.T) {
	needRealTime(t)
	enterPrograms(t)
	sums := map[string][2]float64{}
	for i, flags := range [][]string{nil, {"--real"}} {
		for _, r := range runLab(t, exitOK, append([]string{"truth.lua", "--seeds", "1..15", "--jobs", "12"}, flags...)...) {
			sum := sums[r.Name]
			sum[i] += r.Metrics["time"].Value
			sums[r.Name] = sum
		}
	}
	for name, sum := range sums {
		if t.Logf("%s: %.0f ms virtual, %.0f ms real", name, sum[0]/15, sum[1]/15); !(max(sum[0], sum[1]) < 2*min(sum[0], sum[1])) {
			t.Errorf("%s: they are more than a factor of two apart", name)
		}
	}
}

// It is among the real tests because it downloads an older Ebitengine.
func TestRealOlderEbitengineIsBuiltAgainstOurs(t *testing.T) {
	needRealTime(t)
	enterFolderOf(t, map[string]string{
		"go.mod":        "module old\n\ngo 1.18\n\nrequire github.com/hajimehoshi/ebiten/v2 v2.3.4\n",
		"treadlab.toml": "programs.old.go = '.'",
		"main.go": `package main
import ("math/rand"; "github.com/hajimehoshi/ebiten/v2")
func main() {
	var last func() int
	for i := 0; i < 1; i++ { last = func() int { return i } }
	rand.Seed(1)
	println(last(), rand.Intn(100), ebiten.MaxTPS())
}`,
		harness.DefaultScripts + "/a.lua": `it("keeps its meaning", function() assert.equal("1 81 60", lab:peer("ann", { program = "old" }):wait_output("", "1s")) end)`,
	})
	if out, err := exec.Command("go", "mod", "tidy").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	before := textOf(t, "go.mod") + textOf(t, "go.sum")
	if expectCommand(t, "run", exitOK); textOf(t, "go.mod")+textOf(t, "go.sum") != before {
		t.Error("the module's files have changed")
	}
}

func needRealTime(t *testing.T) {
	if !*realTime {
		t.Skip("it needs -real")
	}
}

func BenchmarkEbitenginePrograms(b *testing.B) {
	b.Chdir(root + "examples")
	dir := b.TempDir()
	script := filepath.Join(dir, "a.lua")
	examples, _ := os.Getwd() // the run fails if it is wrong
	for path, text := range map[string]string{
		filepath.Join(dir, "treadlab.toml"): fmt.Sprintf("programs.client.go = %q\nprograms.server.go = %q", examples+"/paddles/client", examples+"/paddles/server"),
		script: `it("plays", function()
  lab:peer("server", { program = "server", args = { "-listen", ":3000" } })
  for _, name in ipairs { "ann", "bob", "cy" } do
    lab:peer(name, { program = "client", args = { "-name", name, "-connect", "server:3000" }, link = { delay = "40ms", loss = "2%" } })
  end
  lab:wait("5m")
end)`,
	} {
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	run := func() {
		var out strings.Builder
		if execute(b.Context(), []string{"treadlab", "run", script, "--report", filepath.Join(dir, "report")}, &out, &out) != exitOK {
			b.Fatal(&out)
		}
	}
	run()
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(b.N)*300/b.Elapsed().Seconds(), "x-real-time")
}

func TestAProgramHasStepsToo(t *testing.T) {
	needXvfb(t)
	enterScreens(t)
	putText(t, "a.lua", `it("a", function()
  local ann = lab:peer("ann", { program = "screen" })
  lab:wait("1s")
  ann:click(5, 5)
  error("no")
end)`)
	r := runLab(t, exitFailed, "a.lua")[0]
	if r.expectFailureStep(t, 5); r.Steps.Calls[2].Pointer == nil {
		t.Errorf("the click is not marked: %+v", r.Steps.Calls)
	}
}

func TestATestInRealTimeKeepsItsMomentsOnRequest(t *testing.T) {
	needNamespaces(t)
	enterScreens(t)
	putText(t, "a.lua", `it("a", function()
  lab:peer("ann", { program = "sh", args = { "echo warning: no map; sleep 100" } }):wait_output("map", "10s")
  error("no")
end)`)
	plain, kept := runLab(t, exitFailed, "a.lua")[0], runLab(t, exitFailed, "a.lua", "--steps")[0]
	expectAll(t, plain.Error+plain.Steps.Note, "s: warning: no map", "only under --steps")
	if len(plain.Steps.Calls) != 3 || plain.Steps.Moments != nil || kept.Steps.Moments == nil {
		t.Errorf("the steps are %+v, and under --steps %+v", plain.Steps, kept.Steps)
	}
}
