package main

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/starter"
)

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "write a first playtest, type stubs for an editor, and a CI workflow",
		ArgsUsage: "[DIR]",
		Description: `In a Go module or workspace, it lists the main packages in treadlab.toml, and the first playtest starts them.
It does the same for a Godot project, a LÖVE game, and a Node or browser game, and its workflow installs what those need.
Elsewhere the first playtest plays the tank game.

A file that is already there is kept. Only the stubs that init wrote earlier are replaced.

Examples:
  treadlab init && treadlab run --update && treadlab run
  treadlab init playtests      in that folder, which is made if need be
  treadlab init --stubs        after a new version of treadlab`,
		HideHelpCommand: true,
		Flags:           []cli.Flag{&cli.BoolFlag{Name: "stubs", DisableDefaultText: true, Usage: "write the type stubs and nothing else"}},
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 {
				return errors.New("init takes one folder. See `treadlab init --help`")
			}
			p := starter.Project{Dir: filepath.Clean(cmp.Or(c.Args().First(), ".")), Out: c.App.Writer}
			if c.Bool("stubs") {
				return p.RefreshStubs()
			}
			return p.Init(c.Context)
		},
	}
}
