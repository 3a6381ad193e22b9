package realnet

import (
	"bytes"
	"encoding/gob"
	"net/netip"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/netsim"
)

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

// The calls that the backend makes itself.
var (
	open      = define((*server).open)
	input     = define(func(c *server, in game.Input) (bool, error) { return c.peer.Input(in), nil })
	linkStats = define(func(c *server, _ none) (netsim.Stats, error) { return c.conn.Stats(), nil })
	rebind    = define(func(c *server, _ none) (netip.AddrPort, error) { return c.socket.bind(0) })
	// filter says whether each datagram that leaves the link needs a verdict.
	filter  = define(func(c *server, on bool) (was bool, _ error) { return c.socket.filtered.Swap(on), nil })
	setLink = define(func(c *server, text linkText) (none, error) {
		link, err := text.link()
		if err == nil {
			err = c.conn.SetLink(link)
		}
		return none{}, err
	})
)
