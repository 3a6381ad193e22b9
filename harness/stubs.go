package harness

// Stubs is a definition file for the Lua language server, with all that a
// script can call.
func Stubs() string { return newFixture().API().Stubs() }

// Reference is the Lua API as sections of Markdown, with no title.
func Reference() string { return newFixture().API().Reference() }
