package tanks

import (
	"slices"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// reach reports whether two peers could play together directly, by their cuts,
// links and routers. A new address breaks every path to the old one.
func (m *match) reach(i, j int) bool {
	a, b := m.peers[i], m.peers[j]
	if m.lab.Network.IsCut(a.Peer, b.Peer) || m.lab.Network.IsCut(b.Peer, a.Peer) || a.Rebinds != a.rebindsChecked || b.Rebinds != b.rebindsChecked {
		return false
	}
	if a.LAN != "" && a.LAN == b.LAN {
		return true
	}
	natA, natB := m.routerOf(a), m.routerOf(b)
	strict := func(n netsim.NAT) bool { return n == netsim.Symmetric || n == netsim.PortRestricted }
	if strict(natA) && strict(natB) && (natA == netsim.Symmetric || natB == netsim.Symmetric) {
		return false
	}
	return !slices.ContainsFunc([]netsim.Settings{a.Link.Up, a.Link.Down, b.Link.Up, b.Link.Down}, unplayable)
}

func (m *match) routerOf(p *player) netsim.NAT {
	return m.peers[slices.IndexFunc(m.peers, func(first *player) bool { return first == p || p.LAN != "" && first.LAN == p.LAN })].NAT
}

// unplayable is a link on which seconds may pass with nothing getting through.
func unplayable(s netsim.Settings) bool {
	return s.Loss+s.Corrupt > 25*netsim.Percent || s.Burst > 10 || s.Delay > 600*time.Millisecond ||
		s.Trace != nil || s.Rate != 0 && s.Rate < 128*netsim.Kbit || s.MTU != 0 && s.MTU < 1200
}
