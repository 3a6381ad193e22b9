// Package socket opens the UDP socket of a peer or an introducer.
package socket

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

	"github.com/treadlab/treadlab/cmd/treadlab/internal/lan"
	"github.com/treadlab/treadlab/netsim"
)

// Config describes a socket to open.
type Config struct {
	Addr   netip.AddrPort
	Beacon bool
	// Link, unless it is nil, is a simulated link to put in front of the socket.
	Link *netsim.Link
}

// Resolve reads a host or host:port. A host alone gets the given port.
func Resolve(text string, port uint64) (netip.AddrPort, error) {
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

// Open returns the socket, behind its link, and the address that it has.
func (s *Config) Open(log *slog.Logger) (net.PacketConn, netip.AddrPort, error) {
	udp, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(s.Addr))
	if err != nil {
		return nil, s.Addr, s.explain(err)
	}
	var conn net.PacketConn = udp
	addr := netip.AddrPortFrom(s.Addr.Addr(), uint16(udp.LocalAddr().(*net.UDPAddr).Port))
	log.Info("listening", "addr", addr)
	if s.Beacon {
		conn = lan.WithBeacon(udp, addr, log)
	}
	if s.Link != nil {
		log.Info("behind a simulated link", "link", s.Link.String())
		conn = netsim.Wrap(conn, *s.Link, rand.Uint64())
	}
	return conn, addr, nil
}

func (s *Config) explain(err error) error {
	const windowsAddrNotAvail = syscall.Errno(10049)
	switch {
	case InUse(err):
		return fmt.Errorf("UDP port %d is in use, perhaps by another treadlab. Stop that program, or choose another port with --port; "+
			"`--port 0` picks a free one", s.Addr.Port())
	case errors.Is(err, syscall.EADDRNOTAVAIL), errors.Is(err, windowsAddrNotAvail):
		return fmt.Errorf("--bind %v: this machine has no such address. Leave --bind out to use all that it has", s.Addr.Addr())
	case errors.Is(err, os.ErrPermission):
		return fmt.Errorf("this user may not open UDP port %d. Choose one above 1023 with --port", s.Addr.Port())
	}
	return err
}

// InUse reports whether err says that a port is taken.
func InUse(err error) bool {
	const windowsAddrInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsAddrInUse)
}
