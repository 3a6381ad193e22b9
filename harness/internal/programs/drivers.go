package programs

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// driversFor lists those that can run a program on the test's clock, the best first. A command
// that none can run in virtual time puts the test in real time.
func (s *session) driversFor(drivers []driver.Driver, p *manifest.Program) ([]driver.Driver, error) {
	on := func(realTime bool) []driver.Driver {
		return slices.DeleteFunc(slices.Clone(drivers), func(d driver.Driver) bool {
			can := d.Can()
			return can.RealTime != realTime || p.Go != "" && !can.Go || p.Go == "" && !can.Commands
		})
	}
	if able := on(s.lab.RealTime()); len(able) > 0 {
		return able, nil
	}
	if p.Go != "" || len(on(true)) == 0 {
		return nil, script.Skip("programs need Linux and, for virtual time, amd64 or arm64")
	}
	if err := s.lab.UseRealTime(); err != nil {
		return nil, fmt.Errorf("%s is a command, which needs real time on this machine, but %w", p.Name, err)
	}
	s.lab.Recorder.SetNotice(fmt.Sprintf("the program %s is a command, and only Linux on amd64 can run one in virtual time. Here its tests run in real time, so they do not repeat exactly", p.Name))
	return on(true), nil
}

// prepare picks the driver and finds the binary, or says why the program cannot run in this test.
func (p *player) prepare(drivers []driver.Driver) error {
	able, err := p.session.driversFor(drivers, p.program)
	if p.session.lab.HasTrail() {
		p.launch.Owner = &trailer{player: p}
	}
	for i, d := range able {
		err = p.prepareWith(d)
		unfit, ok := errors.AsType[*gobuild.Unfit](err)
		if !ok || i == len(able)-1 {
			break
		}
		if !slices.ContainsFunc(p.session.players, func(other *player) bool { return other.program == p.program }) {
			p.session.lab.Recorder.Note(fmt.Sprintf("%s is traced as an ordinary build, which is slower than Go's patched runtime, since %s.", p.program.Name, unfit.Why))
		}
	}
	return err
}

func (p *player) prepareWith(d driver.Driver) (err error) {
	switch p.can = d.Can(); {
	case p.launch.Clock != driver.Skew{} && !p.can.WrongClock:
		return p.session.lacks("the option clock")
	case p.launch.Window.Scale != 1000 && !p.can.Scale:
		return p.session.lacks("the option scale")
	case p.launch.FPS != defaultFPS && !p.can.FPS:
		return p.session.lacks("the option fps")
	}
	if p.program.Browser {
		d = browsing{d, p}
	}
	p.machine, err = d.Prepare(p.program, p.build)
	return err
}

// lacks refuses something that a peer's driver cannot do.
func (s *session) lacks(what string) error {
	return cmp.Or(s.lab.NeedsVirtualTime(what), fmt.Errorf("%s does not work with this kind of program", what))
}
