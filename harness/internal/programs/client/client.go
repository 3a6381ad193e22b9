// Package client is a machine that a script drives itself, to speak HTTP, websockets, TCP and UDP to its
// programs. It has no goroutine and no clock but the network's, so a run with it repeats.
package client

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/treadlab/treadlab/harness/internal/rig"
	"github.com/treadlab/treadlab/internal/suggest"
	"github.com/treadlab/treadlab/netsim"
)

// maxHeld bounds what a connection holds for the script, and what it has yet to send.
const maxHeld = 64 << 20

// A Client is a host of the test's network, and no peer: chaos and the checks of peers pass it by.
type Client struct {
	lab  *rig.Lab
	host *netsim.Host
	dial dialer
	// dice are for the keys and masks of websockets. They may be used only within Network.Do.
	dice *rand.Rand
}

// A dialer begins a connection. It calls changed when the socket may have more to read, more room or an end.
type dialer func(to netip.AddrPort, stream bool, changed func()) (socket, error)

// A socket never blocks: it gives errWait.
type socket interface {
	opened() (bool, error)
	// read gives bytes that are valid until the next call, or io.EOF at the end of a stream.
	read() ([]byte, error)
	write([]byte) (int, error)
	close()
}

var errWait = errors.New("it would have to wait")

// New adds a machine to the network.
func New(l *rig.Lab, config netsim.HostConfig) (c *Client, err error) {
	c = &Client{lab: l, dice: rand.New(rand.NewPCG(l.Seed, xxhash.Sum64String(config.Name)))}
	sim := l.Network.Sim()
	l.Network.Do(func() {
		if c.host, err = sim.AddHost(config); err == nil {
			c.dial, err = newDialer(sim, c.host, c.dice.Uint64(), c.warn)
		}
	})
	c.remember("added")
	return c, err
}

func (c *Client) String() string { return c.host.Name() }

func (c *Client) remember(what string) { c.lab.Remember(c.String() + ": " + what) }

func (c *Client) warn(text string) {
	c.lab.Network.Post(func() { c.lab.Recorder.Note(fmt.Sprintf("%s: %s.", c, text)) })
}

// SetLink replaces its link.
func (c *Client) SetLink(link netsim.Link) (err error) {
	c.remember(fmt.Sprint("the link ", link))
	c.lab.Network.Do(func() { err = c.host.SetLink(link) })
	return err
}

// errLate is the cause when a wait runs out.
var errLate = errors.New("timed out")

// await lets time pass until done, which is called within Network.Do, or the deadline. It looks
// every millisecond, so that a script can time a request.
func (c *Client) await(deadline time.Duration, done func() bool) error {
	look := func() (is bool, _ error) {
		c.lab.Network.Do(func() { is = done() })
		return is, nil
	}
	is, err := look()
	for !is && err == nil {
		if is, err = c.lab.Until(min(time.Millisecond, deadline-c.lab.Now()), look); !is && err == nil && c.lab.Now() >= deadline {
			err = errLate
		}
	}
	return err
}

// locate reads a URL that must have one of the schemes, and finds its peer.
func (c *Client) locate(text string, schemes ...string) (u *url.URL, to netip.AddrPort, err error) {
	u, err = url.Parse(text)
	bad, isBad := errors.AsType[*url.Error](err)
	switch {
	case !strings.Contains(text, "://"):
		return nil, to, fmt.Errorf("a URL starts with %s://", strings.Join(schemes, ":// or "))
	case isBad:
		return nil, to, bad.Err
	case u.Scheme == "https" || u.Scheme == "wss":
		return nil, to, fmt.Errorf("a client has no TLS, so it cannot use %s://", u.Scheme)
	case !slices.Contains(schemes, u.Scheme):
		return nil, to, fmt.Errorf("this call takes %s://, and not %s://", strings.Join(schemes, ":// or "), u.Scheme)
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), map[string]string{"http": "80", "ws": "80"}[u.Scheme]), 10, 16)
	if err != nil || port == 0 {
		return nil, to, fmt.Errorf("the URL needs a port from 1 to 65535, as in %s://server:3000", u.Scheme)
	}
	addr, err := netip.ParseAddr(u.Hostname())
	if err != nil {
		addr = c.lab.Network.Lookup(u.Hostname())
	}
	switch {
	case addr.IsLoopback() || addr.IsUnspecified() || !addr.IsValid() && strings.EqualFold(u.Hostname(), "localhost"):
		return nil, to, fmt.Errorf("%s is the client's own machine; write the name of the server's peer in its place", u.Hostname())
	case !addr.IsValid():
		var names []string
		for _, p := range c.lab.Peers() {
			names = append(names, p.Name)
		}
		return nil, to, fmt.Errorf("no peer is named %q%s", u.Hostname(), suggest.Hint(u.Hostname(), names))
	case !addr.Is4():
		return nil, to, errors.New("the lab's network has no IPv6")
	}
	return u, netip.AddrPortFrom(addr, uint16(port)), nil
}
