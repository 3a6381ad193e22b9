package calls

import (
	"fmt"
	"maps"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/script"
)

var paramCalls = labCalls{
	{
		Name: "param", Doc: "The value that `--param` gives a name in this run, or else the default. Once a test has read other than a default, its goldens are skipped.",
		Params:  params{req("name", script.String, ""), req("default", scalarType, "The value is read as this one's type.")},
		Returns: returns(script.Any, "A string, number or boolean, as the default is."),
		Do: func(l *Session, c *script.Call) (any, error) {
			name := c.Arg("name").String()
			if err := runner.CheckParamName(name); err != nil {
				return nil, err
			}
			text, given := l.Params[name]
			if !given {
				return c.Arg("default"), l.Recorder.ReadParam(name, false)
			}
			value, changed, wanted := paramValue(text, c.Arg("default"))
			if err := l.Recorder.ReadParam(name, changed); err != nil || wanted == "" {
				return value, err
			}
			return nil, fmt.Errorf("--param %s=%s: it must be %s, as its default is", name, text, wanted)
		},
	},
	{
		Name: "fix_param", Doc: "Sets a parameter for this test, in place of the run's value. Scripts from `--shrink` begin with it.",
		Params: params{req("name", script.String, ""), req("value", script.String, "As `--param` takes it.")},
		Do: func(l *Session, c *script.Call) (any, error) {
			l.Recorder.FixParam(c.Arg("name").String())
			fixed := result.Params{}
			maps.Copy(fixed, l.Params)
			fixed[c.Arg("name").String()], l.Params = c.Arg("value").String(), fixed
			return nil, runner.CheckParamName(c.Arg("name").String())
		},
	},
}

// paramValue reads text as the type of its default. If it cannot, wanted names that type.
func paramValue(text string, fallback script.Value) (value any, changed bool, wanted string) {
	if usual, isNumber := script.As[float64](fallback); isNumber {
		if n, ok := result.ParamNumber(text); ok {
			return n, n != usual, ""
		}
		return nil, true, "a number"
	}
	if usual, isBool := script.As[bool](fallback); isBool {
		if text == "true" || text == "false" {
			return text == "true", (text == "true") != usual, ""
		}
		return nil, true, "true or false"
	}
	return text, text != fallback.String(), ""
}
