package xdisplay

import (
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/damage"
	"github.com/jezek/xgb/xproto"
)

const (
	// answerLimit ends the wait for a display that a stuck program has grabbed.
	answerLimit = 30 * time.Second
	// The numbers from which a server hands out those of its extensions' events and errors.
	firstExtensionEvent = 64
	firstExtensionError = 128
	// batch is the most requests that X is sent before it has confirmed them. xgb would
	// wait for X at 1,000, and Linux does at about 270 small writes to a socket.
	batch = 64
)

// xgb's own way to set up an extension writes to these tables, unlocked, while
// other connections read them. So they are filled once, before any connection.
func init() {
	xgb.Logger.SetOutput(io.Discard) // what it logs also reaches the caller as an error
	for code := firstExtensionEvent; code < 128; code++ {
		xgb.NewEventFuncs[code] = damage.NotifyEventNew // no other extension is asked for any
	}
	for code := firstExtensionError; code < 256; code++ {
		xgb.NewErrorFuncs[code] = xproto.RequestErrorNew
	}
}

// A client is a connection to a display.
type client struct {
	x      *xgb.Conn
	socket *link
	screen *xproto.ScreenInfo

	outbox      []func() // each makes one unchecked request
	unconfirmed bool     // a batch is on its way
	sentAt      time.Duration
}

// A confirmation ends each batch. It is the error of a request that must fail, since
// xgb has no way to look for a reply without waiting, and gives errors among the events.
type confirmation = xproto.PixmapError

func (c *client) send(request func()) { c.outbox = append(c.outbox, request) }

// flush sends the next batch.
func (c *client) flush(now time.Duration) {
	n := min(len(c.outbox), batch)
	if n == 0 {
		return
	}
	for _, request := range c.outbox[:n] {
		request()
	}
	xproto.FreePixmap(c.x, xproto.PixmapNone)
	c.outbox, c.unconfirmed, c.sentAt = c.outbox[n:], true, now
}

func (c *client) dropEvents() {
	for {
		if event, err := c.x.PollForEvent(); event == nil && err == nil {
			return
		}
	}
}

func newClient(socket net.Conn) (*client, error) {
	c := &client{socket: &link{Conn: socket}}
	defer c.limitWait()()
	var err error
	if c.x, err = xgb.NewConnNet(c.socket); err != nil {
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
	c.dropEvents() // or xgb's reader could wait for room for ever
}

func (c *client) useExtension(name string) error {
	_, err := c.takeExtension(name, xproto.QueryExtension(c.x, uint16(len(name)), name))
	return err
}

// takeExtension gives the number of the extension's first event.
func (c *client) takeExtension(name string, query xproto.QueryExtensionCookie) (byte, error) {
	reply, err := query.Reply()
	if err != nil {
		return 0, err
	}
	if !reply.Present {
		return 0, fmt.Errorf("this Xvfb has no %s extension", name)
	}
	c.x.ExtLock.Lock()
	defer c.x.ExtLock.Unlock()
	c.x.Extensions[name] = reply.MajorOpcode
	return reply.FirstEvent, nil
}

// A link is the socket as xgb has it.
type link struct {
	net.Conn
	sent   bool
	broken atomic.Bool // which xgb does not tell
}

func (l *link) Read(b []byte) (int, error) {
	n, err := l.Conn.Read(b)
	if err != nil {
		l.broken.Store(true)
	}
	return n, err
}

// Write puts a request with no password in place of xgb's first, which would have one from the user's own Xauthority file.
func (l *link) Write(b []byte) (int, error) {
	if l.sent {
		return l.Conn.Write(b)
	}
	l.sent = true
	_, err := l.Conn.Write([]byte{'l', 0, 11, 0, 0, 0, 0, 0, 0, 0, 0, 0}) // little-endian, version 11.0
	return len(b), err
}
