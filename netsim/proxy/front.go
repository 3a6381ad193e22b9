package proxy

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"golang.org/x/net/ipv4"
	"golang.org/x/net/ipv6"
)

// front is the socket that clients send to. When it listens on all addresses,
// it answers from the one that the client used, since a connected client and
// most firewalls drop an answer from any other.
type front struct {
	*net.UDPConn
	control []byte // room for a datagram's destination; nil on a single address
}

func listenFront(addr netip.AddrPort) (front, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(addr))
	if err != nil {
		return front{}, err
	}
	_ = conn.SetReadBuffer(socketBuffer) // the default size works too
	f := front{UDPConn: conn}
	if addr.Addr().IsUnspecified() {
		// The socket may have one family or both. Windows tells of neither, and
		// there the system picks the address.
		err4 := ipv4.NewPacketConn(conn).SetControlMessage(ipv4.FlagDst, true)
		err6 := ipv6.NewPacketConn(conn).SetControlMessage(ipv6.FlagDst, true)
		if err4 == nil || err6 == nil {
			f.control = append(ipv4.NewControlMessage(ipv4.FlagDst), ipv6.NewControlMessage(ipv6.FlagDst)...)
		}
	}
	return f, nil
}

// read also gives the address that the datagram was sent to, if there is a
// choice and the system tells. Only one goroutine may call it.
func (f front) read(b []byte) (n int, from netip.AddrPort, local netip.Addr, err error) {
	if f.control == nil {
		n, from, err = f.ReadFromUDPAddrPort(b)
		return n, from, local, err
	}
	n, size, _, from, err := f.ReadMsgUDPAddrPort(b, f.control)
	if err != nil {
		return 0, from, local, err
	}
	return n, from, destination(f.control[:size]), nil
}

func destination(control []byte) (addr netip.Addr) {
	var v4 ipv4.ControlMessage
	var v6 ipv6.ControlMessage
	if v4.Parse(control) == nil && v4.Dst != nil {
		addr, _ = netip.AddrFromSlice(v4.Dst)
	} else if v6.Parse(control) == nil {
		addr, _ = netip.AddrFromSlice(v6.Dst)
	}
	return addr.Unmap()
}

// write sends from the address local, if it can. The system picks another if
// that one is unknown, has gone away, or was a broadcast address.
func (f front) write(b []byte, local netip.Addr, to netip.AddrPort) error {
	if local.IsValid() {
		control := (&ipv6.ControlMessage{Src: local.AsSlice()}).Marshal()
		if local.Is4() {
			control = (&ipv4.ControlMessage{Src: local.AsSlice()}).Marshal()
		}
		if _, _, err := f.WriteMsgUDPAddrPort(b, control, to); err == nil {
			return nil
		}
	}
	_, err := f.WriteToUDPAddrPort(b, to)
	return err
}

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
