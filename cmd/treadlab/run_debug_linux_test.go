package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

const pausingScript = `it("pauses", function()
  local ann = lab:solo("ann")
  local wanted = 41
  lab:pause()
  print("wanted " .. wanted .. " at " .. lab:now() .. " after " .. #ann:orders())
  do local secret = { a = { 1, 2 } }
    assert.equal(0, wanted)
  end
end)
`

// startInTerminal gives a function that types into the terminal from which treadlab reads.
func startInTerminal(t *testing.T, args ...string) (*process, func(string)) {
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	t.Cleanup(func() { _ = master.Close() })
	number, err := unix.IoctlGetInt(int(master.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)
	}
	cmd := treadlabIn(t, ".", args...)
	if err == nil {
		cmd.Stdin, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return startProcess(t, cmd), func(keys string) {
		if _, err := master.WriteString(keys); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThePromptThroughATerminal(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": pausingScript})
	p, keys := startInTerminal(t, "run", "a.lua", "--debug")
	p.await(`(?s)a.lua:4: paused at 0s.*locals: wanted, ann.*(lua> $)`)
	for _, step := range [][2]string{
		{"want\t + 1\r", `\n42\n`},
		{"ann:is_\t", `is_host  is_witness`},
		{"h\t()\r", `\ntrue\n`},
		{"ann:key('1') wanted = 7\r", `= 7\s+`},
		{"for i = 1, 2 do\r", `\.\.\.`},
		{"lab:wait('1s') end\r", `end\s+`},
		{"nothing()\r", `attempt to call.*\n`},
		{"lab:wait('1s') return lab:now()\r", `\n3\n`},
		{"\x1b[A\r", `\n4\n`}, // the last line again
		{"\x04", `a.lua:7: .*locals: secret`},
		{"secret\r", `{ a = { 1, 2 } }`},
	} {
		keys(step[0])
		p.await(`(?s)` + step[1] + `.*(> [^\n]*$)`)
	}
	keys("continue\r")
	if code := p.wait(); code != exitFailed {
		t.Errorf("it exited with %v", code)
	}
	expectAll(t, textOf(t, "reports/latest/report.json"), "wanted 7 at 4 after 1", "a second run, which went differently")
}

func TestCtrlCAtThePromptEndsTheRun(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": pausingScript})
	p, keys := startInTerminal(t, "run", "a.lua", "--debug")
	p.await(`(lua> )`)
	if keys("\x03"); p.wait() != exitInterrupted {
		t.Error("it was not interrupted")
	}
	expectAll(t, textOf(t, "reports/latest/report.json"), "interrupted at a.lua")
}

func TestAPauseNeedsDebugAndTakesAPipe(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": pausingScript, "b.lua": `it("a golden", function() local ann = lab:solo("ann") ann:expect_frame("none")
end)`})
	expectCommand(t, "run a.lua --no-steps", exitFailed)
	expectAll(t, textOf(t, "reports/latest/report.json"), "wanted 41 at 0 after 0")
	cmd := treadlabIn(t, ".", "run", "b.lua", "--debug", "--no-steps")
	cmd.Stdin = strings.NewReader("inspect { lab:now() + 5 }\r\n")
	out, _ := cmd.CombinedOutput()
	expectAll(t, string(out), "b.lua:1: the golden of", `"{ 5 }"`, "1 failed")
}

func TestThePromptCannotYieldForTheTest(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.lua": `it("a", function() coroutine.wrap(function() lab:pause() error("still fails") end)() end)`})
	cmd := treadlabIn(t, ".", "run", "a.lua", "--debug")
	cmd.Stdin = strings.NewReader("coroutine.yield()\n")
	out, _ := cmd.CombinedOutput()
	expectAll(t, string(out), "attempt to yield", "still fails", "1 failed")
}
