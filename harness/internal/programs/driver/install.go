package driver

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Install puts a binary that the lab has built in the peer's folder, where a game looks for its files, and gives its name there.
func (l Launch) Install(binary string) (name string, err error) {
	built, err := os.Stat(binary)
	for name = filepath.Base(binary); err == nil; name += ".bin" { // if a file or folder of the game's has that name
		path := filepath.Join(l.Home, name)
		if err = os.Link(binary, path); !errors.Is(err, fs.ErrExist) {
			break
		}
		var there fs.FileInfo
		if there, err = os.Lstat(path); err == nil && os.SameFile(built, there) {
			break
		}
	}
	return name, err
}
