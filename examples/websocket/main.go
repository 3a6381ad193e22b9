// Websocket plays echo over coder/websocket, and so over TCP.
package main

import (
	"context"
	"flag"
	"log"
	"net/http"

	"github.com/coder/websocket"

	"treadlab.example/internal/echo"
)

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		log.Fatal(http.ListenAndServe(*listen, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				echo.Serve(websocket.NetConn(r.Context(), conn, websocket.MessageBinary))
			}
		})))
	}
	echo.Play(func() (echo.Stream, error) {
		ctx, cancel := context.WithTimeout(context.Background(), echo.Patience)
		defer cancel()
		conn, _, err := websocket.Dial(ctx, "ws://"+*connect, nil)
		if err != nil {
			return nil, err
		}
		return websocket.NetConn(context.Background(), conn, websocket.MessageBinary), nil
	})
}
