package browser

import (
	_ "embed"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/goregular"
)

const (
	fontFolder   = folder + "/fonts"
	fontSettings = fontFolder + "/fonts.conf"
)

//go:embed fonts.conf
var settings []byte

// installFonts gives a peer the Go fonts, so that a page's text looks the same on every machine.
func installFonts(home string) error {
	dir := filepath.Join(home, fontFolder)
	if _, err := os.Stat(dir); err == nil {
		return nil
	}
	err := os.MkdirAll(dir, 0o755)
	for _, f := range []struct {
		name string
		data []byte
	}{
		{"fonts.conf", settings}, {"regular.ttf", goregular.TTF}, {"bold.ttf", gobold.TTF}, {"italic.ttf", goitalic.TTF},
		{"bold-italic.ttf", gobolditalic.TTF}, {"mono.ttf", gomono.TTF}, {"mono-bold.ttf", gomonobold.TTF},
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, f.name), f.data, 0o644))
	}
	return err
}
