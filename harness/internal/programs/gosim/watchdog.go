//go:build linux

package gosim

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
)

const (
	// HangAfter is how long one turn may compute, or be blocked.
	HangAfter  = 10 * time.Second
	watchEvery = 250 * time.Millisecond
	// lastWordsTake is what a hung program has to list its goroutines.
	lastWordsTake = 2 * time.Second
)

// errHung is the cause when a turn took too long. The last output lists the goroutines.
var errHung = fmt.Errorf("%w for %v", driver.ErrHung, HangAfter)

// A stall is what one turn has used. Time in which the program waited for a CPU, a disk or the lab is no part of it.
type stall struct {
	turn              int64
	firstCPU, lastCPU time.Duration
	blocked           time.Duration
}

// add takes the next look at the program: its CPU time, and the states of its threads, as in ps(1).
func (s *stall) add(cpu time.Duration, states string, isAwaited bool) (used time.Duration) {
	wasStopped := strings.ContainsAny(states, "Tt") && cpu > s.lastCPU // for a moment, as by a CPU limiter
	if isAwaited && !wasStopped && !strings.ContainsAny(states, "RD") {
		s.blocked += watchEvery
	}
	s.lastCPU = cpu
	return max(cpu-s.firstCPU, s.blocked)
}

func (p *Process) watchdog(ctx context.Context) {
	ticker := time.NewTicker(watchEvery)
	defer ticker.Stop()
	var s stall
	for {
		select {
		case <-ctx.Done():
			if p.ctx.Err() != nil && p.turns.Load()%2 == 1 {
				p.child.Kill()
			}
			return
		case <-ticker.C:
		}
		turn, pid := p.turns.Load(), cmp.Or(int(p.copy.Load()), p.pid)
		if turn%2 == 0 {
			continue
		}
		if cpu := cpuTime(pid); turn != s.turn {
			s = stall{turn: turn, firstCPU: cpu, lastCPU: cpu}
		} else if used := s.add(cpu, statesOf(pid), p.isAwaited()); used > HangAfter+lastWordsTake && p.hung.Load() {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it fails if the process has ended
		} else if used >= HangAfter && !p.hung.Swap(true) {
			askForStacks(pid)
		}
	}
}

// isAwaited reports whether the lab waits for the program, and has nothing of it to read.
func (p *Process) isAwaited() bool {
	unread, err := unix.IoctlGetInt(p.fromFD, unix.TIOCINQ)
	return p.waiting.Load() && err == nil && unread == 0
}

func cpuTime(pid int) time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &used) // as clock_getcpuclockid(3) has it; it fails if the process has ended
	return time.Duration(used.Nano())
}

// threadsOf yields each thread's id and state.
func threadsOf(pid int) iter.Seq2[int, byte] {
	return func(yield func(int, byte) bool) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid)) // the pattern is sound
		for _, path := range threads {
			stat, _ := os.ReadFile(path) // it fails if the thread has ended
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			if at := bytes.LastIndex(stat, []byte(") ")) + 2; at > 1 && at < len(stat) && !yield(id, stat[at]) {
				return
			}
		}
	}
}

func statesOf(pid int) (states string) {
	for _, state := range threadsOf(pid) {
		states += string(state)
	}
	return states
}

// askForStacks signals the thread that computes, since Go can show the stack of no other that runs.
func askForStacks(pid int) {
	for id, state := range threadsOf(pid) {
		if state == 'R' && unix.Tgkill(pid, id, syscall.SIGQUIT) == nil {
			return
		}
	}
	_ = syscall.Kill(pid, syscall.SIGQUIT) // it fails if the process has ended
}
