package chaos

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/netsim"
)

// degrade gives a peer a link for the length of a fault.
func (s *storm) degrade(p *rig.Peer, f Fault, link netsim.Link) error {
	s.after(f.For, func() error { return s.setLink(p, s.links[p]) })
	return s.setLink(p, link)
}

func (s *storm) setLink(p *rig.Peer, link netsim.Link) error {
	if link == p.Link {
		return nil
	}
	if link.Up == link.Down {
		s.say(p, "set_link %s", settingsSource(link.Up))
	} else {
		s.say(p, "set_link { up = %s, down = %s }", settingsSource(link.Up), settingsSource(link.Down))
	}
	return p.SetLink(link)
}

// badLink has each of a link's troubles or not, by chance.
func badLink(dice *rand.Rand) netsim.Link {
	const ms, percent = time.Millisecond, netsim.Percent
	s := netsim.Settings{
		Delay:     pick(dice, 0, 20*ms, 80*ms, 200*ms, 500*ms, 1500*ms),
		Jitter:    pick(dice, 0, 0, 10*ms, 100*ms),
		Loss:      pick(dice, 0, 0, 5*percent, 20*percent, 50*percent),
		Duplicate: pick(dice, 0, 0, 0, 30*percent),
		Reorder:   pick(dice, 0, 0, 0, 30*percent),
		Corrupt:   pick(dice, 0, 0, 0, 10*percent),
		Rate:      pick(dice, 0, 0, 0, 0, 32*netsim.Kbit, 256*netsim.Kbit),
		MTU:       pick(dice, 0, 0, 0, 0, 0, 0, 0, 500),
	}
	if s.Loss > 0 {
		s.Burst = pick(dice, 0, 0, 4, 20)
	}
	return pick(dice, netsim.Link{Up: s, Down: s}, netsim.Link{Up: s, Down: s}, netsim.Link{Up: s}, netsim.Link{Down: s})
}

// settingsSource writes one direction of a link as a Lua table.
func settingsSource(s netsim.Settings) string {
	var items []string
	values, unset := s.Values(), netsim.Settings{}.Values()
	for _, name := range netsim.SettingNames() {
		value := values[name]
		if value == unset[name] {
			continue
		}
		if strings.Trim(value, "0123456789") != "" {
			value = luatext.Quote(value)
		}
		items = append(items, name+" = "+value)
	}
	if items == nil {
		return "{}"
	}
	return "{ " + strings.Join(items, ", ") + " }"
}
