package result

import (
	"os/exec"
	"testing"
)

func TestACommandSurvivesAShell(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not on PATH")
	}
	for _, arg := range []string{"", "plain", "it's $HOME `x` *", "a\nb\x1b\xff'\\", "#tag", "~", "танк"} {
		command := Command("printf", "<%s>", arg)
		if got, err := exec.Command("bash", "-c", command).Output(); err != nil || string(got) != "<"+arg+">" || OneLine(command) != command {
			t.Errorf("%s gave %q, %v", command, got, err)
		}
	}
}
