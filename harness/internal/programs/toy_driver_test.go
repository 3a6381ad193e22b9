package programs_test

import (
	"fmt"
	"net/netip"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/labtest"
	"github.com/treadlab/treadlab/harness/internal/programs"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/netsim"
)

// This file is all that a new driver takes. The toy runs the commands of a test with TOY_DRIVER in its environment.
func init() {
	if os.Getenv("TOY_DRIVER") != "" {
		programs.Drivers = append([]driver.Driver{toy{}}, programs.Drivers...)
	}
}

// A toy runs any command as if it sent each line of its input to the peer that its argument names, and printed what it got.
type toy struct{}

func (toy) Can() driver.Abilities { return driver.Abilities{Commands: true} }

func (toy) Prepare(*manifest.Program, func(gobuild.Clock) (gobuild.Binary, error)) (driver.Machine, error) {
	return driver.Machine{Start: func(l driver.Launch) (_ driver.Process, err error) {
		p := &toyProcess{Launch: l}
		p.socket, err = l.Peer.Host.Listen(7, func(_ netip.AddrPort, line []byte) {
			if l.Owner.Output(line); string(line) == "crash\n" {
				p.Kill()
				l.Owner.Ended(3, nil)
			}
		})
		return driver.Process{Life: p}, err
	}}, nil
}

type toyProcess struct {
	driver.Launch
	socket *netsim.Socket
}

func (p *toyProcess) Kill()              { p.socket.Close() }
func (*toyProcess) Terminate()           {}
func (*toyProcess) Freeze(time.Duration) {}
func (*toyProcess) Frozen() bool         { return false }

func (p *toyProcess) Write(text string) error {
	for line := range strings.Lines(text) {
		p.socket.Send(netip.AddrPortFrom(p.Peer.Lab.Network.Lookup(p.Args[0]), 7), []byte(line))
	}
	return nil
}

func TestAToyDriverGetsLinksStateLinesFindingsAndShrinking(t *testing.T) {
	t.Parallel()
	const peers = `local ann = lab:peer("ann", { program = "toy", args = { "bob" }, link = { delay = "10m" } })
  local bob = lab:peer("bob", { program = "toy", args = { "ann" } }) `
	p := labtest.New(t, "treadlab.toml", "programs.toy.command = ['no such file']", "a.lua", fmt.Sprintf(`
it("ann and bob differ at tick 1", function() %[1]s
  ann:write('treadlab-state {"tick":1,"x":1}\n')
  bob:write('treadlab-state {"tick":1,"x":2}\n')
  bob:wait_output("tick", "11m")
  assert.near(600, lab:now(), 0.1)
  lab:wait("1s")
end)
it("exited with code 3", function() %[1]s ann:set_link {} ann:write("crash\n") lab:wait("1s") end)
it("the option clock does not work with this kind", function() lab:peer("p", { program = "toy", clock = { offset = "1h" } }) end)
it("shrunk to 1 of", function() %[1]s lab:chaos { faults = { "kills" } } assert.is_nil(ann:log():find("restarted")) end)`, peers))
	p.Env = []string{"TOY_DRIVER=1"}
	p.Run("a.lua", labtest.Options{Shrink: true}).FailsAsNamed()
}
