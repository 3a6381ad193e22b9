package remote

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/netsim"
)

// A server is the inside of one process: a peer or the introducer, behind its
// link.
type server struct {
	out      *uplink
	requests chan request
	socket   *socket
	conn     *netsim.Conn
	machine  live.Machine
	peer     *game.Peer // nil in the introducer
	log      slog.Handler
	told     game.Status
}

// Serve is the whole life of a process that a backend has started. The process
// must exit when it returns, which it does as soon as its input ends.
func Serve(ctx context.Context, in io.Reader, out io.Writer) error {
	c := &server{out: &uplink{encoder: gob.NewEncoder(out)}, requests: make(chan request, 1)}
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

func (c *server) listen(in *gob.Decoder) error {
	for {
		var r request
		switch err := in.Decode(&r); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fmt.Errorf("a peer takes its orders from `treadlab run --real`: %w", err)
		case r.Verdict != nil:
			c.socket.obey(r.Verdict)
		default:
			c.requests <- r
		}
	}
}

func (c *server) serve() error {
	c.hold()
	driver := live.Start(statusReporter{c.machine, c}, c.conn, c.log)
	for {
		var r request
		select {
		case r = <-c.requests:
		case <-driver.Stopped():
		}
		if r.Command == leaveCommand {
			return driver.Close(c.peer.Leave)
		}
		err := driver.Do(func(time.Duration) {
			c.answer(r)
			if r.Command == holdCommand {
				c.hold()
			}
		})
		if err != nil {
			return err
		}
	}
}

// hold answers requests until it is told to run.
func (c *server) hold() {
	for r := range c.requests {
		c.answer(r)
		if r.Command == runCommand {
			return
		}
	}
}

func (c *server) answer(r request) {
	var answer reply
	var err error
	if r.Command == callCommand {
		answer.Result, err = calls[r.Call](c, r.Arg)
	}
	if err != nil {
		answer.Error = err.Error()
	}
	c.tellStatus()
	c.out.send(message{Reply: &answer})
}

func (c *server) tellStatus() {
	if c.peer == nil {
		return
	}
	if status := c.peer.Status(); status != c.told {
		c.told = status
		c.out.send(message{Status: &status})
	}
}

// statusReporter tells of each change of status as it happens, so that the lab, which
// looks at every peer many times a tick, need never ask.
type statusReporter struct {
	live.Machine
	server *server
}

func (w statusReporter) Drain(send func(netip.AddrPort, []byte)) {
	w.Machine.Drain(send)
	w.server.tellStatus()
}

// open is the first request. It gives the child's address.
func (c *server) open(s setup) (netip.AddrPort, error) {
	link, err := s.Link.link()
	if err != nil {
		return netip.AddrPort{}, err
	}
	addr, err := c.socket.bind(s.Port)
	if err != nil {
		return addr, err
	}
	c.log, c.conn = rig.NewLogHandler(s.LogLevel, c.out.log), netsim.Wrap(c.socket, link, s.LinkSeed)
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
	// The introducer finds every peer of the test, whatever address is typed.
	config.Connect = func(string) (game.Network, error) { return game.Network{LAN: addr, Introducer: config.Introducer}, nil }
	config.Log, config.Record, config.Watch = c.log, c.out, c.out.callbacks()
	c.peer, err = game.NewPeer(config)
	c.machine = c.peer
	return addr, err
}

// An uplink is a child's standard output. It stands in for the Log, Record and
// Watch of the game's config, and deliver hands what it sent to the real ones.
type uplink struct {
	mu      sync.Mutex
	encoder *gob.Encoder
}

func (u *uplink) send(m message) {
	u.mu.Lock()
	defer u.mu.Unlock()
	_ = u.encoder.Encode(m) // with nobody to read it the input has ended too, which ends the process
}

func (u *uplink) Write(data []byte) (int, error) {
	u.send(message{Replay: data})
	return len(data), nil
}

func (u *uplink) log(level slog.Level, text string) { u.send(message{Log: &logRecord{level, text}}) }

func (u *uplink) callbacks() game.Watch {
	return game.Watch{
		Finding:        func(f game.Finding) { u.send(message{Finding: &f}) },
		Bundle:         func(name string, data []byte) { u.send(message{Bundle: &bundle{name, data}}) },
		Checkpoint:     func(c game.Checkpoint) { u.send(message{Checkpoint: &c}) },
		Applied:        func(a game.Applied) { u.send(message{Applied: &a}) },
		StagingRefused: func(why string) { u.send(message{StagingRefused: why}) },
		Happened:       func(h game.Happenings) { u.send(message{Happened: &h}) },
	}
}

// deliver gives a message to whichever part of the config it is for, if the config has that.
func deliver(m message, c *game.Config) error {
	switch w := c.Watch; {
	case m.Log != nil && c.Log != nil:
		return c.Log.Handle(context.Background(), slog.NewRecord(time.Time{}, m.Log.Level, m.Log.Text, 0))
	case m.Replay != nil && c.Record != nil:
		_, err := c.Record.Write(m.Replay)
		return err
	case m.Finding != nil && w.Finding != nil:
		w.Finding(*m.Finding)
	case m.Bundle != nil && w.Bundle != nil:
		w.Bundle(m.Bundle.Name, m.Bundle.Data)
	case m.Checkpoint != nil && w.Checkpoint != nil:
		w.Checkpoint(*m.Checkpoint)
	case m.Applied != nil && w.Applied != nil:
		w.Applied(*m.Applied)
	case m.StagingRefused != "" && w.StagingRefused != nil:
		w.StagingRefused(m.StagingRefused)
	case m.Happened != nil && w.Happened != nil:
		w.Happened(*m.Happened)
	}
	return nil
}
