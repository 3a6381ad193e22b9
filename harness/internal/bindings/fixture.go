// Package bindings is the Lua API of the lab: `lab` and its peers. Each call is
// declared once, and the checks of its arguments, the editor's stubs and the
// reference all come from that.
package bindings

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/chaos"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
)

var (
	labClass  = script.ClassOf[*session]("Lab", "The global `lab`: one test's peers, network and clock.")
	peerClass = script.ClassOf[*peer]("Peer", "A player and its machine, from `lab:peer` or `lab:solo`.")

	api = script.NewAPI(
		script.Methods(labClass,
			acts(setupMethods), asks(waitMethods), asks(worldMethods), acts(stageMethods), acts(networkMethods), asks(chaosMethods),
			asks(findingMethods), acts(allowMethods), asks(reportMethods)),
		script.Methods(peerClass, acts(inputMethods), asks(seatMethods), asks(netMethods), asks(screenMethods), acts(faultMethods)),
	)
)

// Fixture runs tests against the game.
type Fixture struct {
	// Open makes a test's backend; nil is the virtual one.
	Open func(ctx context.Context, seed uint64, capture io.Writer) (rig.Backend, error)
	// Watch, if set, gives the rig.Options.Watch of a test.
	Watch func(runner.Env) func(*rig.Lab)
}

// API implements runner.Fixture.
func (Fixture) API() *script.API { return api }

// Check implements runner.Checker.
func (Fixture) Check(o runner.Options) error {
	settings := game.DefaultSettings()
	for _, r := range o.Rules {
		if err := settings.SetRule(r.Name, r.Value); err != nil {
			return fmt.Errorf("--rule: %w", err)
		}
	}
	return nil
}

// Start implements runner.Fixture.
func (f Fixture) Start(ctx context.Context, env runner.Env) (runner.Session, error) {
	return f.start(ctx, env), nil
}

func (f Fixture) start(ctx context.Context, env runner.Env) *session {
	s := &session{env: env, peers: map[*rig.Peer]*peer{}}
	o := rig.Options{Seed: env.Seed, Recorder: env.Recorder, Open: func(seed uint64) (rig.Backend, error) {
		var capture io.Writer
		if env.PCAP {
			capture = &s.capture
		}
		if f.Open != nil {
			return f.Open(ctx, seed, capture)
		}
		return rig.Virtual(seed, capture), nil
	}}
	for _, r := range env.Rules {
		o.Rules = append(o.Rules, [2]string{r.Name, r.Value})
	}
	if f.Watch != nil {
		o.Watch = f.Watch(env)
	}
	s.lab = rig.New(ctx, o)
	return s
}

// A session is the `lab` of one test.
type session struct {
	env     runner.Env
	lab     *rig.Lab
	peers   map[*rig.Peer]*peer
	capture bytes.Buffer
	// differences are the goldens that failed. The test goes on after one, so
	// that a single run shows all that a change has moved.
	differences []error
	// breaches are the metrics out of bounds. Each raised an error, which the script may have caught.
	breaches []error

	storms  storms
	journal *chaos.Journal // nil, but in the last run of a shrink
}

// A peer is a rig.Peer as a script holds it.
type peer struct {
	*rig.Peer
	session *session
}

func (s *session) Lab() any { return s }

func (s *session) Finish(failed bool) error {
	s.journal.CatchUp(s.lab.Now())
	if !failed {
		s.differences = append(s.differences, s.breaches[:min(len(s.breaches), 1)]...)
	}
	err := s.lab.Finish(failed || s.differences != nil)
	if s.capture.Len() > 0 {
		s.env.Recorder.Attach("network.pcap", "pcap", s.capture.Bytes())
	}
	return errors.Join(err, errors.Join(s.differences...))
}

// differs notes a golden's failure, if there is one.
func (s *session) differs(c *script.Call, err error) {
	if err != nil {
		s.differences = append(s.differences, fmt.Errorf("%v: %w", c.Where(), err))
	}
}

// An object is the lab or a peer.
type object interface {
	owner() *session
	variable() string
}

func (s *session) owner() *session { return s }
func (*session) variable() string  { return "lab" }
func (p *peer) owner() *session    { return p.session }
func (p *peer) variable() string   { return p.session.journal.Variable(p.Peer) }

// asks has each method tell the rig where the script is, for its findings.
func asks[T object](methods []script.Method[T]) []script.Method[T] {
	wrapped := make([]script.Method[T], len(methods))
	for i, m := range methods {
		wrapped[i] = m
		wrapped[i].Do = func(self T, c *script.Call) (any, error) {
			self.owner().lab.Where = c.Where()
			return m.Do(self, c)
		}
	}
	return wrapped
}

// acts is asks for methods that change the run, and so go in the journal.
func acts[T object](methods []script.Method[T]) []script.Method[T] {
	wrapped := asks(methods)
	for i, m := range wrapped {
		wrapped[i].Do = func(self T, c *script.Call) (any, error) {
			s := self.owner()
			began := s.lab.Now()
			result, err := m.Do(self, c)
			if _, waited := errors.AsType[*rig.Stuck](err); s.journal != nil && (err == nil || waited) {
				line := self.variable() + ":" + m.Name + c.Source(func(o any) string { return o.(object).variable() })
				if added, ok := result.(*peer); ok {
					line = "local " + added.variable() + " = " + line
				}
				s.journal.Add(began, line)
				s.journal.Resume(s.lab.Now())
			}
			return result, err
		}
	}
	return wrapped
}

// Short names for the declarations.
type (
	labMethods  = []script.Method[*session]
	peerMethods = []script.Method[*peer]
	params      = script.Fields
)

var (
	req, opt, returns = script.Req, script.Opt, script.Returns

	seatType = script.IntegerIn(0, game.MaxSeats-1)
)

// seatOrNil is a seat as a script gets it.
func seatOrNil(seat game.Seat) any { return when(seat != game.NoSeat, seat) }

// when is v, or nil if it does not apply.
func when(applies bool, v any) any {
	if applies {
		return v
	}
	return nil
}
