package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

func diffCommand() *cli.Command {
	var o harness.DiffOptions
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two PNGs, hash traces, replays, desync bundles, logs with state lines, or folders",
		ArgsUsage: "A B",
		Description: `Exits 0 if they are the same, 1 if they differ, and 2 if one cannot be read.

Examples:
  treadlab diff expected.png actual.png --out diff.png
  treadlab diff old/golden golden --threshold 0.1 --json
  treadlab diff ann.log bob.log`,
		Flags: []cli.Flag{
			&cli.Float64Flag{Name: "threshold", Destination: &o.Threshold, DefaultText: "0, exact",
				Usage: "let colours differ by `T`, from 0 to 1, and leave out anti-aliasing; 0.1 is usual"},
			&cli.IntFlag{Name: "max-pixels", Destination: &o.MaxPixels, Usage: "let up to `N` pixels of a picture differ"},
			&cli.StringFlag{Name: "out", Destination: &o.Out, TakesFile: true, Usage: "draw the difference in `F.png`; for two folders, in that folder"},
			&cli.BoolFlag{Name: "json", Destination: &o.JSON, DisableDefaultText: true, Usage: "print the result as JSON"},
		},
		Action: func(c *cli.Context) error {
			if c.NArg() != 2 {
				return fmt.Errorf("diff needs two files or two folders, not %d. See `treadlab diff --help`", c.NArg())
			}
			equal, err := harness.Diff(c.Context, c.App.Writer, c.Args().Get(0), c.Args().Get(1), o)
			switch {
			case c.Err() != nil:
				return exitInterrupted
			case err == nil && !equal:
				return exitFailed
			}
			return err
		},
	}
}
