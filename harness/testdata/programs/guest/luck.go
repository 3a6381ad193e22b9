package main

import (
	crypto "crypto/rand"
	"fmt"
	"hash/maphash"
	old "math/rand"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync"
	"time"
)

// luck sends to a peer, and prints, all that differs from run to run in an ordinary Go program.
func luck(args []string) {
	conn := must(net.ListenPacket("udp", ":7"))
	go func() {
		for buf := make([]byte, 2000); ; {
			n, from, _ := conn.ReadFrom(buf)
			fmt.Println(from, string(buf[:n]))
		}
	}()
	var garbage [][]byte
	pool := sync.Pool{New: func() any { n := rand.Int(); return &n }}
	for range time.Tick(20 * time.Millisecond) {
		said := fmt.Sprint(time.Now().UnixNano(), old.Int(), rand.Int(), crypto.Text(), maphash.String(maphash.MakeSeed(), "a"), os.Getpid(), must(os.Getwd()), runtime.NumCPU(), " ")
		byName, byPointer := map[string]int{}, map[*[]byte]int{}
		for i := range 12 {
			byName[fmt.Sprint(i)], byPointer[new([]byte)] = i, i
		}
		for _, i := range byName {
			said += fmt.Sprint(i)
		}
		for p, i := range byPointer {
			said += fmt.Sprintf("%d%p", i, p)
		}
		a, b := make(chan int, 8), make(chan int, 8)
		var workers sync.WaitGroup
		for i := range 8 {
			workers.Go(func() {
				garbage = append(garbage[:len(garbage)%64], make([]byte, rand.N(100_000)))
				runtime.Gosched()
				a <- i
				b <- -i
			})
		}
		workers.Wait()
		for range 16 {
			select {
			case i := <-a:
				said += fmt.Sprint(i)
			case i := <-b:
				said += fmt.Sprint(i)
			}
		}
		if rand.N(100) == 0 { // enough for collections in the middle of a turn
			for range 400 {
				garbage[0] = make([]byte, 300_000)
			}
		}
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		pooled := pool.Get().(*int)
		pool.Put(pooled)
		must(conn.WriteTo(fmt.Append(nil, said, *pooled, " collections ", stats.NumGC), must(net.ResolveUDPAddr("udp", args[0]+":7"))))
	}
}
