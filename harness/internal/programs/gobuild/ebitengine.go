package gobuild

import (
	"cmp"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	ebitengine = "github.com/hajimehoshi/ebiten/v2"
	// Games must have this release of Ebitengine, whose protocol package vmguest speaks. One that has another gets this patch of it.
	release, patchOfRelease = "v2.10.", "v2.10.6"
)

// useEbitengine reports whether the packages have it. If theirs is another release,
// the tool uses ours from now on, through a copy of go.mod.
func (t *tool) useEbitengine(packages []listed) (bool, error) {
	i := slices.IndexFunc(packages, func(p listed) bool { return p.ImportPath == ebitengine })
	switch {
	case slices.ContainsFunc(packages, func(p listed) bool { return p.ImportPath+"/v2" == ebitengine }):
		return false, errors.New("it uses Ebitengine 1. Move it to v2, or build it yourself and name it in command = [...] with screen = true")
	case i < 0:
		return false, nil
	case packages[i].Module == nil || packages[i].Module.Replace != nil || strings.HasPrefix(packages[i].Module.Version, release):
		return true, nil
	}
	t.env = append(t.env, "GOWORK=off")
	out, err := t.run("list", "-m", "-f", "{{.GoMod}}\n{{.Path}}\n{{.GoVersion}}")
	if err != nil {
		return false, err
	}
	own := strings.Split(string(out), "\n")
	language := version.Lang("go" + cmp.Or(own[2], "1.16"))
	modfile, err := t.copyModfile(own[0], language)
	// Ours raises the go line, which must not change what the game's own code means.
	t.flags = []string{"-mod=mod", "-modfile=" + modfile, "-gcflags=" + own[1] + "/...=-lang=" + language}
	t.note = fmt.Sprintf("\nIt has Ebitengine %s, and is built with %s in its place", packages[i].Module.Version, patchOfRelease)
	return true, err
}

func (t *tool) copyModfile(original, language string) (string, error) {
	mod, err := os.ReadFile(original)
	sum, sumErr := os.ReadFile(filepath.Join(filepath.Dir(original), "go.sum"))
	if errors.Is(sumErr, fs.ErrNotExist) {
		sumErr = nil
	}
	path, cacheErr := cached("modules", "go.mod", t.dir, t.pkg, string(mod), patchOfRelease)
	if err := errors.Join(err, sumErr, cacheErr); err != nil {
		return "", err
	}
	if text, _ := os.ReadFile(path); strings.Contains(string(text), ebitengine+" "+patchOfRelease) {
		return path, nil
	}
	if err := errors.Join(wholefile.Write(path, mod), wholefile.Write(filepath.Join(filepath.Dir(path), "go.sum"), sum)); err != nil {
		return "", err
	}
	if version.Compare(language, "go1.21") < 0 {
		language = "go1.21" // the oldest that godebug takes
	}
	if _, err = t.run("mod", "edit", "-godebug=default="+language, path); err == nil {
		_, err = t.run("get", "-modfile="+path, ebitengine+"@"+patchOfRelease)
	}
	return path, err
}
