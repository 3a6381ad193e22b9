// Server answers HTTP and websockets at port 80, and echoes TCP and UDP at port 7.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	streams, datagrams, web := must(net.Listen("tcp", ":7")), must(net.ListenPacket("udp", ":7")), must(net.Listen("tcp", ":80"))
	go func() {
		for {
			conn := must(streams.Accept())
			go func() {
				n, _ := io.Copy(conn, struct{ io.Reader }{conn})
				fmt.Println("echoed", n)
			}()
		}
	}()
	go func() {
		for data := make([]byte, 2000); ; {
			n, from, _ := datagrams.ReadFrom(data)
			datagrams.WriteTo(data[:n], from)
		}
	}()
	http.HandleFunc("/echo", func(w http.ResponseWriter, r *http.Request) {
		body := must(io.ReadAll(r.Body))
		w.Header()["Set-Cookie"] = []string{"a=1", "b=2"}
		w.Header().Set("Seen", r.Method+" "+r.Header.Get("Token"))
		w.WriteHeader(http.StatusCreated)
		w.Write(body)
		fmt.Println("served")
	})
	http.HandleFunc("/never", func(http.ResponseWriter, *http.Request) { time.Sleep(time.Hour) })
	http.HandleFunc("/drop", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	http.HandleFunc("/short", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		io.WriteString(w, "abc")
	})
	http.HandleFunc("/ws", websocket)
	fmt.Println("ready")
	log.Fatal(http.Serve(web, nil))
}

func websocket(w http.ResponseWriter, r *http.Request) {
	conn, _, _, err := ws.UpgradeHTTP(r, w)
	if err != nil {
		return
	}
	defer conn.Close()
	wsutil.WriteServerText(conn, []byte("hello "+r.Header.Get("Token")))
	for {
		messages, err := wsutil.ReadClientMessage(conn, nil)
		if err != nil {
			return
		}
		switch m := messages[0]; {
		case m.OpCode.IsControl():
			fmt.Printf("control %d %q\n", m.OpCode, m.Payload)
		case string(m.Payload) == "parts":
			for _, f := range []ws.Frame{ws.NewFrame(ws.OpText, false, []byte("one ")), ws.NewPingFrame([]byte("there?")), ws.NewFrame(ws.OpContinuation, true, []byte("two"))} {
				ws.WriteFrame(conn, f)
			}
		case string(m.Payload) == "bye":
			wsutil.WriteServerText(conn, []byte("last words"))
			ws.WriteFrame(conn, ws.NewCloseFrame(ws.NewCloseFrameBody(ws.StatusPolicyViolation, "cheat")))
		case string(m.Payload) == "nonsense":
			io.WriteString(conn, strings.Repeat("\x83\x00", 2))
		default:
			wsutil.WriteServerMessage(conn, m.OpCode, append([]byte{'0' + byte(m.OpCode)}, m.Payload...))
		}
	}
}
