package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/netip"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/identity"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/livepeer"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/prefs"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/scribe"
	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

const filesGroup = "Files"

// peerFlags are those that play and serve share.
func peerFlags() []cli.Flag {
	const match, player, others, link = "The match, if this peer starts it", "The player", "Other players", "A simulated link, in each direction"
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Category: match, Name: "mode", DefaultText: game.Modes()[0], Usage: "the `MODE` of play: " + strings.Join(game.Modes(), ", ")},
		&cli.StringFlag{Category: match, Name: "players", DefaultText: "8", Usage: "`N` seats, 1 to 16; bots fill those that people leave"},
		&cli.StringFlag{Category: match, Name: "defenders", DefaultText: "0", Usage: "the last `N` bots only hold their depots"},
		&cli.StringFlag{Category: match, Name: "seed", DefaultText: "a new one", Usage: "`N` makes the map and every random draw"},
		&cli.StringSliceFlag{Category: match, Name: "set", Usage: "`NAME=VALUE` for teams, grace, limit, respawn, swarm, pillboxes, map, checkpoint or keep"},
		&cli.StringSliceFlag{Category: match, Name: "rule", Usage: "change a number of the rules: `NAME=VALUE`"},

		&cli.StringFlag{Category: player, Name: "name", DefaultText: "in play, the last one; else your login name", Usage: "play as `NAME`"},
		&cli.StringFlag{Category: player, Name: "identity", TakesFile: true, DefaultText: "one among your settings", Usage: "keep the id and key, which get a seat back after a restart, in `FILE`"},
		&cli.StringFlag{Category: player, Name: "team", Usage: "ask for a seat in the team of that `COLOUR`: blue, orange, pink and so on; or give its number, from 0"},
		toggle(player, "no-seat", nil, "take part without a tank"),

		toggle(others, "solo", nil, "play against bots alone, with no network"),
		toggle(others, "lan", nil, "play over the network, and look for players on the local one"),
		&cli.IntFlag{Category: others, Name: "want", Value: 2, Usage: "start once `N` peers are there, this one included"},
		&cli.StringFlag{Category: others, Name: "lobby", Usage: "meet only peers that give the same `NAME`"},
		&cli.StringFlag{Category: others, Name: "introducer", Usage: "meet through the introducer at `ADDR`, a host or host:port"},
		&cli.StringSliceFlag{Category: others, Name: "peer", Usage: "greet the peer at `ADDR`, a host or host:port"},
		toggle(others, "no-beacon", nil, "send and answer no broadcast on the local network; --introducer and --peer imply it, unless with --lan"),

		&cli.StringFlag{Category: link, Name: "link", Usage: "a `PRESET`: " + strings.Join(netsim.PresetNames(), ", ")},
		&cli.StringFlag{Category: link, Name: "delay", Usage: "delay each datagram by `D`, such as 30ms"},
		&cli.StringFlag{Category: link, Name: "loss", Usage: "lose this `SHARE`, such as 2%"},

		&cli.StringFlag{Category: filesGroup, Name: "record", TakesFile: true, Usage: "write a replay to `FILE`; of a match on the network, two minutes late until it ends"},
		&cli.StringFlag{Category: filesGroup, Name: "bundles", Value: ".", TakesFile: true, Usage: "after a desync, write its bundle into `DIR`"},
	}, socketFlags(others, game.DefaultPort), logFlags(filesGroup))
}

// peerOptions are the flags of play or serve, read and checked. Reading them
// opens no socket and writes no file.
type peerOptions struct {
	livepeer.Config
	scene scribe.Scene
}

// readPeer reads the flags. With solo, that is how it plays unless told otherwise.
func readPeer(c *cli.Context, solo bool) (*peerOptions, error) {
	p := &peerOptions{Config: livepeer.Config{Identity: c.String("identity"), Record: c.String("record"), Bundles: c.String("bundles"), Version: version}}
	p.Game = game.Config{
		Name: playerName(c), Identity: identity.New(), Secret: newSecret(),
		Settings: game.DefaultSettings(), Seat: game.AnySeat, Want: c.Int("want"), Lobby: c.String("lobby"),
	}
	p.Player = identity.Player{Dir: prefs.Identities(), Command: c.Command.Name, Name: c.String("name"), Args: c.Lineage()[1].Args().Slice()}
	p.Game.Team, p.Game.Tutorial = teamName(c.String("team")), c.Bool("tutorial")
	p.scene.Player, p.scene.Team = p.Game.Name, p.Game.Team
	if c.Bool("no-seat") {
		p.Game.Seat = game.NoSeat
	}
	if p.Record != "" {
		p.Game.Witness = game.WitnessAlways
	}
	err := cmp.Or(onlyFlags(c), distinctFiles(c), readLog(c, &p.Log), p.readMode(c, solo), p.readMatch(c))
	if err == nil { // a solo player may host or join from the menu
		err = readNetwork(c, &p.Socket, &p.Game)
	}
	// A player who says whom to meet has not invited the whole LAN.
	if (c.IsSet("introducer") || c.IsSet("peer")) && !c.Bool("lan") {
		p.Socket.Beacon, p.Game.Beacon = false, netip.AddrPort{}
	}
	return p, cmp.Or(err, p.Game.Validate())
}

