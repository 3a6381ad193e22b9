package result

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Param is one --param: a name and the values to try.
type Param struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// Params gives each Param of a run one of its values.
type Params map[string]string

// String is "delay=30ms, loss=2%".
func (p Params) String() string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(p)) {
		pairs = append(pairs, name+"="+p[name])
	}
	return strings.Join(pairs, ", ")
}

// Titled adds the parameters to a test's name.
func (p Params) Titled(test string) string {
	if len(p) == 0 {
		return test
	}
	return test + " [" + p.String() + "]"
}

var decimal = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// ParamNumber reads a value that is a plain, finite number.
func ParamNumber(value string) (v float64, ok bool) {
	v, err := strconv.ParseFloat(value, 64)
	return v, err == nil && !math.IsInf(v, 0) && decimal.MatchString(value)
}
