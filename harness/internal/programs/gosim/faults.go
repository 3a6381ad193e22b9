//go:build linux

package gosim

import "github.com/treadlab/treadlab/harness/internal/programs/virtual"

// A machineState is what the program must know of its computer's faults.
type machineState struct {
	toWall int64
	// asks is 1 while it must ask before each file operation.
	asks int32
}

func (p *Process) machineState() machineState {
	s := machineState{toWall: p.Clock.ToWall()}
	if p.HasTrap() {
		s.asks = 1
	}
	return s
}

func (p *Process) appendMachine(batch []byte) []byte {
	if s := p.machineState(); s != p.told {
		p.told = s
		return message{op: opMachine, a: s.toWall, b: s.asks}.appendTo(batch)
	}
	return batch
}

func (p *Process) beforeFileOp(m message) {
	if killed := p.Before(virtual.FileOp(m.slot), uint64(m.a), int64(le.Uint64(m.data))); !killed && m.b != 0 {
		p.send(message{}.appendTo(nil))
	}
}
