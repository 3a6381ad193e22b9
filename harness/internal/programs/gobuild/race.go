package gobuild

import (
	"fmt"
	"os/exec"
	"strings"
)

// useRaceDetector has the tool build with it from now on.
func (t *tool) useRaceDetector(clock Clock) error {
	if _, err := exec.LookPath(append(strings.Fields(t.goEnv.CC), "")[0]); err != nil {
		return fmt.Errorf("the race detector needs a C compiler, and there is no %s on the PATH", t.goEnv.CC)
	}
	// The checks of unsafe pointers come with the detector, and would crash programs that have no race.
	const unchecked = "-d=checkptr=0"
	t.env, t.flags = append(t.env, "CGO_ENABLED=1"), append(t.flags, "-race", "-gcflags=all="+unchecked)
	if clock == Virtual { // the patch has one thread, and so no locks
		t.flags = append(t.flags, "-gcflags=syscall=-race=false "+unchecked)
	}
	return nil
}
