package programs

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/runner"
)

// Build builds the Go programs that the scripts may start. A fault of a manifest
// or of a build is left for the tests that meet it.
func Build(ctx context.Context, b runner.Building) map[string]runner.Built {
	programs := map[string]*manifest.Program{}
	seen := map[string]bool{}
	for _, script := range b.Scripts {
		if seen[filepath.Dir(script)] {
			continue
		}
		seen[filepath.Dir(script)] = true
		for _, place := range manifest.Places(script) {
			b.Depends(place)
		}
		if m, _ := manifest.Find(script); m != nil && runtime.GOOS == "linux" {
			for _, p := range m.Programs {
				programs[keyOf(p)] = p
			}
		}
	}
	built := map[string]runner.Built{}
	var mu sync.Mutex
	var builds errgroup.Group
	builds.SetLimit(max(runtime.GOMAXPROCS(0)/2, 2))
	for key, p := range programs {
		if p.Go == "" {
			continue
		}
		builds.Go(func() error {
			result := buildAloud(ctx, p, b)
			mu.Lock()
			defer mu.Unlock()
			built[key] = result
			return nil
		})
	}
	_ = builds.Wait() // none fails
	return built
}

// buildAloud is silent about a build that finds nothing to do.
func buildAloud(ctx context.Context, p *manifest.Program, b runner.Building) runner.Built {
	began, done := time.Now(), make(chan runner.Built)
	go func() {
		path, err := gobuild.Stepped(ctx, p, b.Depends)
		if err != nil {
			done <- runner.Built{Error: err.Error()}
		} else {
			done <- runner.Built{Path: path}
		}
	}()
	for wait, said := 1500*time.Millisecond, false; ; wait, said = 10*time.Second, true {
		select {
		case result := <-done:
			if said && result.Error == "" {
				b.Say(fmt.Sprintf("built %s in %.1fs", p.Name, time.Since(began).Seconds()))
			}
			return result
		case <-time.After(wait):
		}
		if said {
			b.Say(fmt.Sprintf("building %s, %.0fs so far; a first build compiles Go's own library too", p.Name, time.Since(began).Seconds()))
		} else {
			b.Say("building " + p.Name)
		}
	}
}

func keyOf(p *manifest.Program) string { return filepath.Join(p.Dir, p.Name) }

func (s *session) binaryOf(p *manifest.Program) (string, error) {
	built, ok := s.lab.Built[keyOf(p)]
	switch {
	case !ok:
		return "", fmt.Errorf("%s has changed since the run began, and %s was not built", manifest.Name, p.Name)
	case built.Error != "":
		return "", errors.New(built.Error)
	}
	return built.Path, nil
}
