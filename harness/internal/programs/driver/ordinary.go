package driver

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/treadlab/treadlab/harness/internal/programs/gobuild"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

// Ordinary finds a command, or builds a Go program with no patch. The machine has yet to be given its Start.
func Ordinary(p *manifest.Program, build func(gobuild.Clock) (gobuild.Binary, error)) (m Machine, err error) {
	if p.Go != "" {
		var binary gobuild.Binary
		binary, err = build(gobuild.Real)
		m.Binary, m.HasScreen = binary.Path, binary.Ebitengine
	} else if m.Binary, err = p.FindCommand(); err != nil {
		err = fmt.Errorf("%s: %w", p.Where, err)
	}
	if p.Screen != nil {
		m.HasScreen = *p.Screen
	}
	return m, err
}

// Needs lists the paths that such a program must see, any of which may be under /tmp.
func Needs(p *manifest.Program, binary string) []string {
	paths := filepath.SplitList(os.Getenv("PATH"))
	if whole, err := filepath.EvalSymlinks(binary); err == nil && p.Go == "" { // a build is in the peer's folder
		paths = append(paths, binary, filepath.Dir(binary), filepath.Dir(whole))
	}
	return paths
}

// Command gives the words that start what Ordinary has found, from the name that the program has for its folder.
func (l Launch) Command(p *manifest.Program, binary, home string) ([]string, error) {
	if p.Go == "" {
		return slices.Concat([]string{binary}, p.Command[1:], l.Args), nil
	}
	name, err := l.Install(binary)
	return append([]string{path.Join(home, name)}, l.Args...), err
}

// Desktop is Env for such a program. It keeps games off the machine's graphics card and loudspeakers.
func (l Launch) Desktop(home string, hasScreen bool, more ...string) ([]string, error) {
	if hasScreen { // or else a game that opens the sound card fails
		if err := os.WriteFile(filepath.Join(l.Home, ".asoundrc"), []byte("pcm.!default { type null }\n"), 0o644); err != nil {
			return nil, err
		}
	}
	env := []string{"PATH=" + os.Getenv("PATH"), "TERM=dumb", "NO_COLOR=1", "LIBGL_ALWAYS_SOFTWARE=1", "SDL_AUDIODRIVER=dummy", "ALSOFT_DRIVERS=null"}
	if renderer := os.Getenv("GALLIUM_DRIVER"); renderer != "" {
		env = append(env, "GALLIUM_DRIVER="+renderer)
	}
	return l.Env(home, append(env, more...)...), nil
}

// CannotRun explains an error of execve's, for a file that the lab has seen.
func CannotRun(path string, err error) error {
	switch {
	case errors.Is(err, syscall.ENOENT):
		return fmt.Errorf("cannot run %s: the interpreter that its first line names is missing, or that line ends in CRLF, or it is built for another system", path)
	case errors.Is(err, syscall.ENOEXEC):
		return fmt.Errorf("cannot run %s: it is no program for this machine. A script needs a first line such as #!/bin/sh, with no byte order mark before it", path)
	}
	return fmt.Errorf("cannot run %s: %w", path, err)
}
