package chaos

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/luatext"
	"github.com/treadlab/treadlab/netsim"
)

// begin starts a fault, and puts its end on the agenda. One that makes no sense
// by now, such as freezing a dead peer, does nothing.
func (s *storm) begin(f Fault) error {
	p, dice := s.peerFor(f), rand.New(rand.NewPCG(f.Dice, 0))
	switch f.Kind {
	case Link:
		return s.degrade(p, f, badLink(dice))
	case Blackout:
		link := s.links[p]
		for _, way := range pick(dice, []*netsim.Settings{&link.Up}, []*netsim.Settings{&link.Down}, []*netsim.Settings{&link.Up, &link.Down}) {
			way.Loss, way.Burst = 100*netsim.Percent, 0
		}
		return s.degrade(p, f, link)
	case Cut, Partition:
		return s.split(p, f, dice)
	case Drop:
		message := pick(dice, game.MessageNames()...)
		s.say(nil, "drop { from = %s, message = %q, count = %d }", p, message, f.Count)
		return s.lab.Drop(rig.Drop{From: p, Message: message, Count: f.Count})
	case Rebind:
		s.say(p, "rebind()")
		return p.Rebind()
	case Death:
		return s.destroy(p, f, dice)
	case Input:
		for i := range f.Count {
			s.after(time.Duration(i)*upTo(dice, 300*time.Millisecond), func() error { return s.play(p, dice) })
		}
		return nil
	}
	return s.harm(p, f)
}

// harm gives the faults of a process.
func (s *storm) harm(p *rig.Peer, f Fault) error {
	switch {
	case f.Kind == Restart:
		s.say(p, "restart()")
		return p.Restart()
	case p.Down():
		return nil
	case f.Kind == Freeze:
		d := min(f.For, s.end-s.lab.Now())
		s.say(p, "freeze(%q)", d)
		return p.Freeze(d)
	case f.Kind == Stall:
		if !s.lab.Allows(checks.StaleView, p.Name) {
			s.say(nil, "allow(%q, %s)", checks.StaleView, p)
			s.lab.Allow(checks.StaleView, p)
		}
		s.after(f.For, func() error { return s.unstall(p) })
		s.say(p, `stall("events")`)
		return p.Stall(true)
	}
	s.after(f.For, func() error { return s.revive(p) })
	if f.Kind == Leave && !p.Frozen() {
		s.say(p, "leave()")
		return p.Leave()
	}
	s.say(p, "kill()")
	return p.Kill()
}

func (s *storm) peerFor(f Fault) *rig.Peer {
	if f.Target >= 0 {
		return s.peers[int(f.Target)%len(s.peers)]
	}
	for _, p := range s.peers {
		if status := p.Status(); f.Target == TheHost && status.Host || f.Target == AWitness && status.Witness {
			return p
		}
	}
	return s.peers[f.Dice%uint64(len(s.peers))]
}

func (s *storm) revive(p *rig.Peer) error {
	if !p.Down() {
		return nil
	}
	s.say(p, "restart()")
	return p.Restart()
}

func (s *storm) unstall(p *rig.Peer) error {
	if !p.Stalled() {
		return nil
	}
	s.say(p, "unstall()")
	return p.Stall(false)
}

func (s *storm) heal() error {
	if s.lab.HasCuts() {
		s.say(nil, "heal()")
		s.lab.Heal()
	}
	return nil
}

// split cuts the peer, and perhaps some more, off from the rest or from some of them.
func (s *storm) split(p *rig.Peer, f Fault, dice *rand.Rand) error {
	ours, theirs := []*rig.Peer{p}, []*rig.Peer(nil)
	with, aside := pick(dice, 0, 0, 4), pick(dice, 0, 0, 3) // in ten
	for _, other := range s.peers {
		switch n := dice.IntN(10); {
		case other == p:
		case n < with:
			ours = append(ours, other)
		case n >= with+aside:
			theirs = append(theirs, other)
		}
	}
	if theirs == nil {
		return nil
	}
	s.after(f.For, s.heal)
	if f.Kind == Partition {
		s.say(nil, "partition(%s, %s)", ours, theirs)
		return s.lab.Partition([][]*rig.Peer{ours, theirs})
	}
	if dice.IntN(2) == 0 {
		ours, theirs = theirs, ours
	}
	s.say(nil, "cut(%s, %s)", ours, theirs)
	return s.lab.Cut(ours, theirs)
}

// destroy destroys the peer's tank, and others up to the fault's count.
func (s *storm) destroy(p *rig.Peer, f Fault, dice *rand.Rand) error {
	host, err := s.lab.HostGame()
	if err != nil {
		return nil //nolint:nilerr // with no host there are no tanks
	}
	living := slices.DeleteFunc(host.Hosting().Members, func(m game.Member) bool { return m.Seat == game.NoSeat || m.Dead || !m.MayDrop })
	dice.Shuffle(len(living), func(i, j int) { living[i], living[j] = living[j], living[i] })
	if i := slices.IndexFunc(living, func(m game.Member) bool { return m.ID == p.ID }); i > 0 {
		living[0], living[i] = living[i], living[0]
	}
	for _, m := range living[:min(f.Count, len(living))] {
		s.say(nil, "destroy(%d)", m.Seat)
		s.lab.Remember(fmt.Sprintf("staging(%d)", m.Seat))
		err = errors.Join(err, host.Destroy(m.Seat))
	}
	return err
}

var keys = strings.Fields("1 2 3 4 5 6 7 8 9 0 r h [ ] w a s d f tab enter")

// play does one thing that a person might.
func (s *storm) play(p *rig.Peer, dice *rand.Rand) error {
	if p.Down() {
		return nil
	}
	x, y := p.Window.Width/4+dice.IntN(p.Window.Width/2), dice.IntN(p.Window.Height)
	switch n := dice.IntN(10); {
	case n < 6:
		button := pick[game.Key](dice, "left", "left", "right")
		s.say(p, "click(%d, %d, %q)", x, y, button)
		return p.Click(float64(x), float64(y), button)
	case n < 9:
		key := pick(dice, keys...)
		s.say(p, "key(%s)", luatext.Quote(key))
		return p.Key(game.Key(key))
	}
	steps := pick(dice, -2, -1, 1, 2)
	s.say(p, "wheel(%d)", steps)
	return p.Wheel(steps)
}

// say writes a call on a peer or, with nil, on the lab. Peers among the
// arguments become their variables.
func (s *storm) say(on *rig.Peer, format string, args ...any) {
	j := s.journal
	if j == nil {
		return
	}
	for i, arg := range args {
		switch arg := arg.(type) {
		case *rig.Peer:
			args[i] = j.Variable(arg)
		case []*rig.Peer:
			var names []string
			for _, p := range arg {
				names = append(names, j.Variable(p))
			}
			args[i] = "{ " + strings.Join(names, ", ") + " }"
		}
	}
	object := "lab"
	if on != nil {
		object = j.Variable(on)
	}
	j.Add(s.lab.Now(), object+":"+fmt.Sprintf(format, args...))
}
