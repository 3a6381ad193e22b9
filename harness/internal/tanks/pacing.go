package tanks

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/tanks/checks"
	"github.com/treadlab/treadlab/netsim"
)

const (
	// A host has this long, and three round trips, to learn a path that has changed.
	learnWithin = 5 * time.Second
	// Snapshots are counted for countFor. A host sends 20 in that time, and a client must get fewestSnapshots.
	countFor        = 2 * time.Second
	fewestSnapshots = 6
)

// An openPath is a client's direct path to its host, while nothing on it can hold a queue or lose much.
type openPath struct {
	stream game.Stream
	links  [2]netsim.Link
}

// A snapshotCount counts what a client gets over one openPath.
type snapshotCount struct {
	path    openPath
	countAt time.Duration
	counted bool
	before  int
}

// lookAtPacing finds snapshots that are thinned for no reason. A peer can only guess from
// its round trips whether there is a queue, and so can a watch on its datagrams. The lab knows.
func (m *match) lookAtPacing(now time.Duration) {
	for _, p := range m.peers {
		c := &p.snapshots
		path, trip := m.openPathOf(p)
		if path != c.path {
			*c = snapshotCount{path: path, countAt: now + learnWithin + 3*trip}
		}
		if path.stream == 0 || now < c.countAt {
			continue
		}
		total := snapshotsOf(p)
		if got := total - c.before; c.counted && got < fewestSnapshots {
			m.report(checks.Timing, p.id, fmt.Sprintf("by the protocol, a host thins snapshots only for a queue. But this peer has had %d in %v, on a path with no bottleneck and a round trip of %v", got, countFor, trip))
		}
		c.countAt, c.counted, c.before = now+countFor, true, total
	}
}

// openPathOf gives a peer's path and its round trip, or zero if it has no open one.
func (m *match) openPathOf(p *player) (path openPath, trip time.Duration) {
	host, s := m.host, p.sight()
	if host == nil || host == p || !s.Follows(host.sight()) || s.Relayed || !m.clearPath(p.Index, host.Index) {
		return openPath{}, 0
	}
	for _, way := range []netsim.Settings{p.Link.Up, p.Link.Down, host.Link.Up, host.Link.Down} {
		if way.Rate != 0 || way.Loss+way.Corrupt > 5*netsim.Percent || way.Burst > 0 || way.Reorder > 0 || way.Jitter > 20*time.Millisecond {
			return openPath{}, 0
		}
		trip += way.Delay
	}
	return openPath{s.Stream, [2]netsim.Link{p.Link, host.Link}}, trip
}
