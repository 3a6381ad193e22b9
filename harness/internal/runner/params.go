package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/record"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
)

const (
	maxCombinations = 1000
	maxValueBytes   = 200
)

var paramName = lazy.Regexp(`^[A-Za-z_][\w.-]{0,99}$`)

// CheckParamName refuses a name that --param could not give.
func CheckParamName(name string) error {
	if !paramName().MatchString(name) {
		return fmt.Errorf("a parameter's name is a letter or _, and then up to 99 letters, digits, dots, _ or -, and not %q", result.Clip(name, 100))
	}
	return nil
}

func (p *plan) readParams() error {
	for _, flag := range p.Params {
		param, err := parseParam(flag)
		if err == nil && slices.ContainsFunc(p.params, func(other result.Param) bool { return other.Name == param.Name }) {
			err = fmt.Errorf("%s is given twice; list all its values in one flag", param.Name)
		}
		if p.params = append(p.params, param); err == nil && p.combinations() > maxCombinations {
			err = errTooManyCombinations
		}
		if err != nil {
			return fmt.Errorf("--param %q: %w", result.Clip(flag, 100), err)
		}
	}
	return nil
}

var errTooManyCombinations = fmt.Errorf("a run may have up to %d combinations of values", maxCombinations)

func parseParam(flag string) (result.Param, error) {
	name, list, _ := strings.Cut(flag, "=")
	p := result.Param{Name: strings.TrimSpace(name)}
	for value := range strings.SplitSeq(list, ",") {
		switch value = strings.TrimSpace(value); {
		case value == "":
			return p, errors.New("give NAME=VALUE or NAME=A,B,C, with no empty value")
		case len(value) > maxValueBytes || result.OneLine(value) != value:
			return p, fmt.Errorf("a value is up to %d bytes of UTF-8, with no control characters", maxValueBytes)
		case len(p.Values) == maxCombinations:
			return p, errTooManyCombinations
		case slices.ContainsFunc(p.Values, func(other string) bool { return sameValue(value, other) }):
			return p, fmt.Errorf("it has the value %s twice", value)
		}
		p.Values = append(p.Values, value)
	}
	return p, CheckParamName(p.Name)
}

func sameValue(a, b string) bool {
	x, aIsNumber := result.ParamNumber(a)
	y, bIsNumber := result.ParamNumber(b)
	return a == b || aIsNumber && bIsNumber && x == y
}

func (p *plan) combinations() int {
	n := 1
	for _, param := range p.params {
		n *= len(param.Values)
	}
	return n
}

// combination gives the nth, from 0. The last parameter changes fastest.
func (p *plan) combination(n int) []record.Param {
	values := make([]record.Param, len(p.params))
	for i, param := range slices.Backward(p.params) {
		at := n % len(param.Values)
		values[i], n = record.Param{Name: param.Name, Value: param.Values[at], First: at == 0}, n/len(param.Values)
	}
	return values
}

// paramFlags are those of the whole run.
func (p *plan) paramFlags() (flags []string) {
	for _, param := range p.params {
		flags = append(flags, "--param", param.Name+"="+strings.Join(param.Values, ","))
	}
	return flags
}

func (j job) paramFlags() (flags []string) {
	for _, param := range j.Params {
		flags = append(flags, "--param", param.Name+"="+param.Value)
	}
	return flags
}

func (j job) params() result.Params {
	if len(j.Params) == 0 {
		return nil
	}
	params := result.Params{}
	for _, param := range j.Params {
		params[param.Name] = param.Value
	}
	return params
}
