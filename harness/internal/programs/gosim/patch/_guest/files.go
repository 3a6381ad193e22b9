//go:build faketime

// This file is added to package syscall in a program in virtual time. It takes the calls that
// would show the machine: paths in the peer's folder, dates of files, clocks and the pid.

package syscall

import (
	"runtime"
	"unsafe"
)

const (
	// simHome is the name that a program has for its folder, and simRealHome how Linux reaches that.
	simHome, simRealHome = "/treadlab", "/proc/self/fd/5/."

	simOnPath, simOnFD, simAnyway = 1 << 8, 1 << 9, 1 << 10

	// The table of package syscall lacks these.
	simRenameat2   = 276 + 40*simOnAMD64
	simStatx       = 291 + 41*simOnAMD64
	simCopyRange   = 285 + 41*simOnAMD64
	simFstatat     = 79 + 183*simOnAMD64
	simFaccessat2  = 439
	simFchmodat2   = 452
	simCurrentDir  = ^uintptr(99)
	simPathOnly    = 0x200000
	simKeepTheDate = 1<<30 - 2
)

// simFileCalls has, by system call, when it is taken here, and which arguments are pointers. Bits 16 and up say which are paths.
var simFileCalls = [512]uint32{
	SYS_OPENAT: simPath1, SYS_MKDIRAT: simPath1, SYS_MKNODAT: simPath1, SYS_UNLINKAT: simPath1, SYS_FACCESSAT: simPath1, simFaccessat2: simPath1,
	SYS_FCHMODAT: simPath1, simFchmodat2: simPath1, SYS_FCHOWNAT: simPath1, SYS_INOTIFY_ADD_WATCH: simPath1,
	SYS_READLINKAT: simPath1 | 1<<2, SYS_UTIMENSAT: simPath1 | 1<<2, simFstatat: simPath1 | 1<<2, simStatx: simPath1 | 1<<4,
	SYS_RENAMEAT: simPath1 | simPath3, simRenameat2: simPath1 | simPath3, SYS_LINKAT: simPath1 | simPath3, SYS_SYMLINKAT: simPath0 | simPath2,
	SYS_CHDIR: simPath0, SYS_TRUNCATE: simPath0, SYS_STATFS: simPath0 | 1<<1,

	SYS_READ: simOnFD | 1<<1, SYS_WRITE: simOnFD | 1<<1, SYS_PWRITE64: simOnFD | 1<<1, SYS_WRITEV: simOnFD | 1<<1, SYS_PWRITEV: simOnFD | 1<<1,
	SYS_FTRUNCATE: simOnFD, SYS_FALLOCATE: simOnFD, SYS_CLOSE: simOnFD,

	SYS_GETCWD: simAnyway | 1<<0, SYS_FSTAT: simAnyway | 1<<1, simCopyRange: simAnyway, SYS_DUP: simAnyway,
	SYS_GETPID: simAnyway, SYS_KILL: simAnyway, SYS_GETTIMEOFDAY: simAnyway | 1<<0, SYS_CLOCK_GETTIME: simAnyway | 1<<1, SYS_NANOSLEEP: simAnyway | 1<<0,
}

const simPath0, simPath1, simPath2, simPath3 = simOnPath | 0x10001<<0, simOnPath | 0x10001<<1, simOnPath | 0x10001<<2, simOnPath | 0x10001<<3

// A simFile says what a real descriptor stands for, if it is not just itself.
type simFile uint8

const (
	simDated simFile = 1 + iota // a file in the peer's folder, open for writing
	simOutput
	simInput
	simRandom
)

var (
	simFiles [1 << 16]simFile
	// These are no part of the heap, whose layout must not depend on the length of the folder's real name.
	simPaths             [2][4200]byte
	simName, simTrueHome [4096]byte
	simTrueHomeSize      int
)

func init() {
	Umask(0o022)
	simTrueHomeSize = len(simNameOf(5))
	simTrueHome = simName
}

