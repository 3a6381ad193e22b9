// This program shows what a machine's faults do to it. Its first argument says which part to run.
package main

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func main() {
	map[string]func(arg string){"save": save, "clock": clock, "talk": talk, "listen": listen, "purse": purse}[os.Args[1]](append(os.Args, "")[2])
}

// save writes four bytes, one at a time, in one of several ways.
func save(how string) {
	if text, err := os.ReadFile("world"); err == nil && string(text) != "wwww" {
		fmt.Println("torn")
	}
	for range time.Tick(time.Second) {
		path, flags := "world.new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC
		switch how {
		case "in place":
			path = "world"
		case "O_SYNC":
			flags |= os.O_SYNC
		}
		f := must(os.OpenFile(path, flags, 0o644))
		for range 4 {
			must(f.WriteString("w"))
		}
		switch how {
		case "fsync":
			must(0, f.Sync())
		case "syncfs":
			must(0, unix.Syncfs(int(f.Fd())))
		}
		must(0, f.Close())
		if must(0, os.Rename(path, "world")); how == "once" {
			time.Sleep(time.Hour)
		}
	}
}

func clock(string) {
	for tick := 1; ; tick++ {
		var up unix.Timespec
		must(0, unix.ClockGettime(unix.CLOCK_MONOTONIC, &up))
		fmt.Printf("treadlab-state {\"tick\":%d,\"wall\":%d,\"up\":%d}\n", tick, time.Now().UnixMilli(), up.Nano()/1e6)
		time.Sleep(100 * time.Millisecond)
	}
}

const message = "0123456789"

// talk sends a number of messages ten times a second, and then closes.
func talk(count string) {
	var n int
	must(fmt.Sscan(count, &n))
	c := must(must(net.Listen("tcp", ":3000")).Accept())
	for range 100 {
		time.Sleep(100 * time.Millisecond)
		began := time.Now()
		if _, err := c.Write(bytes.Repeat([]byte(message), n)); err != nil {
			fmt.Println(err)
			return
		} else if time.Since(began) > time.Second {
			fmt.Println("blocked")
		}
	}
	must(0, c.Close())
}

func listen(string) {
	c, err := net.Dial("tcp", "server:3000")
	if err != nil {
		fmt.Println(err)
		return
	}
	var all []byte
	for buffer := make([]byte, 1<<20); ; {
		n, err := c.Read(buffer)
		if all = append(all, buffer[:n]...); err == io.EOF {
			fmt.Println("whole", bytes.Count(all, []byte(message))*len(message) == len(all), len(all))
			return
		} else if err != nil {
			fmt.Println(err)
			return
		} else if n < len(message) {
			fmt.Println("split")
		} else if n > len(message) && len(all) <= 1000 {
			fmt.Println("joined")
		}
	}
}

// purse lets go of its lock between a check and a change.
func purse(string) {
	var lock sync.Mutex
	coins := 0
	change := func(by int) int {
		lock.Lock()
		defer lock.Unlock()
		coins += by
		return coins
	}
	spend := func() {
		if change(0) > 0 && must(os.Stdout.WriteString(".")) > 0 && change(-1) < 0 {
			fmt.Println("overdrawn")
		}
	}
	for {
		change(1)
		go spend()
		time.Sleep(5 * time.Millisecond)
		go spend()
		time.Sleep(45 * time.Millisecond)
	}
}
