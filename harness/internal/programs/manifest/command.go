package manifest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// FindCommand gives the whole path of the program's command, or says why there is none.
func (p *Program) FindCommand() (string, error) {
	command := p.Command[0]
	if strings.Contains(command, "/") && !filepath.IsAbs(command) {
		command = filepath.Join(p.Dir, command)
	}
	path, err := exec.LookPath(command)
	if err == nil {
		return filepath.Abs(path)
	}
	if strings.Contains(filepath.Base(command), " ") {
		return "", fmt.Errorf(`there is no command %q; give each word its own string, as in ["love", "."]`, command)
	}
	if filepath.Base(command) != command {
		if errors.Is(err, os.ErrNotExist) {
			return "", fmt.Errorf("there is no file %s: build it first, or correct the command", command)
		}
		return "", fmt.Errorf("%s is not a file that can be run: `chmod +x` it, or correct the command", command)
	}
	// Debian keeps games where the PATH of root, and so of most CI jobs, does not reach.
	if path, err := exec.LookPath("/usr/games/" + command); err == nil {
		return path, nil
	}
	return "", fmt.Errorf("there is no command %q on the PATH: install it, or give its path, such as \"./%s\"", command, command)
}
