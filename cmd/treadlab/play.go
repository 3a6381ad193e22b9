package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/gui"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/prefs"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/game"
)

func playCommand() *cli.Command {
	return &cli.Command{
		Name:      "play",
		Usage:     "play the game in a window",
		UsageText: "treadlab play [options]",
		Description: `Solo unless told otherwise. In the window, Escape opens the menu, Tab shows the controls,
F11 fills the screen and F12 saves a screenshot.

Examples:
  treadlab play                                      against seven bots
  treadlab play --tutorial                           learn the game
  treadlab play --players 16 --set teams=2 --seed 7  two teams, on a map you know
  treadlab play --lan --want 3                       with two others on this network
  treadlab play --introducer example.org --lobby friday
  treadlab play --record-script mine.lua             what you do becomes a playtest`,
		Flags: append(peerFlags(),
			toggle("The player", "tutorial", nil, "start with the tutorial"),
			&cli.StringFlag{Category: filesGroup, Name: "record-script", TakesFile: true, Usage: "write a solo game to `FILE` as a Lua test; F12 adds a frame to it"},
			&cli.StringFlag{Category: filesGroup, Name: "screenshots", Value: ".", TakesFile: true, Usage: "F12 saves into `DIR`"},
		),
		Action: runPlay,
	}
}

func runPlay(c *cli.Context) error {
	options, err := readPeer(c, true)
	if err != nil {
		return err
	}
	config := gui.PlayConfig{Peer: options.Config, Scene: options.scene, Screenshots: c.String("screenshots"), Script: c.String("record-script"), PrefsPath: prefs.Path()}
	if config.Prefs, err = prefs.Load(config.PrefsPath); err != nil {
		return err
	}
	if name := config.Prefs.Name; name != "" && !c.IsSet("name") {
		config.Peer.Game.Name, config.Scene.Player = name, name
	}
	switch {
	case config.Script == "":
	case options.Game.Tutorial:
		return errors.New("--record-script cannot record the tutorial; --record keeps a replay of it")
	case !options.Game.Solo || options.Game.Seat == game.NoSeat:
		return errors.New("--record-script needs a solo game and a seat; --record keeps a replay of any match")
	case options.Seed > scribe.MaxSeed:
		return fmt.Errorf("--record-script needs a --seed that Lua can hold: %d or less", uint64(scribe.MaxSeed))
	}
	return orInterrupted(c.Context, gui.Play(c.Context, config, c.App.Writer))
}
