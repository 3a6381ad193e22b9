// Package calls has the Lua calls that lead to the rig, and runs a test's session for
// the runner. It knows no game: each comes as a [Plugin].
package calls

import (
	"context"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// A Plugin adds to what scripts can do. Any field may be left out.
type Plugin struct {
	LabCalls  []script.Method[*Session]
	PeerCalls []script.Method[*rig.Peer]
	Findings  []result.FindingKind
	// Classes are those of its own objects, each from [Class].
	Classes []*script.Class
	// Check refuses a run's options before any test starts.
	Check func(runner.Options) error

	// AddPeer does lab:peer for a call that has the option Marker. The plugin
	// with no Marker takes the calls that no other does.
	AddPeer     func(l *Session, c rig.PeerConfig, options script.Value) (*rig.Peer, error)
	Marker      string
	PeerOptions script.Fields
	// Window is the default of its peers.
	Window rig.Window
}

// The types of the objects that scripts hold.
var (
	labType  = script.ClassOf[*Session]("Lab", "The global `lab`: one test's peers, network and clock.")
	PeerType = script.ClassOf[*rig.Peer]("Peer", "A player and its machine, from `lab:peer`.")
)

// NewFixture joins the plugins' calls with the rig's own.
func NewFixture(plugins ...Plugin) runner.Fixture {
	kinds := []result.FindingKind{rig.Desync, rig.Panic, rig.Invariant}
	for _, p := range plugins {
		kinds = append(kinds, p.Findings...)
	}
	lab := slices.Concat(Acts(labCalls{peerCall(plugins), fixSeedCall}), waitCalls, labCalls{alwaysCall, pauseCall, recordCall}, Acts(networkCalls), findingCalls(kinds), reportCalls, experimentCalls, paramCalls, chaosCalls)
	peer := slices.Concat(peerCalls, Acts(inputCalls), screenCalls, textCalls, imageCalls, calls{filmCall, soundsCall}, Acts(faultCalls))
	var classes []*script.Class
	for _, p := range plugins {
		lab, peer, classes = append(lab, p.LabCalls...), append(peer, p.PeerCalls...), append(classes, p.Classes...)
	}
	return runner.Fixture{
		API: script.NewAPI(script.Methods(labType, located(lab, func(*Session) string { return "lab" })), slices.Insert(classes, 0, Class(PeerType, peer))...),
		Check: func(o runner.Options) (err error) {
			for _, p := range plugins {
				if err == nil && p.Check != nil {
					err = p.Check(o)
				}
			}
			return err
		},
		Start:  func(ctx context.Context, env runner.Env) (runner.Session, error) { return NewSession(ctx, env), nil },
		Errand: runErrand,
	}
}

// Class gives a type of object its calls.
func Class[T fmt.Stringer](t *script.Type, calls []script.Method[T]) *script.Class {
	return script.Methods(t, located(calls, T.String))
}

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
func located[T any](calls []script.Method[T], name func(T) string) []script.Method[T] {
	return wrap(calls, func(m script.Method[T], self T, c *script.Call) (result any, err error) {
		l := sessionOf(c)
		if p, is := any(self).(*rig.Peer); is {
			l.Subject = p
		}
		err = l.Step(rig.Place(c.Where()), func() error {
			result, err = m.Do(self, c)
			return err
		}, func() (call, shown string) {
			if err == nil {
				shown = c.Show(result)
			}
			return name(self) + ":" + m.Name + c.Brief(), shown
		})
		if l.Debug && err == nil {
			l.pauseAtMishap(c)
		}
		return result, err
	})
}

// Acts marks calls that change the run. They go in the journal, and the game observes what they did.
func Acts[T any](calls []script.Method[T]) []script.Method[T] {
	return wrap(calls, func(m script.Method[T], self T, c *script.Call) (result any, err error) {
		l := sessionOf(c)
		began := l.Now()
		err = l.Change(func() error {
			result, err = m.Do(self, c)
			return err
		})
		variable := func(object any) string {
			p, _ := object.(*rig.Peer)
			return l.journal.Variable(p)
		}
		l.journal.Add(func() string {
			line := variable(self) + ":" + m.Name + c.Source(variable)
			if result != nil && m.Returns[0].Type == PeerType {
				return "local " + variable(result) + " = " + line
			}
			return line
		}, began, l.Now(), err)
		return result, err
	})
}

// Via turns a game's calls on its own types into calls on the lab or a peer.
// own finds the game's side of one. If it has none, the error says that only whose have the call.
func Via[T, Own any](own func(*Session, T) (Own, bool), whose string, calls ...[]script.Method[Own]) []script.Method[T] {
	return wrap(slices.Concat(calls...), func(m script.Method[Own], self T, c *script.Call) (any, error) {
		side, ok := own(sessionOf(c), self)
		if !ok {
			return nil, fmt.Errorf("only %s have the call %s, and this test has other peers", whose, m.Name)
		}
		return m.Do(side, c)
	})
}

// Short names for the declarations of calls.
type (
	labCalls = []script.Method[*Session]
	calls    = []script.Method[*rig.Peer]
	params   = script.Fields
)

var req, opt, returns = script.Req, script.Opt, script.Returns
