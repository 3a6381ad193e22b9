//go:build linux

package virtual

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
)

// pagesOf gives the figures of /proc/PID/statm that matter, in bytes. They are 0 if the process has ended.
func pagesOf(pid int) (resident, allocated int64) {
	var text [128]byte
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/statm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, 0
	}
	size, _ := unix.Read(fd, text[:])
	_ = unix.Close(fd)
	var bytes [6]int64
	for i, field := range strings.SplitN(string(text[:max(size, 0)]), " ", len(bytes)+1) {
		if pages, err := strconv.ParseInt(field, 10, 64); err == nil && i < len(bytes) {
			bytes[i] = pages * int64(os.Getpagesize())
		}
	}
	const all, ofFiles, data = 1, 2, 5
	return bytes[all] - bytes[ofFiles], bytes[data]
}

// Allocated is the bytes of private memory that a process may write to, used or not.
// Unlike what it has resident, that does not depend on what else the machine is doing.
func Allocated(pid int) int64 {
	_, allocated := pagesOf(pid)
	return allocated
}

// AddUsage adds a process's CPU time and memory.
func AddUsage(u *driver.Usage, pid int) {
	resident, _ := pagesOf(pid)
	u.CPU, u.Memory = u.CPU+cpuTime(pid), u.Memory+resident
}

// OpenFiles gives what each descriptor of a process leads to, by its path in /proc.
func OpenFiles(pid int) map[string]string {
	folder, files := fmt.Sprint("/proc/", pid, "/fd/"), map[string]string{}
	entries, _ := os.ReadDir(folder) // it fails if the process has ended
	for _, entry := range entries {
		files[folder+entry.Name()], _ = os.Readlink(folder + entry.Name())
	}
	return files
}

var (
	unnamedFile = regexp.MustCompile(`^(?:anon_inode:\[?(\w+)|(\w+):\[)`)
	numbered    = regexp.MustCompile(`\w*\d\w*`)
)

// Unnumbered takes out of a name what tells it from others of its sort.
func Unnumbered(name string) string { return numbered.ReplaceAllString(name, "*") }

// OriginOfFile describes one of OpenFiles.
func OriginOfFile(target string) string {
	if m := unnamedFile.FindStringSubmatch(target); m != nil {
		return "of the kind " + m[1] + m[2]
	}
	// A file that is named after its player, or at random, is of one sort with its neighbours.
	folder, name := path.Split(strings.TrimSuffix(target, " (deleted)"))
	return "for files " + Unnumbered(strings.TrimPrefix(folder, Home+"/")) + "*" + Unnumbered(path.Ext(name))
}

// OriginOfSocket describes a file of the kernel's.
func OriginOfSocket(file kernel.File) string {
	socket, is := file.(kernel.Socket)
	if !is {
		return "of the kind epoll or timerfd"
	}
	protocol := "UDP"
	if kind, _ := socket.Option(kernel.Option{Level: unix.SOL_SOCKET, Name: unix.SO_TYPE}); len(kind) > 0 && kind[0] == unix.SOCK_STREAM {
		protocol = "TCP"
	}
	const firstEphemeral = 32768
	if name := socket.Name(); len(name) >= 4 {
		if port := int(name[2])<<8 | int(name[3]); port > 0 && port < firstEphemeral {
			return fmt.Sprintf("for %s sockets on port %d", protocol, port)
		}
	}
	return "for " + protocol + " sockets on ports that Linux has picked"
}
