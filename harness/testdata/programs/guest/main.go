// Guest does what its first argument says, for the tests of programs in virtual time.
package main

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		fmt.Println("failed:", err)
		os.Exit(1)
	}
	return v
}

var acts = map[string]func(args []string){
	"hub": hub, "chatter": chatter,
	"luck": luck, "mesh": mesh, "serve": serve, "fetch": fetch, "own": ownLoopback, "states": states, "die": giveUp, "work": work,
	"exit":    func(args []string) { fmt.Print("goodbye"); os.Exit(len(args)) },
	"panic":   func([]string) { time.Sleep(time.Second); var m map[int]int; m[0] = 1 }, //nolint:staticcheck // it is meant to
	"unended": func([]string) { fmt.Print(strings.Repeat(`treadlab-state {"tick":1}`, 2)); time.Sleep(time.Hour) },
	"deadlock": func([]string) {
		var mu sync.Mutex
		mu.Lock()
		mu.Lock()
	},
	"spin": func([]string) {
		for { //nolint:staticcheck // it is meant to
		}
	},
	"poll": func([]string) {
		for start := time.Now(); time.Since(start) < 100*time.Millisecond; {
			continue
		}
		done := time.After(100 * time.Millisecond)
		for len(done) == 0 {
			runtime.Gosched()
			select {
			case <-done:
				fmt.Println("polled")
				return
			default:
			}
		}
	},
	"flood": func(args []string) {
		for line := strings.Repeat("x", 999); ; {
			fmt.Println(line)
			if len(args) > 0 {
				time.Sleep(time.Microsecond)
			}
		}
	},
	"eat": func([]string) {
		for kept := [][]byte{}; len(kept) < 100; {
			kept = append(kept, make([]byte, 256<<20))
		}
	},
	"sockets": func([]string) {
		for kept := []net.PacketConn{}; len(kept) < 10_000; {
			kept = append(kept, must(net.ListenPacket("udp", ":0")))
		}
	},
	"child": func([]string) { must(exec.Command("/bin/sleep", "1000").Output()) },
	"echo": func([]string) {
		for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
			fmt.Println(lines.Text())
		}
	},
	"polite": func([]string) {
		ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		<-ctx.Done()
		stop()
		time.Sleep(time.Second)
		fmt.Println("tidied up")
	},
	"clock": func([]string) {
		for ; ; time.Sleep(100 * time.Second) {
			fmt.Println(time.Now().Round(time.Millisecond).Format(time.RFC3339Nano))
		}
	},
	"count": func([]string) {
		data, _ := os.ReadFile("lives")
		must(0, os.WriteFile(os.Getenv("HOME")+"/lives", append(data, 'x'), 0o600))
		fmt.Println("life", len(data)+1, os.Getenv("TREADLAB_PEER"), os.Getenv("MORE"), len(must(os.ReadDir("."))))
		time.Sleep(time.Hour)
	},
	"where": func(args []string) {
		fmt.Println(os.Getenv("TREADLAB_IP"), must(net.InterfaceAddrs()), must(net.LookupHost(args[0])))
		must(net.LookupHost("nowhere.invalid"))
	},
}

func main() { acts[os.Args[1]](os.Args[2:]) }
