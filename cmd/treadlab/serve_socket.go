package main

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

func socketFlags(group string, port int) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Category: group, Name: "bind", DefaultText: "all of them", Usage: "use only this machine's address `IP`"},
		&cli.IntFlag{Category: group, Name: "port", Value: port, Usage: "use UDP port `N`; 0 picks a free one"},
	}
}

// A socketPlan is a UDP socket to open.
type socketPlan struct {
	addr   netip.AddrPort
	beacon bool
	link   *netsim.Link
}

func (s *socketPlan) read(c *cli.Context) error {
	ip, port := netip.IPv4Unspecified(), c.Int("port")
	if c.IsSet("bind") {
		if ip, _ = netip.ParseAddr(c.String("bind")); !ip.Is4() {
			return fmt.Errorf("--bind takes an IPv4 address of this machine, such as 127.0.0.1, and not %q", c.String("bind"))
		}
	}
	if port < 0 || port > math.MaxUint16 {
		return fmt.Errorf("--port is %d, and must be 0 to %d", port, math.MaxUint16)
	}
	s.addr = netip.AddrPortFrom(ip, uint16(port))
	return nil
}

// readPeer is read with a peer's link, and its ways of finding others.
func (s *socketPlan) readPeer(c *cli.Context, config *game.Config) (err error) {
	if err := s.read(c); err != nil {
		return err
	}
	if c.IsSet("link") || c.IsSet("delay") || c.IsSet("loss") {
		link, err := proxyLink(c)
		if err == nil {
			err = link.Validate()
		}
		if err != nil {
			return err
		}
		s.link = &link
	}
	if s.beacon = !c.Bool("no-beacon"); s.beacon {
		config.Beacon = everyone
	}
	if c.IsSet("introducer") {
		if config.Introducer, err = resolvePeer(c.String("introducer"), game.DefaultIntroducerPort); err != nil {
			return fmt.Errorf("--introducer: %w", err)
		}
	}
	for _, text := range c.StringSlice("peer") {
		addr, err := resolvePeer(text, game.DefaultPort)
		if err != nil {
			return fmt.Errorf("--peer: %w", err)
		}
		config.Peers = append(config.Peers, addr)
	}
	return nil
}

func resolvePeer(text string, port uint64) (netip.AddrPort, error) {
	host, digits, hasPort := strings.Cut(text, ":")
	var err error
	if hasPort {
		port, err = strconv.ParseUint(digits, 10, 16)
	}
	if err != nil || port == 0 {
		return netip.AddrPort{}, fmt.Errorf("%q must be a host name or IPv4 address, with or without a :port of 1 to %d", text, math.MaxUint16)
	}
	found, err := net.ResolveIPAddr("ip4", host)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("%w. Check the name, or give the IPv4 address", err)
	}
	ip, _ := netip.AddrFromSlice(found.IP.To4())
	if !ip.IsValid() || ip.IsUnspecified() {
		return netip.AddrPort{}, fmt.Errorf("%q names no machine; this one is 127.0.0.1", text)
	}
	return netip.AddrPortFrom(ip, uint16(port)), nil
}

// open gives the socket, behind its link, and the address that it has.
func (s *socketPlan) open(log *slog.Logger) (net.PacketConn, netip.AddrPort, error) {
	udp, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(s.addr))
	if err != nil {
		return nil, s.addr, s.advise(err)
	}
	var conn net.PacketConn = udp
	addr := netip.AddrPortFrom(s.addr.Addr(), uint16(udp.LocalAddr().(*net.UDPAddr).Port))
	log.Info("listening", "addr", addr)
	if s.beacon {
		conn = newBeaconConn(udp, addr, log)
	}
	if s.link != nil {
		log.Info("behind a simulated link", "link", s.link.String())
		conn = netsim.Wrap(conn, *s.link, rand.Uint64())
	}
	return conn, addr, nil
}

func (s *socketPlan) advise(err error) error {
	const windowsAddrInUse, windowsAddrNotAvail = syscall.Errno(10048), syscall.Errno(10049)
	switch {
	case errors.Is(err, syscall.EADDRINUSE), errors.Is(err, windowsAddrInUse):
		return fmt.Errorf("UDP port %d is in use, perhaps by another treadlab. Stop that program, or choose another port with --port; "+
			"`--port 0` picks a free one", s.addr.Port())
	case errors.Is(err, syscall.EADDRNOTAVAIL), errors.Is(err, windowsAddrNotAvail):
		return fmt.Errorf("--bind %v: this machine has no such address. Leave --bind out to use all that it has", s.addr.Addr())
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("this user may not open UDP port %d. Choose one above 1023 with --port", s.addr.Port())
	}
	return err
}

// lanAddr is where a peer behind the same router finds the socket at bound.
func lanAddr(bound, introducer netip.AddrPort) netip.AddrPort {
	if !bound.Addr().IsUnspecified() {
		return bound
	}
	// Of several interfaces, the one that leads to the introducer is the LAN's.
	// Connecting a UDP socket looks that up, and sends nothing.
	if introducer.IsValid() && !introducer.Addr().IsLoopback() {
		if probe, err := net.DialUDP("udp4", nil, net.UDPAddrFromAddrPort(introducer)); err == nil {
			defer func() { _ = probe.Close() }()
			return netip.AddrPortFrom(probe.LocalAddr().(*net.UDPAddr).AddrPort().Addr().Unmap(), bound.Port())
		}
	}
	if networks := localNetworks(); len(networks) > 0 {
		return netip.AddrPortFrom(networks[0].Addr(), bound.Port())
	}
	return netip.AddrPort{}
}
