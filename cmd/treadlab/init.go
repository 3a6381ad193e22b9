package main

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/treadlab/treadlab/harness"
	"github.com/treadlab/treadlab/internal/wholefile"
)

//go:embed starter
var starter embed.FS

const (
	// stubsPath is in a lib folder, where an editor finds it and `run` sees no test.
	stubsPath    = harness.DefaultScripts + "/lib/treadlab.d.lua"
	workflowPath = ".github/workflows/playtests.yml"
	// stubsMark is near the top of the stubs of every version.
	stubsMark = "-- Types for editors that use the Lua language server. Generated; do not edit."
)

// The files for git are in our own folders, so that they never meet the user's.
var starterFiles = []struct{ path, template, purpose string }{
	{harness.DefaultScripts + "/first.lua", "first.lua", "a first playtest"},
	{".luarc.json", "luarc.json", "settings for the Lua language server"},
	{harness.DefaultGolden + "/.gitattributes", "gitattributes", "keeps goldens byte for byte"},
	{"reports/.gitignore", "gitignore", "keeps reports out of git"},
	{workflowPath, "playtests.yml", "runs the playtests on GitHub"},
}

func initCommand() *cli.Command {
	return &cli.Command{
		Name:      "init",
		Usage:     "write a first playtest, type stubs for an editor, and a CI workflow",
		ArgsUsage: "[DIR]",
		Description: `A file that is already there is kept. Only the stubs that init wrote earlier are replaced.

Examples:
  treadlab init && treadlab run --update && treadlab run
  treadlab init playtests      in that folder, which is made if need be
  treadlab init --stubs        after a new version of treadlab`,
		HideHelpCommand: true,
		Flags:           []cli.Flag{&cli.BoolFlag{Name: "stubs", DisableDefaultText: true, Usage: "write the type stubs and nothing else"}},
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 {
				return errors.New("init takes one folder. See `treadlab init --help`")
			}
			p := project{dir: filepath.Clean(cmp.Or(c.Args().First(), ".")), out: c.App.Writer}
			if c.Bool("stubs") {
				return p.refreshStubs()
			}
			return p.start()
		},
	}
}

// A project is a folder of playtests, and where to tell what is done to it.
type project struct {
	dir string
	out io.Writer
}

func (p project) start() error {
	for _, f := range starterFiles {
		data, err := starter.ReadFile("starter/" + f.template)
		if err != nil {
			return err
		}
		if err := p.add(f.path, data, f.purpose); err != nil {
			return err
		}
	}
	if err := p.refreshStubs(); err != nil {
		return err
	}
	where := ""
	if p.dir != "." {
		where = ", in " + p.dir
	}
	fmt.Fprintf(p.out, `
Next%s:
  treadlab run --update    records the goldens; look at them, and commit them
  treadlab run             compares with them, and writes %s/index.html

The workflow builds treadlab from your own copy. Its first lines say what to set.
`, where, harness.DefaultReport)
	return nil
}

// add writes a file unless its name is taken, even by a broken link.
func (p project) add(name string, data []byte, purpose string) error {
	path := filepath.Join(p.dir, name)
	switch _, err := os.Lstat(path); {
	case err == nil:
		p.tell("kept", name, "it was already there")
		return nil
	case !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return p.write("wrote", name, data, purpose)
}

func (p project) refreshStubs() error {
	const purpose = "lets an editor complete the API"
	path, stubs := filepath.Join(p.dir, stubsPath), []byte(harness.Stubs())
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return p.add(stubsPath, stubs, purpose)
	}
	old, err := readStart(path, len(stubs)+1)
	switch {
	case err != nil:
		return err
	case bytes.Equal(old, stubs):
		p.tell("kept", stubsPath, "it is up to date")
	case !strings.Contains(string(old), stubsMark):
		return fmt.Errorf("%s is not one that init wrote; move it away, and run `treadlab init --stubs`", path)
	default:
		return p.write("updated", stubsPath, stubs, purpose)
	}
	return nil
}

// readStart gives up to limit bytes of a file's text.
func readStart(path string, limit int) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	return io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), int64(limit)))
}

func (p project) write(verb, name string, data []byte, purpose string) error {
	if err := wholefile.Write(filepath.Join(p.dir, name), data); err != nil {
		return err
	}
	p.tell(verb, name, purpose)
	return nil
}

func (p project) tell(verb, name, note string) {
	fmt.Fprintf(p.out, "%-7s %-*s  %s\n", verb, len(filepath.Join(p.dir, workflowPath)), filepath.Join(p.dir, name), note)
}
