//go:build linux

package realtime

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// Usage implements driver.Meter. All of a machine's processes descend from its keeper.
func (p *Process) Usage() (u driver.Usage) {
	// Each of these reads fails if the process has just ended.
	for pids := []int{p.machine.keeper.pid}; len(pids) > 0; pids = pids[1:] {
		folder := fmt.Sprint("/proc/", pids[0])
		if name, _ := os.ReadFile(folder + "/comm"); p.screen != nil && string(name) == "Xvfb\n" {
			continue
		}
		threads, _ := os.ReadDir(folder + "/task")
		if pids[0] != p.machine.keeper.pid {
			virtual.AddUsage(&u, pids[0])
			u.Threads += len(threads)
		}
		for _, thread := range threads {
			children, _ := os.ReadFile(folder + "/task/" + thread.Name() + "/children")
			for child := range strings.FieldsSeq(string(children)) {
				pid, _ := strconv.Atoi(child)
				pids = append(pids, pid)
			}
		}
	}
	return u
}
