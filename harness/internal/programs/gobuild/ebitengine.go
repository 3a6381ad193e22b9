package gobuild

import (
	"errors"
	"fmt"
	"slices"
)

const (
	ebitengine = "github.com/hajimehoshi/ebiten/v2"
	// release is the one that the patch fits. A game that has another gets this one.
	release = "v2.10.6"
	// goOfRelease is the go line of its go.mod.
	goOfRelease = "1.25.0"
)

// useEbitengine reports whether the packages have it. If theirs is another release,
// the tool uses ours from now on.
func (t *tool) useEbitengine(packages []listed) (bool, error) {
	i := slices.IndexFunc(packages, func(p listed) bool { return p.ImportPath == ebitengine })
	switch {
	case slices.ContainsFunc(packages, func(p listed) bool { return p.ImportPath+"/v2" == ebitengine }):
		return false, errors.New("it uses Ebitengine 1. Move it to v2, or build it yourself and name it in command = [...] with screen = true")
	case i < 0:
		return false, nil
	case packages[i].Module == nil || packages[i].Module.Replace != nil || packages[i].Module.Version == release:
		return true, nil
	}
	t.note = fmt.Sprintf("\nIt has Ebitengine %s, and is built with %s in its place", packages[i].Module.Version, release)
	if err := t.checkVendored(packages); err != nil {
		return true, err
	}
	return true, t.replace(ebitengine, ebitengine+" "+release, goOfRelease)
}
