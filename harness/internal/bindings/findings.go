package bindings

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/harness/internal/checks"
	"github.com/treadlab/treadlab/harness/internal/lua/script"
	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/report"
)

var (
	kindType = script.Alias("FindingKind", "What the lab watches every test for.", script.Enum(func() (names []string) {
		for _, kind := range checks.Kinds {
			names = append(names, string(kind))
		}
		return names
	}()...))
	findingType = script.Record("Finding", "Something wrong that the lab saw without being asked.",
		req("kind", kindType, ""), req("peer", script.String, "Its name."),
		req("tick", script.Integer, "For a desync, the first that differs."), req("message", script.String, ""),
		req("at", script.Number, "When it was found, as `lab:now` has it."),
		req("sections", script.ListOf(script.String), "Of a desync or a stale view."),
		req("fields", script.ListOf(script.Record("FieldChange", "A field on which a witness and its host differ.",
			req("path", script.String, "Such as `tanks[0].armor`, which counts from 0."), req("host", script.Any, ""), req("peer", script.Any, ""),
		)), "Of a desync."),
	)
)

var findingMethods = labMethods{{
	Name: "findings", Doc: "The findings so far, allowed or not.",
	Params: params{opt("kind", kindType, "Default: any.")}, Returns: returns(script.ListOf(findingType), ""),
	Do: func(s *session, c *script.Call) (any, error) {
		list, kind := []script.Table{}, checks.Kind(c.Arg("kind").String())
		for _, f := range s.lab.Findings() {
			if kind == "" || f.Kind == kind {
				list = append(list, script.Table{"kind", f.Kind, "peer", f.Peer, "tick", f.Tick, "message", f.Message, "at", f.At.Seconds(),
					"sections", f.Sections, "fields", script.Each(f.Fields, func(c game.FieldChange) script.Table {
						return script.Table{"path", c.Path, "host", decoded(c.Host), "peer", decoded(c.Peer)}
					})})
			}
		}
		return list, nil
	},
}}

// decoded gives the value in a JSON text, or else the text.
func decoded(text string) (v any) {
	if json.Unmarshal([]byte(text), &v) != nil {
		return text
	}
	return v
}

var allowMethods = labMethods{{
	Name: "allow", Doc: "Lets a kind of finding pass in this test. Any other fails the test at its end.",
	Params: params{req("kind", kindType, ""), opt("peer", peerClass, "Only those about this peer.")},
	Do: func(s *session, c *script.Call) (any, error) {
		s.lab.Allow(checks.Kind(c.Arg("kind").String()), peerOf(c.Arg("peer")))
		return nil, nil
	},
}}

var reportMethods = labMethods{
	{
		Name: "note", Doc: "Adds a paragraph to the report.", Params: params{req("text", script.String, "")},
		Do: func(s *session, c *script.Call) (any, error) {
			s.env.Recorder.Note(c.Arg("text").String())
			return nil, nil
		},
	},
	{
		Name: "metric", Doc: "Adds a figure to the report, and fails if it is out of its bounds. If `pcall` or a coroutine catches that, the test fails at its end. Of several with one name, the result keeps the last, and a sweep gives that one's spread.",
		Params: params{req("name", script.String, ""), req("value", script.Number, ""), opt("options", script.Record("MetricOptions", "A figure's unit and bounds.",
			opt("unit", script.String, ""), opt("min", script.Number, ""), opt("max", script.Number, ""),
		), "")},
		Do: func(s *session, c *script.Call) (any, error) {
			o := c.Arg("options")
			bound := func(name string) *float64 {
				if v, ok := script.As[float64](o.Get(name)); ok {
					return &v
				}
				return nil
			}
			err := s.env.Recorder.Metric(c.Arg("name").String(),
				report.Metric{Value: c.Arg("value").Float(), Unit: o.Get("unit").String(), Min: bound("min"), Max: bound("max")})
			if errors.As(err, new(record.OutOfBounds)) {
				s.breaches = append(s.breaches, fmt.Errorf("%v: %w", c.Where(), err))
			}
			return nil, err
		},
	},
}
