package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/proxyrun"
	"github.com/treadlab/treadlab/internal/linkspec"
	"github.com/treadlab/treadlab/netsim"
	"github.com/treadlab/treadlab/netsim/proxy"
)

const proxyDescription = `Point the client at --listen in place of its server. Each client gets a link
of its own, whose settings hold in each direction: --delay 30ms adds 60 ms to
a round trip. Ctrl-C prints the totals and ends the proxy.

A server on port 9000, as seen over 4G with a slow upload:

   treadlab proxy --listen :9001 --to :9000 --link 4g --up rate=1Mbit

The same server, with a blackout on demand:

   treadlab proxy --listen :9001 --to :9000 --control :9002
   curl -X PATCH localhost:9002/link -d '{"loss": "100%"}'
   curl localhost:9002/stats`

func proxyCommand() *cli.Command {
	const link = "The link, applied in this order: preset, settings, --up and --down"
	flags := []cli.Flag{
		&cli.StringFlag{Name: "listen", Usage: "take datagrams at `ADDR`; with no host, on loopback"},
		&cli.StringFlag{Name: "to", Usage: "the server's `ADDR`"},
		&cli.StringFlag{Name: "control", Usage: "serve the JSON API, which has no password, at `ADDR`"},
		&cli.StringFlag{Name: "pcap", Usage: "write what is delivered to `FILE`, for Wireshark", TakesFile: true},
		&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "`N` decides which datagrams meet which fault"},
		&cli.IntFlag{Name: "max-clients", Value: proxy.DefaultMaxClients, Usage: "serve at most `N` clients at once"},
		&cli.StringFlag{Name: "idle", Value: proxy.DefaultIdle.String(), DefaultText: "1m", Usage: "forget a client after `D` of silence"},
		&cli.StringFlag{Name: "link", Category: link, Usage: "start from a `PRESET`: " + strings.Join(netsim.PresetNames(), ", ")},
		&cli.StringSliceFlag{Name: "up", Category: link, Usage: "`NAME=VALUE` towards the server only"},
		&cli.StringSliceFlag{Name: "down", Category: link, Usage: "`NAME=VALUE` towards the client only"},
	}
	for _, s := range linkspec.Settings {
		flags = append(flags, &cli.StringFlag{Name: s.Name, Category: link, Usage: s.Usage})
	}
	return &cli.Command{
		Name:        "proxy",
		Usage:       "put a slow or lossy link in front of any UDP server",
		UsageText:   "treadlab proxy --listen ADDR --to ADDR [options]",
		Description: proxyDescription,
		Flags:       flags,
		Action:      runProxy,
	}
}

func runProxy(c *cli.Context) error {
	config, err := proxyConfig(c)
	if err != nil {
		return err
	}
	options := proxyrun.Options{Out: c.App.Writer}
	if c.IsSet("control") {
		options.Control = new(c.String("control"))
	}
	if c.IsSet("pcap") {
		options.Capture = new(c.String("pcap"))
	}
	return cmp.Or[error](proxyrun.Run(c.Context, config, options), exitInterrupted)
}

func proxyConfig(c *cli.Context) (config proxy.Config, err error) {
	config = proxy.Config{Listen: c.String("listen"), To: c.String("to"), Seed: c.Uint64("seed"), MaxClients: c.Int("max-clients")}
	if config.Link, err = readLink(c); err != nil {
		return config, err
	}
	config.Idle, err = netsim.ParseDuration(c.String("idle"))
	switch {
	case err != nil:
		err = fmt.Errorf("--idle: %w", err)
	case config.Idle == 0:
		err = errors.New("--idle must be more than 0")
	case config.MaxClients < 1:
		err = errors.New("--max-clients must be 1 or more")
	case c.Args().Present():
		err = onlyFlags(c)
	case config.Listen == "" || config.To == "":
		err = errors.New("proxy needs --listen and --to, as in `treadlab proxy --listen :9001 --to :9000 --link 4g`")
	}
	return config, err
}

func readLink(c *cli.Context) (link netsim.Link, err error) {
	if c.IsSet("link") {
		if link, err = netsim.Preset(c.String("link")); err != nil {
			return link, fmt.Errorf("--link: %w", err)
		}
	}
	for _, name := range netsim.SettingNames() {
		if !c.IsSet(name) {
			continue
		}
		if err := link.Set(name, c.String(name)); err != nil {
			return link, fmt.Errorf("--%w", err) // it begins with the setting's name
		}
	}
	if err := readDirection(c, "up", &link.Up); err != nil {
		return link, err
	}
	return link, readDirection(c, "down", &link.Down)
}

func readDirection(c *cli.Context, flag string, settings *netsim.Settings) error {
	for _, pair := range c.StringSlice(flag) {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--%s takes NAME=VALUE, such as delay=30ms, and not %q", flag, pair)
		}
		if err := settings.Set(name, value); err != nil {
			return fmt.Errorf("--%s %w", flag, err)
		}
	}
	return nil
}
