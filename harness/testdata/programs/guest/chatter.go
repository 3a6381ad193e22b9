package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"regexp"
	"time"
)

// hub answers some of what comes to it, over UDP and TCP. Like chatter, it prints all that could tell one run from another.
func hub([]string) {
	conn, listener := must(net.ListenPacket("udp", ":7")), must(net.Listen("tcp", ":7"))
	go func() {
		for buf := make([]byte, 2000); ; {
			n, from, _ := conn.ReadFrom(buf)
			if note(from, n); n%2 == 0 {
				_, _ = conn.WriteTo(buf[:n], from)
			}
		}
	}()
	go dawdle(func() { note("timer", 0) })
	for {
		c := must(listener.Accept())
		go listenTo(c, func(data []byte) { _, _ = c.Write(data) })
	}
}

func chatter(args []string) {
	for _, network := range []string{"udp", "tcp", "tcp"} {
		c := must(net.Dial(network, args[0]+":7"))
		go listenTo(c, func([]byte) {})
		go dawdle(func() { _, _ = c.Write(make([]byte, 1+rand.IntN(1800))) })
	}
	_, _ = fmt.Scanln()
	fmt.Println(string(regexp.MustCompile(`\nvoluntary.*`).Find(must(os.ReadFile("/proc/self/status")))))
}

// dawdle waits for whole milliseconds as often as not, so that timers and packets meet.
func dawdle(do func()) {
	for next := time.Now(); ; do() {
		next = next.Add(time.Duration(rand.IntN(30))*time.Millisecond + time.Duration(rand.IntN(2)*rand.IntN(4))*50*time.Microsecond)
		time.Sleep(time.Until(next))
	}
}

func listenTo(c net.Conn, heard func([]byte)) {
	for buf := make([]byte, 2000); ; {
		n, err := c.Read(buf)
		if note(c.LocalAddr(), n); err != nil {
			return
		}
		if heard(buf[:n]); rand.IntN(50) == 0 {
			time.Sleep(100 * time.Millisecond)
		}
	}
}

func note(what any, size int) { fmt.Println(time.Now().UnixNano(), what, size, &size) }
