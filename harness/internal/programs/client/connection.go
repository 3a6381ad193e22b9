package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"time"
)

// A Connection is a websocket, a TCP connection or a UDP socket.
type Connection struct {
	client   *Client
	url      string
	protocol protocol
	isClosed bool
}

// A protocol is one kind of connection. It may be used only within Network.Do.
type protocol interface {
	send(data []byte, binary bool) error
	// receive gives errWait if nothing has come.
	receive() ([]byte, error)
	close()
}

// Connect lets time pass until a connection is open.
func (c *Client) Connect(r Request) (_ *Connection, err error) {
	defer func() { err = c.explain("connect to "+r.URL, r.Timeout, err) }()
	u, to, err := c.locate(r.URL, "ws", "tcp", "udp")
	conn := &Connection{client: c, url: r.URL}
	switch {
	case err != nil:
	case u.Scheme == "ws":
		conn.protocol, err = c.openWebsocket(r, u, to)
	case len(r.Headers) > 0:
		err = errors.New("only a websocket has headers")
	case u.Scheme == "tcp":
		var s *stream
		c.remember("connect to " + r.URL)
		s, err = c.openStream(to, c.lab.Now()+r.Timeout)
		conn.protocol = plainStream{s}
	default:
		conn.protocol, err = c.openDatagrams(to)
	}
	return conn, err
}

func (c *Connection) String() string { return fmt.Sprintf("%s's %s", c.client, c.url) }

var errClosed = errors.New("the script has closed this connection")

// Send takes no time.
func (c *Connection) Send(data []byte, binary bool) error {
	err := errClosed
	if !c.isClosed {
		c.client.remember(fmt.Sprintf("send %d bytes to %s", len(data), c.url))
		c.client.lab.Network.Do(func() { err = c.protocol.send(data, binary) })
	}
	return c.client.explain("send to "+c.url, 0, err)
}

// Receive lets time pass until there is a message or, over TCP, any bytes.
func (c *Connection) Receive(within time.Duration) (data []byte, err error) {
	if err = errClosed; !c.isClosed {
		late := c.client.await(c.client.lab.Now()+within, func() bool {
			data, err = c.protocol.receive()
			return !errors.Is(err, errWait)
		})
		err = cmp.Or(late, err)
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("the server has closed the connection")
	} else if errors.Is(err, errLate) {
		err = fmt.Errorf("%w, as nothing came", err)
	}
	return data, c.client.explain("receive from "+c.url, within, err)
}

// Close takes no time. What has been sent still goes.
func (c *Connection) Close() {
	if !c.isClosed {
		c.isClosed = true
		c.client.remember("close " + c.url)
		c.client.lab.Network.Do(c.protocol.close)
	}
}

type plainStream struct{ *stream }

func (s plainStream) send(data []byte, _ bool) error { return s.stream.send(data) }

func (s plainStream) receive() ([]byte, error) {
	if s.pump(); s.in.Len() == 0 {
		return nil, cmp.Or(s.ended, errWait)
	}
	return bytes.Clone(s.in.Next(s.in.Len())), nil
}

// An inbox has the messages that the script has yet to take.
type inbox struct {
	messages [][]byte
	size     int
}

// overhead is counted for each message, so that empty ones fill an inbox too.
const overhead = 32

func (b *inbox) isFull() bool { return b.size >= maxHeld }

func (b *inbox) put(message []byte) {
	b.messages, b.size = append(b.messages, bytes.Clone(message)), b.size+overhead+len(message)
}

// take gives the error if there is no message.
func (b *inbox) take(otherwise error) ([]byte, error) {
	if len(b.messages) == 0 {
		return nil, cmp.Or(otherwise, errWait)
	}
	first := b.messages[0]
	b.messages[0], b.messages, b.size = nil, b.messages[1:], b.size-overhead-len(first)
	return first, nil
}

// datagrams are a connected UDP socket.
type datagrams struct {
	socket
	inbox
	// refusal is for the next receive that finds nothing.
	refusal  error
	isClosed bool
}

func (c *Client) openDatagrams(to netip.AddrPort) (d *datagrams, err error) {
	d = &datagrams{}
	sim := c.lab.Network.Sim()
	c.lab.Network.Do(func() {
		timer := sim.NewTimer(d.pump)
		d.socket, err = c.dial(to, false, func() { timer.Reset(sim.Now()) })
	})
	return d, err
}

func (d *datagrams) pump() {
	for !d.isClosed && !d.isFull() {
		data, err := d.read()
		if errors.Is(err, errWait) {
			return
		}
		if d.refusal = err; err == nil {
			d.put(data)
		}
	}
}

func (d *datagrams) send(data []byte, _ bool) error {
	d.pump()
	d.refusal = nil // it was of an earlier one
	_, err := d.write(data)
	return err
}

func (d *datagrams) receive() ([]byte, error) {
	d.pump()
	data, err := d.take(d.refusal)
	if err != nil {
		d.refusal = nil
	}
	return data, err
}

func (d *datagrams) close() {
	d.isClosed = true
	d.socket.close()
}
