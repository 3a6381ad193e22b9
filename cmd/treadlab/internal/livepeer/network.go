package livepeer

import (
	"log/slog"
	"net"
	"net/netip"
	"slices"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/lan"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/socket"
	"github.com/treadlab/treadlab/game"
)

// A network is a peer's socket. A solo game opens none until its player hosts or joins from the menu.
type network struct {
	net.PacketConn // nil until then

	config *Config
	log    *slog.Logger
	lan    netip.AddrPort
	// decided is closed once it is open, or will never be.
	decided chan struct{}
}

func newNetwork(c *Config, log *slog.Logger) *network {
	return &network{config: c, log: log, decided: make(chan struct{})}
}

func (n *network) open(s socket.Config) error {
	if n.PacketConn != nil {
		return nil
	}
	conn, bound, err := s.Open(n.log)
	if err == nil {
		n.PacketConn, n.lan = conn, lan.Addr(bound, n.config.Game.Introducer)
		close(n.decided)
	}
	return err
}

// connect is the game's Config.Connect.
func (n *network) connect(address string) (game.Network, error) {
	c, s := &n.config.Game, n.config.Socket
	peers, beacon := c.Peers, c.Beacon
	if address != "" {
		addr, err := socket.Resolve(address, game.DefaultPort)
		if err != nil {
			return game.Network{}, err
		}
		// A player who says whom to join has not invited the whole LAN.
		peers, beacon = append(slices.Clone(peers), addr), netip.AddrPort{}
	}
	err := n.open(s)
	if err != nil && s.Addr.Port() == game.DefaultPort { // the menu has no --port, and the host may be on this machine
		n.log.Warn("taking a free port in place of the usual one", "cause", err)
		s.Addr = netip.AddrPortFrom(s.Addr.Addr(), 0)
		err = n.open(s)
	}
	return game.Network{LAN: n.lan, Introducer: c.Introducer, Beacon: beacon, Peers: peers}, err
}

func (n *network) ReadFrom(buffer []byte) (int, net.Addr, error) {
	if <-n.decided; n.PacketConn == nil {
		return 0, nil, net.ErrClosed
	}
	return n.PacketConn.ReadFrom(buffer)
}

// Close comes once, after the game's last input.
func (n *network) Close() error {
	if n.PacketConn == nil {
		close(n.decided)
		return nil
	}
	return n.PacketConn.Close()
}
