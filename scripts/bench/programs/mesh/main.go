// Mesh sends a datagram to each of the hosts in its arguments, 60 times a second.
package main

import (
	"fmt"
	"log"
	"net"
	"os"
	"sync/atomic"
	"time"
)

func main() {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{Port: 7000})
	check(err)
	var addrs []*net.UDPAddr
	for _, name := range os.Args[1:] {
		addr, err := net.ResolveUDPAddr("udp", name+":7000")
		for err != nil { // in real time, the other may not be there yet
			time.Sleep(10 * time.Millisecond)
			addr, err = net.ResolveUDPAddr("udp", name+":7000")
		}
		addrs = append(addrs, addr)
	}
	var heard atomic.Int64
	go func() {
		for buf := make([]byte, 100); ; heard.Add(1) {
			_, err := conn.Read(buf)
			check(err)
		}
	}()
	ticker := time.NewTicker(time.Second / 60)
	for tick := 1; ; tick++ {
		<-ticker.C
		for _, addr := range addrs {
			_, err := conn.WriteToUDP(make([]byte, 64), addr)
			check(err)
		}
		if tick%600 == 0 {
			fmt.Println("heard", heard.Load())
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
