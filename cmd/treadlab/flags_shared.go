package main

import (
	"fmt"
	"math"
	"net/netip"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/lan"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/logfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/socket"
	"github.com/treadlab/treadlab/game"
)

func socketFlags(group string, port int) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Category: group, Name: "bind", DefaultText: "all of them", Usage: "use only this machine's address `IP`"},
		&cli.IntFlag{Category: group, Name: "port", Value: port, Usage: "use UDP port `N`; 0 picks a free one"},
	}
}

func readSocket(c *cli.Context, s *socket.Config) error {
	ip, port := netip.IPv4Unspecified(), c.Int("port")
	if c.IsSet("bind") {
		ip, _ = netip.ParseAddr(c.String("bind"))
		if !ip.Is4() {
			return fmt.Errorf("--bind takes an IPv4 address of this machine, such as 127.0.0.1, and not %q", c.String("bind"))
		}
	}
	if port < 0 || port > math.MaxUint16 {
		return fmt.Errorf("--port is %d, and must be 0 to %d", port, math.MaxUint16)
	}
	s.Addr = netip.AddrPortFrom(ip, uint16(port))
	return nil
}

// readNetwork reads a peer's socket, its link, and its ways of finding others.
func readNetwork(c *cli.Context, s *socket.Config, config *game.Config) (err error) {
	if err := readSocket(c, s); err != nil {
		return err
	}
	if c.IsSet("link") || c.IsSet("delay") || c.IsSet("loss") {
		link, err := readLink(c)
		if err == nil {
			err = link.Validate()
		}
		if err != nil {
			return err
		}
		s.Link = &link
	}
	s.Beacon = !c.Bool("no-beacon")
	if s.Beacon {
		config.Beacon = lan.Broadcast
	}
	if c.IsSet("introducer") {
		if config.Introducer, err = socket.Resolve(c.String("introducer"), game.DefaultIntroducerPort); err != nil {
			return fmt.Errorf("--introducer: %w", err)
		}
	}
	for _, text := range c.StringSlice("peer") {
		addr, err := socket.Resolve(text, game.DefaultPort)
		if err != nil {
			return fmt.Errorf("--peer: %w", err)
		}
		config.Peers = append(config.Peers, addr)
	}
	return nil
}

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
