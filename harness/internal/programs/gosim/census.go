//go:build linux

package gosim

import (
	"path/filepath"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/crash"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// A subject is what an opLook is about.
type subject int64

const (
	screenSubject subject = iota
	holdingsSubject
	traceOn
	traceOff
)

// Usage implements driver.Meter.
func (p *Process) Usage() (u driver.Usage) {
	if p.ended {
		state := p.child.Wait()
		return driver.Usage{CPU: state.UserTime() + state.SystemTime()}
	}
	u.Goroutines = p.goroutines
	virtual.AddUsage(&u, p.pid)
	return u
}

// Trace implements driver.Inventory.
func (p *Process) Trace(on bool) {
	if s := traceOff; p.started && !p.ended {
		if on {
			s = traceOn
		}
		p.send(message{op: opLook, a: int64(s)}.appendTo(nil))
	}
}

// Holdings implements driver.Inventory.
func (p *Process) Holdings() (driver.Holdings, error) {
	h := driver.Holdings{}
	if !p.started || p.ended {
		return h, nil
	}
	text, err := p.inCopy(holdingsSubject, "a copy of its process crashed as it listed what it holds", "a copy of its process has not listed what it holds")
	for _, s := range crash.Stacks(text) {
		switch own := crash.OwnFrame(s.Frames); {
		case s.IsLabs():
		case s.Bytes > 0:
			h.Add(driver.LiveBytes, "allocated at "+own.Place, s.Bytes, "\n  It was allocated in:"+crash.QuoteFrames(s.Frames))
		case s.State != "":
			h.Add(driver.Goroutine, s.Origin(), 1, "\n  One of them waits ("+s.State+") in:"+crash.QuoteFrames(s.Frames))
		}
	}
	for _, d := range p.slots {
		if d != nil {
			h.Add(driver.Descriptor, virtual.OriginOfSocket(d.file), 1, "")
		}
	}
	home, _ := filepath.EvalSymlinks(p.Dir) // the process runs in it
	for _, target := range virtual.OpenFiles(p.pid) {
		if rest, isAtHome := strings.CutPrefix(target, home); isAtHome {
			target = virtual.Home + rest
		}
		if !strings.HasPrefix(target, "anon_inode:[event") { // which stands in for a slot
			h.Add(driver.Descriptor, virtual.OriginOfFile(target), 1, "")
		}
	}
	return h, err
}
