// Kcp plays echo over kcp-go.
package main

import (
	"flag"
	"log"

	"github.com/xtaci/kcp-go/v5"

	"treadlab.example/internal/echo"
)

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	// With any cipher KCP adds a checksum, and without one it trusts whatever arrives.
	cipher, err := kcp.NewNoneBlockCrypt(nil)
	if err != nil {
		log.Fatal(err)
	}
	if *listen != "" {
		log.Fatal(serve(*listen, cipher))
	}
	echo.Play(func() (echo.Stream, error) {
		session, err := kcp.DialWithOptions(*connect, cipher, 0, 0)
		if err != nil {
			return nil, err
		}
		session.SetNoDelay(1, 20, 2, 1)
		return session, nil
	})
}

func serve(addr string, cipher kcp.BlockCrypt) error {
	listener, err := kcp.ListenWithOptions(addr, cipher, 0, 0)
	if err != nil {
		return err
	}
	for {
		session, err := listener.AcceptKCP()
		if err != nil {
			return err
		}
		session.SetNoDelay(1, 20, 2, 1)
		go echo.Serve(session)
	}
}
