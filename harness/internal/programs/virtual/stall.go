//go:build linux

package virtual

import (
	"bytes"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// HangAfter is how long one turn may compute, or be blocked.
	HangAfter = 10 * time.Second
	// WatchEvery is how often a watchdog looks.
	WatchEvery = 250 * time.Millisecond
)

// ErrHung is what a driver.Hang says of a turn that took too long.
var ErrHung = fmt.Errorf("it has not come to rest for %v", HangAfter)

// A Stall is what one turn has used. Time in which the program waited for a CPU, a disk or the lab is no part of it.
type Stall struct {
	turn              int64
	firstCPU, lastCPU time.Duration
	blocked           time.Duration
}

// Look gives what a process has used since the first look at this turn. It is awaited if the lab has nothing else to do.
func (s *Stall) Look(turn int64, pid int, isAwaited bool) (used time.Duration) {
	cpu := cpuTime(pid)
	if turn != s.turn {
		*s = Stall{turn: turn, firstCPU: cpu, lastCPU: cpu}
		return 0
	}
	return s.add(cpu, statesOf(pid), isAwaited)
}

// add takes the next look at the program: its CPU time, and the states of its threads, as in ps(1).
func (s *Stall) add(cpu time.Duration, states string, isAwaited bool) (used time.Duration) {
	wasStopped := strings.ContainsAny(states, "Tt") && cpu > s.lastCPU // for a moment, as by a CPU limiter
	if isAwaited && !wasStopped && !strings.ContainsAny(states, "RD") {
		s.blocked += WatchEvery
	}
	s.lastCPU = cpu
	return max(cpu-s.firstCPU, s.blocked)
}

func cpuTime(pid int) time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &used) // as clock_getcpuclockid(3) has it; it fails if the process has ended
	return time.Duration(used.Nano())
}

// ThreadsOf yields each thread's id and state.
func ThreadsOf(pid int) iter.Seq2[int, byte] {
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
	for _, state := range ThreadsOf(pid) {
		states += string(state)
	}
	return states
}
