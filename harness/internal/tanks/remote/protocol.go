package remote

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"log/slog"

	"github.com/treadlab/treadlab/game"
)

// A request goes to a child.
type request struct {
	Command command
	Call    int // its place in calls
	Arg     []byte
}

// A command says what a request is for. A child starts held: it answers calls, and its game stands still.
type command uint8

const (
	callCommand command = iota
	runCommand
	holdCommand
	leaveCommand
)

// A message comes from a child, with one field set.
type message struct {
	Reply  *reply
	Status *game.Status // whenever it changes
	Log    *logRecord
	Replay []byte

	Finding        *game.Finding
	Bundle         *bundle
	Checkpoint     *game.Checkpoint
	Applied        *game.Applied
	StagingRefused string
	Happened       *game.Happenings
}

type reply struct {
	Result []byte
	Error  string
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
	Config   []byte // from packConfig
	Network  game.Network
	LogLevel slog.Level
}

// portableConfig hides from JSON the fields that cannot travel as they are, so
// that any other field travels with no word here.
type portableConfig struct {
	game.Config
	Settings                    []byte
	Log, Record, Watch, Connect struct{}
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

// calls has what a child can be asked. It is filled as the program starts, so the
// lab and its children, which are the same program, number the calls alike.
var calls []func(c *server, arg []byte) ([]byte, error)

// Define makes a function that runs do in a peer's process. It must be called
// while the program starts, and gob must be able to carry A and R.
func Define[A, R any](do func(*game.Peer, A) (R, error)) func(*Process, A) (R, error) {
	return define(func(c *server, arg A) (R, error) { return do(c.peer, arg) })
}

func define[A, R any](do func(*server, A) (R, error)) func(*Process, A) (R, error) {
	number := len(calls)
	calls = append(calls, func(c *server, data []byte) ([]byte, error) {
		result, err := do(c, unpack[A](data))
		return pack(result), err
	})
	return func(p *Process, arg A) (result R, err error) {
		data, err := p.call(request{Call: number, Arg: pack(arg)})
		if err == nil {
			result = unpack[R](data)
		}
		return result, err
	}
}

// pack and unpack fail only for a type that gob cannot carry, which is a bug.

func pack[T any](value T) []byte {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		panic(err)
	}
	return data.Bytes()
}

func unpack[T any](data []byte) (value T) {
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&value); err != nil {
		panic(err)
	}
	return value
}

type none struct{}

// The calls that a Process makes itself.
var (
	open  = define((*server).open)
	input = Define(func(g *game.Peer, in game.Input) (bool, error) { return g.Input(in), nil })
)
