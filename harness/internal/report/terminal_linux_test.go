package report

import (
	"os"
	"testing"
)

func TestATerminalGetsColourUnlessNoColorIsSet(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	if err != nil {
		t.Skip("no pseudo-terminal: ", err)
	}
	defer func() { _ = terminal.Close() }()
	t.Setenv("TERM", "xterm")
	for noColor, want := range map[string]palette{"": true, "1": plain} {
		t.Setenv("NO_COLOR", noColor)
		if c := NewConsole(terminal, 1, false); c.colors != want || c.width == 0 {
			t.Errorf("NO_COLOR=%s: colours %v, width %d", noColor, c.colors, c.width)
		}
	}
}
