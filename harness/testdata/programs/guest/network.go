package main

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"
)

// mesh sends to each of its peers 60 times a second.
func mesh(peers []string) {
	conn := must(net.ListenUDP("udp", &net.UDPAddr{Port: 7}))
	var addrs []*net.UDPAddr
	for _, name := range peers {
		addrs = append(addrs, must(net.ResolveUDPAddr("udp", name+":7")))
	}
	heard := 0
	go func() {
		for buf := make([]byte, 100); must(conn.Read(buf)) > 0; {
			heard++
		}
	}()
	ticker := time.NewTicker(time.Second / 60)
	for tick := 1; ; tick++ {
		<-ticker.C
		for _, addr := range addrs {
			must(conn.WriteToUDP(make([]byte, 64), addr))
		}
		if tick%600 == 0 {
			fmt.Println("heard", heard)
		}
	}
}

// serve answers with as many bytes as the path says, on a port that UDP has too.
func serve(args []string) {
	must(net.ListenPacket("udp", args[0]))
	must(0, http.ListenAndServe(args[0], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(make([]byte, must(strconv.Atoi(r.URL.Path[1:]))))
	})))
}

func fetch(args []string) {
	began := time.Now()
	n := must(io.Copy(io.Discard, must(http.Get(args[0])).Body))
	fmt.Println("fetched", n, "in", time.Since(began).Milliseconds())
}

func ownLoopback([]string) {
	go serve([]string{"127.0.0.1:80"})
	time.Sleep(time.Second)
	fetch([]string{"http://localhost/3000000"})
	time.Sleep(time.Hour)
}
