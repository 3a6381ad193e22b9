package programs

import (
	"crypto/sha256"
	"fmt"
	"runtime"

	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/programs/stepped"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/tcp"
)

var errHung = stepped.ErrHung

// prepare says why the program cannot run in this test, if it cannot.
func (p *player) prepare() (err error) {
	switch {
	case p.program.Go == "" || p.session.lab.Real || p.program.Screen != nil && *p.program.Screen:
		return script.Skip("programs in real time or with a screen are not supported yet")
	case runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64":
		return script.Skip("a program in virtual time needs amd64 or arm64")
	}
	p.binary, err = p.session.binaryOf(p.program)
	return err
}

func (p *player) start() (driver, error) {
	network := p.Lab.Network.Virtual()
	if p.host == nil {
		p.host = p.Machine.(rig.VirtualMachine).Host
		p.tcp = tcp.New(network, p.host)
	}
	return stepped.Start(p.Lab.Context(), stepped.Config{
		Owner: p, Network: network, Host: p.host, TCP: p.tcp, Clock: stepped.Clock{Offset: p.skew.offset, Drift: p.skew.drift},
		// A restart has a new seed, or it would draw its old ids again.
		Seed:   sha256.Sum256(fmt.Appendf(nil, "%d %q %d", p.Lab.Seed, p.Name, p.Generation)),
		Binary: p.binary, Dir: p.home, Args: append([]string{stepped.Home + "/" + p.program.Name}, p.args...), Env: p.environment(stepped.Home),
	})
}
