//go:build linux

package realtime

import (
	"errors"
	"image"
	"net/netip"
	"os"
	"syscall"

	"github.com/treadlab/treadlab/harness/internal/programs/namespaces"
)

// mtu is so large that Linux never splits a datagram. netsim applies the link's own.
const mtu = 65535

// A request asks one thing of a keeper. Files travel beside it.
type request struct {
	// SetUp comes first. The answer has Hardware, the wire and the DNS socket.
	SetUp *namespaces.Layout `json:",omitzero"`
	// Address replaces the interface's.
	Address netip.Addr `json:",omitzero"`
	// Display starts an Xvfb for the next program. The answer has a socket to it.
	Display *displayRequest `json:",omitzero"`
	// Start comes with the program's descriptors, from 0.
	Start *startRequest `json:",omitzero"`
	// Signal goes to the program's process group.
	Signal syscall.Signal `json:",omitzero"`
	// Freeze, Thaw and Kill reach every process that the program has started.
	Freeze, Thaw, Kill bool `json:",omitzero"`
}

type displayRequest struct {
	Size image.Point
	Env  []string
}

type startRequest struct {
	Path, Dir string
	Args, Env []string
}

// An answer follows each request. One that has Ended answers none: it says that
// the program has ended, and that nothing else of it is left.
type answer struct {
	Error    string  `json:",omitzero"`
	Hardware []byte  `json:",omitzero"`
	Ended    *ending `json:",omitzero"`

	files []*os.File
}

type ending struct {
	Code int // as a shell gives it
}

var errKeeperGone = errors.New("the process that keeps its namespaces has ended")
