//go:build linux

package gosim

// PID implements driver.Still.
func (p *Process) PID() int { return p.pid }

// ExpectDebugger implements driver.Debuggable.
func (p *Process) ExpectDebugger() { p.debugged.Store(true) }
