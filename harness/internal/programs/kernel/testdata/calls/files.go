package main

import (
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

var paths = []string{"a", "b", "d", "d/a", "d/e"}

// files keeps to modes that let the owner do anything, since only one side runs as root.
func (m *maker) files() {
	add := func(name string, do func(h *host, in func(string) string) any) {
		m.steps = append(m.steps, step{0, name, func(h *host) string {
			in := func(path string) string { return h.folder + "/files/" + path }
			return fmt.Sprint(do(h, in), survey(in))
		}})
	}
	add("begin", func(_ *host, in func(string) string) any { return []any{os.RemoveAll(in("")), os.Mkdir(in(""), 0o777)} })
	for range 5 + m.IntN(15) {
		path, other, index, size := pick(m, paths...), pick(m, paths...), m.IntN(2), pick(m, 0, 1, 9, 5000)
		mode := pick[uint32](m, 0o777, 0o777, 0o700, 0o751)
		flags := pick(m, unix.O_RDONLY, unix.O_WRONLY, unix.O_RDWR, unix.O_RDWR) | pick(m, 0, unix.O_CREAT, unix.O_CREAT, unix.O_CREAT|unix.O_EXCL) | pick(m, 0, 0, unix.O_APPEND)
		if flags&unix.O_ACCMODE != unix.O_RDONLY && m.oneIn(3) {
			flags |= unix.O_TRUNC
		}
		onPath := func(weight int, name string, do func(path, other string) error) choice {
			return choice{weight, func() {
				add(fmt.Sprint(name, " ", path, " ", other), func(_ *host, in func(string) string) any { return do(in(path), in(other)) })
			}}
		}
		onFile := func(weight int, name string, do func(fd int) any) choice {
			return choice{weight, func() {
				add(fmt.Sprintf("#%d %s %d", index, name, size), func(h *host, _ func(string) string) any {
					if h.fds[index] == 0 {
						return "closed"
					}
					return do(h.fds[index])
				})
			}}
		}
		m.weighted(
			choice{10, func() {
				add(fmt.Sprintf("#%d open %s %#x %o", index, path, flags, mode), func(h *host, in func(string) string) any {
					fd, err := unix.Open(in(path), flags, mode)
					if err == nil {
						h.put(index, fd)
					}
					return err
				})
			}},
			onFile(8, "write", func(fd int) any { return outcome(unix.Write(fd, noise[:size])) }),
			onFile(2, "pread", func(fd int) any { return outcome(unix.Pread(fd, buffer[:size], 0)) }),
			onFile(2, "ftruncate", func(fd int) any { return unix.Ftruncate(fd, int64(size)+7) }),
			onPath(4, "mkdir", func(path, _ string) error { return unix.Mkdir(path, mode) }),
			onPath(4, "rename", unix.Rename),
			onPath(1, "link", unix.Link),
			onPath(2, "unlink", func(path, _ string) error { return unix.Unlink(path) }),
			onPath(1, "rmdir", func(path, _ string) error { return unix.Rmdir(path) }),
			onPath(1, "chmod", func(path, _ string) error { return unix.Chmod(path, mode) }),
		)
	}
}

// survey tells what each path is, and whether its date has moved to now. It then sets the dates far back, since Linux's are too coarse to order.
func survey(in func(string) string) (text string) {
	long := []unix.Timespec{{Sec: 1e9}, {Sec: 1e9}}
	all := append([]string{"."}, paths...)
	for _, path := range all {
		if info, err := os.Stat(in(path)); err == nil {
			text += fmt.Sprintf("; %s %v", path, info.Mode())
			if !info.IsDir() {
				text += fmt.Sprint(" ", info.Size())
			}
			if date := info.ModTime(); time.Since(date).Abs() < time.Minute {
				text += " new"
			} else if date.Unix() != long[1].Sec {
				text += " dated by another clock"
			}
		}
	}
	for _, path := range all {
		_ = unix.UtimesNano(in(path), long) // it may not exist
	}
	return text
}
