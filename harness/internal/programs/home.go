package programs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/treadlab/treadlab/harness/internal/programs/manifest"
)

// makeHome makes a peer's folder, with a copy of the program's files and of more.
func (s *session) makeHome(program *manifest.Program, more []string) (home string, err error) {
	if home, err = os.MkdirTemp(string(s.lab.Scratch), "peer"); err != nil {
		return "", err
	}
	s.homes = append(s.homes, home)
	for _, name := range slices.Concat(program.Files, more) {
		if !filepath.IsLocal(name) {
			return "", fmt.Errorf("the file %q is not within the folder of %s", name, s.manifest.Path)
		}
		if err := s.copyAsFirstSeen(program.Dir, filepath.ToSlash(filepath.Clean(name)), home); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("%s: there is no %q in this file's folder; files takes the names of files and folders, with no wildcards", program.Where, name)
		} else if err != nil {
			return "", fmt.Errorf("cannot copy %q from the folder of %s: %w", name, s.manifest.Path, err)
		}
	}
	return home, nil
}

// copyAsFirstSeen goes through a copy in the run's folder, so that an edit cannot change a sweep halfway.
func (s *session) copyAsFirstSeen(dir, name, home string) error {
	kept, err := s.lab.Scratch.Once("file\x00"+dir+"\x00"+name, func(kept string) error {
		// A root keeps a script from reading, through a link, what lies outside the project.
		root, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		defer root.Close() //nolint:errcheck // it is only read
		return copyTree(root.FS(), name, kept)
	})
	if err != nil {
		return err
	}
	return copyTree(os.DirFS(kept), name, home)
}

// checkUnchanged refuses a program whose settings, or whose command's file, are not as the run first saw them.
// A command cannot be copied aside, since it may look for things beside itself.
func (p *player) checkUnchanged() error {
	program := p.program
	stamp := fmt.Sprintf("%q %q %q %v", program.Go, program.Command, program.Files, program.Crash) + program.Date.String()
	if info, err := os.Stat(p.machine.Binary); err == nil && program.Go == "" {
		stamp += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	kept, err := p.session.lab.Scratch.Once("program\x00"+program.Dir+"\x00"+program.Name, func(kept string) error {
		return os.WriteFile(filepath.Join(kept, "stamp"), []byte(stamp), 0o600)
	})
	if err != nil {
		return err
	}
	first, err := os.ReadFile(filepath.Join(kept, "stamp"))
	if err == nil && string(first) != stamp {
		err = fmt.Errorf("%s: the program %q has changed since this run began, and one run tests one build; start it again", program.Where, program.Name)
	}
	return err
}

func copyTree(from fs.FS, top, home string) error {
	return fs.WalkDir(from, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if top == "." && entry.IsDir() && (name == ".git" || name == "reports") { // which are large, and change during a run
			return fs.SkipDir
		}
		info, err := fs.Stat(from, name)
		to := filepath.Join(home, name)
		switch {
		case err != nil:
			return err
		case info.IsDir() && !entry.IsDir(): // a link, which the walk does not follow
			return copyTree(from, name, home)
		case info.IsDir():
			return makeFolders(home, name)
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is neither a file nor a folder", name)
		}
		source, err := from.Open(name)
		if err != nil {
			return err
		}
		defer source.Close() //nolint:errcheck // it is only read
		if err := makeFolders(home, filepath.Dir(name)); err != nil {
			return err
		}
		mode := fs.FileMode(0o644) // whatever the umask
		if info.Mode()&0o100 != 0 {
			mode = 0o755
		}
		copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
		if err != nil {
			return err
		}
		_, err = io.Copy(copied, source)
		return errors.Join(err, copied.Chmod(mode), copied.Close())
	})
}

func makeFolders(home, name string) error {
	err := os.MkdirAll(filepath.Join(home, name), 0o755)
	for ; err == nil && name != "."; name = filepath.Dir(name) {
		err = os.Chmod(filepath.Join(home, name), 0o755)
	}
	return err
}