//go:nosplit
func simOwnsFile(trap, fd uintptr) bool {
	switch when := simFileCalls[trap%512]; {
	case when&simOnFD != 0:
		return fd < uintptr(len(simFiles)) && simFiles[fd] != 0
	case trap == SYS_FSTAT || trap == SYS_DUP:
		return fd < uintptr(len(simFiles))
	default:
		return when != 0
	}
}

type simArguments struct {
	trap uintptr
	n    [6]uintptr
	p    [6]unsafe.Pointer
}

// simFileCall must type its pointers as such before the stack can move.
//
//go:nosplit
func simFileCall(trap, a1, a2, a3, a4, a5, a6 uintptr) (uintptr, uintptr, Errno) {
	a := simArguments{trap: trap, n: [6]uintptr{a1, a2, a3, a4, a5, a6}}
	for i := range a.n {
		if simFileCalls[trap%512]>>i&1 != 0 {
			a.p[i], a.n[i] = unsafe.Pointer(a.n[i]), 0
		}
	}
	result, errno := a.serve()
	if errno != 0 {
		result = ^uintptr(0)
	}
	return result, 0, errno
}

// pass makes the call after all.
func (a *simArguments) pass() (uintptr, Errno) {
	n, p := &a.n, &a.p
	result, _, errno := RawSyscall6(a.trap, n[0]|uintptr(p[0]), n[1]|uintptr(p[1]), n[2]|uintptr(p[2]), n[3]|uintptr(p[3]), n[4]|uintptr(p[4]), n[5])
	return result, errno
}

func (a *simArguments) serve() (uintptr, Errno) {
	switch fd := a.n[0]; {
	case simFileCalls[a.trap%512]&simOnPath != 0:
		return a.servePath()
	case a.trap == SYS_GETCWD:
		size, errno := a.pass()
		if errno == 0 {
			size = simShowHome(simBytes(a.p[0], a.n[1]), size)
		}
		return size, errno
	case a.trap == SYS_FSTAT:
		result, errno := a.pass()
		if simHideMachine((*Stat_t)(a.p[1])); simIsVirtual(fd) && simSocketAt(fd).kind != simEpoll {
			(*Stat_t)(a.p[1]).Mode = S_IFSOCK | 0o777
		}
		return result, errno
	case a.trap == SYS_DUP:
		copied, errno := a.pass()
		if errno == 0 && (fd == 1 || fd == 2) {
			simMark(copied, simOutput)
		} else if errno == 0 {
			simMark(copied, simFiles[fd])
		}
		return copied, errno
	case a.trap == simCopyRange:
		return 0, ENOSYS // so io.Copy reads and writes
	case simFileCalls[a.trap%512]&simOnFD == 0:
		return a.serveProcess()
	case a.trap == SYS_CLOSE:
		simFiles[fd] = 0
	case a.trap == SYS_WRITE && simFiles[fd] == simOutput:
		a.n[0] = 1
	case a.trap == SYS_READ && simFiles[fd] == simInput:
		a.n[0] = 0
	case a.trap == SYS_READ && simFiles[fd] == simRandom:
		*a = simArguments{simGetrandom, [6]uintptr{1: a.n[2]}, [6]unsafe.Pointer{a.p[1]}}
	case a.trap != SYS_READ && simFiles[fd] == simDated:
		if a.trap == SYS_FTRUNCATE || a.trap == SYS_FALLOCATE {
			simBefore(simReshape, fd)
		} else {
			simBefore(simWrite, fd)
		}
		result, errno := a.pass()
		if errno == 0 && (result > 0 || a.trap == SYS_FTRUNCATE || a.trap == SYS_FALLOCATE) {
			simDate(fd)
		}
		return result, errno
	}
	return a.pass()
}

