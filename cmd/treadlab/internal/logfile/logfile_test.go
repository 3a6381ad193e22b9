package logfile

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestARestartAddsToTheFile(t *testing.T) {
	var terminal strings.Builder
	c := Config{Terminal: &terminal, Path: filepath.Join(t.TempDir(), "logs", "a.log")}
	for _, line := range []string{"first", "second"} {
		log, done, err := c.Open()
		if err != nil {
			t.Fatal(err)
		}
		log.Info(line)
		log.Debug("too fine")
		if err := done(); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(c.Path); err != nil || string(got) != terminal.String() || bytes.Count(got, []byte("\n")) != 2 {
		t.Errorf("the file has %q, and the terminal %q: %v", got, &terminal, err)
	}
}

func TestAFileThatFailsIsToldOfOnce(t *testing.T) {
	var terminal strings.Builder
	log, done, err := (&Config{Terminal: &terminal, Path: filepath.Join(t.TempDir(), "a.log")}).Open()
	if err != nil || done() != nil {
		t.Fatal(err)
	}
	log.Info("one")
	log.Info("two")
	if got := terminal.String(); strings.Count(got, "missing lines") != 1 || !strings.Contains(got, "msg=two") {
		t.Error(got)
	}
}
