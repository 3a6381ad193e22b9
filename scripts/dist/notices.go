package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The FreeType License asks for this credit in a program's documentation.
const noticesHead = `treadlab holds the software and fonts below, each under its own licence.
It is based in part on the work of the FreeType Team, https://freetype.org.
`

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)(\.\w+)?$`)

// furtherLicences are those that are not at the top of their module.
var furtherLicences = map[string]string{
	"github.com/golang/freetype":       "licenses/ftl.txt",
	"github.com/hajimehoshi/ebiten/v2": "examples/resources/fonts/license.md",
	"golang.org/x/image":               "font/gofont/ttfs/README",
}

// notices joins the licences of Go and of each module in the target's binary.
func (t target) notices() ([]byte, error) {
	const format = "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}"
	list, err := t.goTool("list", "-deps", "-f", format)
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString(noticesHead)
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(list))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names, err := licencesOf(module, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			text, err := os.ReadFile(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(out, "\n\n==== %s: %s ====\n\n%s", module, name, text)
		}
	}
	return out.Bytes(), nil
}

func licencesOf(module, dir string) (names []string, err error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if !file.IsDir() && licenceName.MatchString(file.Name()) {
			names = append(names, file.Name())
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s has no licence file in %s", module, dir)
	}
	if further, ok := furtherLicences[module]; ok {
		names = append(names, further)
	}
	return names, nil
}
