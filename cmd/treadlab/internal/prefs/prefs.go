// Package prefs remembers a player's name and volume from one game to the next, in a TOML file.
package prefs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/treadlab/treadlab/game"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	version  = 1
	maxBytes = 4 << 10
)

// Prefs are what is remembered.
type Prefs struct {
	Name   string `toml:"name"` // or empty
	Volume int    `toml:"volume"`
}

type file struct {
	Version int `toml:"version"`
	Prefs
}

// DirVariable names a folder to use in place of treadlab's own among the user's settings.
const DirVariable = "TREADLAB_CONFIG"

// Path is where this user's file is. It is empty for a user who has no home.
func Path() string { return inDir("player.toml") }

// Identities is the folder of this user's identities. It is empty for a user who has no home.
func Identities() string { return inDir("identities") }

func inDir(name string) string {
	if dir := os.Getenv(DirVariable); dir != "" {
		return filepath.Join(dir, name)
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "treadlab", name)
}

// Load gives the defaults if there is no file.
func Load(path string) (Prefs, error) {
	f := file{Prefs: Prefs{Volume: game.DefaultVolume}}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return f.Prefs, nil
	}
	data, err := wholefile.Read(path, maxBytes)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if err != nil {
		return f.Prefs, err
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&f)
	var cause string
	line := 1
	unknown, isUnknown := errors.AsType[*toml.StrictMissingError](err)
	switch bad, isBad := errors.AsType[*toml.DecodeError](err); {
	case f.Version > version:
		line, cause = lineOf(data, "version"), fmt.Sprintf("version %d is newer than this treadlab, which reads version %d", f.Version, version)
	case isUnknown:
		line, _ = unknown.Errors[0].Position()
		cause = fmt.Sprintf("there is no key %q, only version, name and volume", unknown.Errors[0].Key()[0])
	case isBad:
		line, _ = bad.Position()
		cause = `each line must be like version = 1, name = "ann" or volume = 70`
	case err != nil:
		cause = strings.TrimPrefix(err.Error(), "toml: ")
	case f.Volume < 0 || f.Volume > 100:
		line, cause = lineOf(data, "volume"), fmt.Sprintf("the volume is %d, and must be 0 to 100", f.Volume)
	case f.Name != "" && game.CheckName(f.Name) != nil:
		line, cause = lineOf(data, "name"), game.CheckName(f.Name).Error()
	default:
		return f.Prefs, nil
	}
	return f.Prefs, fmt.Errorf("%s:%d: %s. Mend the file, or delete it", path, line, cause)
}

// lineOf gives the number of the line that sets a key.
func lineOf(data []byte, key string) int {
	for i, line := range strings.Split(strings.ToLower(string(data)), "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " \t\"'"), key) {
			return i + 1
		}
	}
	return 1
}

// Save writes the file whole, or not at all.
func Save(path string, p Prefs) error {
	if path == "" {
		return errors.New("this user has no folder for settings")
	}
	data, err := toml.Marshal(file{version, p})
	if err != nil {
		return err
	}
	return wholefile.Write(path, data)
}
