package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// Each script finds the command in the words typed so far, and offers its
// subcommands, its flags, or else files. Its %s takes a line for each command.
// The lists are written in because cli's own completion can run the command.
var shells = map[string]struct{ script, entry string }{
	"bash": {`_treadlab() {
  local cur=${COMP_WORDS[COMP_CWORD]} commands= flags=
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
%s  esac
  [[ $cur == -* ]] && commands=$flags
  COMPREPLY=($(compgen -W "$commands" -- "$cur"))
}
complete -o default -F _treadlab treadlab
`, "    '%s'*) commands='%s' flags='%s' ;;\n"},
	"zsh": {`#compdef treadlab
_treadlab() {
  local -a names flags
  case "${words[2,CURRENT-1]} " in
%s  esac
  [[ $PREFIX == -* ]] && names=($flags)
  if (( $#names )); then compadd -a names; else _files; fi
}
if [[ $funcstack[1] == _treadlab ]]; then _treadlab; else compdef _treadlab treadlab; fi
`, "    '%s'*) names=(%s) flags=(%s) ;;\n"},
	"fish": {`function __treadlab
  set -l typed (commandline -opc)
  set -l names
  set -l flags
  switch "$typed[2..] "
%s  end
  string match -q -- '-*' (commandline -ct); and set names $flags
  if set -q names[1]; string join \n -- $names; else; __fish_complete_path (commandline -ct); end
end
complete -c treadlab -f -a '(__treadlab)'
`, "    case '%s*'; set names %s; set flags %s\n"},
	"powershell": {`Register-ArgumentCompleter -Native -CommandName treadlab -ScriptBlock {
  param($word, $ast, $cursor)
  $typed = ($ast.CommandElements | Select-Object -Skip 1 | Where-Object { $_.Extent.EndOffset -lt $cursor }) -join ' '
  switch -Wildcard ("$typed ") {
%s  }
  if ($word -like '-*') { $names = $flags }
  -split $names | Where-Object { $_.StartsWith($word) }
}
`, "    '%s*' { $names = '%s'; $flags = '%s'; break }\n"},
}

func completionCommand() *cli.Command {
	command := &cli.Command{
		Name:  "completion",
		Usage: "print a script that completes commands and flags in a shell",
		Description: `Examples, each for the shell's start-up file:
  source <(treadlab completion bash)
  source <(treadlab completion zsh)
  treadlab completion fish | source
  treadlab completion powershell | Out-String | Invoke-Expression`,
		HideHelpCommand: true,
	}
	for _, name := range slices.Sorted(maps.Keys(shells)) {
		command.Subcommands = append(command.Subcommands, &cli.Command{
			Name: name, Usage: "for " + name, Description: command.Description,
			Action: func(c *cli.Context) error {
				root := &cli.Command{Subcommands: c.App.Commands, Flags: c.App.Flags}
				_, err := fmt.Fprintf(c.App.Writer, shells[name].script, completionEntries(shells[name].entry, "", root))
				return err
			},
		})
	}
	return command
}

// completionEntries puts the longest paths first, since the first match wins.
func completionEntries(format, path string, command *cli.Command) string {
	var entries string
	var names []string
	for _, sub := range command.VisibleCommands() {
		if sub.Name != "help" {
			names = append(names, sub.Name)
			entries += completionEntries(format, path+sub.Name+" ", sub)
		}
	}
	flags := []string{"--help"}
	for _, flag := range command.VisibleFlags() {
		if name := "--" + flag.Names()[0]; !slices.Contains(flags, name) {
			flags = append(flags, name)
		}
	}
	return entries + fmt.Sprintf(format, path, strings.Join(names, " "), strings.Join(flags, " "))
}
