//go:build linux && amd64

package traced

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Files are real. The lab changes what a program is told of them: their dates, their numbers, and their order in a folder.

type inode struct{ device, number uint64 }

func inodeOf(info *unix.Stat_t) inode { return inode{info.Dev, info.Ino} }

// A disk has the dates and numbers that a machine's programs know its files by.
type disk struct {
	// since is when, by the real clock, the machine was made. A real date after that is not for a program to see.
	since      int64
	dates      map[inode]instant
	numbers    map[inode]uint64
	lastNumber uint64
	hasFIFOs   bool
}

// coarseness is how far a file's real date may lag behind the clock.
const coarseness = 20 * time.Millisecond

// realNow needs no counter, as time.Now would.
func realNow() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME, &now) // Linux has that clock
	return now.Nano()
}

func newDisk() disk {
	return disk{since: realNow() - int64(coarseness), dates: map[inode]instant{}, numbers: map[inode]uint64{}}
}

func (m *machine) date(i inode) { m.dates[i] = m.wall() }

// numberOf counts files in the order in which programs meet them.
func (d *disk) numberOf(i inode) uint64 {
	if d.numbers[i] == 0 {
		d.lastNumber++
		d.numbers[i] = d.lastNumber
	}
	return d.numbers[i]
}

func (m *machine) dateOf(i inode, seconds, nanoseconds int64) unix.Timespec {
	// A file that nobody has changed may have been given a whole second, which on one day is also the real date.
	if real := seconds*1e9 + nanoseconds; real < m.since || real > realNow() || nanoseconds == 0 {
		return unix.Timespec{Sec: seconds, Nsec: nanoseconds}
	}
	if m.dates[i] == 0 {
		m.date(i)
	}
	return unix.NsecToTimespec(int64(m.dates[i]))
}

// locate gives the lab's name for a path of the thread's.
func (t *thread) locate(folder int, path string) string {
	switch {
	case filepath.IsAbs(path):
		return fmt.Sprint("/proc/", t.tid, "/root", path)
	case folder == unix.AT_FDCWD:
		return fmt.Sprint("/proc/", t.tid, "/cwd/", path)
	}
	return strings.TrimSuffix(fmt.Sprint("/proc/", t.tid, "/fd/", folder, "/", path), "/")
}

// pathAt is locate for an argument, and pathIn for a folder and the argument after it.
func (t *thread) pathAt(i int) string { return t.locate(unix.AT_FDCWD, t.text(t.args[i])) }
func (t *thread) pathIn(i int) string { return t.locate(t.arg(i), t.text(t.args[i+1])) }

// useFiles is not ok for a call that is about something else.
func (t *thread) useFiles() (r result, ok bool) {
	switch a := &t.args; t.number {
	case unix.SYS_STAT, unix.SYS_LSTAT, unix.SYS_FSTAT:
		r = t.stat(a[1])
	case unix.SYS_NEWFSTATAT:
		r = t.stat(a[2])
	case unix.SYS_STATX:
		r = t.statx(a[4])
	case unix.SYS_STATFS, unix.SYS_FSTATFS:
		r = t.statfs(a[1])
	case unix.SYS_GETDENTS, unix.SYS_GETDENTS64:
		r = t.on(t.list)
	case unix.SYS_OPEN:
		r = t.open(unix.AT_FDCWD, a[0], t.arg(1))
	case unix.SYS_OPENAT:
		r = t.open(t.arg(0), a[1], t.arg(2))
	case unix.SYS_CREAT:
		r = t.open(unix.AT_FDCWD, a[0], unix.O_CREAT|unix.O_TRUNC)
	case unix.SYS_MKDIR, unix.SYS_MKNOD:
		r = t.change(t.pathAt(0))
	case unix.SYS_MKDIRAT, unix.SYS_MKNODAT:
		r = t.change(t.pathIn(0))
	case unix.SYS_SYMLINK:
		r = t.change(t.pathAt(1))
	case unix.SYS_SYMLINKAT:
		r = t.change(t.pathIn(1))
	case unix.SYS_UNLINK, unix.SYS_RMDIR:
		r = t.relist(t.pathAt(0))
	case unix.SYS_UNLINKAT:
		r = t.relist(t.pathIn(0))
	case unix.SYS_LINK:
		r = t.relist(t.pathAt(1))
	case unix.SYS_LINKAT:
		r = t.relist(t.pathIn(2))
	case unix.SYS_RENAME:
		r = t.relist(t.pathAt(0), t.pathAt(1))
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2:
		r = t.relist(t.pathIn(0), t.pathIn(2))
	case unix.SYS_TRUNCATE, unix.SYS_UTIME, unix.SYS_UTIMES:
		r = t.touch(t.pathAt(0))
	case unix.SYS_UTIMENSAT, unix.SYS_FUTIMESAT:
		r = t.touch(t.pathIn(0))
	case unix.SYS_MSYNC:
		r = pass
	case unix.SYS_FTRUNCATE, unix.SYS_FALLOCATE:
		r = t.touch(t.locate(t.arg(0), ""))
	default:
		return 0, false
	}
	return r, true
}

