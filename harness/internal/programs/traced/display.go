//go:build linux && amd64

package traced

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/kernel"
	"github.com/treadlab/treadlab/harness/internal/programs/screen/xdisplay"
	"github.com/treadlab/treadlab/harness/internal/rig"
)

const (
	displaySocket = "/tmp/.X11-unix/X0"
	// screenPath is where Xvfb keeps its picture, as an XWD file. To look at that changes nothing.
	screenPath = "/run/lab/Xvfb_screen0"
	// inputEvery is how often the display looks whether more input is due.
	inputEvery = 5 * millisecond
)

// A display is a program's Xvfb. It implements driver.Screen.
type display struct {
	*xdisplay.Desktop
	m      *machine
	server *process
	said   child.Spill
	line   *line
	stop   func()
	// hasNews says that X may have sent something, or that input may be due.
	hasNews bool
	timer   alarm
	// painter is the thread that last wrote to X, and shown is the area that had been painted at the end of the last frame.
	painter *thread
	shown   int
}

// openDisplay returns when X is ready. Only this machine's clock moves meanwhile.
func (m *machine) openDisplay(l driver.Launch, env []string) error {
	path, err := exec.LookPath("Xvfb")
	if err != nil {
		return xdisplay.ErrNoXvfb
	}
	size := image.Pt(l.Window.Width, l.Window.Height)
	t, input, err := m.spawn(slices.Concat([]string{path}, xdisplay.Args(0, size), []string{"-dumbSched", "-nolock", "-fbdir", filepath.Dir(screenPath)}), env)
	if err != nil {
		return err
	}
	_ = unix.Close(input)
	d := &display{m: m, server: t.process}
	m.display, t.isDisplay, d.timer.ring = d, true, func() { d.hasNews = true }
	m.settle()
	s := &script{thread: m.init}
	socket, name := s.do(unix.SYS_SOCKET, unix.AF_UNIX, unix.SOCK_STREAM, 0), string(le.AppendUint16(nil, unix.AF_UNIX))+"\x00"+displaySocket
	s.do(unix.SYS_CONNECT, socket, s.text(name), uint64(len(name)))
	fd := s.take(socket)
	if s.err == nil {
		d.line = newLine(fd)
		d.Desktop, s.err = d.line.connect(size, m.settle)
	}
	if s.err != nil {
		return fmt.Errorf("cannot start Xvfb: %w", cmp.Or(m.failure, s.err))
	}
	d.Refresh = time.Second / time.Duration(m.computer.FPS())
	d.stop = m.listen(fd, unix.EPOLLIN, func(kernel.Events) { d.hasNews = true })
	return nil
}

// settle runs the machine by itself, until it has nothing to do for a while.
func (m *machine) settle() {
	m.isBusy, m.stirred = true, true
	for !m.isOver && m.next() < m.now()+second {
		m.spend(max(m.next()-m.now(), 0))
		m.step()
	}
	m.isBusy = false
}

// catchUp comes between the turns of threads.
func (d *display) catchUp() {
	if !d.hasNews {
		return
	}
	m, refresh := d.m, instant(d.Refresh)
	d.hasNews = false
	for news := range d.line.receive {
		if !d.TakePaint(news, time.Duration(m.now())) {
			d.line.deliver(news)
		}
		if err := d.Advance(time.Duration(m.now())); err != nil {
			m.end(err)
			return
		}
	}
	if d.Frozen, m.stirred = false, true; d.Waiting() > 0 && !d.timer.isSet {
		m.set(&d.timer, m.now()+inputEvery)
	}
	// A window's worth of paint is a frame, which waits for the next refresh.
	if size, err := d.Size(); err == nil && d.Painted()-d.shown >= size.X*size.Y {
		if d.shown = d.Painted(); d.painter != nil {
			d.painter.heldUntil = (m.now()/refresh + 1) * refresh
		}
	}
	m.stir()
}

func (d *display) close() {
	if d.stop != nil {
		d.stop()
		d.Close()
	}
	if d.hasNews = false; d.line != nil {
		_ = d.line.Close()
	}
}

// Input implements driver.Screen.
func (d *display) Input(in rig.Input) error {
	d.hasNews = true
	d.m.Wake()
	return d.Desktop.Input(in)
}

// Opened implements driver.Screen.
func (d *display) Opened() bool {
	size, _ := d.Size() // Frame tells of an error
	d.m.peer.Window.Width, d.m.peer.Window.Height = size.X, size.Y
	return size.X > 0
}

// Frame implements rig.Screen.
func (d *display) Frame(bool) (f rig.Frame, err error) {
	size, err := d.Size()
	if err != nil {
		return f, err
	}
	file, err := os.Open(d.m.path(screenPath))
	if err != nil {
		return f, err
	}
	defer file.Close() //nolint:errcheck // it is only read

	const headerSize, stride, colours, colourSize = 0, 12, 19, 12
	var header [25]uint32
	if err := binary.Read(file, binary.BigEndian, &header); err != nil {
		return f, err
	}
	pixels := make([]byte, int(header[stride])*size.Y)
	if _, err := file.ReadAt(pixels, int64(header[headerSize]+header[colours]*colourSize)); err != nil {
		return f, err
	}
	f.Image = xdisplay.Picture(pixels, int(header[stride]), size)
	return f, nil
}
