package runner

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/result"
)

// watchInterval is how often --watch looks at its files. It polls because
// change events do not follow symbolic links, nor cross some mounted folders.
const watchInterval = 200 * time.Millisecond

// stamp changes whenever a file is saved, replaced or removed, or a link to it is
// pointed elsewhere. It is empty for a file that does not exist.
type stamp string

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if info.IsDir() { // a package's, in which a report or an editor's file is no change
		entries, _ := fs.Glob(os.DirFS(path), "[^._]*.go")
		return stamp(fmt.Sprintf("%q", entries))
	}
	return stamp(fmt.Sprintf("%q %d %d", realPath(path), info.Size(), info.ModTime().UnixNano()))
}

// watchList is the files that one run depends on, as they were before it read
// them: its scripts, and every path where require looked for a module.
type watchList struct {
	mu     sync.Mutex
	stamps map[string]stamp
}

func (l *watchList) add(path string, s stamp) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.stamps[path]; !known {
		l.stamps[path] = s
	}
}

// changed names a file that has changed or a script that is new, if there is one.
func (l *watchList) changed(scripts []string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range slices.Concat(scripts, slices.Sorted(maps.Keys(l.stamps))) {
		if stampOf(path) != l.stamps[path] {
			return path
		}
	}
	return ""
}

// watch runs the plan again on each change until ctx ends. A change cuts short
// a run in progress, whose results would be out of date.
func (p *plan) watch(ctx context.Context, out io.Writer) error {
	if _, err := discover(p.Paths); err != nil {
		return err
	}
	for {
		p.watched = &watchList{stamps: map[string]stamp{}}
		for _, script := range p.watchedScripts() {
			p.watched.add(script, stampOf(script))
		}
		stop := p.runInBackground(ctx, out)
		changed := p.nextChange(ctx)
		stop()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		fmt.Fprintf(out, "\n%s changed\n", result.OneLine(changed))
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

// watchedScripts leaves out those that --shrink writes, or a run would set itself off.
func (p *plan) watchedScripts() []string {
	found, _ := discover(p.Paths) // the run reports a path that is missing or unreadable
	artifacts := realPath(filepath.Join(p.Report, result.ArtifactsDir))
	return slices.DeleteFunc(found.scripts, func(script string) bool { return golden.Within(artifacts, scriptID(script)) })
}

// nextChange waits for a change, or for the end of ctx.
func (p *plan) nextChange(ctx context.Context) string {
	for ctx.Err() == nil {
		changed := p.watched.changed(p.watchedScripts())
		time.Sleep(watchInterval) // after a change, this lets the editor finish saving
		if changed != "" {
			return changed
		}
	}
	return ""
}
