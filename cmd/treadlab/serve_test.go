package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/livepeer"
	"github.com/treadlab/treadlab/game"
)

// silentPort is a port on loopback that is taken, and never answers.
func silentPort(t *testing.T) int {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	return conn.LocalAddr().(*net.UDPAddr).Port
}

func TestPlayServeAndIntroduceRefuse(t *testing.T) {
	enterFolderOf(t, map[string]string{"bad.id": "xyz\n", "old.replay": "kept"})
	t.Setenv("DISPLAY", "")
	serve := "serve --record old.replay " + strings.Join(onLoopback, " ") + " "
	taken := fmt.Sprint("--bind 127.0.0.1 --port ", silentPort(t))
	for line, want := range map[string]string{
		serve + taken:                                           "is in use, perhaps by another treadlab. Stop that program, or choose another port",
		"introduce " + taken:                                    "is in use",
		serve + "--identity bad.id":                             "bad.id:1: the id must be 16 hex digits",
		serve + "--identity bad.id --log ./bad.id":              "--identity and --log both name",
		serve + "--log .":                                       "--log: ",
		serve + "--log-level loud":                              "--log-level is debug, info, warn or error",
		serve + "--players 17":                                  "seats is 17, and must be 1 to 16",
		serve + "--seed x":                                      `--seed: seed cannot be "x"`,
		serve + "--set grace":                                   "--set takes NAME=VALUE",
		serve + "--set grace=5":                                 `--set: grace cannot be "5"`,
		serve + "--rule nothing=1":                              `--rule: no rule is named "nothing"`,
		serve + "--name=":                                       `the name "" must be`,
		serve + "--want 0":                                      "--want counts this peer too",
		serve + "--port 70000":                                  "--port is 70000",
		serve + "--bind ::1":                                    "--bind takes an IPv4 address",
		serve + "--peer 127.0.0.1:0":                            "--peer: ",
		serve + "--introducer :47300":                           "names no machine",
		serve + "--delay 30":                                    "--delay",
		serve + "--link slow":                                   "--link: ",
		serve + "--solo --lan":                                  "not both",
		serve + "--record-script a.lua":                         "needs `treadlab play`",
		serve + "friday":                                        `"friday" is not one`,
		"play --loss 2%":                                        "--loss does nothing in a solo game",
		"play --no-seat --record-script a.lua":                  "needs a solo game and a seat",
		"play --seed 9007199254740993 --record-script a.lua":    "a --seed that Lua can hold",
		"play --record-script a.lua --lan --no-beacon " + taken: "needs a solo game",
	} {
		expectCommand(t, line, exitCannot, want)
	}
	if replay, _ := os.ReadFile("old.replay"); string(replay) != "kept" {
		t.Errorf("a command that was refused wrote %q", replay)
	}
}

func TestServeEndsWithItsMatch(t *testing.T) {
	enterFolderOf(t, map[string]string{"logs/serve.log": "an earlier run\n"})
	expectCommand(t, "serve --solo --name ada --players 2 --set limit=200ms --log logs/serve.log --record new/a.replay", exitOK,
		"playing as seat 0", `"final score" seat=0 name=ada`, "the match is over")
	if log, _ := os.ReadFile("logs/serve.log"); !strings.HasPrefix(string(log), "an earlier run\n") || !strings.Contains(string(log), "the match is over") {
		t.Errorf("the log file is %q", log)
	}
	expectCommand(t, "replay new/a.replay", exitOK)
}

func TestAKilledServeGetsItsSeatBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	introducer := startProcess(t, treadlabIn(t, dir, "introduce", "--bind", "127.0.0.1", "--port", "0"))
	start := func(name string, more ...string) *process {
		return startServe(t, dir, append(more, "--name", name, "--identity", name+".id", "--want", "3", "--introducer", introducer.addr())...)
	}
	// The one to be killed has the slow link, so it does not host, and the middle id.
	for i, name := range []string{"ada", "bo", "cy"} {
		if err := os.WriteFile(filepath.Join(dir, name+".id"), fmt.Appendf(nil, "%016x\n", i+1), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ada, bo, cy := start("ada"), start("bo", "--delay", "40ms"), start("cy")
	if seats := ada.seat() + bo.seat() + cy.seat(); seats != "012" {
		t.Fatalf("the seats are %s", seats)
	}
	const matchOf = `playing as seat \d+" match=(\w+)`
	match := bo.await(matchOf)
	if code := bo.stop(os.Kill); code >= 0 {
		t.Fatalf("it had ended by itself, with %v", code)
	}

	bo = start("bo")
	if seat, again := bo.seat(), bo.await(matchOf); seat != "1" || again != match {
		t.Errorf("it is back in seat %s of match %s, and had seat 1 of %s", seat, again, match)
	}
	host := ada
	if strings.Contains(cy.output(), "msg=hosting") {
		host = cy
	}
	if code := bo.stop(os.Interrupt); code != exitInterrupted {
		t.Errorf("Ctrl-C gave exit code %d", code)
	}
	host.await(`msg=left .*name=bo`)
	if n := strings.Count(ada.output()+bo.output()+cy.output(), "msg=hosting"); n != 1 {
		t.Errorf("%d peers have hosted", n)
	}
	if code := introducer.stop(os.Interrupt); code != exitInterrupted {
		t.Errorf("Ctrl-C gave the introducer exit code %d", code)
	}
}

func TestAnIntroducerThatNeverAnswersIsNamed(t *testing.T) {
	addr := fmt.Sprint("127.0.0.1:", silentPort(t))
	serve := startServe(t, t.TempDir(), "--introducer", addr)
	t.Parallel() // only now, so that its five seconds pass during the other tests
	serve.await("waiting for players: 1 of 2")
	serve.await("The introducer at " + addr + " does not answer. Check that")
}

// tamperer is `serve`, except that it changes its world once it is a witness.
func tamperer() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	serve := serveCommand()
	serve.Action = func(c *cli.Context) error {
		options, err := readPeer(c, false)
		if err != nil {
			return err
		}
		l, err := livepeer.Start(options.Config)
		if err != nil {
			return err
		}
		for done := false; l.Sleep(ctx, game.TickTime); {
			_ = l.Driver.Do(func(time.Duration) { // Leave reports a failure
				if s := l.Game.Status(); s.Witness && !done {
					done, err = true, l.Game.Tamper(game.Tamper{Section: "tanks", ID: 1, Field: "armor", Add: -3, At: s.WorldTick + 2})
					fmt.Println("tampered at tick", s.WorldTick+2, err)
				}
			})
		}
		return l.Leave(func() {})
	}
	if err := (&cli.App{Commands: []*cli.Command{serve}}).Run(os.Args); err != nil {
		fmt.Println(err)
		return 1
	}
	return 0
}

func TestProcessesThatDivergeWriteBundles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	host := startServe(t, dir, "--want", "1", "--bundles", "host", "--set", "limit=6s") // its end frees the bundles
	host.await("msg=hosting")
	cmd := treadlabIn(t, dir, slices.Concat([]string{"serve", "--peer", host.addr(), "--bundles", "peer", "--record", "a.replay"}, onLoopback)...)
	cmd.Env = append(cmd.Env, roleVariable+"=tamperer")
	peer := startProcess(t, cmd)
	tick := peer.await(`tampered at tick (\d+) <nil>`)

	const wrote = `wrote a desync bundle.* file=(\S+)`
	diff := startProcess(t, treadlabIn(t, dir, "diff", host.await(wrote), peer.await(wrote)))
	if code := diff.wait(); code != exitFailed {
		t.Errorf("diff exits %d", code)
	}
	diff.await(`tick ` + tick + `\b`)
	diff.await(`tanks\[1\]\.armor`)
	peer.await("took a fresh world from the host")
}
