package netsim_test

import (
	"fmt"
	"log"
	"net"
	"net/netip"
	"time"

	"github.com/treadlab/treadlab/netsim"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// A client behind a NAT and a 4G link pings a server for an hour of virtual time.
func Example() {
	network := netsim.New(1)
	server := must(network.AddHost(netsim.HostConfig{Name: "server"}))
	client := must(network.AddHost(netsim.HostConfig{Name: "client", Link: must(netsim.Preset("4g")), NAT: netsim.Symmetric}))

	var echo *netsim.Socket
	echo = must(server.Listen(7000, func(from netip.AddrPort, payload []byte) { echo.Send(from, payload) }))

	var sentAt, waited, answers time.Duration
	socket := must(client.Listen(5000, func(netip.AddrPort, []byte) {
		waited += network.Now() - sentAt
		answers++
	}))
	var ping *netsim.Timer
	ping = network.NewTimer(func() {
		sentAt = network.Now()
		socket.Send(echo.Addr(), []byte("ping"))
		ping.Reset(sentAt + time.Second)
	})
	ping.Reset(0)

	network.RunUntil(time.Hour)
	fmt.Println("round trip:", (waited / answers).Round(time.Millisecond))
	fmt.Println("lost:", client.Stats().Up.Dropped.Loss, "up and", client.Stats().Down.Dropped.Loss, "down")
	if err := network.Close(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// round trip: 200ms
	// lost: 148 up and 138 down
}

// A real socket gets 20 ms of delay on what it sends.
func ExampleWrap() {
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	link := netsim.Link{Up: netsim.Settings{Delay: 20 * time.Millisecond}}
	client := netsim.Wrap(must(net.ListenPacket("udp", "127.0.0.1:0")), link, 1)

	start := time.Now()
	must(client.WriteTo([]byte("hello"), server.LocalAddr()))
	buffer := make([]byte, 1500)
	n, _, err := server.ReadFrom(buffer)
	fmt.Println(string(buffer[:n]), err, time.Since(start) >= 20*time.Millisecond)
	fmt.Println(client.Close(), server.Close())
	// Output:
	// hello <nil> true
	// <nil> <nil>
}

func ExampleLink_Set() {
	link := must(netsim.Preset("dsl"))
	fmt.Println(link.Set("loss", "0.02"))
	fmt.Println(link.Set("loss", "2%"), link.Up.Set("rate", "1Mbit"))
	fmt.Println(link)
	// Output:
	// loss: "0.02" has no unit: did you mean "2%" or "0.02%"?
	// <nil> <nil>
	// up: delay 30ms, jitter 10ms, loss 2%, rate 1Mbit; down: delay 30ms, jitter 10ms, loss 2%
}
