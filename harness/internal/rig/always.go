package rig

import (
	"errors"
	"fmt"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/script"
)

// An invariant reports whether it has been broken, after filing that.
type invariant func() (broken bool)

var errOnlyLook = errors.New("a function of lab:always may only look; it cannot wait, or change the run")

// checkInvariants asks each until it has been broken once.
func (l *Lab) checkInvariants() {
	where := l.Where
	l.looking = true
	l.invariants = slices.DeleteFunc(l.invariants, func(broken invariant) bool { return broken() })
	l.looking, l.Where = false, where
}

var alwaysCall = script.Method[*Lab]{
	Name: "always", Doc: "Asks a function every 50 ms from now on, as time passes. If it returns false or raises an error, that is an `invariant` finding, and it is not asked again. It may only look.",
	Params: params{req("name", script.String, "What must hold, for the finding's message."), req("fn", script.Function, "Nil counts as true, so it may hold assertions alone.")},
	Do: func(l *Lab, c *script.Call) (any, error) {
		if l.looking {
			return nil, errOnlyLook
		}
		l.NeedsScript = true
		l.invariants = append(l.invariants, func() bool {
			answer, err := c.Invoke(c.Arg("fn"))
			if l.ctx.Err() != nil || err == nil && (answer.Bool() || answer.IsNil()) {
				return false
			}
			message := fmt.Sprintf("%q no longer holds", c.Arg("name").String())
			if err != nil {
				message += ": " + err.Error()
			}
			l.Where = c.Where()
			l.Findings.Add(report.Finding{Kind: Invariant, Tick: l.game.Tick(), Message: message, Cause: fmt.Sprintf("invariant %q", c.Arg("name").String())})
			return true
		})
		return nil, nil
	},
}
