package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden"
	"github.com/treadlab/treadlab/harness/internal/script/sandbox"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// search collects the scripts below some folders, following symbolic links.
type search struct {
	// skip says which files and folders to leave out, by name.
	skip func(name string) bool

	scripts     []string // each once, with forward slashes
	brokenLinks []string
	err         error // the first folder that could not be read

	seen  map[string]bool // by real path, so that a loop of links ends
	links []string        // to folders, and not yet followed
}

// discover finds the scripts at paths, leaving out modules and hidden files.
func discover(paths []string) (*search, error) {
	s := &search{seen: map[string]bool{}, skip: func(name string) bool { return name == sandbox.LibDir || strings.HasPrefix(name, ".") }}
	for _, root := range paths {
		info, err := os.Stat(root)
		switch {
		case errors.Is(err, fs.ErrNotExist) && root == golden.DefaultScripts:
			return s, fmt.Errorf("there is no %s here; name a script or a folder, or make a first one with `treadlab init`", root)
		case err != nil:
			return s, wholefile.Explain(root, err)
		case info.Mode().IsRegular():
			s.addScript(root)
		case info.IsDir():
			s.addFolder(root)
		default:
			return s, fmt.Errorf("%s is neither a file nor a folder", root)
		}
	}
	s.followLinks()
	return s, s.err
}

// everyScript finds all the Lua files below the working folder, hidden ones and
// modules too, as far as its folders can be read.
func everyScript() []string {
	s := &search{seen: map[string]bool{}, skip: func(name string) bool { return name == ".git" }}
	s.addFolder(".")
	s.followLinks()
	return s.scripts
}

func (s *search) firstVisit(id string) bool {
	first := !s.seen[id]
	s.seen[id] = true
	return first
}

func (s *search) addScript(path string) {
	if s.firstVisit(scriptID(path)) {
		s.scripts = append(s.scripts, filepath.ToSlash(filepath.Clean(path)))
	}
}

func (s *search) addFolder(dir string) {
	if !s.firstVisit(realPath(dir)) {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil && s.err == nil {
		s.err = wholefile.Explain(dir, err)
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case s.skip(entry.Name()):
		case entry.IsDir():
			s.addFolder(path)
		case entry.Type() == fs.ModeSymlink:
			s.addLink(path)
		case entry.Type().IsRegular() && isScript(path):
			s.addScript(path)
		}
	}
}

func (s *search) addLink(path string) {
	target, err := os.Stat(path)
	switch {
	case err == nil && target.IsDir():
		s.links = append(s.links, path)
	case isScript(path): // if the link is broken, the script fails to load
		s.addScript(path)
	case err != nil:
		s.brokenLinks = append(s.brokenLinks, path)
	}
}

// followLinks comes last, so that a script with two paths goes by the direct one.
func (s *search) followLinks() {
	for i := 0; i < len(s.links); i++ { // the list grows meanwhile
		s.addFolder(s.links[i])
	}
}

func isScript(path string) bool { return strings.EqualFold(filepath.Ext(path), ".lua") }

// scriptID is the same for every path to a script. A link to the file itself
// counts as another script, because its name and folder choose its goldens and modules.
func scriptID(path string) string {
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(absolute(path)); err == nil {
		return resolved
	}
	return absolute(path)
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}
