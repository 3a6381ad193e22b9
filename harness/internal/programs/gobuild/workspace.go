package gobuild

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// A modfile is a go.work or a go.mod, as `go work edit -json` has it.
type modfile struct {
	Go      string
	Godebug []struct{ Key, Value string }
	Use     []struct{ DiskPath string }
	Replace []struct {
		Old, New struct{ Path, Version string }
	}
}

// mainFile gives the go.work or else the go.mod that the tool builds by, and the go command that edits it.
func (t *tool) mainFile() (path, kind string) {
	if work := t.goEnv.GOWORK; work != "" && work != "off" {
		return work, "work"
	}
	return t.goEnv.GOMOD, "mod"
}

// replace has the tool build with another version of a module from now on. It does so through a workspace in the
// cache, which has all that the user's own has. Each module keeps its go line, and so its code keeps its meaning.
func (t *tool) replace(module, with, needsGo string) error {
	own, kind := t.mainFile()
	var f modfile
	out, err := t.run(kind, "edit", "-json", own)
	if err := cmp.Or(err, json.Unmarshal(out, &f)); err != nil {
		return err
	}
	if kind == "mod" { // its replace lines still count where they are
		f.Use, f.Replace = append(f.Use, struct{ DiskPath string }{"."}), nil
	}
	text := f.asWorkspace(filepath.Dir(own), needsGo) + fmt.Sprintf("replace %s => %s\n", module, with)
	path, err := Cached("workspaces", "go.work", text)
	if _, missing := os.Stat(path); err == nil && missing != nil {
		sums, _ := os.ReadFile(own + ".sum") // Go adds those that it lacks
		err = cmp.Or(wholefile.Write(path+".sum", sums), wholefile.Write(path, []byte(text)))
	}
	t.goEnv.GOWORK = path
	t.env, t.flags = append(t.env, "GOWORK="+path), append(t.flags, "-mod=readonly")
	return err
}

func (f modfile) asWorkspace(dir, needsGo string) string {
	later := func(a, b string) string { return slices.MaxFunc([]string{"go" + a, "go" + b}, version.Compare)[2:] }
	whole := func(path string) string {
		if !filepath.IsAbs(path) {
			return filepath.Join(dir, path)
		}
		return path
	}
	text := fmt.Sprintf("go %s\n", later(f.Go, needsGo))
	if !slices.ContainsFunc(f.Godebug, func(g struct{ Key, Value string }) bool { return g.Key == "default" }) {
		text += fmt.Sprintf("godebug default=%s\n", version.Lang("go"+later(f.Go, "1.21"))) // the oldest that godebug takes
	}
	for _, g := range f.Godebug {
		text += fmt.Sprintf("godebug %s=%s\n", g.Key, g.Value)
	}
	for _, use := range f.Use {
		text += fmt.Sprintf("use %q\n", whole(use.DiskPath))
	}
	for _, r := range f.Replace {
		if r.New.Version == "" {
			r.New.Path = whole(r.New.Path)
		}
		text += fmt.Sprintf("replace %s %s => %q %s\n", r.Old.Path, r.Old.Version, r.New.Path, r.New.Version)
	}
	return text
}

// checkVendored refuses a build that would leave out a change in a vendor folder. A workspace from replace does not use one.
func (t *tool) checkVendored(packages []listed) error {
	for _, p := range packages {
		if p.Module == nil || p.Module.Version == "" || p.Module.Replace != nil || strings.Contains(p.ImportPath, "/ebiten") || !strings.HasSuffix(p.Dir, "/vendor/"+p.ImportPath) {
			continue
		}
		var published struct{ Dir string }
		out, err := t.run("mod", "download", "-json", p.Module.Path+"@"+p.Module.Version)
		if err := cmp.Or(err, json.Unmarshal(out, &published)); err != nil {
			return err
		}
		for _, name := range p.GoFiles {
			vendored, _ := os.ReadFile(filepath.Join(p.Dir, name))
			if original, _ := os.ReadFile(filepath.Join(published.Dir, strings.TrimPrefix(p.ImportPath, p.Module.Path), name)); !bytes.Equal(vendored, original) {
				return fmt.Errorf("%s has been changed, and this build cannot use the vendor folder. Move that module out of it, and name it in a replace line", filepath.Join(p.Dir, name))
			}
		}
	}
	return nil
}
