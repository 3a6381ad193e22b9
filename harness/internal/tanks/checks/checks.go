// Package checks has the findings that no single peer can make, because they
// take a look at several: orders that go astray, ghosts, and a split brain. Each
// check is fed what the peers say of themselves, and changes nothing.
package checks

import (
	"slices"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/report"
)

// The kinds of finding that only tanks have. The game itself finds the first three.
const (
	StaleView  report.FindingKind = "stale_view"
	Mispredict report.FindingKind = "mispredict"
	FogLeak    report.FindingKind = "fog_leak"
	Ghost      report.FindingKind = "ghost"
	Order      report.FindingKind = "order"
	SplitBrain report.FindingKind = "split_brain"
	HUD        report.FindingKind = "hud"
)

// Kinds lists them.
var Kinds = []report.FindingKind{StaleView, Mispredict, Ghost, Order, FogLeak, SplitBrain, HUD}

// Report takes a finding about a peer.
type Report func(kind report.FindingKind, peer game.ID, message string)

// A Sight is a peer at one moment. One that is not Awake is down or frozen, and
// its Status says nothing.
type Sight struct {
	Name  string
	ID    game.ID
	Awake bool
	game.Status
}

// Follows reports whether the peer is in touch with that host, or is that host.
func (s *Sight) Follows(host *Sight) bool {
	return s.Awake && s.InTouch && host.Awake && host.Host && s.HostID == host.ID && s.Match == host.Match && s.Epoch == host.Epoch
}

// find gives the peer with an id, or nil.
func find(peers []Sight, id game.ID) *Sight {
	if i := slices.IndexFunc(peers, func(s Sight) bool { return s.ID == id }); i >= 0 {
		return &peers[i]
	}
	return nil
}
