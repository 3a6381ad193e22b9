package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestEveryCommandsHelpHasAnExample(t *testing.T) {
	var check func(path []string, commands []*cli.Command)
	check = func(path []string, commands []*cli.Command) {
		for _, c := range commands {
			if c.Hidden {
				continue
			}
			words := append(slices.Clone(path), c.Name)
			var out strings.Builder
			code := execute(t.Context(), append(slices.Clone(words), "--help"), &out, &out)
			_, description, _ := strings.Cut(out.String(), "DESCRIPTION:")
			if line := strings.Join(words, " "); code != exitOK || !strings.Contains(description, line) {
				t.Errorf("%s --help exits %d, or has no example:\n%s", line, code, &out)
			}
			check(words, c.Subcommands)
		}
	}
	check([]string{"treadlab"}, commands())
}

func TestAMistypedWordGetsASuggestion(t *testing.T) {
	for line, want := range map[string]string{
		"rn":              `no command "rn". Did you mean "run"? See`,
		"report mrge":     `no command "mrge". Did you mean "merge"? See`,
		"zzzzzz":          `no command "zzzzzz". See`,
		"run --sedes":     `no flag --sedes. Did you mean --seeds? See`,
		"run --timeout 5": `--timeout cannot be "5". Give a duration with its unit`,
		"run -jx":         `-j cannot be "x". See`,
		"run --zzzzzz":    `no flag --zzzzzz. See`,
	} {
		var out strings.Builder
		if code := execute(t.Context(), strings.Fields("treadlab "+line), &out, &out); code != exitCannot || !strings.Contains(out.String(), want) {
			t.Errorf("%s: exit %d, want %q in %q", line, code, want, &out)
		}
	}
}

func TestAShortFlagMayHaveItsValueAttached(t *testing.T) {
	// The run refuses so many jobs, which shows that it was given the number.
	for _, flag := range []string{"-j2000", "-j 2000", "-j=2000", "-jobs 2000", "-jobs=2000", "a.lua -j2000 b.lua", "--grep -j1 -j2000", "-j2000 -- -j1"} {
		expectCommand(t, "run "+flag, exitCannot, "--jobs 2000: give 1 to")
	}
}
