// Package rig runs the peers of one test on a network, lets time pass, gives
// them input and faults, and collects findings. It has the Lua calls for all
// that, and knows no game: each comes as a [Plugin].
package rig

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Plugin adds to what scripts can do. Any field may be left out.
type Plugin struct {
	LabCalls  []script.Method[*Lab]
	PeerCalls []script.Method[*Peer]
	Findings  []report.FindingKind
	// Check refuses a run's options before any test starts.
	Check func(runner.Options) error

	// AddPeer does lab:peer for a call that has the option Marker. The plugin
	// with no Marker takes the calls that no other does.
	AddPeer     func(l *Lab, c PeerConfig, options script.Value) (*Peer, error)
	Marker      string
	PeerOptions script.Fields
	// Window is the default of its peers.
	Window Window
}

// The types of the objects that scripts hold.
var (
	labType  = script.ClassOf[*Lab]("Lab", "The global `lab`: one test's peers, network and clock.")
	PeerType = script.ClassOf[*Peer]("Peer", "A player and its machine, from `lab:peer`.")
)

// A Fixture is the rig with its plugins, as the runner takes it.
type Fixture struct {
	api     *script.API
	plugins []Plugin
}

// NewFixture joins the plugins' calls with the rig's own.
func NewFixture(plugins ...Plugin) Fixture {
	kinds := []report.FindingKind{Desync, Panic, Invariant}
	for _, p := range plugins {
		kinds = append(kinds, p.Findings...)
	}
	lab := slices.Concat(Acts(labCalls{peerCall(plugins), fixSeedCall}), waitCalls, labCalls{alwaysCall, pauseCall}, Acts(networkCalls), findingCalls(kinds), reportCalls, experimentCalls, paramCalls)
	peer := slices.Concat(peerCalls, Acts(inputCalls), screenCalls, calls{filmCall, soundsCall}, Acts(faultCalls))
	for _, p := range plugins {
		lab, peer = append(lab, p.LabCalls...), append(peer, p.PeerCalls...)
	}
	return Fixture{script.NewAPI(script.Methods(labType, located(lab)), script.Methods(PeerType, located(peer))), plugins}
}

// API implements runner.Fixture.
func (f Fixture) API() *script.API { return f.api }

// Check implements runner.Checker.
func (f Fixture) Check(o runner.Options, _ []string) (err error) {
	for _, p := range f.plugins {
		if err == nil && p.Check != nil {
			err = p.Check(o)
		}
	}
	return err
}

// Start implements runner.Fixture.
func (Fixture) Start(ctx context.Context, env runner.Env) (runner.Session, error) {
	return New(ctx, env), nil
}

// An object is the lab or a peer.
type object interface {
	fmt.Stringer
	owner() *Lab
	// variable is its name in the journal.
	variable() string
}

func (l *Lab) owner() *Lab       { return l }
func (*Lab) String() string      { return "lab" }
func (*Lab) variable() string    { return "lab" }
func (p *Peer) owner() *Lab      { return p.Lab }
func (p *Peer) variable() string { return p.Lab.Journal.Variable(p) }

// wrap gives calls a new Do, which may have another receiver.
func wrap[From, To any](calls []script.Method[From], do func(script.Method[From], To, *script.Call) (any, error)) []script.Method[To] {
	wrapped := make([]script.Method[To], len(calls))
	for i, m := range calls {
		wrapped[i] = script.Method[To]{Name: m.Name, Doc: m.Doc, Params: m.Params, Returns: m.Returns,
			Do: func(self To, c *script.Call) (any, error) { return do(m, self, c) }}
	}
	return wrapped
}

// located has each call tell the lab where the script is, for its findings and its steps.
func located[T object](calls []script.Method[T]) []script.Method[T] {
	return wrap(calls, func(m script.Method[T], self T, c *script.Call) (any, error) {
		return self.owner().step(c, self, m.Name, func() (any, error) { return m.Do(self, c) })
	})
}

// Acts marks calls that change the run. They go in the journal, and the game observes what they did.
func Acts[T object](calls []script.Method[T]) []script.Method[T] {
	return wrap(calls, func(m script.Method[T], self T, c *script.Call) (any, error) {
		l := self.owner()
		if l.looking {
			return nil, errOnlyLook
		}
		began := l.Now()
		result, err := m.Do(self, c)
		l.observe()
		if _, waited := errors.AsType[*Stuck](err); l.Journal != nil && (err == nil || waited) {
			line := self.variable() + ":" + m.Name + c.Source(func(o any) string { return o.(object).variable() })
			if added, ok := result.(*Peer); ok {
				line = "local " + added.variable() + " = " + line
			}
			l.Journal.Add(line, began, l.Now())
		}
		return result, err
	})
}

// Via turns a game's calls on its own types into calls on the lab or a peer.
// own finds the game's side of one. If it has none, the error says that only whose have the call.
func Via[T object, Own any](own func(T) (Own, bool), whose string, calls ...[]script.Method[Own]) []script.Method[T] {
	return wrap(slices.Concat(calls...), func(m script.Method[Own], self T, c *script.Call) (any, error) {
		side, ok := own(self)
		if !ok {
			return nil, fmt.Errorf("only %s have the call %s, and this test has other peers", whose, m.Name)
		}
		return m.Do(side, c)
	})
}

// Short names for the declarations of calls.
type (
	labCalls = []script.Method[*Lab]
	calls    = []script.Method[*Peer]
	params   = script.Fields
)

var req, opt, returns = script.Req, script.Opt, script.Returns
