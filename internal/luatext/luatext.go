// Package luatext writes values as Lua source, for recorded and shrunk scripts.
package luatext

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Quote writes text as a Lua 5.1 string on one line. That has no \x or \u.
func Quote(text string) string {
	quoted := []byte{'"'}
	for _, b := range []byte(text) {
		switch {
		case b == '"' || b == '\\':
			quoted = append(quoted, '\\', b)
		case b < ' ' || b == 0x7f:
			quoted = fmt.Appendf(quoted, `\%03d`, b)
		default:
			quoted = append(quoted, b)
		}
	}
	return string(append(quoted, '"'))
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var keywords = strings.Fields("and break do else elseif end false for function goto if in local nil not or repeat return then true until while")

// IsName reports whether text can be the name of a variable.
func IsName(text string) bool {
	return identifier.MatchString(text) && !slices.Contains(keywords, text)
}
