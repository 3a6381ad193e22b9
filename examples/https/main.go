// Https plays echo with a request for each message, over net/http and TLS.
package main

import (
	"bytes"
	"flag"
	"io"
	"log"
	"net/http"

	"treadlab.example/internal/echo"
)

func main() {
	listen := flag.String("listen", "", "serve at this address")
	connect := flag.String("connect", "", "play with the server at this address")
	flag.Parse()
	if *listen != "" {
		server := &http.Server{Addr: *listen, TLSConfig: echo.TLS(), ReadTimeout: echo.Patience, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if message, err := io.ReadAll(r.Body); err == nil {
				_, _ = w.Write(message) // the client may have gone
			}
		})}
		log.Fatal(server.ListenAndServeTLS("", ""))
	}
	echo.Play(func() (echo.Stream, error) {
		client := &http.Client{Timeout: echo.Patience, Transport: &http.Transport{TLSClientConfig: echo.TLS(), ForceAttemptHTTP2: true}}
		return echo.Calls(func(message []byte) ([]byte, error) {
			response, err := client.Post("https://"+*connect, "text/plain", bytes.NewReader(message))
			if err != nil {
				return nil, err
			}
			defer response.Body.Close() //nolint:errcheck // it has been read
			return io.ReadAll(response.Body)
		}), nil
	})
}
