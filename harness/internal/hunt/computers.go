package hunt

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/treadlab/treadlab/harness/internal/rig"
)

// The kinds of fault that need a [rig.Computer].
var (
	PowerCut    = &Kind{Name: "power_cut", Group: "power", Lasts: true, Begin: (*Storm).cutPower}
	KillAtWrite = &Kind{Name: "kill_at_write", Group: "saves", Lasts: true, Begin: (*Storm).killAtWrite}
	ClockStep   = &Kind{Name: "clock_step", Group: "clocks", Lasts: true, Begin: (*Storm).stepClock}
	ClockDrift  = &Kind{Name: "clock_drift", Group: "clocks", Lasts: true, Begin: (*Storm).driftClock}
	Uptime      = &Kind{Name: "uptime", Group: "clocks", Begin: func(s *Storm, p *rig.Peer, _ Fault, dice *rand.Rand) error {
		if p.Down() {
			return nil
		}
		return s.Do(rig.SetUptime{Peer: p, Uptime: pick(dice, wrap/2, wrap) - beforeWrap(dice)})
	}}
	// ClockApart and DateWrap are never mended.
	ClockApart = &Kind{Name: "clock_apart", Group: "clocks", Begin: func(s *Storm, _ *rig.Peer, _ Fault, dice *rand.Rand) (err error) {
		for _, p := range s.peers { // to be behind is for another to be further ahead
			err = errors.Join(err, s.moveClock(p, clockStep(dice).Abs()))
		}
		return err
	}}
	DateWrap    = &Kind{Name: "date_wrap", Group: "clocks", Begin: (*Storm).nearDateWrap}
	Stutter     = troubleKind(rig.Stutter, "stutters")
	SplitTCP    = troubleKind(rig.SplitTCP, "streams")
	StopReading = troubleKind(rig.StopReading, "streams")
	FrameRate   = &Kind{Name: "frame_rate", Group: "frames", Lasts: true, Begin: (*Storm).changeFPS}
)

// AddComputers adds the faults that need a [rig.Computer], if every peer has one. Only a hunt has those that are never mended.
func (p *Profile) AddComputers(l *rig.Lab) {
	if slices.ContainsFunc(l.Peers(), func(peer *rig.Peer) bool { return peer.Computer == nil }) {
		return
	}
	p.Kinds = append(p.Kinds, PowerCut, KillAtWrite, ClockStep, ClockDrift, Uptime, Stutter, SplitTCP, StopReading)
	if slices.Contains(p.Kinds, Input) {
		p.Kinds = append(p.Kinds, FrameRate)
	}
	if l.Hunt.On() {
		p.Lasting = append(p.Lasting, ClockApart, DateWrap, Vanish, SteadyServers)
	}
}

// left is the time until the storm ends.
func (s *Storm) left() time.Duration { return s.end - s.Lab.Now() }

func troubleKind(trouble *rig.Trouble, group string) *Kind {
	return &Kind{Name: KindName(trouble.Method), Group: group, Lasts: true, Begin: func(s *Storm, p *rig.Peer, f Fault, _ *rand.Rand) error {
		return s.Do(rig.Suffer{Peer: p, Trouble: trouble, For: max(min(f.For, s.left()), 0)})
	}}
}

// cutPower now and then takes the router too, which forgets its mappings.
func (s *Storm) cutPower(p *rig.Peer, f Fault, dice *rand.Rand) error {
	if p.Down() {
		return nil
	}
	s.After(f.For, func() error { return s.revive(p) })
	if err := s.Do(rig.PowerCut{Peer: p}); err != nil || dice.IntN(3) > 0 || p.Host.Addr() == p.Host.PublicAddr() {
		return err
	}
	return s.Do(rig.Rebind{Peer: p})
}

