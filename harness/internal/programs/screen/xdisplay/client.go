package xdisplay

import (
	"fmt"
	"io"
	"net"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
)

const (
	// answerLimit ends the wait for a display that a stuck program has grabbed.
	answerLimit = 30 * time.Second
	// The numbers from which a server hands out those of its extensions' events and errors.
	firstExtensionEvent = 64
	firstExtensionError = 128
)

// An extensionEvent is any extension's event. Only DAMAGE is asked for any.
type extensionEvent []byte

func (e extensionEvent) Bytes() []byte  { return e }
func (e extensionEvent) String() string { return "an extension's event" }

// xgb's own way to set up an extension writes to these tables, unlocked, while
// other connections read them. So they are filled once, before any connection.
func init() {
	xgb.Logger.SetOutput(io.Discard) // what it logs also reaches the caller as an error
	for code := firstExtensionEvent; code < 128; code++ {
		xgb.NewEventFuncs[code] = func(b []byte) xgb.Event { return extensionEvent(b) }
	}
	for code := firstExtensionError; code < 256; code++ {
		xgb.NewErrorFuncs[code] = xproto.RequestErrorNew
	}
}

// A client is a connection to a display.
type client struct {
	x      *xgb.Conn
	socket net.Conn
	screen *xproto.ScreenInfo
}

func newClient(socket net.Conn) (*client, error) {
	c := &client{socket: socket}
	defer c.limitWait()()
	var err error
	if c.x, err = xgb.NewConnNet(&login{Conn: socket}); err != nil {
		_ = socket.Close()
		return nil, fmt.Errorf("cannot connect to the display: %w", err)
	}
	c.screen = xproto.Setup(c.x).DefaultScreen(c.x)
	return c, nil
}

// limitWait breaks the connection unless its result is called in time.
func (c *client) limitWait() func() {
	timer := time.AfterFunc(answerLimit, func() { _ = c.socket.Close() })
	return func() { timer.Stop() }
}

func (c *client) close() {
	_ = c.socket.Close()
	c.x.Close()
}

func (c *client) useExtension(name string) error {
	reply, err := xproto.QueryExtension(c.x, uint16(len(name)), name).Reply()
	if err != nil {
		return err
	}
	if !reply.Present {
		return fmt.Errorf("this Xvfb has no %s extension", name)
	}
	c.x.ExtLock.Lock()
	defer c.x.ExtLock.Unlock()
	c.x.Extensions[name] = reply.MajorOpcode
	return nil
}

// A login puts a request with no password in place of xgb's first, which would have one from the user's own Xauthority file.
type login struct {
	net.Conn
	sent bool
}

func (l *login) Write(b []byte) (int, error) {
	if l.sent {
		return l.Conn.Write(b)
	}
	l.sent = true
	_, err := l.Conn.Write([]byte{'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0}) // little-endian, version 11.0
	return len(b), err
}
