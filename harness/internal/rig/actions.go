package rig

import (
	"errors"
	"fmt"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

// An Action is one change to a run. Scripts and chaos make theirs through the same ones.
type Action interface {
	Apply(*Lab) error
	// Call says how a script would ask for it.
	Call() Call
}

// A Call is a method of a peer or, with none, of the lab. An argument is a number,
// a string, a duration, a link, a peer, a list of peers, or Options.
type Call struct {
	On     *Peer
	Method string
	Args   []any
}

// Options are names and their values, in turn.
type Options []any

// ErrOnlyLook refuses a change that is asked for while an invariant is.
var ErrOnlyLook = errors.New("a function of lab:always may only look; it cannot wait, or change the run")

// Change makes a change to the run, and lets the game observe it.
func (l *Lab) Change(change func() error) error {
	if l.looking {
		return ErrOnlyLook
	}
	defer l.observe()
	return change()
}

// Do applies an action that is no step of the script's.
func (l *Lab) Do(a Action) error {
	l.calls.depth++
	defer func() { l.calls.depth-- }()
	return l.Change(func() error { return a.Apply(l) })
}

// Kill ends a peer's process with no word to anyone.
type Kill struct{ Peer *Peer }

func (a Kill) Call() Call { return Call{a.Peer, "kill", nil} }

func (a Kill) Apply(l *Lab) error {
	process, err := a.Peer.Process()
	if err != nil {
		return err
	}
	process.Kill()
	a.Peer.process = nil
	a.Peer.Fault("killed")
	l.observe()
	return nil
}

// Restart runs a new process with the same identity, in place of any that runs.
type Restart struct{ Peer *Peer }

func (a Restart) Call() Call { return Call{a.Peer, "restart", nil} }

func (a Restart) Apply(l *Lab) error {
	if !a.Peer.Down() {
		if err := Kill(a).Apply(l); err != nil {
			return err
		}
	}
	a.Peer.Fault("restarted")
	a.Peer.Generation++
	return a.Peer.start()
}

// Leave asks a peer's process to end.
type Leave struct{ Peer *Peer }

func (a Leave) Call() Call { return Call{a.Peer, "leave", nil} }

func (a Leave) Apply(*Lab) error {
	p := a.Peer
	process, err := p.Process()
	switch {
	case err != nil:
		return err
	case p.Frozen():
		return fmt.Errorf("%s is frozen, so it cannot say goodbye; wait, or kill it", p)
	case process.Leave():
		p.process = nil
	}
	p.left = true
	p.Fault("left")
	return nil
}

// Freeze stops a peer's process for a time.
type Freeze struct {
	Peer *Peer
	For  time.Duration
}

func (a Freeze) Call() Call { return Call{a.Peer, "freeze", []any{a.For}} }

func (a Freeze) Apply(*Lab) error {
	process, err := a.Peer.Process()
	if err == nil {
		a.Peer.Fault(fmt.Sprintf("frozen for %v", a.For))
		process.Freeze(a.For)
	}
	return err
}

// Rebind gives a peer a new public address.
type Rebind struct{ Peer *Peer }

func (a Rebind) Call() Call { return Call{a.Peer, "rebind", nil} }

func (a Rebind) Apply(l *Lab) error {
	a.Peer.Fault("a new address")
	a.Peer.Rebinds++
	l.Network.Do(a.Peer.Host.Rebind)
	return nil
}

// SetLink gives a peer a new link.
type SetLink struct {
	Peer *Peer
	Link netsim.Link
}

func (a SetLink) Call() Call { return Call{a.Peer, "set_link", []any{a.Link}} }

func (a SetLink) Apply(l *Lab) (err error) {
	if l.Network.Do(func() { err = a.Peer.Host.SetLink(a.Link) }); err == nil {
		a.Peer.Link = a.Link
		a.Peer.announce("link: " + a.Link.String()) // the digest has its effect; its text may hold a path
	}
	return err
}
