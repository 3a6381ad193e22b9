package main

import (
	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

// commands lists every command, in the order that help shows them.
func commands() []*cli.Command {
	return []*cli.Command{
		initCommand(),
		runCommand(),
		acceptCommand(),
		playCommand(),
		serveCommand(),
		introduceCommand(),
		proxyCommand(),
		replayCommand(),
		diffCommand(),
		reportCommand(),
		completionCommand(),
		workerCommand(),
	}
}

const workerName = "worker"

func workerCommand() *cli.Command {
	return &cli.Command{
		Name:   workerName,
		Usage:  "run tests for a `treadlab run`, which starts this itself",
		Hidden: true,
		Action: func(c *cli.Context) error { return harness.Work(c.Context) },
	}
}
