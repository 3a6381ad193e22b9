package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCompletionInEachShell(t *testing.T) {
	// Each driver loads the script %[1]s and prints the offers for the line %[2]s.
	for shell, d := range map[string]struct{ program, driver string }{
		"bash":       {"bash", `. '%s'; COMP_WORDS=(%s); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _treadlab; echo "${COMPREPLY[@]}"`},
		"zsh":        {"zsh", `compdef() {}; compadd() { print -r -- ${(M)names:#$PREFIX*} }; . '%s'; words=(%s); CURRENT=$#words; PREFIX=$words[-1]; _treadlab`},
		"fish":       {"fish", `source '%s'; complete -C '%s'`},
		"powershell": {"pwsh", `. '%s'; $line = '%s'; (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText`},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(d.program); err != nil {
				t.Skip(d.program + " is not installed")
			}
			var script strings.Builder
			if code := execute(t.Context(), []string{"treadlab", "completion", shell}, &script, &script); code != exitOK {
				t.Fatal(&script)
			}
			file := filepath.Join(t.TempDir(), "completion.ps1")
			if err := os.WriteFile(file, []byte(script.String()), 0o644); err != nil {
				t.Fatal(err)
			}
			for line, want := range map[string]string{
				"treadlab ru": "run", "treadlab run a.lua --upd": "--update", "treadlab report m": "merge", "treadlab report merge --o": "--out",
			} {
				got, err := exec.Command(d.program, "-c", fmt.Sprintf(d.driver, file, line)).CombinedOutput()
				if err != nil || strings.TrimSpace(string(got)) != want {
					t.Errorf("%q offers %q (%v), want %s", line, got, err, want)
				}
			}
		})
	}
}
