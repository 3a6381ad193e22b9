package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

// expectKept fails unless a file holds what an earlier run left.
func expectKept(t *testing.T, path string) {
	t.Helper()
	if data, err := os.ReadFile(path); string(data) != "earlier" {
		t.Errorf("%s holds %.20q: %v", path, data, err)
	}
}

func TestASecondRunKeepsTheFilesOfTheFirst(t *testing.T) {
	enterFolderOf(t, map[string]string{"a.replay": "earlier", "a.png": "earlier", "a.pcap": "earlier"})
	for range 2 {
		expectCommand(t, "serve --solo --set limit=100ms --record a.replay", exitOK, "kept the earlier replay")
	}
	expectKept(t, "a-1.replay")
	expectCommand(t, "replay a-2.replay", exitOK)

	expectCommand(t, "replay a.replay --frame 1 --out a.png", exitOK, "kept the earlier picture as a-1.png")
	expectCommand(t, "replay a.replay --frame 1 --out a.png", exitOK)
	if pictures, _ := filepath.Glob("*.png"); len(pictures) != 2 {
		t.Errorf("the same picture twice gives %v", pictures)
	}
	expectKept(t, "a-1.png")

	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	proxy := strings.Fields("treadlab proxy --listen :0 --pcap a.pcap --to " + proxyTestSocket(t).LocalAddr().String())
	if code := execute(ctx, proxy, io.Discard, io.Discard); code != exitInterrupted {
		t.Errorf("the proxy ended with %v", code)
	}
	expectKept(t, "a-1.pcap")
}

// That release's `serve --solo --mode skirmish --seed 7 --set limit=10s --record` wrote the file.
func TestAReplayOfTheSecondReleasePlays(t *testing.T) {
	expectCommand(t, "replay testdata/646a354-skirmish.replay", exitOK, "ok: 20")
}

func TestTwoPlayersOfOneMachineGetTheirOwnSeatsBack(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	host := startServe(t, dir, "--want", "1")
	host.await("msg=hosting")
	commands := [][]string{{"--peer", host.addr()}, {"--peer", host.addr(), "--delay", "1ms"}}
	first := startServe(t, dir, commands[0]...)
	seats := first.seat()
	second := startServe(t, dir, commands[1]...)
	seats += second.seat()
	if first.stop(os.Kill) >= 0 || second.stop(os.Kill) >= 0 {
		t.Fatal("one had ended by itself")
	}

	// They come back in the other order.
	again := startServe(t, dir, commands[1]...).seat()
	if again = startServe(t, dir, commands[0]...).seat() + again; seats != "12" || again != seats {
		t.Errorf("they had the seats %s, and are back in %s", seats, again)
	}
}

func TestOnlyAPlayerWhoAsksForTheLANHasABeacon(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]bool{
		"": true, "--lan": true, "--lan --introducer 127.0.0.1": true, "--lan --no-beacon": false,
		"--introducer 127.0.0.1": false, "--peer 127.0.0.1": false,
	} {
		serve := serveCommand()
		serve.Action = func(c *cli.Context) error { // which opens no socket
			options, err := readPeer(c, false)
			if options.Socket.Beacon != want || options.Game.Beacon.IsValid() != want {
				t.Errorf("serve %s: the beacon should be %v", flags, want)
			}
			return err
		}
		if err := (&cli.App{Commands: []*cli.Command{serve}}).Run(slices.Concat([]string{"treadlab", "serve"}, strings.Fields(flags))); err != nil {
			t.Error(err)
		}
	}
}
