package main

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/urfave/cli/v2"

	"github.com/treadlab/treadlab/internal/wholefile"
)

func logFlags(group string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Category: group, Name: "log", TakesFile: true, Usage: "add the log to `FILE` too"},
		&cli.StringFlag{Category: group, Name: "log-level", Value: "info", Usage: "log from `LEVEL` up: debug, info, warn or error"},
	}
}

// A logPlan is a log to open. It goes to the terminal, and to a file if one is named.
type logPlan struct {
	terminal io.Writer
	path     string
	level    slog.Level
}

func (l *logPlan) read(c *cli.Context) error {
	l.terminal, l.path = c.App.ErrWriter, c.String("log")
	if l.level.UnmarshalText([]byte(c.String("log-level"))) != nil {
		return fmt.Errorf("--log-level is debug, info, warn or error, and not %q", c.String("log-level"))
	}
	return nil
}

// open appends to the file, so that a restart keeps the lines that explain it.
func (l *logPlan) open() (log *slog.Logger, done func() error, err error) {
	out, done := l.terminal, func() error { return nil }
	if l.path != "" {
		file, err := createFile(l.path, os.O_APPEND)
		if err != nil {
			return nil, nil, fmt.Errorf("--log: %w", err)
		}
		out, done = &logTee{terminal: l.terminal, file: file}, file.Close
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: l.level})), done, nil
}

// A logTee says so when its file fails, which slog would not.
type logTee struct {
	terminal, file io.Writer
	failing        bool
}

func (t *logTee) Write(line []byte) (int, error) {
	_, err := t.file.Write(line)
	if err != nil && !t.failing {
		fmt.Fprintln(t.terminal, "treadlab: the log file is missing lines from here on:", err)
	}
	t.failing = err != nil
	return t.terminal.Write(line)
}

// createFile opens a file that grows as the game goes on.
func createFile(path string, flag int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
}

// maxBundles keeps a peer that differs again and again from filling the disk.
const maxBundles = 32

// A bundleWriter saves desync bundles without holding up the match.
type bundleWriter struct {
	dir     string
	log     *slog.Logger
	count   int
	writing sync.WaitGroup
}

func (b *bundleWriter) write(name string, data []byte) {
	if b.count++; b.count > maxBundles {
		b.log.Warn("a desync bundle is not written: this process has made enough", "limit", maxBundles)
		return
	}
	b.writing.Go(func() {
		path := filepath.Join(b.dir, name)
		if err := wholefile.Write(path, data); err != nil {
			b.log.Error("could not write a desync bundle; choose another folder with --bundles", "cause", err)
		} else {
			b.log.Warn("wrote a desync bundle; `treadlab diff` compares it with the other side's", "file", path)
		}
	})
}
