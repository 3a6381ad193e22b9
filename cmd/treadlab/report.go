package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "work with the reports that runs wrote",
		Description: "Example:\n  treadlab report merge --out reports/all reports/shard-*",
		Subcommands: []*cli.Command{mergeCommand()},
	}
}

func mergeCommand() *cli.Command {
	var o harness.MergeOptions
	return &cli.Command{
		Name:      "merge",
		Usage:     "join the reports of a run's shards into one",
		ArgsUsage: "DIR...",
		Description: `Exits 1 if a test or a bound failed or every test was skipped, and 2 if a shard is
missing, repeated or from another run.

Example:
  treadlab run --shard 1/2 --report reports/shard-1
  treadlab run --shard 2/2 --report reports/shard-2
  treadlab report merge --out reports/all reports/shard-*`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "out", Destination: &o.Out, TakesFile: true, Usage: "write the merged report into `DIR`"},
			&cli.StringFlag{Name: "baseline", Destination: &o.Baseline, TakesFile: true, Usage: "compare with the earlier report.json in `FILE`"},
		},
		Action: func(c *cli.Context) error {
			if o.Out == "" || c.NArg() == 0 {
				return errors.New("merge needs --out DIR and the shards' report folders. See `treadlab report merge --help`")
			}
			_, out := survivePipe(c.Context, c.App.Writer)
			passed, err := harness.Merge(out, c.Args().Slice(), o)
			if err == nil && !passed {
				return exitFailed
			}
			return err
		},
	}
}
