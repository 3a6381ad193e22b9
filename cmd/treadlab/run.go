package main

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

func runCommand() *cli.Command {
	o := harness.RunOptions{WorkerArgs: []string{workerName}, Version: version}
	return &cli.Command{
		Name:      "run",
		Usage:     "run Lua playtests and write a report",
		ArgsUsage: "[PATH...]",
		Description: `Each PATH is a script or a folder of scripts; the default is ` + harness.DefaultScripts + `. Folders
named lib hold modules, not tests. Flags may come before or after the paths.

Exits 0 if all is well, 1 if a test or a bound failed or every test was skipped, 2 if it
could not run the tests, and 130 if it was interrupted.

Examples:
  treadlab run                                   every playtest
  treadlab run a.lua --grep 'elect' --show       watch one in a window
  treadlab run a.lua --debug                     stop at its failure, and look around
  treadlab run a.lua --update                    accept its frames and hashes as goldens
  treadlab run --hunt 10m                        hunt for rare failures, and cut them down
  treadlab run a.lua --repeat 20                 check that one seed always goes the same way
  treadlab run a.lua --param delay=20ms,200ms    plot its metrics against a parameter
  treadlab run --tags smoke --watch              again whenever a script is saved
  treadlab run --shard 2/4 --report reports/2    a quarter of the work, for CI`,
		Flags: slices.Concat(choosingFlags(&o), runningFlags(&o), resultFlags(&o)),
		Action: func(c *cli.Context) error {
			o.Paths, o.Command = c.Args().Slice(), append([]string{c.App.Name}, os.Args[1:]...)
			o.Grep, o.Rules, o.Params = c.StringSlice("grep"), c.StringSlice("rule"), c.StringSlice("param")
			o.Tags, o.ExcludeTags = c.StringSlice("tags"), c.StringSlice("exclude-tags")
			ctx, out := c.Context, c.App.Writer
			if !o.List {
				ctx, out = survivePipe(ctx, out)
			}
			passed, err := harness.Run(ctx, out, o)
			switch {
			case errors.Is(err, context.Canceled):
				return exitInterrupted
			case err == nil && !passed:
				return exitFailed
			}
			return err
		},
	}
}

func choosingFlags(o *harness.RunOptions) []cli.Flag {
	const group = "Choosing tests"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: group, Name: "grep", KeepSpace: true, Usage: "only tests whose full name holds `TEXT`, or matches it as a regular expression"},
		&cli.StringSliceFlag{Category: group, Name: "tags", Usage: "only tests with one of the #tags `A,B`"},
		&cli.StringSliceFlag{Category: group, Name: "exclude-tags", Usage: "no tests with any of the #tags `A,B`"},
		&cli.StringFlag{Category: group, Name: "seed", Destination: &o.Seed, DefaultText: "1", Usage: "run under seed `N`; goldens belong to seed 1"},
		&cli.StringFlag{Category: group, Name: "seeds", Destination: &o.Seeds, Usage: "run each test under every seed of `A..B`"},
		&cli.StringSliceFlag{Category: group, Name: "param", Usage: "run each test that reads NAME with lab:param under each value of `NAME=A,B,C`; several give every combination"},
		&cli.StringFlag{Category: group, Name: "shard", Destination: &o.Shard, Usage: "run part `I/N` of the tests and seeds, counting from 1"},
		toggle(group, "list", &o.List, "name the tests and run none"),
	}
}

func runningFlags(o *harness.RunOptions) []cli.Flag {
	const group = "Running"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: group, Name: "rule", Usage: "change a rule of every match: `NAME=VALUE`"},
		&cli.DurationFlag{Category: group, Name: "hunt", Destination: &o.Hunt, DefaultText: "no hunt", Usage: "run the tests that call lab:chaos under fresh seeds for the time `D`, such as 10m, and shrink the first failure of each cause"},
		&cli.StringFlag{Category: group, Name: "hunt-run", Destination: &o.HuntRun, Usage: "repeat one run of a hunt, whose report gives `KIND:LENGTH`, such as wild:20s"},
		&cli.StringFlag{Category: group, Name: "repeat", Destination: &o.Repeat, DefaultText: "1", Usage: "run each test `N` times under one seed; in virtual time fail it if the runs differ, and in real time give the share that passed"},
		&cli.IntFlag{Category: group, Name: "jobs", Aliases: []string{"j"}, Destination: &o.Jobs, DefaultText: "one on each core", Usage: "run `N` tests at once"},
		&cli.DurationFlag{Category: group, Name: "timeout", Destination: &o.Timeout, Value: harness.DefaultTimeout, Usage: "fail a test after the wall time `D`, such as 30s; 0 is never"},
		toggle(group, "fail-fast", &o.FailFast, "start no more tests once one has failed"),
		toggle(group, "watch", &o.Watch, "run again when a script or a program's source is saved"),
		toggle(group, "show", &o.Show, "watch every peer's screen in a window, one test at a time and with no timeout"),
		toggle(group, "debug", &o.Debug, "stop at a Lua prompt at lab:pause() and at a failure, one test at a time and with no timeout"),
		toggle(group, "real", &o.Real, "run each peer as a process on real sockets, in real time; skips goldens"),
		toggle(group, "race", &o.Race, "build Go programs with the race detector, which needs a C compiler; a hunt does so for some of its runs"),
		toggle(group, "shrink", &o.Shrink, "cut a failing chaos run down to a short script"),
	}
}

func resultFlags(o *harness.RunOptions) []cli.Flag {
	const group = "Goldens and reports"
	return []cli.Flag{
		&cli.StringFlag{Category: group, Name: "golden", Destination: &o.Golden, Value: harness.DefaultGolden, TakesFile: true, Usage: "keep goldens in `DIR`"},
		toggle(group, "update", &o.Update, "write the goldens that are missing or differ"),
		toggle(group, "prune", &o.Prune, "with --update, remove the goldens that no test used"),
		&cli.StringFlag{Category: group, Name: "report", Destination: &o.Report, Value: harness.DefaultReport, TakesFile: true, Usage: "write the report into `DIR`"},
		&cli.StringFlag{Category: group, Name: "baseline", Destination: &o.Baseline, TakesFile: true, Usage: "compare with the earlier report.json in `FILE`"},
		toggle(group, "steps", &o.Steps, "give passing tests a step view and replays too, and keep all the screens of tests in real time"),
		toggle(group, "no-steps", &o.NoSteps, "give failed tests no step view, which saves running them again"),
		toggle(group, "cover", &o.Cover, "write a cover profile of the Go programs into the report, for go tool cover"),
		toggle(group, "pcap", &o.PCAP, "keep each test's datagrams in the report, for Wireshark"),
	}
}

func toggle(group, name string, on *bool, usage string) cli.Flag {
	return &cli.BoolFlag{Category: group, Name: name, Destination: on, Usage: usage, DisableDefaultText: true}
}
