package golden

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/internal/wholefile"
)

// ownersFile, in a script's folder of goldens, says where the script lies if a
// search of the project would not find it. Its paths lead from that folder.
const ownersFile = ".scripts"

// DefaultDir is the folder of goldens unless a command is given another.
const DefaultDir = "golden"

// DefaultScripts is the folder of a project's playtests.
const DefaultScripts = "scripts/lua"

// Findable reports whether pruning the goldens in dir would find script without a record of it.
func Findable(dir, script string) bool {
	return strings.EqualFold(filepath.Ext(script), ".lua") && (Within(DefaultScripts, script) || Within(".", script) && Within(".", dir))
}

// Within reports whether path lies in a folder, without following links.
func Within(folder, path string) bool {
	folder, _ = filepath.Abs(folder) // it fails only if there is no working folder
	path, _ = filepath.Abs(path)
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// RecordOwner notes that script uses goldens in dir, so that pruning spares
// them for as long as it exists.
func RecordOwner(dir, script string) error {
	folder := filepath.Join(dir, folderOf(script))
	owners, err := recordedOwners(folder)
	if err != nil || slices.Contains(owners, resolve(script)) {
		return err
	}
	text := ownersFormat.header()
	for _, owner := range append(owners, resolve(script)) {
		if rel, err := filepath.Rel(resolve(folder), owner); err == nil {
			owner = rel
		}
		text += filepath.ToSlash(owner) + "\n"
	}
	return wholefile.Write(filepath.Join(folder, ownersFile), []byte(text))
}

func recordedOwners(folder string) (owners []string, err error) {
	path := filepath.Join(folder, ownersFile)
	data, err := wholefile.Read(path, ownersFormat.maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	lines, err := ownersFormat.lines(path, data)
	if err != nil {
		return nil, err
	}
	for _, owner := range lines {
		if owner[0] == '#' {
			continue
		}
		if !filepath.IsAbs(owner) {
			owner = filepath.Join(resolve(folder), owner)
		}
		owners = append(owners, filepath.Clean(owner))
	}
	return owners, nil
}

// resolve makes path absolute, and follows the links among its parent folders.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		// Abs would take ".." from the shell's name for this folder, which may be a link.
		here, _ := os.Getwd()
		here, _ = filepath.EvalSymlinks(here)
		path = filepath.Join(here, path)
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
		return filepath.Join(dir, filepath.Base(path))
	}
	return path
}

// otherOwner names a script that did not run and may use the goldens in folder,
// if there is one. ran holds the scripts of that folder that did run.
func (s Scope) otherOwner(folder string, ran []string) (string, error) {
	owners, err := recordedOwners(folder)
	for _, script := range s.Search() {
		// A module is often named after the script that it serves.
		isModule := slices.Contains(strings.Split(script, "/"), s.LibDir)
		if usesFolder(script, folder) && (len(ran) == 0 || !isModule) {
			owners = append(owners, script)
		}
	}
	for _, owner := range owners {
		_, statErr := os.Lstat(owner)
		didRun := slices.ContainsFunc(ran, func(script string) bool { return sameFile(script, owner) })
		if !didRun && !errors.Is(statErr, fs.ErrNotExist) {
			return owner, err
		}
	}
	return "", err
}

func usesFolder(script, folder string) bool {
	return fold(folderOf(script)) == fold(filepath.Base(folder))
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
