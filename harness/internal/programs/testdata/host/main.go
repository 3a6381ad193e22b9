// Host is a server with one habit, good or bad, which its argument names. With no argument it is a client.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"sync"
	"time"
)

func main() {
	if len(os.Args) == 1 {
		visit()
	} else if os.Args[1] == "alone" {
		raceAlone()
	}
	listener, err := net.Listen("tcp", ":3000")
	if err != nil {
		panic(err)
	}
	for {
		c, _ := listener.Accept()
		go serve(os.Args[1], c)
	}
}

func visit() {
	for ; ; time.Sleep(time.Second) {
		if c, err := net.Dial("tcp", "server:3000"); err == nil {
			fmt.Println("joined")
			_, _ = io.Copy(io.Discard, c)
			_ = c.Close()
		}
	}
}

var (
	mu     sync.Mutex
	kept   [][]byte
	conns  []net.Conn
	pooled int
	score  int
)

func locked(do func()) {
	mu.Lock()
	defer mu.Unlock()
	do()
}

func serve(habit string, c net.Conn) {
	gone := make(chan bool)
	switch habit {
	case "goroutine":
		go func() { select {} }()
	case "memory":
		locked(func() { kept = append(kept, make([]byte, 2000)) })
	case "socket":
		locked(func() { conns = append(conns, c) })
		return
	case "cache":
		locked(func() { kept = append(kept[max(len(kept)-200, 0):], make([]byte, 2000)) })
	case "pool":
		locked(func() {
			if pooled++; pooled <= 100 {
				go func() { select {} }()
			}
		})
	case "grace":
		go time.Sleep(time.Hour)
	case "replay":
		go every(100*time.Millisecond, gone, func() { locked(func() { kept = append(kept, make([]byte, 500)) }) })
	case "six seats":
		locked(func() { score += 1 + make([]int, 6)[score] })
	case "unlocked":
		go scoreOnce()
	case "locked":
		go every(time.Second, gone, func() { locked(func() { score++ }) })
	}
	_, _ = io.Copy(io.Discard, c)
	close(gone)
	_ = c.Close()
}

// scoreOnce uses timers and formatters, as do those who come before and after it. Neither is a lock.
func scoreOnce() {
	for i := range 3 {
		<-time.After(time.Millisecond)
		_, _ = json.Marshal(fmt.Sprint(i))
		if i == 1 {
			score++
		}
	}
}

func every(d time.Duration, until chan bool, do func()) {
	for tick := time.Tick(d); ; do() {
		select {
		case <-tick:
		case <-until:
			return
		}
	}
}

func raceAlone() {
	var both sync.WaitGroup
	for range 2 {
		both.Go(func() {
			score++
			time.Sleep(100 * time.Millisecond)
		})
	}
	both.Wait()
	fmt.Println("raced")
}
