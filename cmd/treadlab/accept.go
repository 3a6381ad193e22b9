package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

func acceptCommand() *cli.Command {
	var o harness.AcceptOptions
	return &cli.Command{
		Name:      "accept",
		Usage:     "take a report's frames and hashes as goldens, without running again",
		ArgsUsage: "[NAME...]",
		Description: `Each NAME is a golden's name, or SCRIPT/NAME. With none it takes every golden that was
missing or differed. It leaves those of a test that also failed for another reason, and then exits 1.
Exits 2, and writes nothing, if one of those is named, or if any other cannot be taken.

Examples:
  treadlab accept                                all of the latest run
  treadlab accept lobby three_peers/driving      these two
  treadlab accept --group 'only in net: hash'    those that changed in this way
  treadlab accept --report ~/Downloads/report    from the report of a CI job`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "report", Destination: &o.Report, Value: harness.DefaultReport, TakesFile: true, Usage: "read the report in `DIR`"},
			&cli.StringFlag{Name: "run", Destination: &o.Run, Usage: "refuse the report unless it is of the run `ID`, as its own accept commands say"},
			&cli.StringFlag{Name: "golden", Destination: &o.Golden, DefaultText: harness.DefaultGolden, TakesFile: true, Usage: "write the goldens into `DIR`"},
			&cli.StringFlag{Name: "test", Destination: &o.Test, Usage: "only those of the test named `TEXT`, or else of the tests whose names hold it"},
			&cli.StringFlag{Name: "group", Destination: &o.Group, Usage: "only those whose change the report words as `TEXT`"},
		},
		Action: func(c *cli.Context) error {
			for _, flag := range []string{"test", "group", "run"} {
				if c.IsSet(flag) && c.String(flag) == "" {
					return fmt.Errorf("give --%s with some text", flag)
				}
			}
			o.Names = c.Args().Slice()
			err := harness.Accept(c.App.Writer, o)
			if errors.Is(err, harness.ErrGoldensLeft) {
				return exitFailed
			}
			return err
		},
	}
}
