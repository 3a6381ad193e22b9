package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/treadlab/treadlab/harness/internal/result"
)

// ErrNotBuilt is the error of [Env.Built] the first time that a run asks for a target.
var ErrNotBuilt = errors.New("has yet to be built")

// built is what became of a target.
type built struct{ Path, Error string }

// builds are those of one run.
type builds struct {
	running singleflight.Group
	mu      sync.Mutex
	done    map[Target]built
}

func (b *builds) finished() map[Target]built {
	b.mu.Lock()
	defer b.mu.Unlock()
	return maps.Clone(b.done)
}

// build returns once the target is among those finished.
func (p *pool) build(ctx context.Context, target Target) {
	b := &p.builds
	_, _, _ = b.running.Do(string(target), func() (any, error) {
		if _, done := b.finished()[target]; done {
			return nil, nil
		}
		path, err := p.plan.fixture.Build(ctx, target, Building{
			Scratch: p.plan.options.Scratch,
			Say:     func(line string) { p.console.Printf("%s\n", result.OneLine(line)) },
			Depends: func(path string) {
				if p.plan.Watch {
					p.plan.watched.add(path, stampOf(path))
				}
			},
		})
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.done == nil {
			b.done = map[Target]built{}
		}
		if b.done[target] = (built{Path: path}); err != nil {
			b.done[target] = built{Error: err.Error()}
		}
		return nil, nil
	})
}

func (a *attempt) built(target Target) (string, error) {
	switch b, done := a.job.Built[target]; {
	case !done:
		a.wants = target
		return "", fmt.Errorf("%s %w", target, ErrNotBuilt)
	case b.Error != "":
		return "", errors.New(b.Error)
	default:
		return b.Path, nil
	}
}

func (w *worker) depends(path string) {
	if w.onRequire != nil {
		w.onRequire(path)
	}
}

func (r *run) addCoverage() error {
	if !r.Cover {
		return nil
	}
	profile, err := r.fixture.Covered(r.options.Scratch)
	if err := cmp.Or(err, r.report.AddCoverage(profile)); err != nil {
		return fmt.Errorf("--cover: %w", err)
	}
	return nil
}
