package realnet

import (
	"encoding/json"
	"errors"
	"log/slog"
	"net/netip"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

// Command is the argument that makes this program call Serve.
const Command = "peer"

// A request goes down a child's standard input.
type request struct {
	Command command
	Call    int // its place in calls
	Arg     []byte
	Verdict *datagram // instead of all the rest
}

// A command says what a request is for. A child starts held: it answers calls, and its game stands still.
type command uint8

const (
	callCommand command = iota
	runCommand
	holdCommand
	leaveCommand
)

// A message comes up a child's standard output, with one field set.
type message struct {
	Reply  *reply
	Status *game.Status // whenever it changes
	// Filtered is a datagram that waits for a request's Verdict.
	Filtered *datagram
	Log      *logRecord
	Replay   []byte

	Finding        *game.Finding
	Bundle         *bundle
	Checkpoint     *game.Checkpoint
	Applied        *game.Applied
	StagingRefused string
}

type reply struct {
	Result []byte
	Error  string
}

type datagram struct {
	To      netip.AddrPort
	Payload []byte
	Keep    bool
}

type logRecord struct {
	Level slog.Level
	Text  string
}

type bundle struct {
	Name string
	Data []byte
}

// A setup is what a child is made from.
type setup struct {
	// Config is from packConfig. With none, the child is the introducer.
	Config   []byte
	Secret   [32]byte // the introducer's
	LogLevel slog.Level
	Port     uint16 // or 0 for any
	Link     linkText
	LinkSeed uint64
}

// portableConfig hides from JSON the fields that cannot travel as they are, so
// that any other field travels with no word here.
type portableConfig struct {
	game.Config
	Settings           []byte
	Log, Record, Watch struct{}
}

func packConfig(c game.Config) ([]byte, error) {
	settings, err := c.Settings.MarshalBinary()
	if err != nil {
		return nil, err
	}
	return json.Marshal(portableConfig{Config: c, Settings: settings})
}

func unpackConfig(data []byte) (game.Config, error) {
	var p portableConfig
	if err := json.Unmarshal(data, &p); err != nil {
		return game.Config{}, err
	}
	err := p.Config.Settings.UnmarshalBinary(p.Settings)
	return p.Config, err
}

// linkText is a link by its settings' texts. A trace travels as its path.
type linkText struct{ Up, Down map[string]string }

func textOf(l netsim.Link) linkText { return linkText{l.Up.Values(), l.Down.Values()} }

func (t linkText) link() (l netsim.Link, err error) {
	for name := range t.Up {
		err = errors.Join(err, l.Up.Set(name, t.Up[name]), l.Down.Set(name, t.Down[name]))
	}
	return l, errors.Join(err, l.Validate())
}
