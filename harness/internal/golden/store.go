// Package golden keeps what tests expect: frames with their text, and traces of
// world hashes. It compares, updates and prunes them.
package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/lazy"
)

// Seed is the one seed that goldens belong to.
const Seed = 1

// The endings of a golden's files.
const (
	FrameExt = ".png"
	TraceExt = ".hashes"
	textExt  = ".txt"
)

const maxNameBytes, maxChangeBytes = 120, 200

// Store is the goldens of one script.
type Store struct {
	// Dir is the golden folder of the whole suite.
	Dir string
	// Script is the script's path.
	Script string
	// Rival is another script that has the same folder, as Rivals finds it.
	Rival string
	// Update writes what is missing or differs, in place of failing.
	Update bool
	// Stage, if set, is the folder that Update writes into, for Commit.
	Stage string
	// FromStage compares with what is in Stage.
	FromStage bool
}

// Rivals maps each script to another whose goldens would lie in the same folder.
func Rivals(scripts []string) map[string]string {
	rivals, first := map[string]string{}, map[string]string{}
	for _, script := range scripts {
		key := fold(folderOf(script))
		if other, ok := first[key]; !ok {
			first[key] = script
		} else if other != script {
			rivals[script], rivals[other] = other, script
		}
	}
	return rivals
}

func folderOf(script string) string {
	base := filepath.Base(script)
	if name := strings.TrimSuffix(base, filepath.Ext(base)); strings.Trim(name, ".") != "" {
		return name
	}
	return base
}

// fold makes names equal that Windows or macOS take for one file.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

var unportable = lazy.Regexp(`[/\\:*?"<>|\pC]|^[. ]|[. ]$|(?i)^(con|prn|aux|nul|com\d|lpt\d)($|\.)`)

// Path is where the golden of that name and ending lies, with forward slashes.
// It refuses a name that is not a file name on every system.
func (s Store) Path(name, ext string) (string, error) {
	switch {
	case name == "":
		return "", errors.New("a golden needs a name")
	case len(name) > maxNameBytes:
		return "", fmt.Errorf("the golden's name %q is longer than %d bytes", result.Clip(name, 40), maxNameBytes)
	case !utf8.ValidString(name) || unportable().MatchString(name):
		return "", fmt.Errorf("%q cannot name a golden, because it is not a file name on every system; use letters, digits, - and _", name)
	case s.Rival != "":
		return "", fmt.Errorf("name clash: the scripts %s and %s would share the goldens in %s; rename one of them",
			s.Script, s.Rival, filepath.Join(s.Dir, folderOf(s.Script)))
	}
	return filepath.ToSlash(filepath.Join(s.Dir, folderOf(s.Script), name+ext)), nil
}

// locate is Path for a golden that is about to be read. It gives a name in the
// wrong case the same error whether or not the file system tells cases apart.
func (s Store) locate(name, ext string) (string, error) {
	path, err := s.Path(name, ext)
	if err != nil {
		return "", err
	}
	for _, part := range []string{filepath.Dir(path), path} {
		dir, want := filepath.Dir(part), norm.NFC.String(filepath.Base(part))
		entries, _ := os.ReadDir(dir) // reading the golden reports a folder that is missing or closed
		for _, e := range entries {
			if fold(e.Name()) == fold(want) && norm.NFC.String(e.Name()) != want {
				return "", fmt.Errorf("name clash: %s and %s differ only by letter case, so they are one file on Windows and macOS; rename or remove one",
					filepath.ToSlash(part), filepath.ToSlash(filepath.Join(dir, e.Name())))
			}
		}
	}
	return path, nil
}

// mismatch is why a golden does not hold what a test has.
type mismatch struct {
	state result.GoldenState
	// what is a line about the difference; further lines may follow it.
	what string
	// change is the same for goldens that differ in the same way.
	change string
}

func unreadable(err error) *mismatch {
	if errors.Is(err, fs.ErrNotExist) {
		return &mismatch{state: result.GoldenMissing, change: "no golden yet"}
	}
	return &mismatch{result.GoldenDiffers, "the golden cannot be read: " + err.Error(), "the golden cannot be read"}
}

// settle turns a comparison into its outcome: a match, an update or a failure.
func (s Store) settle(subject, path string, m *mismatch, write func() error) (result.GoldenUse, error) {
	if m == nil {
		return result.GoldenUse{Path: path, State: result.GoldenMatched}, nil
	}
	use := result.GoldenUse{Path: path, State: m.state, Change: result.Clip(result.OneLine(m.change), maxChangeBytes)}
	switch {
	case !s.Update && m.state == result.GoldenMissing:
		return use, Mismatch{fmt.Errorf("the golden of %s is missing: %s; run with --update to write it", subject, path)}
	case !s.Update:
		return use, Mismatch{fmt.Errorf("%s does not match %s: %s", subject, path, m.what)}
	}
	if err := write(); err != nil {
		return use, fmt.Errorf("cannot update the golden of %s: %w", subject, err)
	}
	if use.State, use.Note = result.GoldenUpdated, m.what; m.state == result.GoldenMissing {
		use.State = result.GoldenCreated
	}
	return use, nil
}
