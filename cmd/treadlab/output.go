package main

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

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
