package remote

import (
	"context"
	"encoding/gob"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/game/live"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

// mark, in the environment, makes this program a peer.
const mark = "TREADLAB_TANK_PEER"

// A server is the inside of a peer's process.
type server struct {
	out      *uplink
	requests chan request
	conn     net.PacketConn
	peer     *game.Peer
	log      slog.Handler
	told     game.Status
}

// ServeIfAsked is the whole life of a process that a Machine has started. In any other it returns at once.
func ServeIfAsked() {
	if os.Getenv(mark) == "" {
		return
	}
	socket := os.NewFile(3, "the lab's socket")
	c := &server{out: &uplink{encoder: gob.NewEncoder(socket)}, requests: make(chan request, 1)}
	go func() {
		for r, in := (request{}), gob.NewDecoder(socket); in.Decode(&r) == nil; r = (request{}) {
			c.requests <- r
		}
		os.Exit(2) // the lab has gone
	}()
	if err := c.serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	os.Exit(0)
}

func (c *server) serve() error {
	c.hold()
	driver := live.Start(statusReporter{c.peer, c}, c.conn, c.log)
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

// open is the first request.
func (c *server) open(s setup) (_ none, err error) {
	config, err := unpackConfig(s.Config)
	if err == nil {
		c.conn, err = net.ListenUDP("udp4", &net.UDPAddr{Port: game.DefaultPort})
	}
	if err != nil {
		return none{}, err
	}
	c.log = rig.NewLogHandler(s.LogLevel, c.out.log)
	config.Connect = func(address string) (game.Network, error) {
		if address == "" {
			return s.Network, nil
		}
		addr, err := net.ResolveUDPAddr("udp4", net.JoinHostPort(address, fmt.Sprint(game.DefaultPort)))
		if err != nil {
			return game.Network{}, fmt.Errorf("no machine is named %q", address)
		}
		return game.Network{LAN: s.Network.LAN, Peers: []netip.AddrPort{netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), game.DefaultPort)}}, nil
	}
	config.Log, config.Record, config.Watch = c.log, c.out, c.out.callbacks()
	c.peer, err = game.NewPeer(config)
	return none{}, err
}

// An uplink is a child's way to the lab. It stands in for the Log, Record and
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
