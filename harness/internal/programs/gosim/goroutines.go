//go:build linux

package gosim

import (
	"slices"

	"github.com/treadlab/treadlab/harness/internal/crash"
)

// Goroutines lists the program's own. To ask changes nothing.
func (p *Process) Goroutines() ([]crash.Stack, error) {
	if !p.started || p.ended {
		return nil, nil
	}
	text, err := p.inCopy(holdingsSubject, "a copy of its process crashed as it listed its goroutines", "a copy of its process has not listed its goroutines")
	return slices.DeleteFunc(crash.Stacks(text), func(s crash.Stack) bool { return s.State == "" || s.IsLabs() }), err
}
