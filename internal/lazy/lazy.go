// Package lazy puts off work that would slow the start of every command.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles a pattern at its first use. It is for those that are long or have a class of Unicode.
func Regexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
