// Command treadlab is a tank-and-drone game and the playtest lab around it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// exitCode is how a command ended. As an error it says that the command has
// already told the user why; any other error is printed and means exitCannot.
type exitCode int

const (
	exitOK          exitCode = 0
	exitFailed      exitCode = 1 // a test failed, or things differ
	exitCannot      exitCode = 2 // the command could not do its job
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean end; the second one is not caught.
	context.AfterFunc(ctx, stop)
	// A terminal that closes may hang up more than once, so that signal stays caught, except under nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		ctx, _ = signal.NotifyContext(ctx, syscall.SIGHUP)
	}
	os.Exit(int(execute(ctx, os.Args, os.Stdout, os.Stderr)))
}

func execute(ctx context.Context, args []string, stdout, stderr io.Writer) exitCode {
	app := newApp(stdout, stderr)
	err := app.RunContext(ctx, flagsFirst(app, args))
	var code exitCode
	if err != nil && !errors.As(err, &code) {
		fmt.Fprintln(stderr, "treadlab:", err)
		return exitCannot
	}
	return code
}

// survivePipe keeps the program alive when the reader of its output goes away,
// as in `treadlab run | head -1`, so that it can still write its report. The
// context that it returns ends then.
func survivePipe(ctx context.Context, out io.Writer) (context.Context, io.Writer) {
	file, isFile := out.(*os.File)
	if !isFile || term.IsTerminal(int(file.Fd())) {
		return ctx, out
	}
	// The signal itself says nothing, since a write to a dead worker raises it too.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, cancel := context.WithCancel(ctx)
	return ctx, pipeWriter{file, cancel}
}

type pipeWriter struct {
	out    io.Writer
	broken func()
}

func (w pipeWriter) Write(data []byte) (int, error) {
	n, err := w.out.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		w.broken()
	}
	return n, err
}
