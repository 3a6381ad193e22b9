// Crowd is a server and its client, over UDP or TCP. Twenty times a second each client
// sends its input, and the server sends each client a snapshot.
package main

import (
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const (
	inputSize, snapshotSize = 16, 200
	reportEvery             = 200 // ticks
)

var (
	network = flag.String("net", "udp", "udp or tcp")
	connect = flag.String("connect", "", "the server's host; with none, this is the server")
	period  = flag.Duration("period", time.Second/20, "the time between ticks")
	states  = flag.Bool("states", false, "print a state line for each snapshot")
)

func main() {
	if flag.Parse(); *connect != "" {
		play()
		return
	}
	var s server
	if *network == "udp" {
		go s.listenUDP()
	} else {
		go s.listenTCP()
	}
	for range time.Tick(*period) {
		s.step()
	}
}

type server struct {
	mu      sync.Mutex
	clients []func(snapshot []byte)
	tick    uint64
	inputs  atomic.Uint64
}

func (s *server) join(send func([]byte)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients = append(s.clients, send)
}

func (s *server) listenUDP() {
	conn, err := net.ListenUDP("udp", &net.UDPAddr{Port: 7000})
	check(err)
	check(conn.SetReadBuffer(1 << 20))
	known := map[netip.AddrPort]bool{}
	for input := make([]byte, inputSize); ; s.inputs.Add(1) {
		_, from, err := conn.ReadFromUDPAddrPort(input)
		if check(err); !known[from] {
			known[from] = true
			s.join(func(snapshot []byte) { _, _ = conn.WriteToUDPAddrPort(snapshot, from) })
		}
	}
}

func (s *server) listenTCP() {
	listener, err := net.Listen("tcp", ":7000")
	check(err)
	for {
		conn, err := listener.Accept()
		check(err)
		s.join(func(snapshot []byte) { _, _ = conn.Write(snapshot) }) // it fails once the client has gone
		go func() {
			for input := make([]byte, inputSize); ; s.inputs.Add(1) {
				if _, err := io.ReadFull(conn, input); err != nil {
					_ = conn.Close()
					return
				}
			}
		}()
	}
}

func (s *server) step() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick++
	snapshot := make([]byte, snapshotSize)
	binary.BigEndian.PutUint64(snapshot, s.tick)
	binary.BigEndian.PutUint64(snapshot[8:], s.inputs.Load())
	printState(snapshot)
	for _, send := range s.clients {
		send(snapshot)
	}
	if s.tick%reportEvery == 0 {
		fmt.Println("tick", s.tick, "clients", len(s.clients), "inputs", s.inputs.Load())
	}
}

func printState(snapshot []byte) {
	if *states {
		fmt.Printf("treadlab-state {\"tick\":%d,\"world\":{\"inputs\":%d}}\n", binary.BigEndian.Uint64(snapshot), binary.BigEndian.Uint64(snapshot[8:]))
	}
}

func play() {
	conn, err := net.Dial(*network, *connect+":7000")
	check(err)
	var snapshots atomic.Int64
	go func() {
		for snapshot := make([]byte, snapshotSize); ; snapshots.Add(1) {
			_, err := io.ReadFull(conn, snapshot)
			check(err)
			printState(snapshot)
		}
	}()
	input, ticker := make([]byte, inputSize), time.NewTicker(*period)
	for tick := uint64(1); ; tick++ {
		<-ticker.C
		binary.BigEndian.PutUint64(input, tick)
		_, err := conn.Write(input)
		if check(err); tick%reportEvery == 0 {
			fmt.Println("snapshots", snapshots.Load())
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
