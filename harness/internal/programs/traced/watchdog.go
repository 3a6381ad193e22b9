//go:build linux && amd64

package traced

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// maxMemory is what one process may have of its own.
const maxMemory = 4 << 30

// A watchdog looks, on the wall clock, at the thread that runs. It only ever ends a program.
type watchdog struct {
	// resumes is odd while the lab waits for a thread, and ids has the latest one's process and its own.
	resumes atomic.Int64
	ids     atomic.Uint64
	// verdict is why the program must end, or nil.
	verdict atomic.Pointer[error]
	stop    context.CancelFunc
}

func (w *watchdog) begin(t *thread) {
	w.ids.Store(uint64(t.pid)<<32 | uint64(t.tid))
	w.resumes.Add(1)
}

func (w *watchdog) end() { w.resumes.Add(1) }

func (w *watchdog) condemn(cause error) { w.verdict.CompareAndSwap(nil, &cause) }

func (w *watchdog) watch(ctx, test context.Context) {
	ticker := time.NewTicker(virtual.WatchEvery)
	defer ticker.Stop()
	var stall virtual.Stall
	for seen := int64(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		resumes, ids := w.resumes.Load(), w.ids.Load()
		pid, isAwaited := int(ids>>32), resumes%2 == 1
		switch {
		case !isAwaited && resumes == seen:
		case test.Err() != nil:
			w.condemn(test.Err())
		case memoryOf(pid) > maxMemory:
			w.condemn(fmt.Errorf("it has used more memory than the limit of %d GiB for a process", maxMemory>>30))
		case isAwaited && stall.Look(resumes, pid, true) >= virtual.HangAfter:
			w.condemn(virtual.ErrHung)
		}
		if seen = resumes; w.verdict.Load() != nil && isAwaited {
			_ = unix.Tgkill(pid, int(uint32(ids)), unix.SIGSTOP) // which brings it back to the lab, unless it has ended
		}
	}
}

func memoryOf(pid int) int {
	var size, resident, shared int
	text, _ := os.ReadFile(fmt.Sprint("/proc/", pid, "/statm")) // it fails if the process has ended
	_, _ = fmt.Sscan(string(text), &size, &resident, &shared)
	return (resident - shared) * pageSize
}

// condemn ends the program for the watchdog's verdict.
func (t *thread) condemn() {
	cause := *t.watch.verdict.Load()
	if errors.Is(cause, virtual.ErrHung) {
		cause = &driver.Hang{Err: cause, Where: t.where()}
	}
	t.end(cause)
}

// where names the code that the thread is in.
func (t *thread) where() string {
	at := t.registers().Rip
	for _, m := range mappings(strconv.Itoa(t.pid)) {
		if at >= m.start && at < m.end && filepath.IsAbs(m.path) {
			return strings.TrimPrefix(functionsOf(t.path(m.path))(at-m.start+m.offset)+" of "+filepath.Base(m.path), " of ")
		}
	}
	return "code that " + t.name + " has compiled"
}

// A mapping is a line of /proc/PID/maps.
type mapping struct {
	start, end, offset uint64
	path               string
}

func mappings(pid string) (all []mapping) {
	text, _ := os.ReadFile("/proc/" + pid + "/maps") // it fails if the process has ended
	for line := range strings.Lines(string(text)) {
		var m mapping
		var skipped string
		_, _ = fmt.Sscanf(line, "%x-%x %s %x", &m.start, &m.end, &skipped, &m.offset)
		if at := strings.IndexAny(line, "/["); at >= 0 {
			m.path = strings.TrimSpace(line[at:])
		}
		all = append(all, m)
	}
	return all
}
