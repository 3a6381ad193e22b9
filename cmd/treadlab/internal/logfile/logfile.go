// Package logfile opens a command's log, which goes to the terminal and to a file.
package logfile

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
)

// Config describes a log to Open. Without a Path it goes only to the terminal.
type Config struct {
	Terminal io.Writer
	Path     string
	Level    slog.Level
}

// Open appends to the file, so that a restart keeps the lines that explain it.
func (l *Config) Open() (log *slog.Logger, done func() error, err error) {
	out, done := l.Terminal, func() error { return nil }
	if l.Path != "" {
		file, err := appendTo(l.Path)
		if err != nil {
			return nil, nil, fmt.Errorf("--log: %w", err)
		}
		out, done = &tee{terminal: l.Terminal, file: file}, file.Close
	}
	return slog.New(slog.NewTextHandler(out, &slog.HandlerOptions{Level: l.Level})), done, nil
}

// A tee says so when its file fails, which slog would not.
type tee struct {
	terminal, file io.Writer
	failing        bool
}

func (t *tee) Write(line []byte) (int, error) {
	_, err := t.file.Write(line)
	if err != nil && !t.failing {
		fmt.Fprintln(t.terminal, "treadlab: the log file is missing lines from here on:", err)
	}
	t.failing = err != nil
	return t.terminal.Write(line)
}

func appendTo(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
}
