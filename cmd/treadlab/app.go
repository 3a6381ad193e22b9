package main

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// version is set by the linker in a release build.
var version = "0.2.0"

func newApp(stdout, stderr io.Writer) *cli.App {
	app := &cli.App{
		Name:                      "treadlab",
		Usage:                     "a tank-and-drone game, and the playtest lab around it",
		Version:                   version,
		Writer:                    stdout,
		ErrWriter:                 stderr,
		EnableBashCompletion:      true,
		DisableSliceFlagSeparator: true,
		Commands:                  commands(),
		Action:                    helpOrSuggest,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	setHelp(app.Commands)
	return app
}

func setHelp(commands []*cli.Command) {
	for _, c := range commands {
		c.OnUsageError = usageError
		if len(c.Subcommands) == 0 {
			c.HideHelpCommand = true
		} else {
			c.Action = helpOrSuggest
			setHelp(c.Subcommands)
		}
	}
}

// helpOrSuggest runs when the arguments name no command.
func helpOrSuggest(c *cli.Context) error {
	if !c.Args().Present() {
		return cli.ShowSubcommandHelp(c)
	}
	name, hint := c.Args().First(), ""
	// With nothing near, cli suggests the empty name.
	if near := cli.SuggestCommand(c.Command.VisibleCommands(), name); !strings.Contains(near, `""`) {
		hint = " " + near
	}
	return fmt.Errorf("no command %q.%s See `%s --help`", name, hint, c.Command.HelpName)
}

var badValue = regexp.MustCompile(`^invalid value (".*") for flag -(\S+): parse error$`)

func usageError(c *cli.Context, err error, _ bool) error {
	hint := ""
	if name, ok := strings.CutPrefix(err.Error(), "flag provided but not defined: -"); ok {
		err = fmt.Errorf("no flag --%s", name)
		if near := cli.SuggestFlag(c.Command.Flags, name, false); near != "" {
			hint = fmt.Sprintf(" Did you mean %s?", near)
		}
	}
	if m := badValue.FindStringSubmatch(err.Error()); m != nil {
		err = fmt.Errorf("%s%s cannot be %s", "--"[:min(len(m[2]), 2)], m[2], m[1])
		if slices.ContainsFunc(c.Command.Flags, func(f cli.Flag) bool {
			_, isDuration := f.(*cli.DurationFlag)
			return isDuration && slices.Contains(f.Names(), m[2])
		}) {
			hint = " Give a duration with its unit, such as 5s."
		}
	}
	return fmt.Errorf("%w.%s See `%s --help`", err, hint, c.Command.HelpName)
}

// flagsFirst moves a command's flags ahead of its paths, because cli stops
// reading flags at the first path.
func flagsFirst(app *cli.App, args []string) []string {
	at, choices := 1, app.Commands
	var command *cli.Command
	for ; at < len(args); at++ {
		i := slices.IndexFunc(choices, func(c *cli.Command) bool { return c.HasName(args[at]) })
		if i < 0 {
			break
		}
		command, choices = choices[i], choices[i].Subcommands
	}
	if command == nil || len(choices) > 0 || args[len(args)-1] == "--generate-bash-completion" {
		return args
	}
	flags, paths := slices.Clone(args[:at]), []string{"--"}
	for ; at < len(args); at++ {
		switch arg := args[at]; {
		case arg == "--":
			return slices.Concat(flags, paths, args[at+1:])
		case len(arg) < 2 || arg[0] != '-':
			paths = append(paths, arg)
		case hasValueAttached(command, arg):
			flags = append(flags, arg[:2], arg[2:])
		case !takesValue(command, arg):
			flags = append(flags, arg)
		case at+1 == len(args):
			return append(flags, arg) // cli names the missing value
		default:
			flags = append(flags, arg, args[at+1])
			at++
		}
	}
	return append(flags, paths...)
}

// hasValueAttached reports whether arg is like -j1. A long flag may have one dash too, as in -jobs=1.
func hasValueAttached(command *cli.Command, arg string) bool {
	name, _, _ := strings.Cut(arg[1:], "=")
	return takesValue(command, arg[:2]) && !slices.ContainsFunc(command.Flags, func(f cli.Flag) bool { return slices.Contains(f.Names(), name) })
}

func takesValue(command *cli.Command, arg string) bool {
	name := strings.TrimLeft(arg, "-")
	return slices.ContainsFunc(command.Flags, func(f cli.Flag) bool {
		doc, ok := f.(cli.DocGenerationFlag)
		return ok && doc.TakesValue() && slices.Contains(f.Names(), name)
	})
}
