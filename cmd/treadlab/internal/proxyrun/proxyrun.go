// Package proxyrun runs `treadlab proxy`: a netsim proxy with its control
// server, its capture file and its counters on the terminal.
package proxyrun

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/natefinch/atomic"

	"github.com/treadlab/treadlab/cmd/treadlab/internal/keepfile"
	"github.com/treadlab/treadlab/cmd/treadlab/internal/socket"
	"github.com/treadlab/treadlab/netsim/proxy"
)

// Options are what the command adds to a proxy.
type Options struct {
	Out io.Writer
	// Control is the address of the JSON API, and Capture the path of a pcap file. Either may be nil.
	Control, Capture *string
}

// Run runs a proxy until ctx ends.
func Run(ctx context.Context, config proxy.Config, o Options) (err error) {
	var control net.Listener
	if o.Control != nil {
		if control, err = listenControl(*o.Control); err != nil {
			return err
		}
		defer func() { _ = control.Close() }() // for the ways out before it is served
	}
	var capture *captureFile
	if o.Capture != nil {
		if capture, err = createCapture(*o.Capture); err != nil {
			return err
		}
		config.Capture = capture.file
	}
	p, err := proxy.Start(config)
	if err != nil {
		if capture != nil {
			capture.discard()
		}
		return explainPort(err, "--listen", config.Listen)
	}
	if err = serve(ctx, p, control, o.Out); capture == nil {
		return err
	}
	return errors.Join(err, capture.keep(o.Out))
}

// serve runs until ctx ends, then closes p and prints its totals.
func serve(ctx context.Context, p *proxy.Proxy, control net.Listener, out io.Writer) error {
	fmt.Fprintf(out, "listening on %v for the server at %v\nlink: %v\n", p.Addr(), p.Server(), p.Link())
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopControl := func() error { return nil }
	if control != nil {
		fmt.Fprintf(out, "control: http://%v/stats and /link\n", control.Addr())
		stopControl = serveControl(p, control, cancel)
	}
	display := newDisplay(out)
	display.follow(ctx, p)
	err := errors.Join(stopControl(), p.Close())
	display.showTotals(p.Stats())
	return err
}

// serveControl calls ended if the server fails, and stop then says why.
func serveControl(p *proxy.Proxy, listener net.Listener, ended func()) (stop func() error) {
	const timeout = 10 * time.Second
	server := &http.Server{Handler: p.Handler(), ReadTimeout: timeout, WriteTimeout: timeout, MaxHeaderBytes: 16 << 10}
	result := make(chan error, 1)
	go func() {
		result <- server.Serve(listener)
		ended()
	}()
	return func() error {
		closeErr := server.Close()
		if err := <-result; !errors.Is(err, http.ErrServerClosed) {
			return fmt.Errorf("--control: %w", err)
		}
		return closeErr
	}
}

func listenControl(text string) (net.Listener, error) {
	addr, err := proxy.ResolveAddr(text)
	if err != nil {
		return nil, fmt.Errorf("--control: %w", err)
	}
	listener, err := net.Listen("tcp", addr.String())
	return listener, explainPort(err, "--control", text)
}

func explainPort(err error, flag, addr string) error {
	if socket.InUse(err) {
		return fmt.Errorf("%s %s: the port is in use. Stop the program that has it, or choose another; `%[1]s :0` picks a free one", flag, addr)
	}
	return err
}

// captureFile grows beside its path and takes that name once it is whole, so
// a proxy that cannot start leaves an earlier capture alone.
type captureFile struct {
	path string
	file *os.File
}

func createCapture(path string) (*captureFile, error) {
	if info, err := os.Stat(path); path == "" || err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("--pcap: %q is not the name of a plain file", path)
	}
	// In a container, a proxy that was killed may have had the same pid.
	part := fmt.Sprintf("%s.%d.part", path, os.Getpid())
	if _, err := keepfile.SetAside(part); err != nil {
		return nil, fmt.Errorf("--pcap: %w", err)
	}
	file, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fmt.Errorf("--pcap: cannot write %s: %w", path, errors.Unwrap(err))
	}
	return &captureFile{path, file}, nil
}

func (c *captureFile) keep(out io.Writer) error {
	if err := c.file.Close(); err != nil {
		return err
	}
	kept, err := keepfile.SetAside(c.path)
	if err != nil {
		return fmt.Errorf("--pcap: %w. The new capture is in %s", err, c.file.Name())
	}
	if kept != "" {
		fmt.Fprintf(out, "kept the earlier capture as %s\n", kept)
	}
	return atomic.ReplaceFile(c.file.Name(), c.path)
}

// discard is for a proxy that did not start, whose own error is the one to tell.
func (c *captureFile) discard() {
	_ = c.file.Close()
	_ = os.Remove(c.file.Name())
}
