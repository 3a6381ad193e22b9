package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/treadlab/treadlab/harness/internal/report"
	"github.com/treadlab/treadlab/harness/internal/sandbox"
)

// settleTime joins the several events of one save.
const settleTime = 100 * time.Millisecond

// watch runs the plan again on each change until ctx ends. A change cuts short
// a run in progress, whose results would be out of date.
func (p *plan) watch(ctx context.Context, out io.Writer) error {
	if _, err := discover(p.Paths); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("cannot watch for changes: %w", err)
	}
	defer watcher.Close() //nolint:errcheck // nothing is left to do with it
	for {
		for _, dir := range p.watchedDirs() {
			if err := watcher.Add(dir); err != nil && !errors.Is(err, os.ErrNotExist) {
				return fmt.Errorf("cannot watch %s: %w", dir, err)
			}
		}
		stop := p.runInBackground(ctx, out)
		changed, err := p.nextChange(ctx, watcher)
		stop()
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "\n%s changed\n", report.OneLine(changed))
	}
}

// runInBackground returns a function that interrupts the run and waits for it.
func (p *plan) runInBackground(ctx context.Context, out io.Writer) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, err := p.runOnce(ctx, out)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			fmt.Fprintln(out, "treadlab:", err)
		}
		fmt.Fprintln(out, "watching for changes; Ctrl-C stops")
	}()
	return func() { cancel(); <-done }
}

// watchedDirs are folders, not files, since many editors save by renaming.
func (p *plan) watchedDirs() []string {
	var dirs []string
	tree := func(root string) {
		// A folder that is missing or unreadable is for the run to report.
		_ = walk(root, func(path string, isDir bool) {
			if isDir && !p.isOutput(path) {
				dirs = append(dirs, path)
			}
		})
	}
	for _, path := range p.Paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			tree(path)
			path = filepath.Join(path, "any.lua")
		}
		modules := sandbox.ModuleDirs(path)
		dirs = append(dirs, modules[0])
		for _, lib := range modules[1:] {
			if found, _ := filepath.Glob(filepath.Join(lib, "*.lua")); len(found) > 0 {
				tree(lib)
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// isOutput keeps a run from setting itself off, as with a script from --shrink.
func (p *plan) isOutput(path string) bool {
	return within(filepath.Join(p.Report, report.ArtifactsDir), path)
}

func (p *plan) nextChange(ctx context.Context, watcher *fsnotify.Watcher) (path string, err error) {
	var settled <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case err := <-watcher.Errors:
			return "", fmt.Errorf("cannot watch for changes: %w", err)
		case <-settled:
			return path, nil
		case event := <-watcher.Events:
			if p.isOutput(event.Name) || strings.HasPrefix(filepath.Base(event.Name), ".") || event.Op == fsnotify.Chmod {
				continue
			}
			if isScript(event.Name) || event.Has(fsnotify.Create) && p.adopt(watcher, event.Name) {
				path, settled = event.Name, time.After(settleTime)
			}
		}
	}
}

// adopt watches path if it is a new folder, and reports whether it came with scripts.
func (p *plan) adopt(watcher *fsnotify.Watcher, path string) (hasScripts bool) {
	// Whatever is no folder, or is gone again, needs no watching.
	_ = walk(path, func(path string, isDir bool) {
		switch {
		case p.isOutput(path):
		case isDir:
			_ = watcher.Add(path)
		case isScript(path):
			hasScripts = true
		}
	})
	return hasScripts
}
