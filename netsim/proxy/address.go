package proxy

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strings"
)

func endpoints(config Config) (listen, server netip.AddrPort, err error) {
	if listen, err = ResolveAddr(config.Listen); err != nil {
		return listen, server, fmt.Errorf("the address to listen on: %w", err)
	}
	if server, err = ResolveAddr(config.To); err != nil {
		return listen, server, fmt.Errorf("the server's address: %w", err)
	}
	own := listen.Addr() == server.Addr() || server.Addr().IsUnspecified() || listen.Addr().IsUnspecified() && server.Addr().IsLoopback()
	switch {
	case server.Port() == 0:
		err = fmt.Errorf("the server's address %q needs a port other than 0", config.To)
	case own && listen.Port() == server.Port():
		err = fmt.Errorf("the proxy would send to itself at %v: listen on another port than the server's", server)
	}
	return listen, server, err
}

// ResolveAddr reads an address as the proxy does: "host:port", or ":port" or
// "port" for that port on loopback.
func ResolveAddr(text string) (netip.AddrPort, error) {
	full := text
	if strings.Trim(text, "0123456789") == "" {
		full = ":" + text
	}
	host, port, err := net.SplitHostPort(full)
	if err != nil || port == "" {
		return netip.AddrPort{}, fmt.Errorf(`%q is not an address such as ":9000" or "127.0.0.1:9000"`, text)
	}
	addr, err := net.ResolveUDPAddr("udp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return netip.AddrPort{}, err
	}
	return unmap(addr.AddrPort()), nil
}

func unmap(addr netip.AddrPort) netip.AddrPort {
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}
