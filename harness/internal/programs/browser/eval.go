package browser

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// TextScript gives the JSON of a sight.Page.
//
//go:embed text.js
var TextScript string

// An Answer is the outcome of some JavaScript, once it is Done.
type Answer struct {
	Done bool
	// JSON is null for undefined. NaN, the infinities and a BigInt are strings.
	JSON json.RawMessage
	Err  error
}

// ErrNavigated says that the page was replaced before it had answered.
var ErrNavigated = errors.New("it went to another page before it had answered")

// Evaluate has the page run some JavaScript, and wait for it if it gives a promise. The answer comes while time passes.
func (p *Page) Evaluate(js string) *Answer {
	a := new(Answer)
	p.send(p.tab, "Runtime.evaluate", object{"expression": js, "returnByValue": true, "awaitPromise": true}, func(m message) {
		a.Done = true
		a.JSON, a.Err = outcome(m)
	})
	return a
}

func outcome(m message) (json.RawMessage, error) {
	if e := m.Error; e != nil && (strings.Contains(e.Message, "context") || strings.Contains(e.Message, "navigated")) {
		return nil, ErrNavigated
	} else if e != nil {
		return nil, fmt.Errorf("its value is not plain data: %s", e.Message)
	}
	var r struct {
		thrown
		Result value
	}
	switch err := json.Unmarshal(m.Result, &r); {
	case err != nil:
		return nil, err
	case r.ExceptionDetails != nil:
		return nil, errors.New(r.ExceptionDetails.exception().Text)
	case r.Result.UnserializableValue == "-0":
		return json.RawMessage("0"), nil
	case r.Result.UnserializableValue != "":
		return json.Marshal(strings.TrimSuffix(r.Result.UnserializableValue, "n"))
	case r.Result.Value == nil:
		return json.RawMessage("null"), nil
	}
	return r.Result.Value, nil
}
