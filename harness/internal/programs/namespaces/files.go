//go:build linux

package namespaces

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Layout says how a machine differs from the lab's own.
type Layout struct {
	// Name is that of the host and of its user, whose folder is Home.
	Name, Home string
	// Binds has folders of the lab's, by the paths that the machine has for them.
	Binds map[string]string
	// Shown has files and folders that keep their paths, even within a folder that the machine has for itself, such as /tmp.
	// One named bin brings the folder above it, where its programs look for their libraries.
	Shown []string
	// Writable is as Shown, for folders that must take writes even within the system's, such as /var/lib/ci.
	Writable []string
	// Hidden has more folders at the top that start empty, and Files has files to add or replace.
	Hidden []string
	Files  map[string]string
}

var (
	// private are the folders that each machine has for itself.
	private = []string{"/dev", "/proc", "/run", "/tmp", "/var/tmp"}
	// An ordinary user cannot write to these, even if the lab's can.
	system = regexp.MustCompile(`^(usr|etc|var|opt|boot|sys|s?bin|lib.*)$`)
)

// old is where the lab's own files are while the machine's are made.
const old = "/.old"

// Enter sets up the files and the host name. It is for a process that was started with [Attr].
func Enter(l Layout) error {
	syscall.Umask(0o022) // whatever the lab's own is
	files := l.files()
	binds, links := l.binds()
	top, err := os.ReadDir("/")
	steps := steps{err}
	steps.mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "")
	steps.mount("tmpfs", "/tmp", "tmpfs", 0, "mode=755")
	steps.do(func() error { return os.Mkdir("/tmp"+old, 0o755) })
	steps.do(func() error { return os.NewSyscallError("pivot_root", unix.PivotRoot("/tmp", "/tmp"+old)) })
	for _, entry := range top {
		switch path := "/" + entry.Name(); {
		case slices.Contains(private, path) || slices.Contains(l.Hidden, path) || binds[path] != "":
		case entry.Type().IsRegular(): // as a container's program often is
			steps.bind(old+path, path)
		case entry.Type() == fs.ModeSymlink:
			target, _ := os.Readlink(old + path) // Symlink fails without it
			steps.do(func() error { return os.Symlink(target, path) })
		case entry.IsDir():
			steps.bind(old+path, path)
			if isSystem(path) {
				_ = unix.MountSetattr(unix.AT_FDCWD, path, unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}) // since Linux 5.12
			}
		}
	}
	steps.makePrivateFolders()
	for _, path := range l.Hidden {
		steps.do(func() error { return os.MkdirAll(path, 0o755) })
	}
	for _, path := range slices.Sorted(maps.Keys(binds)) {
		steps.bind(old+binds[path], path)
	}
	for _, path := range slices.Sorted(maps.Keys(links)) {
		if steps.err == nil && os.MkdirAll(filepath.Dir(path), 0o755) == nil {
			_ = os.Symlink(links[path], path) // it fails where a bind has brought the link already
		}
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		steps.do(func() error { return l.put(path, files[path]) })
	}
	steps.do(func() error { return errors.Join(os.Chdir("/"), unix.Unmount(old, unix.MNT_DETACH), os.Remove(old)) })
	steps.do(func() error {
		return os.NewSyscallError("sethostname", unix.Sethostname([]byte(l.Name[:min(len(l.Name), 64)])))
	})
	return steps.err
}

// binds has no links in the lab's paths, which would lead astray once the root has moved.
// The links lead to those from the names under which they are shown.
func (l Layout) binds() (binds, links map[string]string) {
	binds, links = map[string]string{}, map[string]string{}
	for i, path := range slices.Concat(l.Writable, l.Shown) {
		whole, err := filepath.EvalSymlinks(path)
		if err != nil || !filepath.IsAbs(path) { // a PATH may have either
			continue
		}
		if path = filepath.Clean(path); path != whole && l.hides(path) {
			links[path] = whole
		}
		if filepath.Base(whole) == "bin" && l.hides(filepath.Dir(whole)) {
			whole = filepath.Dir(whole)
		}
		if l.hides(whole) || i < len(l.Writable) && isSystem(filepath.Dir(whole)) && whole != "/var/tmp" {
			binds[whole] = whole
		}
	}
	for path, source := range l.Binds {
		whole, _ := filepath.EvalSymlinks(source) // the mount tells of an error
		binds[path] = cmp.Or(whole, source)
	}
	return binds, links
}

