//go:build linux && amd64

package traced

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
)

// Every machine has the same hardware, and is always idle. Only the kind of CPU shows through.
const (
	cpus       = 2
	memoryKB   = 8 << 20
	residentKB = 64 << 10
)

// hardwareFiles are all that /sys has.
func hardwareFiles() map[string]string {
	const top = "/sys/devices/system/cpu/"
	all := fmt.Sprintf("0-%d\n", cpus-1)
	files := map[string]string{top + "online": all, top + "possible": all, top + "present": all}
	for cpu := range cpus {
		files[fmt.Sprint(top, "cpu", cpu, "/online")] = "1\n"
	}
	return files
}

// describeMachine has the calls that are left.
func (t *thread) describeMachine() result {
	switch a := &t.args; t.number {
	case unix.SYS_SYSINFO:
		store(t, a[0], unix.Sysinfo_t{Uptime: int64(t.now() / second), Totalram: memoryKB, Freeram: memoryKB / 2, Unit: 1 << 10, Procs: uint16(len(t.threads))})
	case unix.SYS_SCHED_GETAFFINITY:
		store[uint64](t, a[2], 1<<cpus-1)
		return 8
	case unix.SYS_GETCPU:
		store[uint32](t, a[0], 0)
		store[uint32](t, a[1], 0)
	case unix.SYS_GETPRIORITY:
		return 20
	case unix.SYS_GETGROUPS:
	case unix.SYS_MINCORE:
		r := t.finish()
		if r == 0 {
			t.poke(a[2], bytes.Repeat([]byte{1}, int((a[1]+pageSize-1)/pageSize)))
		}
		return r
	case unix.SYS_PRCTL:
		if a[0] == unix.PR_SET_SECCOMP || a[0] == unix.PR_SET_TSC || a[0] == unix.PR_SET_SYSCALL_USER_DISPATCH { // these would undo the lab's own
			return fail(unix.EINVAL)
		}
		return pass
	default:
		return t.refuse(cmp.Or(refusedNames[t.number], fmt.Sprint("system call ", t.number)))
	}
	return 0
}

var refusedNames = map[uint64]string{
	unix.SYS_IO_URING_SETUP: "io_uring", unix.SYS_IO_SETUP: "Linux's asynchronous I/O", unix.SYS_PTRACE: "ptrace", unix.SYS_PERF_EVENT_OPEN: "perf_event_open",
	unix.SYS_USERFAULTFD: "userfaultfd", unix.SYS_MQ_OPEN: "a POSIX message queue", unix.SYS_ADJTIMEX: "adjtimex", unix.SYS_CLOCK_ADJTIME: "adjtimex", unix.SYS_BPF: "bpf",
}

// refuse answers as a Linux that lacks something would, so that the program can do without.
func (t *thread) refuse(what string) result {
	t.owner.Warn(fmt.Sprintf("it tried to use %s, which cannot repeat, so it was told that Linux has none. If it needs that, call lab:real_time() before the first peer", what))
	return fail(unix.ENOSYS)
}

func (t *thread) readProcFile(d *descriptor) result {
	if steadyFiles.MatchString(d.path) {
		return pass
	}
	offset, isPositioned := int64(t.args[3]), t.number != unix.SYS_READ && t.number != unix.SYS_READV
	if !isPositioned {
		offset, _ = unix.Seek(d.fd, 0, io.SeekCurrent) // every such file has a position
	}
	if offset == 0 || d.text == nil {
		d.text = []byte(t.procText(d))
	}
	into, text := t.transfer().data, d.text[min(max(offset, 0), int64(len(d.text))):]
	text = text[:min(len(text), into.size())]
	if t.scatter(into, text); !isPositioned {
		_, _ = unix.Seek(d.fd, offset+int64(len(text)), io.SeekStart)
	}
	return result(len(text))
}

var (
	ofProcess = regexp.MustCompile(`^/proc/\d+(/task/\d+)?/`)
	// steadyFiles are the same in every run.
	steadyFiles = regexp.MustCompile(`^/proc/(\d+(/task/\d+)?/(cmdline|environ|auxv|comm|maps|mem|limits|children|coredump_filter|oom_\w*adj|setgroups|net/.*|attr/.*)|` +
		`filesystems|version|sys/(vm|net|user|crypto|fs/(inotify|pipe|file-max|nr_open))\b.*|sys/kernel/([^r].*|random[^/]*))$`)
	busyLines = regexp.MustCompile(`(?m)^(Vm\w+|Rss\w+|\w+_switches|SigQ|Groups|[CM]\w+_allowed\w*|FDSize|Ngid|[UG]id|State|THP_enabled|Specul\w+):.*\n`)
	fdLines   = regexp.MustCompile(`(?m)^(pos|flags|Pid|NSpid|eventfd-count):.*\n`)
	cpuLines  = regexp.MustCompile(`(?m)^(vendor_id|cpu family|model|model name|stepping|flags)\s*:.*\n`)
)

