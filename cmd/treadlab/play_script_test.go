package main

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/game"
)

// monkeyScript is the script of a minute of random input, to the game that `play` makes of flags.
func monkeyScript(t *testing.T, seed uint64, flags ...string) string {
	var options *peerOptions
	play := playCommand()
	play.Action = func(c *cli.Context) (err error) {
		options, err = readPeer(c, true)
		return err
	}
	if err := (&cli.App{Commands: []*cli.Command{play}}).Run(append([]string{"treadlab", "play"}, flags...)); err != nil {
		t.Fatal(err)
	}
	peer, err := game.NewPeer(options.Game)
	if err != nil {
		t.Fatal(err)
	}
	s, random := scribe.New(peer, options.scene), rand.New(rand.NewPCG(seed, 0))
	keys := strings.Fields("left left left right right 1 2 3 4 5 6 7 8 9 0 r h [ ] w a s d f tab enter enter escape backspace")
	for now := time.Duration(0); now < time.Minute; now += time.Duration(random.IntN(120)) * time.Millisecond {
		peer.Advance(now)
		key := game.Key(keys[random.IntN(len(keys))])
		switch roll := random.IntN(100); {
		case now == 0 || roll == 0:
			s.Input(game.Input{Kind: game.Resize, Width: 700 + random.IntN(800), Height: 500 + random.IntN(400), Scale: 1000 + 83*int(seed)})
		case roll < 30:
			s.Input(game.Input{Kind: game.Mouse, X: random.IntN(1200 * game.Subpixels), Y: random.IntN(740 * game.Subpixels)})
		case roll < 35:
			s.Input(game.Input{Kind: game.Wheel, Steps: 1 - 2*random.IntN(2)})
		case roll < 45:
			s.Input(game.Input{Kind: game.Typed, Text: []string{"é", `"`, `\`, "]]", " ", "1"}[random.IntN(6)]})
		case roll < 55:
			s.Input(game.Input{Kind: game.Release, Key: key})
		default:
			s.Input(game.Input{Kind: game.Press, Key: key})
			if roll > 60 {
				s.Input(game.Input{Kind: game.Release, Key: key})
			}
		}
	}
	s.End()
	return string(s.Lua())
}

func TestScriptsOfRandomInputEndOnTheSameHash(t *testing.T) {
	plain := monkeyScript(t, 0, "--seed", "007")
	odd := monkeyScript(t, 1, "--name", `]] "\ 名`, "--seed", "9007199254740991", "--players", "+6", "--defenders", "2",
		"--set", "Teams=2", "--set", "swarm=F", "--set", "grace=0", "--set", "map=flat", "--set", "limit=50s", "--set", "checkpoint=2s",
		"--rule", "respawn_wait=1s", "--rule", "Speed_Road=5.5")
	enterFolderOf(t, map[string]string{
		"plain.lua": plain, "odd.lua": odd,
		"other.lua": strings.ReplaceAll(plain, `me:key("1")`, `me:key("h")`),
	})
	expectCommand(t, "run plain.lua odd.lua", exitOK, "2 passed")
	expectCommand(t, "run other.lua --no-steps", exitFailed, "expected")
}
