package programs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/treadlab/treadlab/harness/internal/programs/driver"
	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/harness/internal/runner"
	"github.com/treadlab/treadlab/harness/internal/scratch"
)

const (
	// targetFormat has a program's name, its manifest's folder and a gobuild.Kind.
	targetFormat = "%q in %q for %s time, race %t, cover %t, symbols %t"
	buildPrefix  = "build"
	// productFormat has a gobuild.Binary, and then the cause and the message of a gobuild.Unfit, which may be empty.
	productFormat = "%q %t %q %q"
)

// build gives the binary that this test is to run. A hunt does without the race detector if it cannot have it.
func (s *session) build(p *manifest.Program, clock gobuild.Clock) (gobuild.Binary, error) {
	kind := s.kindOf(p, clock)
	plain, err := s.buildAs(p, kind) // which shows whether the program builds at all, and whether the patch suits it
	if kind.Race = s.looksForRaces(); err != nil || !kind.Race {
		return plain, err
	}
	binary, err := s.buildAs(p, kind)
	if err != nil && !s.lab.Race && !errors.Is(err, runner.ErrNotBuilt) {
		_, why, _ := strings.Cut(err.Error(), "does not build: ")
		s.lab.Recorder.SetNotice(fmt.Sprintf("races were not looked for in %s: %s", p.Name, result.Clip(result.OneLine(why), 300)))
		return plain, nil
	}
	return binary, err
}

func (s *session) buildAs(p *manifest.Program, kind gobuild.Kind) (binary gobuild.Binary, err error) {
	product, err := s.lab.Built(runner.Target(fmt.Sprintf(targetFormat, p.Name, p.Dir, kind.Clock, kind.Race, kind.Cover, kind.Symbols)))
	binary.Race = kind.Race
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
	var kind gobuild.Kind
	if _, err := fmt.Sscanf(string(target), targetFormat, &name, &dir, &kind.Clock, &kind.Race, &kind.Cover, &kind.Symbols); err != nil {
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
	into, err := os.MkdirTemp(string(b.Scratch), buildPrefix)
	if err != nil {
		return "", err
	}
	if kind.Race {
		name += " with the race detector"
	}
	if kind.Symbols {
		name += " with its symbols"
	}
	product, err := aloud(name, b.Say, func() (string, error) {
		binary, err := gobuild.Build(ctx, p, kind, into, b.Depends)
		return fmt.Sprintf(productFormat, binary.Path, binary.Ebitengine, "", ""), err
	})
	if unfit, ok := errors.AsType[*gobuild.Unfit](err); ok {
		return fmt.Sprintf(productFormat, "", false, unfit.Why, err), nil
	}
	return product, err
}

// Covered gives the lines of a cover profile, for all the builds of a run.
func Covered(run scratch.Dir) (profile string, err error) {
	folders, _ := fs.Glob(os.DirFS(string(run)), buildPrefix+"*") // the pattern is sound
	for _, folder := range folders {
		more, err := gobuild.Profile(filepath.Join(string(run), folder))
		if err != nil {
			return "", err
		}
		profile += more
	}
	return profile, nil
}

// marksName is that of a build's gobuild.Marks in a peer's folder.
const marksName = ".treadlab-cover"

func (p *player) isCovered() bool { return p.session.lab.Cover && p.program.Go != "" }

// installMarks comes before each start, since a program may clear its folder.
func (p *player) installMarks() error {
	if !p.isCovered() {
		return nil
	}
	if err := os.Link(gobuild.Marks(p.machine.Binary), filepath.Join(p.launch.Home, marksName)); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// buildVariables are what a build needs in its environment, from the name that the program has for its folder.
func (p *player) buildVariables(home string) (env []string) {
	if p.isCovered() {
		env = append(env, gobuild.MarksVariable+"="+home+"/"+marksName)
	}
	if p.program.Go != "" && p.session.looksForRaces() {
		env = append(env, "GORACE="+driver.RaceOptions)
	}
	return env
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
