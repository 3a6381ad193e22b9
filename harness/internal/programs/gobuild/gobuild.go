// Package gobuild builds the Go programs of a manifest, with the user's own Go
// and its cache. It writes nothing into their source or module files.
package gobuild

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/build"
	"go/version"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/child"
	"github.com/treadlab/treadlab/harness/internal/programs/gosim/patch"
	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

// A tool runs the go command for one program.
type tool struct {
	ctx     context.Context
	program *manifest.Program
	path    string
	dir     string
	pkg     string
	env     []string
	goEnv   struct{ GOROOT, GOVERSION, GOFLAGS, GOENV, GOWORK, GOMOD, CGO_ENABLED, CC string }
	// flags go to list and build, and note ends the error of a build.
	flags []string
	note  string
}

// A Clock is what a program is built for.
type Clock string

// The clocks.
const (
	Virtual Clock = "virtual"
	Real    Clock = "real"
)

// A Kind is one way to build a program.
type Kind struct {
	Clock Clock
	// Race adds Go's race detector, and Cover has the program mark what it runs. See [Profile].
	Race, Cover bool
	// Symbols keeps DWARF, which takes longer to link, and moves nothing in memory.
	Symbols bool
}

// A Binary is a program that has been built.
type Binary struct {
	Path string
	// Race says that it has the race detector.
	Race bool
	// Ebitengine says that it has that engine in it, and so a screen.
	Ebitengine bool
}

// Unfit is the error of a program that cannot have the patched runtime, though an ordinary build may serve.
type Unfit struct {
	// Why is such as "it needs cgo".
	Why string
	// Err is for where nothing can run an ordinary build.
	Err error
}

func (u *Unfit) Error() string { return u.Err.Error() }

// Build builds a program into a folder. It tells depends of each
// file and folder whose change calls for another build.
func Build(ctx context.Context, p *manifest.Program, kind Kind, into string, depends func(path string)) (Binary, error) {
	t, err := newTool(ctx, p)
	depends(t.dir)
	binary := Binary{Path: filepath.Join(into, p.Name), Race: kind.Race}
	if err == nil {
		binary.Ebitengine, err = t.buildIfChanged(kind, binary.Path, depends)
	}
	if err == nil {
		err = os.Chmod(binary.Path, 0o755) // whatever the umask
	}
	if err != nil {
		return binary, fmt.Errorf("%s: the program %q does not build: %w%s", p.Where, p.Name, err, t.note)
	}
	return binary, nil
}

func (t *tool) buildIfChanged(kind Kind, binary string, depends func(string)) (hasScreen bool, err error) {
	cache, err := Cached("programs", "", t.dir, t.pkg, t.tags(), t.program.LDFlags, fmt.Sprint(kind))
	if err != nil {
		return false, err
	}
	ledger, reused := t.ledger(kind, cache), copyCached(cache, binary)
	if r, holds := ledger.valid(depends); holds && r.Binary == reused {
		return r.Ebitengine, nil
	}
	r, err := t.build(kind, binary, depends)
	if err == nil {
		r.Binary, err = keepCached(cache, binary, reused)
	}
	if err == nil {
		ledger.record(r)
	}
	return r.Ebitengine, err
}

func (t *tool) build(kind Kind, binary string, depends func(string)) (r receipt, err error) {
	clock := kind.Clock
	// Without its paths and its commit, a program is the same wherever it is built.
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-w " + cmp.Or(t.program.LDFlags, t.usersFlag("ldflags"))}
	if kind.Symbols {
		args[len(args)-1] += " -s=false -w=false -compressdwarf=false"
	}
	var tags []string
	var overlay string
	if clock == Virtual {
		if overlay, err = t.patchGo(); err != nil {
			return r, err
		}
		args, tags = append(args, fmt.Sprint("-race=", kind.Race)), []string{patch.Tag}
	}
	if kind.Race {
		if err := t.useRaceDetector(clock); err != nil {
			return r, err
		}
		if clock == Virtual { // the C library would look up names and users on the lab's own machine
			tags = append(tags, "netgo", "osusergo")
		}
	}
	if r.Packages, err = t.list(tags...); err != nil {
		return r, err
	}
	for _, pkg := range r.Packages {
		pkg.tellFiles(depends)
	}
	if main := r.Packages[len(r.Packages)-1]; main.Name != "main" && main.Name != "" {
		return r, fmt.Errorf("%s is package %s, and a program must be package main; `go list -f '{{.Name}} {{.Dir}}' ./...` lists the module's packages", t.program.Go, main.Name)
	}
	if r.Ebitengine, err = t.useEbitengine(r.Packages); err != nil {
		return r, err
	}
	if r.Ebitengine && clock == Virtual {
		if overlay, err = t.patchEbitengine(overlay); err != nil {
			return r, err
		}
	}
	if kind.Cover {
		if overlay, err = t.cover(r.Packages, overlay, binary); err != nil {
			return r, err
		}
	}
	theirs := t.usersFlag("overlay")
	if theirs != "" && overlay != "" {
		return r, errors.New("GOFLAGS has -overlay, and Go would take only the lab's own. Leave it out, or give the program traced = true and run without --cover")
	}
	_, err = t.run(slices.Concat(args, t.flags, []string{t.tags(tags...), "-overlay=" + cmp.Or(overlay, theirs), "-o", binary, t.pkg})...)
	if err != nil && !kind.Race {
		err = t.blameCgo(err, clock)
	}
	return r, err
}

