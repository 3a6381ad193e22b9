//go:build linux && amd64

package traced

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/virtual"
)

// faults are what a machine needs to follow its computer's.
type faults struct {
	computer *virtual.Computer
	// hold is that of this turn.
	hold virtual.Hold
	// homeDevice has the peer's folder, and nothing else that the machine can write to.
	homeDevice uint64
}

// follow begins to take the computer's changes.
func (m *machine) follow(home string) error {
	var info unix.Stat_t
	err := unix.Stat(home, &info)
	m.homeDevice, m.computer.Changed = info.Dev, m.takeChanges
	return err
}

func (m *machine) takeChanges() {
	// The machine stays as far ahead of the lab as it was, whatever its uptime has become.
	now, clock := m.peer.Lab.Now(), m.computer.Clock
	m.spend(instant(clock.Read(now) - m.Read(now)))
	m.Clock, m.page.toWall = clock, instant(clock.ToWall())
	if m.isOver {
		return
	}
	if m.display != nil {
		m.display.Refresh = time.Second / time.Duration(m.computer.FPS())
	}
	m.Wake()
}

// mayBeHeld comes before each call, while the thread still has its last. Of a run of calls that take no time only the first counts, since their number depends on the real machine.
func (t *thread) mayBeHeld() {
	if t.hold.Nth > 0 && !t.isDisplay && !t.isFree {
		if t.hold.Nth--; t.hold.Nth == 0 {
			t.heldUntil = max(t.heldUntil, t.now()+instant(t.hold.For))
		}
	}
}

// tellDisk comes before a call is served. It answers a sync, for which the real disk need not wait, and a call at which the program is killed.
func (t *thread) tellDisk() (isAnswered bool) {
	switch a := &t.args; t.number {
	case unix.SYS_PWRITEV2:
		if a[5]&(unix.RWF_DSYNC|unix.RWF_SYNC) != 0 {
			return t.beforeOnFile(virtual.Sync)
		}
		return t.beforeOnFile(virtual.Write)
	case unix.SYS_WRITE, unix.SYS_WRITEV, unix.SYS_PWRITE64, unix.SYS_PWRITEV, unix.SYS_SENDFILE:
		return t.beforeOnFile(virtual.Write)
	case unix.SYS_FSYNC, unix.SYS_FDATASYNC:
		t.beforeOnFile(virtual.Sync)
		return true
	case unix.SYS_SYNC, unix.SYS_SYNCFS, unix.SYS_MSYNC:
		return t.computer.Before(virtual.SyncAll, 0, 0) || t.number != unix.SYS_MSYNC
	case unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE:
		return t.beforeOnFile(virtual.Reshape)
	}
	if !t.computer.HasTrap() {
		return false
	}
	var info unix.Stat_t
	path := t.reshapedPath()
	return path != "" && unix.Stat(path[:strings.LastIndex(strings.TrimRight(path, "/"), "/")], &info) == nil &&
		info.Dev == t.homeDevice && t.computer.Before(virtual.Reshape, 0, 0)
}

func (t *thread) beforeOnFile(op virtual.FileOp) (killed bool) {
	var info unix.Stat_t
	d := t.descriptor(t.arg(0))
	if d == nil || d.kind != plain || d.inode.device != t.homeDevice || unix.Fstat(d.fd, &info) != nil {
		return false
	}
	if op == virtual.Write && d.flags()&unix.O_DSYNC != 0 { // which is a part of O_SYNC
		op = virtual.Sync
	}
	return t.computer.Before(op, info.Ino, info.Size)
}

// reshapedPath gives the path that the call would make, empty or remove, or "".
func (t *thread) reshapedPath() string {
	opened := func(flags int, path func(int) string) string {
		if flags&unix.O_TRUNC != 0 || flags&unix.O_CREAT != 0 && unix.Access(path(0), unix.F_OK) != nil {
			return path(0)
		}
		return ""
	}
	switch t.number {
	case unix.SYS_OPEN:
		return opened(t.arg(1), t.pathAt)
	case unix.SYS_OPENAT:
		return opened(t.arg(2), t.pathIn)
	case unix.SYS_CREAT, unix.SYS_MKDIR, unix.SYS_UNLINK, unix.SYS_RMDIR, unix.SYS_TRUNCATE, unix.SYS_RENAME, unix.SYS_LINK:
		return t.pathAt(0)
	case unix.SYS_MKDIRAT, unix.SYS_UNLINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT:
		return t.pathIn(0)
	}
	return ""
}