func (t *thread) procText(d *descriptor) string {
	real := func() string {
		text := make([]byte, 8<<10)
		size, _ := unix.Pread(d.fd, text, 0) // it fails if its process has gone
		return string(text[:max(size, 0)])
	}
	switch name := strings.TrimPrefix(ofProcess.ReplaceAllString(d.path, "PID/"), "/proc/"); name {
	case "uptime":
		return fmt.Sprintf("%d.%02d %[1]d.%02[2]d\n", t.now()/second, t.now()%second/tick)
	case "loadavg":
		return fmt.Sprintf("0.00 0.00 0.00 1/%d 1\n", len(t.threads))
	case "meminfo":
		return fmt.Sprintf("MemTotal: %d kB\nMemFree: %d kB\nMemAvailable: %[2]d kB\nBuffers: 0 kB\nCached: 0 kB\nSwapTotal: 0 kB\nSwapFree: 0 kB\nHugepagesize: 2048 kB\n", memoryKB, memoryKB/2)
	case "stat":
		text := fmt.Sprintf("cpu  0 0 0 %d 0 0 0 0 0 0\n", cpus*t.now()/tick)
		for cpu := range cpus {
			text += fmt.Sprintf("cpu%d 0 0 0 %d 0 0 0 0 0 0\n", cpu, t.now()/tick)
		}
		return text + fmt.Sprintf("ctxt 0\nbtime %d\nprocesses 0\nprocs_running 1\nprocs_blocked 0\n", t.page.toWall/second)
	case "cpuinfo":
		first, _, _ := strings.Cut(real(), "\n\n")
		var text string
		for cpu := range cpus {
			text += fmt.Sprintf("processor\t: %d\n%scpu MHz\t\t: 1000.000\nphysical id\t: 0\ncore id\t\t: %[1]d\ncpu cores\t: %[3]d\n\n", cpu, strings.Join(cpuLines.FindAllString(first, -1), ""), cpus)
		}
		return text
	case "sys/kernel/random/uuid", "sys/kernel/random/boot_id":
		a, b := t.dice.Uint64(), t.dice.Uint64()
		if strings.HasSuffix(name, "boot_id") {
			a, b = xxhash.Sum64String(t.peer.Name), t.peer.Lab.Seed
		}
		return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x\n", a>>32, a>>16&0xffff, a&0xfff, b>>52, b&(1<<48-1))
	case "PID/status":
		return busyLines.ReplaceAllString(real(), "") + fmt.Sprintf("State:\tS (sleeping)\nUid:%[1]s\nGid:%[1]s\nVmSize:\t%[2]d kB\nVmHWM:\t%[2]d kB\nVmRSS:\t%[2]d kB\nVmSwap:\t0 kB\n",
			strings.Repeat(fmt.Sprint("\t", namespaces.User), 4), residentKB)
	case "PID/stat":
		return steadyStat(real())
	case "PID/statm":
		return fmt.Sprintf("%d %[1]d 0 1 0 %[1]d 0\n", residentKB<<10/pageSize)
	case "PID/mounts":
		return "/dev/root / ext4 rw 0 0\nproc /proc proc rw 0 0\ntmpfs /dev/shm tmpfs rw 0 0\n"
	case "PID/mountinfo":
		return "1 1 0:1 / / rw - ext4 /dev/root rw\n2 1 0:1 / /proc rw - proc proc rw\n3 1 0:1 / /dev/shm rw - tmpfs tmpfs rw\n"
	case "PID/uid_map", "PID/gid_map":
		return fmt.Sprintf("%10d %10[1]d %10d\n", namespaces.User, 1)
	case "PID/cgroup", "cgroups", "cmdline":
	default:
		if strings.HasPrefix(name, "PID/fdinfo/") {
			return strings.Join(fdLines.FindAllString(real(), -1), "")
		}
		t.owner.Warn(fmt.Sprintf("it read /proc/%s, which is empty in virtual time", name))
	}
	return ""
}

// steadyStat keeps the fields of /proc/PID/stat that repeat. They are numbered as in proc(5).
func steadyStat(real string) string {
	at := strings.LastIndex(real, ")") + 1
	fields := strings.Fields(real[at:])
	for i := range fields {
		switch n := i + 3; {
		case n == 3 && fields[i] != "Z":
			fields[i] = "S"
		case n == 23:
			fields[i] = strconv.Itoa(residentKB << 10)
		case n == 24:
			fields[i] = strconv.Itoa(residentKB << 10 / pageSize)
		case n >= 9 && n <= 19, n == 22, n >= 35 && n <= 44:
			fields[i] = "0"
		}
	}
	return real[:at] + " " + strings.Join(fields, " ") + "\n"
}
