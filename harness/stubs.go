package harness

import (
	"github.com/treadlab/treadlab/harness/internal/programs"
	"github.com/treadlab/treadlab/harness/internal/script/calls"
)

// Stubs is a definition file for the Lua language server, with all that a
// script can call.
func Stubs() string { return newFixture().API.Stubs() }

// Reference is the Lua API as sections of Markdown, with no title. The calls that
// only the tank game has are apart, and link to the others at page.
func Reference(page string) (general, tanks string) {
	base := calls.NewFixture(programs.Plugin(programs.Drivers...)).API
	return base.Reference(), newFixture().API.ReferenceBeyond(base, page)
}
