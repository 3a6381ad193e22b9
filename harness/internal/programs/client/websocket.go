package client

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"unicode/utf8"

	"github.com/gobwas/ws"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// A websocket answers pings whenever the network runs, as a browser does. Its handshake
// is not the library's, which draws its key from global random numbers.
type websocket struct {
	stream *stream
	inbox
	// partial is the start of a message, while state is fragmented.
	partial []byte
	state   ws.State
	// over says why no more will come.
	over      error
	hasClosed bool
}

func (c *Client) openWebsocket(r Request, u *url.URL, to netip.AddrPort) (*websocket, error) {
	const acceptSuffix = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // of RFC 6455
	var key string
	c.lab.Network.Do(func() {
		key = base64.StdEncoding.EncodeToString(binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, c.dice.Uint64()), c.dice.Uint64()))
	})
	r.Method = http.MethodGet
	r.Headers.Set("Connection", "Upgrade")
	r.Headers.Set("Upgrade", "websocket")
	r.Headers.Set("Sec-WebSocket-Version", "13")
	r.Headers.Set("Sec-WebSocket-Key", key)
	e, err := c.exchange(r, u, to)
	if err != nil {
		return nil, err
	}
	if accept := sha1.Sum([]byte(key + acceptSuffix)); e.StatusCode != http.StatusSwitchingProtocols {
		body, _ := e.body() // the status says enough without it
		err = fmt.Errorf("the server refused the websocket with %s: %q", e.Status, result.Clip(body, 300))
	} else if e.Header.Get("Sec-WebSocket-Accept") != base64.StdEncoding.EncodeToString(accept[:]) {
		err = errors.New("the server's Sec-WebSocket-Accept does not answer the key")
	}
	w := &websocket{stream: e.stream, state: ws.StateClientSide}
	c.lab.Network.Do(func() {
		if err != nil {
			w.stream.close()
			return
		}
		early, _ := e.reader.Peek(e.reader.Buffered()) // it has that much
		w.stream.in = *bytes.NewBuffer(append(bytes.Clone(early), w.stream.in.Bytes()...))
		w.stream.arrived = w.takeFrames
		w.stream.pump()
	})
	return w, err
}

func (w *websocket) takeFrames() {
	for in := &w.stream.in; w.over == nil && !w.isFull(); {
		rest := bytes.NewReader(in.Bytes())
		header, err := ws.ReadHeader(rest)
		if err == nil {
			err = ws.CheckHeader(header, w.state)
		}
		switch {
		case err == nil && header.Length > int64(maxHeld-ws.MaxHeaderSize-len(w.partial)):
			w.end(ws.StatusMessageTooBig, fmt.Errorf("the server sent a message over the limit of %d MiB", maxHeld>>20))
		case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || err == nil && header.Length > int64(rest.Len()):
			if w.over = w.stream.ended; w.over != nil {
				w.stream.close()
			}
			return
		case err != nil:
			w.end(ws.StatusProtocolError, fmt.Errorf("the server broke the websocket protocol: %w", err))
		default:
			in.Next(in.Len() - rest.Len())
			w.takeFrame(header, in.Next(int(header.Length)))
		}
	}
}

func (w *websocket) takeFrame(header ws.Header, payload []byte) {
	switch header.OpCode {
	case ws.OpPing:
		_ = w.write(ws.NewPongFrame(payload)) // the next receive tells of a broken connection
	case ws.OpPong:
	case ws.OpClose:
		code, reason := ws.ParseCloseFrameData(payload)
		w.end(ws.StatusNormalClosure, fmt.Errorf("the server has closed the websocket with the code %d and the reason %q", cmp.Or(code, ws.StatusNoStatusRcvd), reason))
	default:
		w.partial, w.state = append(w.partial, payload...), w.state.Set(ws.StateFragmented)
		if header.Fin {
			w.put(w.partial)
			w.partial, w.state = w.partial[:0], w.state.Clear(ws.StateFragmented)
		}
	}
}

func (w *websocket) write(frame ws.Frame) error {
	if w.hasClosed {
		return errClosed
	}
	var mask [4]byte
	binary.BigEndian.PutUint32(mask[:], w.stream.client.dice.Uint32())
	return w.stream.send(ws.MustCompileFrame(ws.MaskFrameWith(frame, mask)))
}

func (w *websocket) sayClose(code ws.StatusCode) {
	_ = w.write(ws.NewCloseFrame(ws.NewCloseFrameBody(code, ""))) // it may have been said, or the connection be gone
	w.hasClosed = true
}

func (w *websocket) end(code ws.StatusCode, why error) {
	w.sayClose(code)
	w.over = why
	w.stream.close()
}

func (w *websocket) send(data []byte, binary bool) error {
	switch {
	case errors.Is(w.over, io.EOF):
		return errors.New("the server has closed the connection")
	case w.over != nil:
		return w.over
	case binary:
		return w.write(ws.NewBinaryFrame(data))
	case !utf8.Valid(data):
		return errors.New("a text message must be UTF-8; send this one with { binary = true }")
	}
	return w.write(ws.NewTextFrame(data))
}

func (w *websocket) receive() ([]byte, error) {
	w.stream.pump()
	return w.take(w.over)
}

// close leaves the connection open for the server's answer.
func (w *websocket) close() { w.sayClose(ws.StatusNormalClosure) }