func (t *thread) touch(path string) result {
	t.datePath(path)
	t.stirred = true // as inotify may tell
	return pass
}

func (t *thread) datePath(path string) {
	var info unix.Stat_t
	if unix.Stat(path, &info) == nil {
		t.date(inodeOf(&info))
	}
}

// relist is for a call that adds or removes some names.
func (t *thread) relist(paths ...string) result {
	r := t.finish()
	for _, path := range paths {
		if !r.failed() {
			t.touch(path[:strings.LastIndex(strings.TrimRight(path, "/"), "/")])
		}
	}
	return r
}

// change is for a call that makes a file. Linux may give it the number of one that has gone.
func (t *thread) change(path string) result {
	var info unix.Stat_t
	r := t.relist(path)
	if !r.failed() && unix.Lstat(path, &info) == nil {
		t.date(inodeOf(&info))
		delete(t.numbers, inodeOf(&info))
		t.hasFIFOs = t.hasFIFOs || info.Mode&unix.S_IFMT == unix.S_IFIFO
	}
	return r
}

func (t *thread) open(folder int, at address, flags int) result {
	if flags&(unix.O_CREAT|unix.O_TRUNC) == 0 && !t.hasFIFOs {
		return pass
	}
	var info unix.Stat_t
	switch path := t.locate(folder, t.text(at)); {
	case unix.Stat(path, &info) != nil && flags&unix.O_CREAT != 0:
		return t.change(path)
	case info.Mode&unix.S_IFMT == unix.S_IFIFO:
		return t.openFIFO(inodeOf(&info), flags&unix.O_ACCMODE)
	case flags&unix.O_TRUNC != 0:
		return t.touch(path)
	}
	return pass
}

// openFIFO lets both ends in together, since each waits for the other.
func (t *thread) openFIFO(fifo inode, mode int) result {
	t.fifo, t.fifoMode = fifo, mode
	i := slices.IndexFunc(t.threads, func(other *thread) bool { return other.isAtCall && other.fifo == fifo && other.fifoMode != mode })
	if i < 0 {
		return t.retry(0, restartable)
	}
	other := t.threads[i]
	other.ptrace(unix.PTRACE_SYSCALL, 0)
	for state := ""; !strings.ContainsAny(state, "St") && !other.isDead; runtime.Gosched() { // until it waits in Linux, or has its end open
		state = cmp.Or(other.status().field("State"), "t")[:1]
	}
	r := t.finish()
	other.await()
	other.isAtCall, t.stirred = false, true
	other.wake()
	return r
}

// theDevice is what every file is on.
const theDevice = 1

func (t *thread) stat(at address) result {
	r := t.finish()
	if r == 0 {
		info := load[unix.Stat_t](t, at)
		date := t.dateOf(inodeOf(&info), info.Mtim.Sec, info.Mtim.Nsec)
		info.Dev, info.Ino, info.Atim, info.Mtim, info.Ctim = theDevice, t.numberOf(inodeOf(&info)), date, date, date
		info.Size, info.Blocks = sizeOf(info.Mode, info.Size)
		store(t, at, info)
	}
	return r
}

