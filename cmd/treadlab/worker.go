package main

import (
	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

const workerName = "worker"

func workerCommand() *cli.Command {
	return &cli.Command{
		Name:   workerName,
		Usage:  "run tests for a `treadlab run`, which starts this itself",
		Hidden: true,
		Action: func(c *cli.Context) error { return harness.Work(c.Context) },
	}
}
