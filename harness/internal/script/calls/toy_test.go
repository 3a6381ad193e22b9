package calls

import (
	"context"
	"fmt"
	"image"
	"net/netip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

// The test binary stands in for the toy's worker.
func init() {
	if append(os.Args, "")[1] != "toy" {
		return
	}
	if err := runner.Serve(context.Background(), toyFixture); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

var toyFixture = NewFixture(Plugin{
	Findings: []result.FindingKind{"twice"},
	AddPeer: func(l *Session, c rig.PeerConfig, _ script.Value) (*rig.Peer, error) {
		game, _ := GameOf(l, func(*Session) *tally { return new(tally) })
		return l.AddPeer(c, game)
	},
})

// A tally is a toy game. Each peer tells the first the time, ten times a second,
// and the first counts what it hears. Its bug is that a duplicate counts twice.
type tally struct{ rig.NoGame }

func (*tally) Trace() []golden.Checkpoint        { return nil }
func (*tally) Sounds(*rig.Peer) ([]Sound, error) { return nil, nil }
func (*tally) Map() image.Image                  { return nil }

func (*tally) Chaos() (hunt.Profile, error) {
	return hunt.Profile{Kinds: []*hunt.Kind{hunt.Link, hunt.Link, hunt.Link, hunt.Cut, hunt.Kill, hunt.Restart}}, nil
}

type teller struct {
	socket *netsim.Socket
	timer  *netsim.Timer
}

func (*tally) Start(p *rig.Peer) (_ rig.Process, err error) {
	t, heard := new(teller), map[string]bool{}
	t.socket, err = p.Host.Listen(7, func(_ netip.AddrPort, said []byte) {
		if heard[string(said)] {
			p.Lab.Findings.Add(result.Finding{Kind: "twice", Peer: p.Name, Message: "a datagram counted twice"})
		}
		heard[string(said)] = true
	})
	t.timer = p.Lab.Network.Sim().NewTimer(func() {
		t.socket.Send(netip.AddrPortFrom(p.Lab.Peers()[0].Host.Addr(), 7), fmt.Append(nil, p, p.Lab.Now()))
		t.timer.Reset(p.Lab.Now() + 100*time.Millisecond)
	})
	t.timer.Reset(p.Lab.Now() + time.Millisecond)
	return rig.Process{Life: t}, err
}

func (*teller) Status() rig.Status   { return rig.Status{Phase: "telling"} }
func (*teller) Freeze(time.Duration) {}
func (*teller) Frozen() bool         { return false }
func (*teller) Leave() bool          { return false }

func (t *teller) Kill() {
	t.socket.Close()
	t.timer.Stop()
}

func TestAToyGoesThroughTheRigChaosTheShrinkerAndTheReport(t *testing.T) {
	dir := t.TempDir()
	run := func(path, reportDir string) string {
		t.Helper()
		var out strings.Builder
		passed, err := runner.Run(t.Context(), &out, toyFixture, runner.Config{
			Paths: []string{path}, Seed: "3", Shrink: true, Report: reportDir, Jobs: 1, Timeout: time.Minute, WorkerArgs: []string{"toy"}})
		if passed || err != nil || !strings.Contains(out.String(), "twice finding on ann") {
			t.Fatalf("passed: %v, error: %v\n%s", passed, err, &out)
		}
		return out.String()
	}
	path := filepath.Join(dir, "toy.lua")
	if err := os.WriteFile(path, []byte(`it("counts", function() lab:peer("ann") lab:peer("bob") lab:chaos { duration = "10m" } end)`), 0o600); err != nil {
		t.Fatal(err)
	}
	out := run(path, filepath.Join(dir, "report"))
	shrunk := regexp.MustCompile(`shrunk to 1 of \d+ faults, .* in (\S+shrunk.lua)`).FindStringSubmatch(out)
	if shrunk == nil {
		t.Fatal(out)
	}
	run(shrunk[1], filepath.Join(dir, "again"))
	page, err := os.ReadFile(filepath.Join(dir, "report", "index.html"))
	for _, want := range []string{"a datagram counted twice", "telling", "bandwidth in", "shrunk.lua"} {
		if !strings.Contains(string(page), want) {
			t.Errorf("the page lacks %q (%v)", want, err)
		}
	}
}
