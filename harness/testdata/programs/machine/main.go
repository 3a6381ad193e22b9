// Machine prints what a program can see of its files, its process and its clock, or waits in a loop.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// redates reports whether a change makes a file's date the present.
func redates(path string, change func()) bool {
	time.Sleep(30 * time.Millisecond)
	began := time.Now()
	change()
	return must(os.Lstat(path)).ModTime().Sub(began).Abs() < 25*time.Millisecond
}

func write(path string) func() { return func() { check(os.WriteFile(path, []byte("x"), 0o666)) } }

// sights each give the same on Linux and in virtual time.
var sights = map[string]func() any{
	"dates": func() any {
		open := must(os.Create("open"))
		old := time.Unix(1e9, 0)
		return []bool{
			redates("a", write("a")), redates("a", write("a")), redates(".", write("b")), !redates(".", write("b")),
			redates("open", func() { must(open.WriteString("x")) }), redates("open", func() { must(io.Copy(open, must(os.Open("a")))) }),
			redates("a", func() { check(os.Truncate("a", 0)) }), redates("d", func() { check(os.Mkdir("d", 0o777)) }),
			redates("d", func() { check(os.Rename("a", "d/a")) }), !redates("d/a", func() { check(os.Chmod("d/a", 0o600)) }),
			redates("d", func() { check(os.Remove("d/a")) }), redates("l", func() { check(os.Symlink("b", "l")) }),
			os.Chtimes("b", old, old) == nil && must(os.Stat("b")).ModTime().Equal(old), must(os.Stat("given/file")).ModTime().Before(time.Now()),
		}
	},
	"paths": func() any {
		home := must(os.Getwd())
		check(os.MkdirAll(home+"/a/b", 0o777))
		check(os.Symlink(home+"/a", home+"/link"))
		var walked []string
		check(filepath.WalkDir(home, func(path string, _ fs.DirEntry, err error) error {
			walked = append(walked, strings.TrimPrefix(path, home))
			return err
		}))
		check(os.Chdir("link/b"))
		exe := must(filepath.EvalSymlinks(must(os.Executable())))
		return strings.ReplaceAll(fmt.Sprint(walked, " ", must(os.Getwd()), " ", must(os.Readlink(home+"/link")), " ", exe, " ", must(os.Readlink("/proc/self/exe"))), home, "~")
	},
	"modes": func() any {
		write("new")()
		return fmt.Sprint(must(os.Stat("new")).Mode(), must(os.Stat("given")).Mode(), must(os.Stat("given/file")).Mode())
	},
	"devices": func() any {
		must(fmt.Fprint(must(os.OpenFile("/dev/stderr", os.O_WRONLY, 0)), "one "))
		must(fmt.Fprint(os.NewFile(uintptr(must(syscall.Dup(1))), "copy"), "two "))
		return strings.TrimSpace(must(bufio.NewReader(must(os.Open("/dev/stdin"))).ReadString('\n')))
	},
	"clocks": func() any {
		var day syscall.Timeval
		var spec syscall.Timespec
		began := time.Now()
		check(syscall.Nanosleep(&syscall.Timespec{Nsec: 2e7}, nil))
		check(syscall.Gettimeofday(&day))
		_, _, _ = syscall.Syscall(syscall.SYS_CLOCK_GETTIME, 0, uintptr(unsafe.Pointer(&spec)), 0)
		return []bool{time.Since(began) >= 2e7, time.Since(time.Unix(day.Unix())).Abs() < 1e9, time.Since(time.Unix(spec.Unix())).Abs() < 1e9}
	},
	"pid": func() any {
		var old int
		text, _ := os.ReadFile("pid")
		_, _ = fmt.Sscan(string(text), &old)
		check(os.WriteFile("pid", fmt.Append(nil, os.Getpid()), 0o600))
		return []bool{syscall.Kill(os.Getpid(), 0) == nil, old == 0 || errors.Is(syscall.Kill(old, 0), syscall.ESRCH)}
	},
	"spins": spins,
	"luck": func() any {
		secret := make([]byte, 4)
		must(must(os.Open("/dev/urandom")).Read(secret))
		first := make(chan int, 3)
		for i := range 3 {
			go func() { first <- i }()
		}
		now := time.Now()
		return fmt.Sprintf("%s %d %d %x %d%d%d", now.Format(time.DateOnly), rand.New(rand.NewSource(now.UnixNano())).Int31(), now.Unix(), secret, <-first, <-first, <-first)
	},
}

// spins waits for a timer in each way that keeps a CPU busy.
func spins() any {
	var flag atomic.Bool
	var mu sync.Mutex
	var locked bool
	closed, other := make(chan int), make(chan int)
	close(closed)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	late, shut := must(net.ListenPacket("udp4", ":0")), must(net.ListenPacket("udp4", ":0"))
	check(errors.Join(late.SetDeadline(time.Now()), shut.Close()))
	empty := must(os.Create("empty"))
	// Only the first four look at what the timer sets in a way that the lab can count.
	var plain bool
	with := func(busy func()) func() bool { return func() bool { busy(); return plain } }
	loops := []func() bool{
		flag.Load,
		func() bool { return ctx.Err() != nil },
		func() bool { mu.Lock(); defer mu.Unlock(); return locked },
		func() bool { _, err := os.Stat("done"); return err == nil },
		with(func() { <-closed }),
		with(func() { time.Sleep(0) }),
		with(func() { _, _, _ = late.ReadFrom(make([]byte, 1)) }),
		with(func() { _, _, _ = shut.ReadFrom(make([]byte, 1)) }),
		with(func() { _, _ = empty.Read(make([]byte, 1)) }),
		with(func() {
			select {
			case <-closed:
			case <-other:
			}
		}),
	}
	for i, done := range loops {
		plain = false // before the timer, which on a busy machine may fire at once
		time.AfterFunc(time.Millisecond, []func(){
			func() { flag.Store(true) }, cancel, func() { mu.Lock(); locked = true; mu.Unlock() }, write("done"), func() { plain = true },
		}[min(i, 4)])
		for !done() {
		}
	}
	return len(loops)
}

func main() {
	fmt.Println(sights[os.Args[1]]())
	time.Sleep(time.Hour)
}
