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
