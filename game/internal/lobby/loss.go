package lobby

import "github.com/treadlab/treadlab/game/internal/wire"

// Loss gives, for each peer that has a link to this one, the share of its
// datagrams that have not come.
func (m *Mesh) Loss() map[wire.PeerID]float64 {
	loss := map[wire.PeerID]float64{}
	for _, c := range m.contacts {
		if c.up(m.now) {
			loss[c.ID] = c.link.window.Loss()
		}
	}
	return loss
}
