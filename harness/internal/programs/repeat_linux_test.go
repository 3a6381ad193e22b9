package programs_test

import (
	"fmt"
	"image"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

func init() {
	if os.Getenv("PUPPETS") != "" {
		programs.Drivers = []driver.Driver{puppets{Commands: true}, puppets{Commands: true, RealTime: true}}
	}
}

// puppets run any command as one that obeys the lines of its input: "print TEXT", "send TEXT" to the first peer,
// "show TEXT" and "crash". In a text, # is how many times any run has used that sign in the test's folder.
// With the argument "slides" its screen changes at 1 s and at 2 s, and with "late" it opens at 1 s.
type puppets driver.Abilities

func (d puppets) Can() driver.Abilities { return driver.Abilities(d) }

func (puppets) Prepare(*manifest.Program, func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	return driver.Machine{HasScreen: true, Start: func(l driver.Launch) (_ driver.Process, err error) {
		p := &puppet{toyProcess: toyProcess{Launch: l}}
		l.Peer.Lab.Network.Do(func() { p.socket, err = l.Peer.Host.Listen(7, func(netip.AddrPort, []byte) {}) })
		return driver.Process{Life: p, Screen: p}, err
	}}, nil
}

type puppet struct {
	toyProcess
	shown string
	shows int
}

func (p *puppet) Kill()               { p.Peer.Lab.Network.Do(p.socket.Close) }
func (*puppet) Input(rig.Input) error { return nil }
func (*puppet) Waiting() int          { return 0 }
func (*puppet) Opened() bool          { return true }
func (p *puppet) Frames() int         { return 1 + p.shows }

func (p *puppet) Write(text string) error {
	if strings.Contains(text, "#") {
		n := 1
		for ; os.Mkdir(fmt.Sprint("used-", n), 0o700) != nil; n++ {
		}
		text = strings.ReplaceAll(text, "#", fmt.Sprint(n))
	}
	switch verb, rest, _ := strings.Cut(text, " "); verb {
	case "print":
		p.Owner.Output([]byte(rest + "\n"))
	case "send":
		p.socket.Send(netip.AddrPortFrom(p.Peer.Lab.Peers()[0].Host.Addr(), 7), []byte(rest))
	case "show":
		p.shown, p.shows = rest, p.shows+1
	case "crash":
		p.Kill()
		p.Owner.Ended(3, nil)
	}
	return nil
}

// Frame is all one colour, which is made of the text that it shows.
func (p *puppet) Frame(bool) (f rig.Frame, err error) {
	colour, now := []byte(p.shown+"\x00\x00\x00"), p.Peer.Lab.Now()
	switch mode := strings.Join(p.Args, ""); {
	case mode == "late" && now < time.Second:
		return f, rig.ErrNoWindow
	case mode == "slides":
		colour[2] = 100 * byte(min(now/time.Second, 2))
	}
	f.Image = image.NewRGBA(image.Rect(0, 0, 32, 32))
	for i := range f.Image.Pix {
		f.Image.Pix[i] = append(colour[:3], 0xff)[i%4]
	}
	return f, nil
}

// puppetProject has a script, a.lua, which can call puppet(name, args...).
func puppetProject(t *testing.T, script string) *labtest.Project {
	t.Parallel()
	p := labtest.New(t, "treadlab.toml", "programs.puppet.command = ['none']",
		"a.lua", `local function puppet(name, ...) return lab:peer(name, { program = "puppet", args = { ... } }) end `+script)
	p.Env = []string{"PUPPETS=1"}
	return p
}

func TestRepeatNamesTheFirstPeerAndMomentThatDiffer(t *testing.T) {
	p := puppetProject(t, `local function test(name, text, look) it(name, function()
  local ann, bob = puppet("ann"), puppet("bob")
  ann:write("print same") lab:wait("1.5s")
  bob:write(text) lab:wait("1s")
  if look then bob[look](bob, unpack(look == "pixel" and { 1, 1 } or { "f" })) end
end) end
test([[run 2 differs from run 1, first in bob's output at 1.5s\s+run 1, at 1.5s: "n=1"\s+run 2, at 1.5s: "n=2"]], "print n=#")
test([[first in bob's packets at 1.5s\s+run 1, at 1.5s: 1 bytes to ann "4"]], "send #")
test([[first in bob's frames at 2.5s\s+run 1, at 2.5s: a.lua:5 took a frame of 32 x 32]], "show #", "pixel")
test([[first in bob's frames]], "show #", "capture")`)
	o := p.Run("a.lua", labtest.Options{Repeat: "3", Jobs: 1}).FailsAsNamed().Fails("2 of 3 runs differed from the first", "--repeat 3")
	last := o.Tests[3]
	if p.Text(o.ArtifactOf(last, "f.png")) == p.Text(o.ArtifactOf(last, "f.png (run 2)")) || last.Repeat != (result.Repeat{Runs: 3, Passed: 3, Differed: 2}) {
		t.Errorf("the runs have the same frame, or are miscounted as %+v", last.Repeat)
	}
	if left, _ := filepath.Glob(p.Path("reports/latest/artifacts/*-run-3")); left != nil {
		t.Errorf("a run that the report does not show has left %v", left)
	}
	if o := p.Run("a.lua", labtest.Options{Repeat: "3", FailFast: true, Jobs: 1}).Fails("with 3 tests not run"); len(o.Tests) != 1 {
		t.Errorf("--fail-fast gave %d results", len(o.Tests))
	}
}

func TestRepeatChangesNoResultOfATestThatRepeats(t *testing.T) {
	p := puppetProject(t, `pending("later") it("a", function()
  local ann, bob = puppet("ann"), puppet("bob")
  bob:set_link { loss = "50%" }
  for i = 1, 20 do bob:write("send " .. i) bob:write("print " .. i) lab:wait("10ms") end
  ann:expect_frame("f") lab:row("rows", { n = 1 })
end)`)
	p.Run("a.lua", labtest.Options{Repeat: "4", Jobs: 2, Update: true, Grep: []string{"^a$"}}).Passes("4 runs, all the same")
	plain := p.Run("a.lua", labtest.Options{Seeds: "1..4", Shard: "2/2"})
	repeated := p.Run("a.lua", labtest.Options{Seeds: "1..4", Shard: "2/2", Repeat: "3", Jobs: 2})
	if len(repeated.Tests) != 2 || repeated.Summary.Passed != 2 {
		t.Fatal(repeated.Console())
	}
	for i, test := range repeated.Tests {
		if was := plain.Tests[i]; test.Digest != was.Digest || test.Index != was.Index || test.Repeat.Passed != 3 || was.Repeat.Runs != 0 {
			t.Errorf("%+v became %+v", was, test)
		}
	}
	p.Start("a.lua", labtest.Options{Repeat: "0"}).Refuses("--repeat")
}

func TestRepeatInRealTimeGivesTheShareThatPassed(t *testing.T) {
	p := puppetProject(t, `it("a", function() lab:real_time() local ann = puppet("ann") ann:write("print #") assert.not_equal("3\n", ann:output()) end)`)
	o := p.Run("a.lua", labtest.Options{Repeat: "4", Jobs: 1}).Fails("3 of 4 runs passed, or 75%. This is run 3")
	if test := o.Tests[0]; test.Repeat != (result.Repeat{Runs: 4, Passed: 3}) || test.Steps == nil {
		t.Errorf("the runs are %+v, and the steps %+v", test.Repeat, test.Steps)
	}
}
