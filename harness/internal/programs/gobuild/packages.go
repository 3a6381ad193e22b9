package gobuild

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// A listed is a package as `go list` has it.
type listed struct {
	ImportPath, Name, Dir                                         string
	Standard                                                      bool
	GoFiles, CgoFiles, IgnoredGoFiles, InvalidGoFiles, EmbedFiles []string
	EmbedPatterns                                                 []string
	Module                                                        *module
}

type module struct {
	Path, Version, GoMod string
	Replace              *module
}

// list gives the program's package last, after all that it imports.
func (t *tool) list(tags ...string) (packages []listed, err error) {
	const fields = "-json=ImportPath,Name,Dir,Standard,GoFiles,CgoFiles,IgnoredGoFiles,InvalidGoFiles,EmbedFiles,EmbedPatterns,Module"
	out, err := t.run(slices.Concat([]string{"list", "-e", "-deps", t.tags(tags...), fields}, t.flags, []string{t.pkg})...)
	for stream := json.NewDecoder(bytes.NewReader(out)); err == nil && stream.More(); {
		packages = append(packages, listed{})
		err = stream.Decode(&packages[len(packages)-1])
	}
	if err == nil && packages == nil {
		err = errors.New("it names no package")
	}
	return packages, err
}

// isEditable is false for Go's own library and for downloaded modules, which never change.
func (p listed) isEditable() bool {
	m := p.Module
	return m != nil && (m.Version == "" || m.Replace != nil && m.Replace.Version == "")
}

func (p listed) tellFiles(depends func(string)) {
	if !p.isEditable() {
		return
	}
	depends(p.Module.GoMod)
	depends(p.Dir)
	for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.IgnoredGoFiles, p.InvalidGoFiles, p.EmbedFiles) {
		depends(filepath.Join(p.Dir, name))
	}
}

// usingCgo lists the packages that would use cgo if they could.
func (t tool) usingCgo() (packages []listed) {
	t.env = append(slices.Clone(t.env), "CGO_ENABLED=1")
	all, _ := t.list() // if that fails, the build's own error is all there is to tell
	return slices.DeleteFunc(all, func(p listed) bool { return p.Standard || p.CgoFiles == nil })
}

// blameCgo explains a failed build whose errors are about a package that uses cgo.
func (t *tool) blameCgo(err error, clock Clock) error {
	if clock == Real && t.goEnv.CGO_ENABLED == "1" {
		return err
	}
	var names []string
	for _, p := range t.usingCgo() {
		if len(p.GoFiles) == 0 || strings.Contains(err.Error(), p.ImportPath) || strings.Contains(err.Error(), "undefined: "+p.Name+".") {
			names = append(names, p.ImportPath)
		}
	}
	if names == nil {
		return err
	}
	why := "it needs cgo for " + strings.Join(names, ", ")
	if clock == Real {
		return fmt.Errorf("%s, and cgo is off. Install a C compiler, and leave CGO_ENABLED unset. Without cgo, %w", why, err)
	}
	return &Unfit{Why: why, Err: fmt.Errorf("%s, and on this machine C code cannot run in virtual time. Leave that code out with tags = [...], "+
		"or begin the test with lab:real_time(), which makes an ordinary build. Without cgo, %w", why, err)}
}
