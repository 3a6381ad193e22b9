package calls

import (
	"fmt"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/harness/internal/script"
)

func findingCalls(kinds []result.FindingKind) labCalls {
	kindType := script.Alias("FindingKind", "What the lab checks every test for.", script.Enum(script.Each(kinds, func(k result.FindingKind) string { return string(k) })...))
	findingType := script.Record("Finding", "Something wrong that the lab saw without being asked.",
		req("kind", kindType, ""), req("peer", script.String, "Its name."),
		req("tick", script.Integer, "For a desync, the first that differs."), req("message", script.String, ""),
		req("at", script.Number, "When it was found, as `lab:now` has it."),
		req("sections", script.ListOf(script.String), "Of a desync or a stale view."),
		req("fields", script.ListOf(script.Record("FieldChange", "A field on which a witness and its host differ.",
			req("path", script.String, "Such as `tanks[0].armor`, which counts from 0."), req("host", script.Any, ""), req("peer", script.Any, ""),
		)), "Of a desync."),
	)
	return append(Acts(labCalls{{
		Name: "allow", Doc: "Lets a kind of finding pass in this test. Any other fails the test at its end.",
		Params: params{req("kind", kindType, ""), opt("peer", PeerType, "Only those about this peer.")},
		Do: applies(func(_ *Session, c *script.Call) rig.Action {
			return rig.Allow{Kind: result.FindingKind(c.Arg("kind").String()), Peer: PeerOf(c.Arg("peer"))}
		}),
	}}), script.Method[*Session]{
		Name: "findings", Doc: "The findings so far, allowed or not.",
		Params: params{opt("kind", kindType, "Default: any.")}, Returns: returns(script.ListOf(findingType), ""),
		Do: func(l *Session, c *script.Call) (any, error) {
			list, kind := []script.Table{}, result.FindingKind(c.Arg("kind").String())
			for _, f := range l.Findings.List() {
				if kind == "" || f.Kind == kind {
					list = append(list, script.Table{"kind", f.Kind, "peer", f.Peer, "tick", f.Tick, "message", f.Message, "at", f.At,
						"sections", f.Sections, "fields", script.Each(f.Fields, func(c result.Field) script.Table {
							return script.Table{"path", c.Path, "host", c.Host.Decoded(), "peer", c.Peer.Decoded()}
						})})
				}
			}
			return list, nil
		},
	})
}

var alwaysCall = script.Method[*Session]{
	Name: "always", Doc: "Asks a function every 50 ms from now on, as time passes. If it returns false or raises an error, that is an `invariant` finding, and it is not asked again. It must not wait or give input.",
	Params: params{req("name", script.String, "What must hold, for the finding's message."), req("fn", script.Function, "Returning nil passes, so assertions alone are enough.")},
	Do: func(l *Session, c *script.Call) (any, error) {
		l.NeedsScript = true
		return nil, l.Always(func() bool {
			answer, err := c.Invoke(c.Arg("fn"))
			if l.Context().Err() != nil || err == nil && (answer.Bool() || answer.IsNil()) {
				return false
			}
			message := fmt.Sprintf("%q no longer holds", c.Arg("name").String())
			if err != nil {
				message += ": " + err.Error()
			}
			l.Where = rig.Place(c.Where())
			l.Findings.Add(result.Finding{Kind: rig.Invariant, Tick: l.Game.Tick(), Message: message, Cause: fmt.Sprintf("invariant %q", c.Arg("name").String())})
			return true
		})
	},
}
