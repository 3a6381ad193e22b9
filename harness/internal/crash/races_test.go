package crash_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/treadlab/treadlab/harness/internal/crash"
)

func raceReport(reader, writer string) string {
	return fmt.Sprintf(`==================
WARNING: DATA RACE
Read at 0x00c000124090 by main goroutine:
  runtime.mapIterStart()
      runtime/map.go:160 +0x0
  %s()
      game/tick.go:36 +0x7c

Previous write at 0x00c000124090 by goroutine 9:
  bytes.(*Buffer).Write()
      bytes/buffer.go:180 +0x0
  %s()
      game/serve.go:30 +0x44

Goroutine 9 (running) created at:
  main.accept()
      game/serve.go:12 +0x1f
==================
`, reader, writer)
}

func TestARaceLeadsToBothAccesses(t *testing.T) {
	races := crash.Races(raceReport("main.tick", "main.serve") + raceReport("syscall.(*simSocket).send", "syscall.simTell") + raceReport("main.draw", "main.serve"))
	if len(races) != 2 {
		t.Fatalf("the game has two races, and the patch one, but these are taken: %v", races)
	}
	for _, r := range races {
		if r.Cause() != "race with a write in main.serve" {
			t.Errorf("its cause is %q", r.Cause())
		}
	}
	for _, want := range []string{"a write at game/serve.go:30, and then a read at game/tick.go:36", "started at game/serve.go:12"} {
		if !strings.Contains(races[0].String(), want) {
			t.Errorf("%q is not in %s", want, races[0])
		}
	}
}
