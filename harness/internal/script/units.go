package script

import (
	"errors"
	"fmt"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
)

// Duration is a span of time such as "1m30s", and is read by Duration.
var Duration = quantity("Duration", `a duration such as "30ms", "5s" or "1m30s"`, parseDuration, func(n float64) string {
	if n == 0 {
		return spell(n, "s")
	}
	if n < 1 {
		return spell(n*1000, "ms")
	}
	if n >= 20 {
		return spell(n, "ms") + " or " + spell(n, "s")
	}
	return spell(n, "s") + " or " + spell(n, "ms")
})

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(text)
	switch {
	case err != nil:
		return 0, errMismatch
	case d < 0:
		return 0, errors.New("a duration cannot be negative")
	}
	return d, nil
}

// Share is a string such as "2%", as parse reads it. [As] gives the T.
func Share[T any](parse func(string) (T, error)) *Type {
	return quantity("Share", `a share such as "2%" or "0.5%"`, parse, func(n float64) string {
		if n > 0 && n < 1 {
			return spell(n*100, "%")
		}
		return spell(n, "%")
	})
}

// Rate is a string such as "1Mbit", as parse reads it. [As] gives the T.
func Rate[T any](parse func(string) (T, error)) *Type {
	return quantity("Rate", `a rate such as "256kbit" or "1Mbit"`, parse, func(n float64) string {
		switch {
		case n >= 1e6:
			return spell(n/1e6, "Mbit")
		case n >= 1e4:
			return spell(n/1e3, "kbit")
		}
		return spell(n, "kbit") + " or " + spell(n, "Mbit")
	})
}

func spell(n float64, unit string) string { return `"` + sandbox.FormatNumber(n) + unit + `"` }

// quantity is a string with a unit. A bare number is refused with a guess.
func quantity[T any](name, want string, parse func(string) (T, error), guess func(float64) string) *Type {
	return &Type{
		name: name, want: want, alias: "string", doc: "A string with a unit: " + want + ".",
		is: []lua.LValueType{lua.LTString, lua.LTNumber},
		read: func(v lua.LValue, path string) (any, error) {
			if text, ok := v.(lua.LString); ok {
				value, err := parse(string(text))
				if err == nil {
					return value, nil
				}
				if v, _ = sandbox.AsNumber(v); v == lua.LNumber(0) {
					return nil, fmt.Errorf("%s = %s: %w", path, show(text), err)
				}
			}
			if n := float64(v.(lua.LNumber)); n >= 0 && n <= maxExact {
				return nil, fmt.Errorf("%s = %s has no unit; did you mean %s?", path, sandbox.FormatNumber(n), guess(n))
			}
			return nil, errMismatch
		},
	}
}
