package checks

import (
	"fmt"
	"time"

	"github.com/treadlab/treadlab/game"
)

const mergeWithin = 10 * time.Second

// Hosts finds two hosts of one match that could meet and both carry on.
type Hosts struct{ rivals timers[[2]game.ID] }

// Look takes the peers, and a way to ask whether two can reach each other, by index.
func (h *Hosts) Look(now time.Duration, peers []Sight, reach func(i, j int) bool, report Report) {
	for i := range peers {
		a := &peers[i]
		for j := i + 1; j < len(peers) && a.Awake && a.Host; j++ {
			b := &peers[j]
			if b.Awake && b.Host && a.Match == b.Match && reach(i, j) && h.rivals.lasted([2]game.ID{a.ID, b.ID}, now, mergeWithin) {
				report(SplitBrain, b.ID, fmt.Sprintf("%s (epoch %d) and %s (epoch %d) have been able to reach each other for %v, and both still host the match",
					a.Name, a.Epoch, b.Name, b.Epoch, mergeWithin))
			}
		}
	}
	h.rivals.endRound(now)
}
