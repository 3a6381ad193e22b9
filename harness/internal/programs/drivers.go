package programs

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// driverFor gives the first that can run a program on the test's clock. A command
// that none can run in virtual time puts the test in real time.
func (s *session) driverFor(drivers []driver.Driver, p *manifest.Program) (driver.Driver, error) {
	on := func(realTime bool) int {
		return slices.IndexFunc(drivers, func(d driver.Driver) bool {
			can := d.Can()
			return can.RealTime == realTime && (can.Go && p.Go != "" || can.Commands && p.Go == "")
		})
	}
	i := on(s.lab.RealTime())
	if i < 0 && p.Go == "" && on(true) >= 0 {
		if err := s.lab.UseRealTime(); err != nil {
			return nil, fmt.Errorf("%s is a command, which needs real time, but %w", p.Name, err)
		}
		i = on(true)
	}
	if i < 0 {
		return nil, script.Skip("programs need Linux and, for virtual time, amd64 or arm64")
	}
	return drivers[i], nil
}

// prepare picks the driver and finds the binary, or says why the program cannot run in this test.
func (p *player) prepare(drivers []driver.Driver) error {
	d, err := p.session.driverFor(drivers, p.program)
	if err != nil {
		return err
	}
	switch p.can = d.Can(); {
	case p.launch.Clock != driver.Skew{} && !p.can.WrongClock:
		return p.session.lacks("the option clock")
	case p.launch.Window.Scale != 1000 && !p.can.Scale:
		return p.session.lacks("the option scale")
	case p.launch.FPS != defaultFPS && !p.can.FPS:
		return p.session.lacks("the option fps")
	}
	p.machine, err = d.Prepare(p.program, func(clock gobuild.Clock) (gobuild.Binary, error) { return p.session.build(p.program, clock) })
	return err
}

// lacks refuses something that a peer's driver cannot do.
func (s *session) lacks(what string) error {
	return cmp.Or(s.lab.NeedsVirtualTime(what), fmt.Errorf("%s does not work with this kind of program", what))
}