func (a *simArguments) serveProcess() (uintptr, Errno) {
	switch pid := int32(a.n[0]); a.trap {
	case SYS_GETPID:
		return uintptr(runtime.SimPID()), 0
	case SYS_KILL:
		if real, _ := rawSyscallNoError(SYS_GETPID, 0, 0, 0); int(pid) != runtime.SimPID() && pid != int32(real) && pid != 0 {
			return 0, ESRCH
		} else if a.n[1] != 0 {
			simSignal(Signal(a.n[1]))
		}
	case SYS_GETTIMEOFDAY:
		simGettimeofday((*Timeval)(a.p[0]))
	case SYS_NANOSLEEP:
		runtime.SimSleep((*Timespec)(a.p[0]).Nano())
	case SYS_CLOCK_GETTIME:
		const realtime, coarse, atomic = 0, 5, 11
		wall, monotonic := runtime.SimClocks()
		if id := a.n[0]; id != realtime && id != coarse && id != atomic {
			wall = monotonic
		}
		*(*Timespec)(a.p[1]) = NsecToTimespec(wall)
	}
	return 0, 0
}

// simGettimeofday is called from assembly too.
func simGettimeofday(now *Timeval) Errno {
	if wall, _ := runtime.SimClocks(); now != nil {
		*now = NsecToTimeval(wall)
	}
	return 0
}

func simText(p unsafe.Pointer) (text string) {
	for p != nil && *(*byte)(unsafe.Add(p, len(text))) != 0 {
		text = unsafe.String((*byte)(p), len(text)+1)
	}
	return text
}

// simWithin gives what follows a folder's name in a path, if the path is in it.
func simWithin(path, folder string) (rest string, is bool) {
	if len(path) < len(folder) || path[:len(folder)] != folder {
		return "", false
	}
	rest = path[len(folder):]
	return rest, rest == "" || rest[0] == '/' || rest[0] == 0
}

func (a *simArguments) servePath() (uintptr, Errno) {
	var paths []int
	var room [2]int
	paths = room[:0]
	kind := simDevice(simText(a.p[1]))
	for i := range a.p {
		if simFileCalls[a.trap%512]>>(16+i)&1 == 0 {
			continue
		}
		if rest, is := simWithin(simText(a.p[i]), simHome); is && len(rest) < len(simName) {
			real := &simPaths[len(paths)]
			real[copy(real[:], simRealHome)+copy(real[len(simRealHome):], rest)] = 0
			a.p[i] = unsafe.Pointer(real)
		}
		paths = append(paths, i)
	}
	isNew := a.trap == SYS_OPENAT && a.n[2]&O_CREAT != 0 && !simExists(a.n[0], a.p[1])
	a.beforePath(simText(a.p[paths[len(paths)-1]]), isNew)
	result, errno := a.pass()
	switch last := paths[len(paths)-1]; {
	case errno != 0:
	case a.trap == SYS_OPENAT:
		if kind == 0 && a.n[2]&(O_WRONLY|O_RDWR|O_CREAT) != 0 && simIsAtHome(result) {
			kind = simDated
		}
		if simMark(result, kind); kind == simDated && (isNew || a.n[2]&O_TRUNC != 0) {
			simDate(result)
		}
		if isNew {
			simDatePath(a.n[0], a.p[1], true)
		}
	case a.trap == SYS_READLINKAT && simText(a.p[1]) == "/proc/self/exe":
		result = uintptr(copy(simBytes(a.p[2], a.n[3]), runtime.SimExecutable()))
	case a.trap == SYS_READLINKAT:
		result = simShowHome(simBytes(a.p[2], a.n[3]), result)
	case a.trap == simFstatat:
		simHideMachine((*Stat_t)(a.p[2]))
	case a.trap == SYS_TRUNCATE:
		simDatePath(simCurrentDir, a.p[0], false)
	case a.trap == SYS_MKDIRAT, a.trap == SYS_MKNODAT, a.trap == SYS_SYMLINKAT:
		simDatePath(a.n[last-1], a.p[last], false)
		simDatePath(a.n[last-1], a.p[last], true)
	case a.trap == SYS_LINKAT:
		simDatePath(a.n[last-1], a.p[last], true)
	case (a.trap == SYS_RENAMEAT || a.trap == simRenameat2 && a.n[4] == 0) && simExists(a.n[0], a.p[1]): // the two names are one file's, so nothing has changed
	case a.trap == SYS_UNLINKAT, a.trap == SYS_RENAMEAT, a.trap == simRenameat2:
		for _, i := range paths {
			simDatePath(a.n[i-1], a.p[i], true)
		}
	}
	return result, errno
}

