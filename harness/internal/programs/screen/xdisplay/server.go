// Package xdisplay starts X displays that have no monitor, and works them as a
// person would: it presses keys, moves the mouse and takes screenshots.
package xdisplay

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"image"
	mathrand "math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/child"
)

// Needs says what to install.
const Needs = "Xvfb with Mesa's software OpenGL. On Debian and Ubuntu: " +
	"apt install xvfb libgl1 libgl1-mesa-dri libglx-mesa0 libxcursor1 libxi6 libxinerama1 libxrandr2 libxxf86vm1"

// ErrNoXvfb is the error of a machine that cannot start a display.
var ErrNoXvfb = errors.New("there is no Xvfb on the PATH. A program's screen needs " + Needs)

// DefaultSize is that of an ordinary monitor, since games size their windows by it.
var DefaultSize = image.Pt(1920, 1080)

// startLimit is generous: Xvfb takes under a second on an idle machine.
const startLimit = time.Minute

// Config describes a display to [Start].
type Config struct {
	// Size is that of a window for which the screen must have room, or zero.
	Size image.Point
	// Env is Xvfb's environment, or nil for this process's.
	Env []string
	// Private says that this process has a network namespace of its own. Nothing
	// outside that can reach the display, so it asks for no password.
	Private bool
}

// Server is a running Xvfb. It listens on an abstract socket alone and keeps no
// files, so nothing is left of it however it ends.
type Server struct {
	number    int
	authority *os.File // nil if private
	process   *child.Process
}

// CheckInstalled returns [ErrNoXvfb] if there is none.
func CheckInstalled() error {
	if _, err := exec.LookPath("Xvfb"); err != nil {
		return ErrNoXvfb
	}
	return nil
}

// Args are Xvfb's for a display whose screen has room for a window, and is no smaller than [DefaultSize].
func Args(number int, window image.Point) []string {
	return []string{
		fmt.Sprint(":", number), "-screen", "0", fmt.Sprintf("%dx%dx24", max(window.X, DefaultSize.X), max(window.Y, DefaultSize.Y)),
		"-nolisten", "tcp", "-nolisten", "unix", "-listen", "local", "-noreset", "-nocursor", "-s", "0",
	}
}

// Start starts a display and waits until it is ready. The display ends with this process.
func Start(ctx context.Context, c Config) (*Server, error) {
	if err := CheckInstalled(); err != nil {
		return nil, err
	}
	// Xvfb would pick the lowest number whose abstract socket is free, and so
	// could take the clients of a desktop that listens only on a file.
	for tries := 1; ; tries++ {
		s := &Server{number: 1000 + mathrand.IntN(50_000)}
		err := s.start(ctx, c)
		if err == nil {
			return s, nil
		}
		s.Close()
		if tries == 3 || !strings.Contains(err.Error(), "listening sockets") {
			return nil, fmt.Errorf("cannot start Xvfb: %w", err)
		}
	}
}

func (s *Server) start(ctx context.Context, c Config) error {
	cmd := exec.Command("Xvfb", append(Args(s.number, c.Size), "-displayfd", "3")...)
	if !c.Private {
		if err := s.makeAuthority(); err != nil {
			return err
		}
		cmd.Args = append(cmd.Args, "-auth", s.authorityPath())
	}
	ready, readyEnd, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = ready.Close() }()
	cmd.Env, cmd.ExtraFiles = c.Env, []*os.File{readyEnd}
	process, err := child.Start(cmd)
	_ = readyEnd.Close()
	if err != nil {
		return err
	}
	s.process = process

	ctx, cancel := context.WithTimeoutCause(ctx, startLimit, fmt.Errorf("it was not ready after %v", startLimit))
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = ready.SetReadDeadline(time.Now()) })()
	if _, err = bufio.NewReader(ready).ReadString('\n'); err == nil {
		return nil
	}
	s.Close()
	return cmp.Or(context.Cause(ctx), fmt.Errorf("it ended, and said: %s", strings.TrimSpace(process.Stderr.Take())))
}

// makeAuthority writes an Xauthority file, in memory, that has one password for any display.
func (s *Server) makeAuthority() (err error) {
	cookie := make([]byte, 16)
	_, _ = rand.Read(cookie) // it never fails
	if s.authority, err = memoryFile("Xauthority"); err != nil {
		return err
	}
	entry := []byte{0xff, 0xff} // any address family
	for _, field := range []string{"", "", "MIT-MAGIC-COOKIE-1", string(cookie)} {
		entry = append(append(entry, 0, byte(len(field))), field...)
	}
	_, err = s.authority.Write(entry)
	return err
}

func (s *Server) authorityPath() string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), s.authority.Fd())
}

// Env is what a program needs in its environment to use the display.
func (s *Server) Env() []string {
	env := []string{fmt.Sprint("DISPLAY=:", s.number)}
	if s.authority != nil {
		env = append(env, "XAUTHORITY="+s.authorityPath())
	}
	return env
}

// Dial opens a socket to the display. That of a private one is ready for [Connect].
func (s *Server) Dial() (*net.UnixConn, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: fmt.Sprint("@/tmp/.X11-unix/X", s.number)})
}

// Close ends the display and waits until it has gone. A second call does nothing.
func (s *Server) Close() {
	if s.process != nil {
		s.process.Kill()
		s.process.Wait()
		s.process = nil
	}
	if s.authority != nil {
		_ = s.authority.Close()
	}
}
