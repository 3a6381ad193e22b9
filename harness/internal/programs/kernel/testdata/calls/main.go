// Calls makes seeded sequences of system calls on three hosts. Built for virtual time, it plays one host
// and writes down its results. Built plainly, it plays all three on Linux, and compares.
//
//	calls virtual FIRST COUNT FOLDER HOST
//	calls linux FIRST COUNT FOLDER
package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	hosts, sockets = 3, 4
	// ports is how many a sequence names. Each sequence has its own, since TCP holds a port for a minute.
	ports, firstPort = 3, 2000
)

// A step is one call, or a few that belong together.
type step struct {
	host int
	name string
	do   func(*host) string
}

// A host is what one of them has open.
type host struct {
	eth0, port int // an index, and the first port of the sequence
	folder     string
	// enter is called before a socket is made.
	enter      func()
	fds        [sockets]int // 0 if it is closed
	epoll      int
	lastSender netip.AddrPort
}

func addrOf(host int) netip.Addr { return netip.AddrFrom4([4]byte{198, 18, 0, byte(2 + host)}) }

// A maker makes a sequence.
type maker struct {
	*rand.Rand
	steps []step
}

func pick[T any](m *maker, among ...T) T { return among[m.IntN(len(among))] }

func (m *maker) oneIn(n int) bool { return m.IntN(n) == 0 }

func sequence(seed int) []step {
	m := &maker{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
	pick(m, m.udp, m.udp, m.groups, m.groups, m.tcp, m.tcp, m.tcp, m.sharing, m.files)()
	for host := range hosts {
		m.steps = append(m.steps, step{host, "the end", closeAll})
	}
	return m.steps
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func main() {
	first, count, folder := must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3])), os.Args[4]
	if os.Args[1] == "virtual" {
		playVirtual(first, count, folder, must(strconv.Atoi(os.Args[5])))
	} else if !compare(first, count, folder) {
		os.Exit(1)
	}
}

// playVirtual gives each step a second, in which the network comes to rest and a host earns another refusal.
func playVirtual(first, count int, folder string, me int) {
	var results strings.Builder
	h, at := &host{eth0: must(net.InterfaceByName("eth0")).Index, folder: must(os.Getwd()), enter: func() {}}, time.Now()
	for i := range count {
		h.port = firstPort + ports*i
		for _, s := range sequence(first + i) {
			if at = at.Add(time.Second); s.host == me {
				time.Sleep(time.Until(at))
				results.WriteString(s.do(h) + "\n")
			}
		}
	}
	must(0, os.WriteFile(fmt.Sprint(folder, "/results", me), []byte(results.String()), 0o644))
	time.Sleep(time.Until(at))
}

// compare tries a sequence again, more slowly, before it calls it different. Linux nearly always
// delivers a packet within the call that sends it, but a busy one may leave that to a thread.
func compare(first, count int, folder string) (agrees bool) {
	all, port, different, slowed, calls := makeHosts(folder), firstPort, 0, 0, 0
	var results [hosts][]string
	for i := range results {
		results[i] = strings.Split(string(must(os.ReadFile(fmt.Sprint(folder, "/results", i)))), "\n")
	}
	for seed := first; seed < first+count && different < 12; seed++ {
		steps := sequence(seed)
		virtual := make([]string, len(steps))
		for i, s := range steps {
			virtual[i], results[s.host] = results[s.host][0], results[s.host][1:]
		}
		var story string
		for _, pause := range []time.Duration{0, time.Millisecond, 10 * time.Millisecond} {
			if story, port = playLinux(all, port, steps, virtual, pause), port+ports; story == "" {
				slowed += int(min(pause, 1))
				break
			}
		}
		if calls += len(steps); story != "" {
			different++
			fmt.Printf("sequence %d differs:\n%s\n", seed, story)
		}
	}
	fmt.Printf("%d sequences, %d steps, %d played again, %d different\n", count, calls, slowed, different)
	return different == 0
}

// playLinux gives the steps up to the first difference, if there is one.
func playLinux(all []*host, port int, steps []step, virtual []string, pause time.Duration) (story string) {
	for i, s := range steps {
		all[s.host].port = port
		if got := s.do(all[s.host]); got != virtual[i] && story == "" {
			for j, s := range steps[:i+1] {
				story += fmt.Sprintf("  %v %s: %s\n", addrOf(s.host), s.name, virtual[j])
			}
			story += "  but Linux gives: " + got + "\n"
		}
		time.Sleep(pause)
	}
	return story
}