func newSecret() (secret [32]byte) {
	_, _ = rand.Read(secret[:]) // it never fails
	return secret
}

func playerName(c *cli.Context) string {
	if c.IsSet("name") {
		return c.String("name")
	}
	if u, err := user.Current(); err == nil && u.Username != "" {
		return filepath.Base(u.Username) // Windows puts the domain first
	}
	return "player"
}

// teamName reads a team's colour in any letter case, or its number.
func teamName(text string) string {
	if n, err := strconv.Atoi(text); err == nil && n >= 0 && n < game.MaxSeats {
		return game.TeamNames()[n]
	}
	return strings.ToLower(strings.TrimSpace(text))
}

func onlyFlags(c *cli.Context) error {
	if c.Args().Present() {
		return fmt.Errorf("%s takes only flags, and %q is not one. See `%s --help`", c.Command.Name, c.Args().First(), c.Command.HelpName)
	}
	return nil
}

// distinctFiles keeps one file, above all an identity, from being written as another.
func distinctFiles(c *cli.Context) error {
	owners := map[string]string{}
	for _, flag := range []string{"identity", "log", "record", "record-script"} {
		if !c.IsSet(flag) {
			continue
		}
		path, err := filepath.Abs(c.String(flag))
		if c.String(flag) == "" || err != nil {
			return fmt.Errorf("--%s needs the name of a file", flag)
		}
		if other, taken := owners[path]; taken {
			return fmt.Errorf("--%s and --%s both name %s; give each a file of its own", other, flag, c.String(flag))
		}
		owners[path] = flag
	}
	return nil
}

func (p *peerOptions) readMode(c *cli.Context, solo bool) error {
	p.Game.Solo = c.Bool("solo") || solo && !c.Bool("lan") && !c.IsSet("introducer") && !c.IsSet("peer")
	if c.Bool("solo") && c.Bool("lan") {
		return errors.New("give --solo or --lan, not both")
	}
	for _, flag := range []string{"introducer", "peer", "want", "lobby", "link", "delay", "loss"} {
		if p.Game.Solo && c.IsSet(flag) {
			return fmt.Errorf("--%s does nothing in a solo game; play with --lan to use it", flag)
		}
	}
	for _, flag := range []string{"mode", "players", "defenders", "seed", "set", "rule", "team", "no-seat"} {
		if p.Game.Tutorial && c.IsSet(flag) {
			return fmt.Errorf("the tutorial has its own match, so it cannot take --%s", flag)
		}
	}
	if p.Game.Want < 1 {
		return errors.New("--want counts this peer too, so it must be 1 or more")
	}
	return nil
}

func (p *peerOptions) readMatch(c *cli.Context) error {
	const seeds = 1_000_000 // few enough digits to tell a friend
	err := p.set("seed", "seed", strconv.Itoa(1+mathrand.IntN(seeds-1)))
	for _, f := range [][2]string{{"mode", "mode"}, {"seed", "seed"}, {"players", "seats"}, {"defenders", "defenders"}} {
		if c.IsSet(f[0]) {
			err = cmp.Or(err, p.set(f[0], f[1], c.String(f[0])))
		}
	}
	for _, flag := range []string{"set", "rule"} {
		for _, pair := range c.StringSlice(flag) {
			name, value, ok := strings.Cut(pair, "=")
			if !ok {
				return fmt.Errorf("--%s takes NAME=VALUE, and not %q", flag, pair)
			}
			err = cmp.Or(err, p.set(flag, strings.ToLower(strings.TrimSpace(name)), strings.TrimSpace(value)))
		}
	}
	return err
}

// set changes the match, and notes the change as a script would spell it.
func (p *peerOptions) set(flag, name, value string) error {
	set, notes := p.Game.Settings.Set, &p.scene.Settings
	if flag == "rule" {
		set, notes = p.Game.Settings.SetRule, &p.scene.Rules
	}
	if err := set(name, value); err != nil {
		return fmt.Errorf("--%s: %w", flag, err)
	}
	switch name {
	case "seed", "seats", "defenders", "teams":
		n, _ := strconv.ParseUint(strings.TrimPrefix(value, "+"), 10, 64) // Set has read it
		value = strconv.FormatUint(n, 10)
		if name == "seed" {
			p.Seed = n
		}
	case "respawn", "swarm", "pillboxes":
		on, _ := strconv.ParseBool(value) // likewise
		value = strconv.FormatBool(on)
	case "grace":
		if strings.Trim(value, "+-") == "0" {
			value = "0s"
		}
	}
	*notes = append(*notes, scribe.Setting{Name: name, Value: value})
	return nil
}
