package gobuild

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/programs/gosim/patch"
)

// patchEbitengine gives an overlay that has the patch for the program's Ebitengine too.
func (t *tool) patchEbitengine(overlay string) (string, error) {
	out, err := t.run(slices.Concat([]string{"list", "-find", "-f", "{{.Dir}}"}, t.flags, []string{ebitengine})...)
	if err != nil {
		return "", err
	}
	source := strings.TrimSpace(string(out))
	m := patch.Module{Source: source, Place: source}
	if strings.Contains(filepath.Base(source), "@") {
		if err := t.moveOutOfCache(&m); err != nil {
			return "", err
		}
	}
	return patch.WriteEbitengine(overlay, m)
}

// moveOutOfCache is needed since Go takes no overlay in its module cache. It replaces
// Ebitengine by a folder beside the go.mod or go.work. Only the overlay has that folder, or that line.
func (t *tool) moveOutOfCache(m *patch.Module) error {
	const folder = ".treadlab-ebitengine"
	file, kind := t.mainFile()
	text, err := t.run(kind, "edit", "-print", "-replace="+ebitengine+"=./"+folder, file)
	if err != nil {
		return err
	}
	m.Place, m.Texts, m.Links = filepath.Join(filepath.Dir(file), folder), map[string]string{file: string(text)}, map[string]string{}
	return filepath.WalkDir(m.Source, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			m.Links[m.Place+strings.TrimPrefix(path, m.Source)] = path
		}
		return err
	})
}
