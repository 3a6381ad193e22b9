//go:build linux

package gosim

import (
	"cmp"
	"context"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// lastWordsTake is what a hung program has to list its goroutines.
const lastWordsTake = 2 * time.Second

func (p *Process) watchdog(ctx context.Context) {
	ticker := time.NewTicker(virtual.WatchEvery)
	defer ticker.Stop()
	var s virtual.Stall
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
		if turn%2 == 0 || p.debugged.Load() {
			continue
		}
		if used := s.Look(turn, pid, p.waiting.Load()); used > virtual.HangAfter+lastWordsTake && p.hung.Load() {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it fails if the process has ended
		} else if used >= virtual.HangAfter && !p.hung.Swap(true) {
			askForStacks(pid)
		}
	}
}

// askForStacks signals the thread that computes, since Go can show the stack of no other that runs.
func askForStacks(pid int) {
	for id, state := range virtual.ThreadsOf(pid) {
		if state == 'R' && unix.Tgkill(pid, id, syscall.SIGQUIT) == nil {
			return
		}
	}
	_ = syscall.Kill(pid, syscall.SIGQUIT) // it fails if the process has ended
}