func simDevice(path string) simFile {
	switch path {
	case "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/proc/self/fd/1", "/proc/self/fd/2":
		return simOutput
	case "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0":
		return simInput
	case "/dev/urandom", "/dev/random":
		return simRandom
	}
	return 0
}

func simMark(fd uintptr, kind simFile) {
	if fd < uintptr(len(simFiles)) {
		simFiles[fd] = kind
	}
}

func simExists(dir uintptr, path unsafe.Pointer) bool {
	_, _, errno := RawSyscall6(SYS_FACCESSAT, dir, uintptr(path), 0, 0, 0, 0)
	return errno == 0
}

// simLinkTo gives the name that Linux has for a descriptor.
func simLinkTo(fd uintptr) (link [24]byte) {
	end := copy(link[:], "/proc/self/fd/")
	for scale := uintptr(1_000_000); scale > 0; scale /= 10 {
		if fd >= scale || scale == 1 {
			link[end], end = '0'+byte(fd/scale%10), end+1
		}
	}
	return link
}

// simNameOf gives the real path of an open file, until the next call.
func simNameOf(fd uintptr) string {
	link := simLinkTo(fd)
	size, _, errno := RawSyscall6(SYS_READLINKAT, simCurrentDir, uintptr(unsafe.Pointer(&link)), uintptr(unsafe.Pointer(&simName)), uintptr(len(simName)), 0, 0)
	if errno != 0 {
		return ""
	}
	return unsafe.String(&simName[0], size)
}

func simIsAtHome(fd uintptr) bool {
	_, is := simWithin(simNameOf(fd), unsafe.String(&simTrueHome[0], simTrueHomeSize))
	return is
}

// simShowHome rewrites a real path at the start of a buffer as the program knows it.
func simShowHome(buffer []byte, size uintptr) uintptr {
	for _, home := range [...]string{simRealHome, unsafe.String(&simTrueHome[0], simTrueHomeSize)} {
		if rest, is := simWithin(unsafe.String(&buffer[0], size), home); is {
			return uintptr(copy(buffer, simHome) + copy(buffer[len(simHome):], rest))
		}
	}
	return size
}

func simNow() [2]Timespec {
	wall, _ := runtime.SimClocks()
	return [2]Timespec{{Nsec: simKeepTheDate}, NsecToTimespec(wall)}
}

// simDate gives an open file the date of the peer's clock.
func simDate(fd uintptr) {
	now := simNow()
	RawSyscall6(SYS_UTIMENSAT, fd, 0, uintptr(unsafe.Pointer(&now)), 0, 0, 0)
}

// simDatePath dates a path or its folder, if that is in the peer's own.
func simDatePath(dir uintptr, path unsafe.Pointer, folder bool) {
	name, follow := simText(path), uintptr(O_NOFOLLOW)
	for folder && len(name) > 1 && name[len(name)-1] == '/' {
		name = name[:len(name)-1]
	}
	for folder && name != "" && name[len(name)-1] != '/' {
		name = name[:len(name)-1]
	}
	end := copy(simName[:len(simName)-2], name)
	if folder {
		simName[end], end = '.', end+1
	}
	simName[end] = 0
	fd, _, errno := RawSyscall6(SYS_OPENAT, dir, uintptr(unsafe.Pointer(&simName)), simPathOnly|follow, 0, 0, 0)
	if errno != 0 {
		return
	}
	if simIsAtHome(fd) {
		link, now := simLinkTo(fd), simNow()
		RawSyscall6(SYS_UTIMENSAT, simCurrentDir, uintptr(unsafe.Pointer(&link)), uintptr(unsafe.Pointer(&now)), 0, 0, 0)
	}
	RawSyscall6(SYS_CLOSE, fd, 0, 0, 0, 0, 0)
}

// simHideMachine takes out what Linux has dated by its own clock, and what depends on the kind of disk.
func simHideMachine(s *Stat_t) {
	if s.Atim, s.Ctim = s.Mtim, s.Mtim; s.Mode&S_IFMT == S_IFDIR {
		s.Size = 4096
	}
}
