package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/sandbox"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// discover lists the scripts at paths, each once, with forward slashes.
func discover(paths []string) ([]string, error) {
	var scripts []string
	seen := map[string]bool{}
	add := func(path string) {
		if id := absolute(path); !seen[id] {
			seen[id] = true
			scripts = append(scripts, filepath.ToSlash(filepath.Clean(path)))
		}
	}
	for _, root := range paths {
		info, err := os.Stat(root)
		switch {
		case errors.Is(err, fs.ErrNotExist) && root == DefaultScripts:
			return nil, fmt.Errorf("there is no %s here; name a script or a folder, or make a first one with `treadlab init`", root)
		case err != nil:
			return nil, wholefile.Explain(root, err)
		case info.Mode().IsRegular():
			add(root)
		case !info.IsDir():
			return nil, fmt.Errorf("%s is neither a file nor a folder", root)
		default:
			err = walk(root, func(path string, isDir bool) {
				if !isDir && isScript(path) {
					add(path)
				}
			}, sandbox.LibDir)
		}
		if err != nil {
			return nil, err
		}
	}
	return scripts, nil
}

// walk visits root and all below it by name, except what is hidden and the
// folders that are named in skip.
func walk(root string, visit func(path string, isDir bool), skip ...string) error {
	entries, err := os.ReadDir(root)
	if err != nil {
		return wholefile.Explain(root, err)
	}
	visit(root, true)
	for _, entry := range entries {
		switch path := filepath.Join(root, entry.Name()); {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink:
			visit(path, false)
		case entry.IsDir() && !slices.Contains(skip, entry.Name()):
			if err := walk(path, visit, skip...); err != nil {
				return err
			}
		}
	}
	return nil
}

func isScript(path string) bool { return strings.EqualFold(filepath.Ext(path), ".lua") }

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return path
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(absolute(dir), absolute(path))
	return err == nil && filepath.IsLocal(rel)
}
