package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/logfile"
)

func logFlags(group string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Category: group, Name: "log", TakesFile: true, Usage: "add the log to `FILE` too"},
		&cli.StringFlag{Category: group, Name: "log-level", Value: "info", Usage: "log from `LEVEL` up: debug, info, warn or error"},
	}
}

func readLog(c *cli.Context, log *logfile.Config) error {
	log.Terminal, log.Path = c.App.ErrWriter, c.String("log")
	if log.Level.UnmarshalText([]byte(c.String("log-level"))) != nil {
		return fmt.Errorf("--log-level is debug, info, warn or error, and not %q", c.String("log-level"))
	}
	return nil
}
