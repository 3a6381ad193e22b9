// Package starter writes the files with which a project of playtests starts.
package starter

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"time"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

//go:embed files
var templates embed.FS

const (
	// stubsPath is in a lib folder, where an editor finds it and `run` sees no test.
	stubsPath       = harness.DefaultScripts + "/lib/treadlab.d.lua"
	firstPath       = harness.DefaultScripts + "/first.lua"
	manifestPath    = "treadlab.toml"
	manifestPurpose = "names the programs that scripts may start"
	workflowPath    = ".github/workflows/playtests.yml"
	// stubsMark is near the top of the stubs of every version.
	stubsMark = "-- Types for editors that use the Lua language server. Generated; do not edit."
)

type file struct{ path, template, purpose string }

var (
	tankFiles    = []file{{firstPath, "first.lua", "a first playtest"}}
	programFiles = []file{
		{manifestPath, "treadlab.toml.tmpl", manifestPurpose},
		{firstPath, "programs.lua.tmpl", "a first playtest"},
	}
)

const (
	tankSteps = `  treadlab run --update    records the goldens; look at them, and commit them
  treadlab run             compares with them, and writes ` + harness.DefaultReport + `/index.html
That playtest is of the tank game. To test your own, name it in a treadlab.toml: see LAB.md.
`
	programSteps = `  treadlab run             builds and starts each program, and writes ` + harness.DefaultReport + `/index.html
  then give each its arguments in ` + firstPath + ", and let them meet\n"
)

// The files for git are in our own folders, so that they never meet the user's.
var starterFiles = []file{
	{".luarc.json", "luarc.json", "settings for the Lua language server"},
	{harness.DefaultGolden + "/.gitattributes", "gitattributes", "keeps goldens byte for byte"},
	{"reports/.gitignore", "gitignore", "keeps reports out of git"},
	{workflowPath, "playtests.yml", "runs the playtests on GitHub"},
}

// A Project is a folder of playtests. What is done to it is reported on Out.
type Project struct {
	Dir string
	Out io.Writer
}

// Init writes each starter file that is not there yet. The first playtest starts
// the main packages of a Go module, or a game of another kind that it knows.
func (p Project) Init(ctx context.Context) error {
	programs, other, err := p.find(ctx)
	if err != nil {
		return err
	}
	files, next := tankFiles, tankSteps
	var facts any
	if programs != nil {
		files, next, facts = programFiles, programSteps, programs
	} else if other != nil {
		files, next, facts = other.files(), other.steps(), other
		fmt.Fprintf(p.Out, "This is %s.\n", other.Kind)
	}
	for _, f := range slices.Concat(files, starterFiles) {
		data, err := templates.ReadFile("files/" + f.template)
		if err == nil && path.Ext(f.template) == ".tmpl" {
			data, err = fill(data, facts)
		} else if f.path == workflowPath && other != nil && other.install != nil {
			data = other.withInstall(data)
		}
		if err == nil {
			err = p.add(f.path, data, f.purpose)
		}
		if err != nil {
			return err
		}
	}
	if err := p.RefreshStubs(); err != nil {
		return err
	}
	where := ""
	if p.Dir != "." {
		where = ", in " + p.Dir
	}
	fmt.Fprintf(p.Out, "\nNext%s:\n%s\nThe workflow builds treadlab from your own copy. Its first lines say what to set.\n", where, next)
	return nil
}

// find gives one of the two at most. A Go module that starts above the folder comes after a game within it.
func (p Project) find(ctx context.Context) (found programs, other *game, err error) {
	isModule := folder(p.Dir).has("go.mod") || folder(p.Dir).has("go.work")
	if isModule {
		found, err = findPrograms(ctx, p.Dir)
	}
	if found == nil && err == nil {
		other, err = findGame(p.Dir)
	}
	if !isModule && other == nil && err == nil {
		found, err = findPrograms(ctx, p.Dir)
	}
	return found, other, err
}

func fill(text []byte, facts any) ([]byte, error) {
	var out bytes.Buffer
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"tomorrow": func() string { return time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly) },
		"list":     tomlList,
	}).Parse(string(text))).Execute(&out, facts)
	return out.Bytes(), err
}

// tomlList writes each word as JSON, which TOML reads too.
func tomlList(words []string) string {
	var quoted []string
	for _, word := range words {
		var text strings.Builder
		e := json.NewEncoder(&text)
		e.SetEscapeHTML(false)
		_ = e.Encode(word) // any string will do
		quoted = append(quoted, strings.TrimSpace(text.String()))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// add writes a file unless its name is taken, even by a broken link.
func (p Project) add(name string, data []byte, purpose string) error {
	path := filepath.Join(p.Dir, name)
	switch _, err := os.Lstat(path); {
	case err == nil:
		p.report("kept", name, "it was already there")
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return p.write("wrote", name, data, purpose)
}

// RefreshStubs writes the type stubs, unless a file of the user's has their name.
func (p Project) RefreshStubs() error {
	const purpose = "lets an editor complete the API"
	path, stubs := filepath.Join(p.Dir, stubsPath), []byte(harness.Stubs())
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return p.add(stubsPath, stubs, purpose)
	}
	old, err := wholefile.Head(path, len(stubs)+1)
	if err == nil {
		old, err = usertext.Decode(old)
	}
	switch {
	case err != nil:
		return err
	case bytes.Equal(old, stubs):
		p.report("kept", stubsPath, "it is up to date")
	case !strings.Contains(string(old), stubsMark):
		return fmt.Errorf("%s is not one that init wrote; move it away, and run `treadlab init --stubs`", path)
	default:
		return p.write("updated", stubsPath, stubs, purpose)
	}
	return nil
}

func (p Project) write(verb, name string, data []byte, purpose string) error {
	if err := wholefile.Write(filepath.Join(p.Dir, name), data); err != nil {
		return err
	}
	p.report(verb, name, purpose)
	return nil
}

func (p Project) report(verb, name, note string) {
	fmt.Fprintf(p.Out, "%-7s %-*s  %s\n", verb, len(filepath.Join(p.Dir, workflowPath)), filepath.Join(p.Dir, name), note)
}