// sizeOf hides how a file system keeps folders, and when it finds room for data.
func sizeOf(mode uint32, real int64) (size, blocks int64) {
	if size = real; mode&unix.S_IFMT == unix.S_IFDIR {
		size = pageSize
	}
	return size, (size + pageSize - 1) / pageSize * (pageSize / 512)
}

func (t *thread) statx(at address) result {
	r := t.finish()
	if r == 0 {
		info := load[unix.Statx_t](t, at)
		i := inode{unix.Mkdev(info.Dev_major, info.Dev_minor), info.Ino}
		date := t.dateOf(i, info.Mtime.Sec, int64(info.Mtime.Nsec))
		stamp := unix.StatxTimestamp{Sec: date.Sec, Nsec: uint32(date.Nsec)}
		size, blocks := sizeOf(uint32(info.Mode), int64(info.Size))
		store(t, at, unix.Statx_t{
			Mask: unix.STATX_BASIC_STATS, Blksize: info.Blksize, Nlink: info.Nlink, Uid: info.Uid, Gid: info.Gid, Mode: info.Mode, Ino: t.numberOf(i), Size: uint64(size), Blocks: uint64(blocks),
			Atime: stamp, Btime: stamp, Ctime: stamp, Mtime: stamp, Rdev_major: info.Rdev_major, Rdev_minor: info.Rdev_minor, Dev_minor: theDevice,
		})
	}
	return r
}

func (t *thread) statfs(at address) result {
	const blocks = 64 << 30 / pageSize
	r := t.finish()
	if r == 0 {
		info := load[unix.Statfs_t](t, at)
		info.Blocks, info.Bfree, info.Bavail, info.Files, info.Ffree, info.Fsid = blocks, blocks/2, blocks/2, blocks, blocks/2, unix.Fsid{}
		store(t, at, info)
	}
	return r
}

// An entry is a name in a folder.
type entry struct {
	name   string
	number uint64
	format byte
}

// list gives a folder's names in order. Its position, which Linux keeps, is the number of those that it has given.
func (t *thread) list(d *descriptor) result {
	const nameAt = 19
	position, _ := unix.Seek(d.fd, 0, io.SeekCurrent) // the read tells of an error
	if position == 0 || d.entries == nil {
		_, _ = unix.Seek(d.fd, 0, io.SeekStart)
		d.entries = nil
		for buffer := make([]byte, 32<<10); ; {
			size, err := unix.Getdents(d.fd, buffer)
			if errno, _ := errors.AsType[unix.Errno](err); errno != 0 {
				return fail(errno)
			} else if size == 0 {
				break
			}
			for b := buffer[:size]; len(b) > 0; b = b[le.Uint16(b[16:]):] {
				d.entries = append(d.entries, entry{unix.ByteSliceToString(b[nameAt:]), le.Uint64(b), b[18]})
			}
		}
		slices.SortFunc(d.entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })
	}
	var packed []byte
	for ; position < int64(len(d.entries)); position++ {
		e := d.entries[position]
		record := make([]byte, (nameAt+len(e.name)+8)&^7)
		if len(packed)+len(record) > t.arg(2) {
			break
		}
		le.AppendUint16(le.AppendUint64(le.AppendUint64(record[:0], t.numberOf(inode{d.inode.device, e.number})), uint64(position+1)), uint16(len(record)))
		if t.number == unix.SYS_GETDENTS64 {
			copy(record[nameAt-1:], string(e.format)+e.name)
		} else {
			copy(record[nameAt-1:], e.name)
			record[len(record)-1] = e.format
		}
		packed = append(packed, record...)
	}
	_, _ = unix.Seek(d.fd, position, io.SeekStart)
	t.poke(t.args[1], packed)
	return result(len(packed))
}
