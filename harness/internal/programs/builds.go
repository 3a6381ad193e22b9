package programs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/runner"
)

const (
	// targetFormat has a program's name, its manifest's folder and a clock.
	targetFormat = "%q in %q for %s time"
	// productFormat has a gobuild.Binary, and then the cause and the message of a gobuild.Unfit, which may be empty.
	productFormat = "%q %t %q %q"
)

func (s *session) build(p *manifest.Program, clock gobuild.Clock) (binary gobuild.Binary, err error) {
	product, err := s.lab.Built(runner.Target(fmt.Sprintf(targetFormat, p.Name, p.Dir, clock)))
	var why, message string
	if err == nil {
		_, err = fmt.Sscanf(product, productFormat, &binary.Path, &binary.Ebitengine, &why, &message)
	}
	if why != "" {
		err = &gobuild.Unfit{Why: why, Err: errors.New(message)}
	}
	return binary, err
}

// Build builds a Go program that a test has asked for.
func Build(ctx context.Context, target runner.Target, b runner.Building) (string, error) {
	var name, dir string
	var clock gobuild.Clock
	if _, err := fmt.Sscanf(string(target), targetFormat, &name, &dir, &clock); err != nil {
		return "", err
	}
	m, err := manifest.Find(filepath.Join(dir, manifest.Name))
	if m == nil {
		return "", cmp.Or(err, fmt.Errorf("%s has gone from %s", manifest.Name, dir))
	}
	p, err := m.Program(name)
	if err != nil {
		return "", err
	}
	into, err := os.MkdirTemp(string(b.Scratch), "build")
	if err != nil {
		return "", err
	}
	product, err := aloud(name, b.Say, func() (string, error) {
		binary, err := gobuild.Build(ctx, p, clock, into, b.Depends)
		return fmt.Sprintf(productFormat, binary.Path, binary.Ebitengine, "", ""), err
	})
	if unfit, ok := errors.AsType[*gobuild.Unfit](err); ok {
		return fmt.Sprintf(productFormat, "", false, unfit.Why, err), nil
	}
	return product, err
}

// aloud tells how a build is going. It is silent about one that finds little to do.
func aloud(name string, say func(string), build func() (string, error)) (path string, err error) {
	began, done := time.Now(), make(chan struct{})
	go func() {
		defer close(done)
		path, err = build()
	}()
	for wait, said := 1500*time.Millisecond, false; ; wait, said = 15*time.Second, true {
		select {
		case <-done:
			if said && err == nil {
				say(fmt.Sprintf("built %s in %.1fs", name, time.Since(began).Seconds()))
			}
			return path, err
		case <-time.After(wait):
		}
		if said {
			say(fmt.Sprintf("building %s, %.0fs so far; a first build compiles Go's own library too", name, time.Since(began).Seconds()))
		} else {
			say("building " + name)
		}
	}
}
