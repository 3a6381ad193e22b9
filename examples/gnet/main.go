// Gnet plays echo with a gnet server, whose loops call epoll themselves.
package main

import (
	"flag"
	"log"
	"net"

	"github.com/panjf2000/gnet/v2"

	"treadlab.example/internal/echo"
)

type server struct{ gnet.BuiltinEventEngine }

func (*server) OnTraffic(conn gnet.Conn) gnet.Action {
	if _, err := conn.WriteTo(conn); err != nil {
		return gnet.Close
	}
	return gnet.None
}

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		// Without SO_REUSEADDR, a restart would find the port held by its old connections.
		log.Fatal(gnet.Run(new(server), "tcp://"+*listen, gnet.WithNumEventLoop(2), gnet.WithReuseAddr(true)))
	}
	echo.Play(func() (echo.Stream, error) { return net.DialTimeout("tcp", *connect, echo.Patience) })
}
