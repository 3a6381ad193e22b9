package main

import (
	"context"
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/livepeer"
)

func serveCommand() *cli.Command {
	return &cli.Command{
		Name:      "serve",
		Usage:     "join a match with no window, and let a bot fly the seat",
		UsageText: "treadlab serve [options]",
		Description: `A peer like any other: it hosts if it has the best links. It plays over the network
unless given --solo. It exits 0 when the match is over and nobody asks for a rematch,
and 130 on Ctrl-C.

Examples:
  treadlab serve --want 1 --no-seat --players 16     start at once, and let people join
  treadlab serve --introducer example.org --lobby friday
  treadlab serve --peer 127.0.0.1 --port 0 --link 4g an opponent on a bad link`,
		Flags: append(peerFlags(), &cli.StringFlag{Name: "record-script", Hidden: true}),
		Action: func(c *cli.Context) error {
			if c.IsSet("record-script") {
				return errors.New("--record-script writes down keys and clicks, so it needs `treadlab play`; --record keeps a replay")
			}
			options, err := readPeer(c, false)
			if err != nil {
				return err
			}
			options.Game.Bot = true
			return orInterrupted(c.Context, livepeer.Serve(c.Context, options.Config))
		},
	}
}

// orInterrupted is how a command ends that runs until it is stopped.
func orInterrupted(ctx context.Context, err error) error {
	if err == nil && ctx.Err() != nil {
		return exitInterrupted
	}
	return err
}
