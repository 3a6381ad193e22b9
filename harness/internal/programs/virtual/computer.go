//go:build linux

package virtual

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// A Computer is the part of a peer's machine that is the same under every driver. It implements rig.Computer.
type Computer struct {
	*kernel.Kernel
	*Disk
	Clock Clock
	// Changed tells the driver of a change to the clock, the frame rate or the disk's trap.
	Changed func()

	peer *rig.Peer
	date time.Time
	fps  int
	// stepped is the sum of its clock's steps.
	stepped   time.Duration
	hasUptime bool

	stutterUntil time.Duration
	dice         *rand.Rand
}

// Boot gives the computer for a new process, switched on. A peer's first process makes it.
func Boot(l driver.Launch, p *manifest.Program) *Computer {
	c, ok := l.Peer.Computer.(*Computer)
	if !ok {
		c = &Computer{
			Kernel: newKernel(l), Disk: newDisk(l.Home, l.Peer), Clock: clockOf(l, p), Changed: func() {},
			peer: l.Peer, date: p.Date, fps: l.FPS,
		}
		l.Peer.Computer = c
	}
	c.PowerOn()
	return c
}

func (c *Computer) now() time.Duration { return c.peer.Lab.Now() }

// Wall implements rig.Computer.
func (c *Computer) Wall() time.Time { return time.Unix(0, c.Clock.Read(c.now())+c.Clock.toWall) }

// SinceDate implements rig.Computer.
func (c *Computer) SinceDate() time.Duration { return c.Wall().Sub(c.date) }

// StepClock implements rig.Computer.
func (c *Computer) StepClock(by time.Duration) {
	c.Clock.toWall += int64(by)
	c.stepped += by
	c.Changed()
}

// Drift implements rig.Computer.
func (c *Computer) Drift() rig.Drift { return c.Clock.drift }

// SetDrift implements rig.Computer.
func (c *Computer) SetDrift(drift rig.Drift) {
	c.Clock = Clock{since: c.now(), reading: c.Clock.Read(c.now()), drift: drift, toWall: c.Clock.toWall}
	c.Changed()
}

// SetUptime implements rig.Computer.
func (c *Computer) SetUptime(d time.Duration) {
	c.Clock = Clock{since: c.now(), reading: int64(d), drift: c.Clock.drift, toWall: c.Wall().UnixNano() - int64(d)}
	c.hasUptime = true
	c.Changed()
}

// Oddities implements rig.Computer.
func (c *Computer) Oddities() (all []string) {
	if c.stepped != 0 {
		all = append(all, fmt.Sprintf("its wall clock has been stepped by %v, and shows %d ms of Unix time", c.stepped, c.Wall().UnixMilli()))
	}
	if c.hasUptime {
		all = append(all, fmt.Sprintf("its uptime has been set, and is %d ms", c.Clock.Read(c.now())/1e6))
	}
	return all
}

// FPS implements rig.Computer.
func (c *Computer) FPS() int { return c.fps }

// SetFPS implements rig.Computer.
func (c *Computer) SetFPS(fps int) {
	c.fps = fps
	c.Changed()
}

// PowerOff implements rig.Computer.
func (c *Computer) PowerOff(kill func() error) (lost []string, err error) {
	if c.Kernel.PowerOff(func() { err = kill() }); err != nil {
		return nil, err
	}
	return c.loseUnsynced()
}

// Trap implements rig.Computer.
func (c *Computer) Trap(t rig.Trap, spring func(before string)) {
	c.setTrap(t, spring)
	c.Changed()
}

// Stutter implements rig.Computer.
func (c *Computer) Stutter(d time.Duration) {
	c.stutterUntil, c.dice = max(c.stutterUntil, c.now()+d), rand.New(rand.NewPCG(machineChance(c.peer), uint64(c.now())))
}

// Stutters reports whether Stutter still lasts.
func (c *Computer) Stutters() bool { return c.now() < c.stutterUntil }

// A Hold stops whichever thread comes to the Nth lock, channel or system call of a turn. With an Nth of 0 there is none.
type Hold struct {
	Nth int
	For time.Duration
}

// NextHold draws that of a turn. Most are early and short, since most turns are; some outlast a tick.
func (c *Computer) NextHold() Hold {
	if !c.Stutters() || c.dice.IntN(2) == 0 {
		return Hold{}
	}
	longest := [...]int{1, 1, 5, 20, 20, 50, 200}[c.dice.IntN(7)] * 1000
	return Hold{Nth: 1 + c.dice.IntN(4<<c.dice.IntN(7)), For: time.Duration(100+c.dice.IntN(longest)) * time.Microsecond}
}
