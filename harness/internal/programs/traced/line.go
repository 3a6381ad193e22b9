//go:build linux && amd64

package traced

import (
	"context"
	"image"
	"net"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
)

// A line is the lab's connection to X. The X library reads and writes in goroutines of its own, so
// the line has them take turns with the tracer: they read only what is delivered, and it waits until they have.
type line struct {
	net.Conn // nil, since the library calls nothing else
	file     *os.File
	fd       int
	buffer   []byte

	deliveries chan []byte
	unread     []byte
	// isOwed says that the tracer waits on taken.
	isOwed bool
	taken  chan struct{}
	// While it connects, each write goes through writes.
	isConnecting atomic.Bool
	writes       chan []byte
	closed       context.Context
	close        context.CancelFunc
}

func newLine(fd int) *line {
	l := &line{file: os.NewFile(uintptr(fd), "X"), fd: fd, buffer: make([]byte, 32<<10), deliveries: make(chan []byte), taken: make(chan struct{}, 1), writes: make(chan []byte)}
	l.closed, l.close = context.WithCancel(context.Background())
	return l
}

// connect lets X run after each request.
func (l *line) connect(size image.Point, runX func()) (desktop *xdisplay.Desktop, err error) {
	l.isConnecting.Store(true)
	defer l.isConnecting.Store(false)
	done := make(chan struct{})
	go func() {
		defer close(done)
		desktop, err = xdisplay.Connect(l, size)
	}()
	for {
		select {
		case <-done:
			return desktop, err
		case request := <-l.writes:
			_, _ = l.file.Write(request) // if X has ended, the line is closed
			runX()
			for news := range l.receive {
				l.deliver(news)
			}
		}
	}
}

// receive yields what X has sent, in one part or more. The last may be empty.
func (l *line) receive(yield func(news []byte) bool) {
	for {
		size, _, _ := unix.RawSyscall6(unix.SYS_RECVFROM, uintptr(l.fd), uintptr(unsafe.Pointer(&l.buffer[0])), uintptr(len(l.buffer)), unix.MSG_DONTWAIT, 0, 0)
		if !yield(l.buffer[:max(int(size), 0)]) || int(size) < len(l.buffer) {
			return
		}
	}
}

// deliver has the library read some news. That takes as long as several stops.
func (l *line) deliver(news []byte) {
	if len(news) == 0 || l.closed.Err() != nil {
		return
	}
	select {
	case l.deliveries <- news:
	case <-l.closed.Done():
	}
	select {
	case <-l.taken:
	case <-l.closed.Done():
	}
}

func (l *line) Read(b []byte) (int, error) {
	if len(l.unread) == 0 {
		if l.isOwed {
			l.isOwed = false
			l.taken <- struct{}{}
		}
		select {
		case l.unread = <-l.deliveries:
			l.isOwed = true
		case <-l.closed.Done():
			return 0, net.ErrClosed
		}
	}
	n := copy(b, l.unread)
	l.unread = l.unread[n:]
	return n, nil
}

func (l *line) Write(b []byte) (int, error) {
	if !l.isConnecting.Load() {
		return l.file.Write(b)
	}
	select {
	case l.writes <- slices.Clone(b):
		return len(b), nil
	case <-l.closed.Done():
		return 0, net.ErrClosed
	}
}

func (l *line) Close() error {
	l.close()
	return l.file.Close()
}
