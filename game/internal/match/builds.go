package match

import (
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/game/internal/sim"
	"github.com/treadlab/treadlab/game/internal/wire"
)

// A host refuses a peer of another build, and each names the rules that differ.
// For that, a Join or a Refuse is followed by a second message of its own kind,
// which holds the sender's sim.Build. The first release reads only the first
// message, and sends no second: its defaults are the baseline.

// firstRulesVersion is that of the first release.
const firstRulesVersion = 1

// differencesShown is how many rules a refusal names. It counts the rest.
const differencesShown = 3

// joinBody is a Join, and this build if its ID does not say all about it.
func (c *Client) joinBody() wire.Body {
	body := wire.Body(nil).With(wire.Join, &c.join)
	if c.join.Build != c.env.Build.RulesVersion {
		body = body.With(wire.Join, &c.env.Build)
	}
	return body
}

// buildDifferences says how the sender's build differs from this one. The rest
// is what follows its Join or Refuse. Without it, the sender has this rules
// version and the baseline's defaults.
func (e *Env) buildDifferences(rest wire.Body, rulesVersion int32) string {
	theirs := sim.BaselineBuild(rulesVersion)
	if len(rest) > 0 {
		m, _ := rest.Cut()
		if new(wire.Reader).Read(m, &theirs) != nil {
			return "this build cannot read them"
		}
	}
	found := e.Build.Differences(&theirs)
	switch {
	case len(found) == 0:
		return "one build has a rule that the other lacks"
	case len(found) > differencesShown:
		found = append(found[:differencesShown], fmt.Sprintf("and %d more", len(found)-differencesShown))
	}
	return strings.Join(found, "; ")
}

// refuseBuild answers the Join of another build. The member is nil unless the
// peer is known to the match.
func (h *Host) refuseBuild(back wire.Route, m *member, j *join, rest wire.Body) {
	h.env.Send(back, wire.Body(nil).With(wire.Refuse, &refuse{j.Token, otherRules}).With(wire.Refuse, &h.env.Build))
	if slices.Contains(h.otherBuilds, back.Target()) {
		return // it asks twice a second
	}
	h.otherBuilds = appendBounded(h.otherBuilds, back.Target(), 2*maxMembers)
	name, differences := sim.CleanText(j.Name, sim.MaxName), h.env.buildDifferences(rest, j.Build)
	h.env.Log.Warn("refused a peer whose build has other rules: "+differences, Who(j.ID, sim.NoSeat), "name", name)
	h.self.link.local.Tell(h.now, "refused "+name+": "+differences)
	if m != nil && !m.left && m.Key == (publicKey{}) {
		h.release(m) // the lobby kept a seat for it, which it will never fly
	}
}
