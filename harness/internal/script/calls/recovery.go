package calls

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/hunt"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

const (
	defaultWithin = 90 * time.Second
	stillRaises   = "recovered still raises "
)

// A Minder is a [Game] that looks after its peers through a call of lab:chaos, as their players would.
type Minder interface {
	// Mind is called before the first fault, and done after the recovery.
	Mind(*Chaos) (done func())
	// Suspects reports whether a calm has shown all that it can.
	Suspects() bool
	// Recover requires that the game comes back to life, when the script does not say what that means.
	Recover() error
	// Tend brings back the players who have given up. It is called while the script's own recovered is awaited.
	Tend() error
}

// Chaos is one call of lab:chaos, as a [Minder] sees it.
type Chaos struct {
	// Peers are those that it does not spare.
	Peers []*rig.Peer
	// Within is the time that the game has to recover.
	Within time.Duration
	// Flips says that bits are flipped, so that only a crash counts.
	Flips bool
	// Restarts says that the script lets it kill and restart them.
	Restarts bool
	// HasRecovered says that the script judges the recovery.
	HasRecovered bool
	// Rejoin is the script's, or nil.
	Rejoin func(*rig.Peer) error

	session *Session
}

// A control is a run of the same test in which one call of lab:chaos has no faults.
type control struct {
	nth int
	// then takes the place of that call's recovery, and ends the test.
	then func(Game)
}

// Control runs the test again with none of this call's faults but its input, and then gives the game to
// then, which may let time pass. It does not call then if that run fails first. The trials of a shrink
// differ only in their faults, so they share what it returns for a question.
func Control[Question comparable, Answer any](c *Chaos, question Question, then func(Game) Answer) (answer Answer, err error) {
	type key struct {
		nth      int
		question Question
	}
	l := c.session
	asked := key{l.chaos.calls - 1, question}
	if known, ok := l.chaos.answers[asked].(Answer); ok {
		return known, nil
	}
	if l.chaos.needsControl != nil {
		l.chaos.needsControl()
		return answer, runner.ErrOver
	}
	l.again(l.Context(), l.rerun, func(other *Session) {
		other.chaos.instead = map[int]hunt.Plan{asked.nth: l.chaos.plan.Of(hunt.Input)}
		other.chaos.control = &control{asked.nth, func(g Game) { answer = then(g) }}
	})
	if err = l.Context().Err(); err == nil {
		l.chaos.answers[asked] = answer
	}
	return answer, err
}

// recover requires that the game is well again. A finding is told of first, since it is the likelier cause.
func (l *Session) recover(s *hunt.Storm, c *script.Call, chaos *Chaos) (err error) {
	fn := c.Arg("options").Get("recovered")
	minder, minds := l.game.(Minder)
	switch control := l.chaos.control; {
	case control != nil && control.nth == l.chaos.calls-1:
		control.then(l.game)
		return runner.ErrOver
	case chaos.Flips:
		_, err = l.Until(5*time.Second, func() (bool, error) { return false, nil })
		return cmp.Or(l.Findings.Verdict(), err, runner.ErrOver)
	case s.Profile.Recover != nil:
		err = s.Profile.Recover(s)
	case fn.IsNil() && minds:
		err = minder.Recover()
	}
	if err == nil && !fn.IsNil() {
		l.NeedsScript = true
		var why string
		var done bool
		done, err = l.Until(chaos.Within, func() (bool, error) {
			var err error
			if minds {
				err = minder.Tend()
			}
			answer, raised := c.Invoke(fn)
			l.Where, why = rig.Place(c.Where()), "recovered has not returned true"
			if raised != nil {
				why = stillRaises + strings.TrimSpace(raised.Error())
			}
			return answer.Bool(), errors.Join(l.Findings.Verdict(), err)
		})
		if err == nil && !done {
			err = &rig.Stuck{What: "the game has not recovered from chaos", After: chaos.Within, Outstanding: []string{why}}
		}
	}
	return cmp.Or(l.Findings.Verdict(), err)
}
