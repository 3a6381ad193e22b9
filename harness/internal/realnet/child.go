package realnet

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"reflect"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
	"github.com/treadlab/treadlab/netsim"
)

// A child is the inside of one process: a peer or the introducer, behind its
// link. A request may call its exported methods, and those of its peer.
type child struct {
	out      *uplink
	requests chan request
	socket   *socket
	conn     *netsim.Conn
	machine  live.Machine
	peer     *game.Peer // nil in the introducer
	told     game.Status
}

// Serve is the whole life of a process that a backend has started. The process
// must exit when it returns, which it does as soon as its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &child{out: &uplink{encoder: gob.NewEncoder(out)}, requests: make(chan request, 1)}
	c.socket = &socket{out: c.out}
	ended := make(chan error, 2)
	go func() { ended <- c.listen(gob.NewDecoder(in)) }()
	go func() { ended <- c.serve() }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return errors.New("a signal ended it")
	}
}

func (c *child) listen(in *gob.Decoder) error {
	for {
		var r request
		switch err := in.Decode(&r); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("a peer takes its orders from `treadlab run --real`: %w", err)
		case r.Ruling != nil:
			c.socket.obey(r.Ruling)
		default:
			c.requests <- r
		}
	}
}

func (c *child) serve() error {
	c.hold()
	driver := live.Start(watched{c.machine, c}, c.conn, c.out)
	for {
		var r request
		select {
		case r = <-c.requests:
		case <-driver.Stopped():
		}
		if r.Method == leaveMethod {
			return driver.Close(c.peer.Leave)
		}
		err := driver.Do(func(time.Duration) {
			if c.answer(r); r.Method == holdMethod {
				c.hold()
			}
		})
		if err != nil {
			return err
		}
	}
}

// hold answers requests until it is told to run.
func (c *child) hold() {
	for r := range c.requests {
		if c.answer(r); r.Method == runMethod {
			return
		}
	}
}

func (c *child) answer(r request) {
	var answer reply
	var err error
	if r.Method != runMethod && r.Method != holdMethod {
		answer.Results, err = c.invoke(r)
	}
	if err != nil {
		answer.Error = err.Error()
	}
	c.tellStatus()
	c.out.send(message{Reply: &answer})
}

func (c *child) invoke(r request) ([]byte, error) {
	method := reflect.ValueOf(c).MethodByName(r.Method)
	if !method.IsValid() {
		method = reflect.ValueOf(c.peer).MethodByName(r.Method)
	}
	var args []reflect.Value
	var pointers, results []any
	for t := range method.Type().Ins() {
		arg := reflect.New(t)
		args, pointers = append(args, arg.Elem()), append(pointers, arg.Interface())
	}
	if err := unpack(r.Args, pointers); err != nil {
		return nil, err
	}
	call := method.Call
	if method.Type().IsVariadic() {
		call = method.CallSlice
	}
	for _, result := range call(args) {
		if result.Type() != reflect.TypeFor[error]() {
			results = append(results, result.Interface())
		} else if !result.IsNil() {
			return nil, result.Interface().(error)
		}
	}
	return pack(results)
}

func (c *child) tellStatus() {
	if c.peer == nil {
		return
	}
	if status := c.peer.Status(); status != c.told {
		c.told = status
		c.out.send(message{Status: &status})
	}
}

// watched tells of each change of status as it happens, so that the lab, which
// looks at every peer many times a tick, need never ask.
type watched struct {
	live.Machine
	child *child
}

func (w watched) Drain(send func(netip.AddrPort, []byte)) {
	w.Machine.Drain(send)
	w.child.tellStatus()
}

// Open is the first request. It gives the child's address.
func (c *child) Open(s setup) (netip.AddrPort, error) {
	link, err := s.Link.link()
	if err != nil {
		return netip.AddrPort{}, err
	}
	addr, err := c.socket.bind(s.Port)
	if err != nil {
		return addr, err
	}
	c.out.level, c.conn = s.LogLevel, netsim.Wrap(c.socket, link, s.LinkSeed)
	if s.Config == nil {
		c.machine = game.NewIntroducer(s.Secret, nil)
		return addr, nil
	}
	config, err := unpackConfig(s.Config)
	if err != nil {
		return addr, err
	}
	if !config.Solo {
		config.LAN = addr
	}
	config.Log, config.Record, config.Watch = c.out, c.out, c.out.watch()
	c.peer, err = game.NewPeer(config)
	c.machine = c.peer
	return addr, err
}

// SetLink changes the link.
func (c *child) SetLink(text linkText) error {
	link, err := text.link()
	if err != nil {
		return err
	}
	return c.conn.SetLink(link)
}

// LinkStats is what the link has done in this process.
func (c *child) LinkStats() netsim.Stats { return c.conn.Stats() }

// Rebind moves to a new port, and gives the address.
func (c *child) Rebind() (netip.AddrPort, error) { return c.socket.bind(0) }

// Screen says whether each datagram that leaves the link needs a ruling.
func (c *child) Screen(on bool) { c.socket.screened.Store(on) }
