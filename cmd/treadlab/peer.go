package main

import (
	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/harness"
)

func peerCommand() *cli.Command {
	return &cli.Command{
		Name:   harness.PeerCommand,
		Usage:  "be one peer of a `treadlab run --real`, which starts this itself",
		Hidden: true,
		Action: func(c *cli.Context) error { return harness.ServePeer(c.Context) },
	}
}