// killAtWrite waits until the storm ends, since a game may seldom save.
func (s *Storm) killAtWrite(p *rig.Peer, f Fault, dice *rand.Rand) error {
	if s.left() <= 0 {
		return nil
	}
	trap := rig.Trap{Nth: 1 + dice.IntN(pick(dice, 2, 4, 8, 64)), InSave: dice.IntN(3) > 0, Within: s.left()}
	if trap.InSave { // before its first operation a save has done no harm
		trap.Nth++
	}
	sprung := false
	var look func() error
	look = func() error {
		if sprung {
			return s.revive(p)
		} else if s.left() > 0 {
			s.After(max(f.For, shortest), look)
		}
		return nil
	}
	s.After(f.For, look)
	return s.Do(rig.KillAtWrite{Peer: p, Trap: trap, Power: dice.IntN(3) == 0, Sprung: func() { sprung = true }})
}

func clockStep(dice *rand.Rand) time.Duration {
	return pick[time.Duration](dice, -1, 1) * upTo(dice, pick(dice, time.Second, 10*time.Second, time.Minute, time.Hour))
}

// moveClock steps as far as it may, which is not to before the test's date.
func (s *Storm) moveClock(p *rig.Peer, by time.Duration) error {
	if by = allowedStep(p, by); by == 0 {
		return nil
	}
	return s.Do(rig.StepClock{Peer: p, By: by})
}

func allowedStep(p *rig.Peer, by time.Duration) time.Duration {
	return max(by, -max(p.Computer.SinceDate(), 0).Truncate(time.Millisecond))
}

func (s *Storm) stepClock(p *rig.Peer, f Fault, dice *rand.Rand) error {
	by := clockStep(dice)
	if s.Profile.LeadIn > 0 { // a long run has steps of up to two days
		by *= pick[time.Duration](dice, 1, 48)
	}
	by = allowedStep(p, by)
	s.After(f.For, func() error { return s.moveClock(p, -by) })
	return s.moveClock(p, by)
}

// driftClock adds to the drift that there is, so that faults which overlap are mended in any order.
func (s *Storm) driftClock(p *rig.Peer, f Fault, dice *rand.Rand) error {
	const ppm = 1000
	by := pick[rig.Drift](dice, -ppm, ppm) * pick[rig.Drift](dice, 100, 500, 5000, 20_000)
	if drift := p.Computer.Drift(); max(drift, -drift) > 50_000*ppm {
		return nil
	}
	s.After(f.For, func() error { return s.Do(rig.SetDrift{Peer: p, Drift: p.Computer.Drift() - by}) })
	return s.Do(rig.SetDrift{Peer: p, Drift: p.Computer.Drift() + by})
}

// wrap is when 32 bits of milliseconds begin again. Those with a sign turn negative at half of it.
const wrap = 1 << 32 * time.Millisecond

// beforeWrap leaves a game the time to get going.
func beforeWrap(dice *rand.Rand) time.Duration {
	return 2*time.Second + upTo(dice, pick(dice, 5*time.Second, 20*time.Second))
}

// nearDateWrap restarts everyone on a later day, on which the Unix time in milliseconds is about to wrap.
func (s *Storm) nearDateWrap(p *rig.Peer, _ Fault, dice *rand.Rand) (err error) {
	at := pick(dice, wrap/2, wrap) - beforeWrap(dice)
	by := (at + wrap - time.Duration(p.Computer.Wall().UnixMilli())*time.Millisecond%wrap) % wrap
	var up []*rig.Peer
	for _, other := range s.peers {
		if !other.Down() {
			up, err = append(up, other), errors.Join(err, s.Do(rig.Kill{Peer: other}))
		}
	}
	for _, other := range s.Lab.Peers() {
		err = errors.Join(err, s.moveClock(other, by))
	}
	for _, other := range up {
		err = errors.Join(err, s.revive(other))
	}
	return err
}

// changeFPS gives back the rate from before the storm, since it leaves alone a peer that has another already.
func (s *Storm) changeFPS(p *rig.Peer, f Fault, dice *rand.Rand) error {
	if p.Window.Width == 0 || s.otherFPS[p] {
		return nil
	}
	if s.otherFPS == nil {
		s.otherFPS = map[*rig.Peer]bool{}
	}
	s.otherFPS[p] = true
	before := p.Computer.FPS()
	s.After(f.For, func() error {
		delete(s.otherFPS, p)
		return s.Do(rig.SetFPS{Peer: p, FPS: before})
	})
	return s.Do(rig.SetFPS{Peer: p, FPS: pick(dice, 4, 10, 20, 30, 45, 75, 144)})
}
