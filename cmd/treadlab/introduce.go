package main

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/logfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/socket"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
)

func introduceCommand() *cli.Command {
	return &cli.Command{
		Name:      "introduce",
		Usage:     "tell players behind different routers where the others are",
		UsageText: "treadlab introduce [options]",
		Description: `Run it where every player can reach its UDP port. It carries no play and keeps nothing
on disk, and one serves many lobbies. Ctrl-C ends it.

Example:
  treadlab introduce                                     on example.org
  treadlab play --introducer example.org --lobby friday  on each player's machine`,
		Flags:  slices.Concat(socketFlags("", game.DefaultIntroducerPort), logFlags("")),
		Action: runIntroduce,
	}
}

func runIntroduce(c *cli.Context) error {
	var udp socket.Config
	var logging logfile.Config
	if err := cmp.Or(onlyFlags(c), readSocket(c, &udp), readLog(c, &logging)); err != nil {
		return err
	}
	log, closeLog, err := logging.Open()
	if err != nil {
		return err
	}
	conn, _, err := udp.Open(log)
	if err != nil {
		return errors.Join(err, closeLog())
	}
	introducer := game.NewIntroducer(newSecret(), log)
	driver := live.Start(introducer, conn, log.Handler())
	select {
	case <-c.Done():
	case <-driver.Stopped():
	}
	err = driver.Close(func() {
		traffic := game.TrafficOf(&introducer.Stats)
		counts := []any{"received", traffic.Received, "sent", traffic.Sent}
		for _, cause := range slices.Sorted(maps.Keys(traffic.Refused)) {
			if n := traffic.Refused[cause]; n > 0 {
				counts = append(counts, "refused_"+cause, n)
			}
		}
		log.Info("stopping", counts...)
	})
	return orInterrupted(c.Context, errors.Join(err, closeLog()))
}