// hides reports whether a path is within a folder that the machine has for itself.
func (l Layout) hides(path string) bool {
	return path != "/dev/shm" && slices.ContainsFunc(slices.Concat(private, l.Hidden), func(top string) bool { return strings.HasPrefix(path, top+"/") })
}

func isSystem(path string) bool {
	top, _, _ := strings.Cut(path[1:], "/")
	return system.MatchString(top)
}

// files name the user, and have the machine look up names with the lab alone.
func (l Layout) files() map[string]string {
	switches, _ := os.ReadFile("/etc/nsswitch.conf") // without one, the defaults are right
	user := strings.NewReplacer(":", "_", "\n", "_").Replace(l.Name)
	files := map[string]string{
		"/etc/hosts":           "127.0.0.1 localhost\n",
		"/var/run/nscd/socket": "", // this daemon would look names up outside
		"/etc/hostname":        l.Name + "\n",
		"/etc/resolv.conf":     "nameserver 127.0.0.1\n",
		"/etc/nsswitch.conf":   regexp.MustCompile(`(?m)^\s*hosts:.*`).ReplaceAllString(string(switches), "hosts: files dns"),
		"/etc/passwd":          fmt.Sprintf("%s:x:%d:%[2]d::%s:/bin/sh\nroot:x:0:0::/root:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n", user, User, l.Home),
		"/etc/group":           fmt.Sprintf("%s:x:%d:\nroot:x:0:\nnogroup:x:65534:\n", user, User),
	}
	maps.Copy(files, l.Files)
	for path, text := range maps.Clone(files) {
		if whole, err := filepath.EvalSymlinks(path); err == nil && strings.HasPrefix(path, "/etc/") { // as into /run
			delete(files, path)
			files[whole] = text
		}
	}
	return files
}

// put writes a file, or covers one that the lab's machine has. It leaves out one that the system's folders lack.
func (l Layout) put(path, text string) error {
	_, err := os.Stat(path)
	if err != nil && isSystem(path) && !l.hides(path) {
		return nil
	} else if err != nil {
		return write(path, text)
	}
	// The cover stays in its place, since a mount of a deleted file cannot be bound again, as a browser's sandbox does.
	cover, s := "/run/covers"+path, steps{}
	s.do(func() error { return write(cover, text) })
	s.mount(cover, path, "", unix.MS_BIND, "")
	return s.err
}

func write(path, text string) error {
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
}

// steps stop at the first error.
type steps struct{ err error }

func (s *steps) do(step func() error) {
	if s.err == nil {
		s.err = step()
	}
}

func (s *steps) mount(source, target, kind string, flags uintptr, options string) {
	s.do(func() error {
		if _, err := os.Stat(target); err != nil {
			_ = os.MkdirAll(target, 0o755) // the mount tells of an error
		}
		if err := unix.Mount(source, target, kind, flags, options); err != nil {
			return &fs.PathError{Op: "mount", Path: target, Err: err}
		}
		return nil
	})
}

func (s *steps) bind(source, target string) {
	s.do(func() error {
		info, err := os.Stat(source)
		if _, missing := os.Stat(target); err == nil && !info.IsDir() && missing != nil {
			return write(target, "")
		}
		return nil // the mount tells of an error
	})
	s.mount(source, target, "", unix.MS_BIND|unix.MS_REC, "")
}

// makePrivateFolders leaves out every device but the plainest, so no program finds a graphics card, a loudspeaker or a gamepad.
func (s *steps) makePrivateFolders() {
	s.mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, "")
	s.mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620")
	for _, path := range []string{"/tmp", "/dev/shm", "/var/tmp"} {
		if _, err := os.Stat(path); err == nil || path != "/var/tmp" { // which cannot be made
			s.mount("tmpfs", path, "tmpfs", 0, "mode=1777,size=4g")
		}
	}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		s.bind(old+"/dev/"+name, "/dev/"+name)
	}
	for _, link := range [][2]string{{"ptmx", "pts/ptmx"}, {"fd", "/proc/self/fd"}, {"stdin", "fd/0"}, {"stdout", "fd/1"}, {"stderr", "fd/2"}} {
		s.do(func() error { return os.Symlink(link[1], "/dev/"+link[0]) })
	}
	s.do(func() error { return os.MkdirAll("/run", 0o755) })
}
