// Quic plays echo over quic-go.
package main

import (
	"context"
	"flag"
	"log"

	"github.com/quic-go/quic-go"

	"treadlab.example/internal/echo"
)

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		log.Fatal(serve(*listen))
	}
	echo.Play(func() (echo.Stream, error) {
		conn, err := quic.DialAddr(context.Background(), *connect, echo.TLS("echo"), nil)
		if err != nil {
			return nil, err
		}
		s, err := conn.OpenStream()
		return stream{s, conn}, err
	})
}

// A stream takes its connection with it when it closes.
type stream struct {
	*quic.Stream
	conn *quic.Conn
}

func (s stream) Close() error { return s.conn.CloseWithError(0, "") }

func serve(addr string) error {
	listener, err := quic.ListenAddr(addr, echo.TLS("echo"), nil)
	if err != nil {
		return err
	}
	for {
		conn, err := listener.Accept(context.Background())
		if err != nil {
			return err
		}
		go func() {
			if s, err := conn.AcceptStream(context.Background()); err == nil {
				echo.Serve(stream{s, conn})
			}
		}()
	}
}
