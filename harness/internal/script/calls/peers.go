package calls

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
	"github.com/treadlab/treadlab/netsim"
)

var (
	sizeType  = script.Tuple("Size", "A window's size in pixels. Tanks need 640 x 480 at least.", req("w", script.Integer, ""), req("h", script.Integer, ""))
	scaleType = script.NumberIn(0.5, 4)

	// LocalOptions are those of lab:peer that need no network.
	LocalOptions = params{
		opt("size", sizeType, "Default: 1200 x 740 for tanks, and for a program its own window's."),
		opt("scale", scaleType, "Device pixels to a pixel. Default: 1."),
		opt("log_level", script.Enum("debug", "info", "warn", "error"), "Default: info."),
	}
	// NetworkOptions are those of any machine.
	NetworkOptions = params{
		opt("link", LinkType, "Its way to the internet. Default: a perfect one."),
		opt("nat", script.Enum("none", "full-cone", "restricted", "port-restricted", "symmetric"), "Its router. Default: that of its LAN, or none."),
		opt("nat_timeout", script.Duration, "How long its router keeps an idle mapping. Default: 30s."),
		opt("nat_refresh", script.Enum("both", "outbound"), "Which traffic keeps a mapping open. Default: both directions."),
		opt("lan", script.String, "Peers with the same name here share a router, and hear each other's broadcasts."),
	}
)

// peerCall is lab:peer, with the options of every plugin.
func peerCall(plugins []Plugin) script.Method[*Session] {
	options := slices.Concat(NetworkOptions, LocalOptions)
	for _, p := range plugins {
		options = append(options, p.PeerOptions...)
	}
	return script.Method[*Session]{
		Name: "peer", Doc: "Adds a peer, and starts its process at once. A test may have 256 programs, or 32 tank peers.",
		Params: params{req("name", script.String, ""), opt("options", script.Record("PeerOptions", "The options of `lab:peer`.", options...), "")}, Returns: returns(PeerType, ""),
		Do: func(l *Session, c *script.Call) (any, error) {
			o := c.Arg("options")
			plugin, err := pluginFor(plugins, o)
			if err != nil {
				return nil, err
			}
			config := LocalConfig(c.Arg("name").String(), o, plugin.Window)
			if config.HostConfig, err = l.HostConfig(config.Name, o); err != nil {
				return nil, err
			}
			return plugin.AddPeer(l, config, o)
		},
	}
}

// HostConfig reads the NetworkOptions.
func (l *Session) HostConfig(name string, o script.Value) (c netsim.HostConfig, err error) {
	c = netsim.HostConfig{Name: name, NAT: netsim.NAT(o.Get("nat").String()), LAN: o.Get("lan").String()}
	c.NATTimeout, c.NATOutboundOnly = o.Get("nat_timeout").Duration(), o.Get("nat_refresh").String() == "outbound"
	if c.NATTimeout == 0 && !o.Get("nat_timeout").IsNil() {
		return c, errors.New("nat_timeout must be more than 0")
	}
	c.Link, err = LinkOf(l, o.Get("link"))
	return c, err
}

// pluginFor finds whose peer these options describe, and refuses the options of any other.
func pluginFor(plugins []Plugin, options script.Value) (Plugin, error) {
	chosen := slices.IndexFunc(plugins, func(p Plugin) bool { return p.Marker != "" && !options.Get(p.Marker).IsNil() })
	if chosen < 0 {
		chosen = slices.IndexFunc(plugins, func(p Plugin) bool { return p.AddPeer != nil && p.Marker == "" })
	}
	for i, other := range plugins {
		for _, f := range other.PeerOptions {
			switch {
			case i == chosen || options.Get(f.Name).IsNil():
			case other.Marker != "":
				return other, fmt.Errorf("the option %s needs the option %s", f.Name, other.Marker)
			default:
				return other, fmt.Errorf("the option %s cannot go with the option %s", f.Name, plugins[chosen].Marker)
			}
		}
	}
	return plugins[chosen], nil
}

// LocalConfig reads the LocalOptions.
func LocalConfig(name string, options script.Value, window rig.Window) rig.PeerConfig {
	c := rig.PeerConfig{HostConfig: netsim.HostConfig{Name: name}, Window: window}
	c.Window.Scale = thousandths(script.Or(options.Get("scale"), 1.0))
	if size := options.Get("size"); !size.IsNil() {
		c.Window.Width, c.Window.Height = size.Get("w").Int(), size.Get("h").Int()
	}
	_ = c.LogLevel.UnmarshalText([]byte(script.Or(options.Get("log_level"), "info"))) // its type has checked it
	return c
}

func thousandths(v float64) int { return int(math.Round(v * 1000)) }

var peerCalls = calls{
	{
		Name: "name", Doc: "The name that it was added with.", Returns: returns(script.String, ""),
		Do: func(p *rig.Peer, _ *script.Call) (any, error) { return p.Name, nil },
	},
	{
		Name: "link_stats", Doc: "What its link has carried each way, and dropped by cause, in the whole test.",
		Returns: returns(script.Record("LinkStats", "What a link has done.", req("up", carriedType, "With what the peer sent."), req("down", carriedType, "")), ""),
		Do: func(p *rig.Peer, _ *script.Call) (any, error) {
			stats := p.Stats()
			return script.Table{"up", carriedOf(stats.Up), "down", carriedOf(stats.Down)}, nil
		},
	},
	{
		Name: "log", Doc: "The log of all its processes. Each line starts with the virtual time and the level.", Returns: returns(script.String, ""),
		Do: func(p *rig.Peer, _ *script.Call) (any, error) { return p.LogText(), nil },
	},
}