func newTool(ctx context.Context, p *manifest.Program) (*tool, error) {
	t := &tool{ctx: ctx, program: p, dir: p.Dir, pkg: p.Go, env: append(os.Environ(), "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)}
	folder := p.Go
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(p.Dir, folder)
	}
	info, err := os.Stat(folder)
	switch {
	case err == nil && info.IsDir(): // which may be in another module
		t.dir, t.pkg = folder, "."
	case err == nil:
		return t, fmt.Errorf("%s is a file; go names the folder of a main package", p.Go)
	case build.IsLocalImport(p.Go) || filepath.IsAbs(p.Go):
		return t, fmt.Errorf("there is no folder %s. Give the folder of a main package, as a path from %s", p.Go, manifest.Name)
	}
	if t.path, err = exec.LookPath("go"); err != nil {
		return t, errors.New("there is no `go` on the PATH. Install Go from https://go.dev/dl")
	}
	out, err := t.run("env", "-json", "GOROOT", "GOVERSION", "GOFLAGS", "GOENV", "GOWORK", "GOMOD", "CGO_ENABLED", "CC")
	return t, cmp.Or(err, json.Unmarshal(out, &t.goEnv))
}

// usersFlag gives the value that GOFLAGS has for a flag, which the same one on a command line would replace.
func (t *tool) usersFlag(name string) (value string) {
	for _, m := range regexp.MustCompile(fmt.Sprintf(`'--?%[1]s=([^']*)'|"--?%[1]s=([^"]*)"|--?%[1]s=(\S*)`, name)).FindAllStringSubmatch(t.goEnv.GOFLAGS, -1) {
		value = m[1] + m[2] + m[3]
	}
	return value
}

func (t *tool) tags(more ...string) string {
	return "-tags=" + strings.Join(slices.Concat([]string{t.usersFlag("tags")}, t.program.Tags, more), ",")
}

// run gives what go printed, or as an error what it complained of.
func (t *tool) run(args ...string) ([]byte, error) {
	var out bytes.Buffer
	cmd := exec.Command(t.path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout = t.dir, slices.Concat(t.env, []string{"PWD=" + t.dir}), &out
	process, err := child.Start(cmd)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(t.ctx, process.Kill)()
	if state := process.Wait(); !state.Success() {
		return nil, fmt.Errorf("go %s says:\n%s", args[0], strings.TrimSpace(process.Stderr.Take()))
	}
	return out.Bytes(), nil
}

// patchGo makes the overlay for the Go that the module asks for, and runs that Go from now on.
func (t *tool) patchGo() (overlay string, err error) {
	env := t.goEnv
	// Go refuses an overlay in its module cache, where it downloads toolchains. So it is reached by a link.
	root, err := Cached("go", "root", env.GOROOT, env.GOVERSION)
	if err != nil {
		return "", err
	}
	if err := os.Symlink(env.GOROOT, root); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	t.path = filepath.Join(root, "bin", "go")
	t.env = append(t.env, "CGO_ENABLED=0", "GOROOT="+root, "GOTOOLCHAIN=local", "GOFLAGS="+strings.ReplaceAll(env.GOFLAGS, "-mod=mod", "-mod=readonly"))
	release, _, _ := strings.Cut(env.GOVERSION, " ")
	if overlay, err = patch.Write(filepath.Dir(root), root, release); err != nil && !slices.Contains(patch.Releases, version.Lang(release)) {
		err = &Unfit{Why: "this treadlab has no patch for " + release, Err: err}
	}
	return overlay, err
}
