package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/gui"
	"github.com/treadlab/treadlab/game"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:      "replay",
		Usage:     "run a recorded match again and check its hashes; show it, or save a frame",
		ArgsUsage: "FILE",
		Description: `Exits 0 if every hash matches, as far as the file goes; 1 if one differs; and 2 if the
file cannot be read or was made under other rules.

Examples:
  treadlab replay match.replay
  treadlab replay match.replay --show --seat 3
  treadlab replay match.replay --show --seat all
  treadlab replay match.replay --frame 1200 --out minute.png`,
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "show", DisableDefaultText: true, Usage: "show it in a window, from --frame if that is given"},
			&cli.StringFlag{Name: "seat", DefaultText: "the lowest that a peer flies", Usage: "see what seat `N` saw; with all, the whole battle with no fog"},
			&cli.IntFlag{Name: "frame", Base: 10, DefaultText: "none", Usage: "the `TICK` to save, or to start showing at"},
			&cli.StringFlag{Name: "out", TakesFile: true, Usage: "save that frame as `F.png`"},
			&cli.IntFlag{Name: "world", Base: 10, DefaultText: "the first that holds the tick", Usage: "take the frame from world `N`, counted from 1"},
		},
		Action: func(c *cli.Context) error {
			err := runReplay(c)
			if errors.Is(err, context.Canceled) {
				return exitInterrupted
			}
			return err
		},
	}
}

func replayStart(c *cli.Context) (start game.ReplayStart, err error) {
	start = game.ReplayStart{Seat: game.AnySeat, Tick: -1, World: c.Int("world")}
	tick, out := c.Int("frame"), c.String("out")
	seat, notNumber := strconv.Atoi(c.String("seat"))
	all := strings.EqualFold(c.String("seat"), "all")
	switch {
	case c.NArg() != 1:
		err = fmt.Errorf("replay needs one file, not %d. See `treadlab replay --help`", c.NArg())
	case c.IsSet("seat") && !all && notNumber != nil:
		err = fmt.Errorf("--seat takes a number or all, and not %q", c.String("seat"))
	case seat < 0 || seat >= game.MaxSeats:
		err = fmt.Errorf("there is no seat %d: seats are 0 to %d", seat, game.MaxSeats-1)
	case tick < 0 || tick > math.MaxInt32:
		err = fmt.Errorf("there is no tick %d", tick)
	case c.IsSet("world") && start.World < 1:
		err = fmt.Errorf("there is no world %d: worlds count from 1", start.World)
	case c.IsSet("out") && !c.IsSet("frame"):
		err = errors.New("--out needs --frame TICK, the tick to save")
	case c.IsSet("frame") && !c.IsSet("out") && !c.Bool("show"):
		err = errors.New("--frame needs --out F.png to save it, or --show to play from it")
	case c.IsSet("out") && !strings.EqualFold(filepath.Ext(out), ".png"):
		err = fmt.Errorf("--out saves a PNG, so %q must end in .png", out)
	}
	if all {
		start.Seat = game.NoSeat
	} else if c.IsSet("seat") {
		start.Seat = game.Seat(seat)
	}
	if c.IsSet("frame") {
		start.Tick = game.Tick(tick)
	}
	return start, err
}

func runReplay(c *cli.Context) error {
	start, err := replayStart(c)
	if err != nil {
		return err
	}
	path := c.Args().First()
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it is only read
	replay, err := game.OpenReplay(path, io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return err
	}
	report, agrees, err := replay.Check(c.Context)
	if err != nil {
		return err
	}
	fmt.Fprintln(c.App.Writer, strings.Join(report, "\n"))
	if err := viewReplay(c, replay, start); err != nil || agrees {
		return err
	}
	return exitFailed
}

// viewReplay makes a viewer even if nothing is to be seen, so that a seat or a
// world that is not there is always refused.
func viewReplay(c *cli.Context, replay *game.Replay, start game.ReplayStart) error {
	viewer, err := replay.Watch(c.Context, start)
	if err != nil {
		return err
	}
	if out := c.String("out"); out != "" {
		img, _, err := viewer.Frame()
		if err != nil {
			return err
		}
		kept, err := gui.SavePNG(out, img)
		if kept != "" {
			fmt.Fprintf(c.App.Writer, "kept the earlier picture as %s\n", kept)
		}
		if err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		fmt.Fprintf(c.App.Writer, "saved tick %d as %s\n", start.Tick, out)
	}
	if !c.Bool("show") {
		return nil
	}
	return gui.ShowReplay(c.Context, filepath.Base(c.Args().First()), viewer)
}
