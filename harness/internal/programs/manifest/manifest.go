// Package manifest reads treadlab.toml, which names the programs that scripts may start.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"

	"github.com/treadlab/treadlab/harness/internal/programs/peek"
	"github.com/treadlab/treadlab/internal/lazy"
	"github.com/treadlab/treadlab/internal/suggest"
	"github.com/treadlab/treadlab/internal/usertext"
	"github.com/treadlab/treadlab/internal/wholefile"
)

const (
	// Name is the file's name.
	Name = "treadlab.toml"
	// Version is the newest format that is read. A file that names none is version 1.
	Version  = 1
	maxBytes = 1 << 20
)

// A Manifest is one treadlab.toml.
type Manifest struct {
	Path    string `toml:"-"`
	Version int
	// Date is when each test starts, on the clocks of programs in virtual time.
	Date     any
	Programs map[string]*Program
}

// A Program has either Go or Command, or is a Browser.
type Program struct {
	Name string `toml:"-"`
	// Dir is the manifest's folder, as an absolute path, and Where the file and line that declare it.
	Dir   string `toml:"-"`
	Where string `toml:"-"`
	// Date is the manifest's.
	Date time.Time `toml:"-"`

	Go      string
	Tags    []string
	LDFlags string
	// Traced asks for an ordinary build in virtual time too, in place of the patched runtime.
	Traced  bool
	Command []string
	// Browser says that it is Chromium. A Command is then which one, and more flags.
	Browser bool
	Screen  *bool
	Files   []string
	// Crash matches a line that tells of a crash, in a program that does not exit then.
	Crash *regexp.Regexp
	// State has the values of which the lab makes a state line at each new Tick and Round.
	State       []*peek.Path
	Tick, Round *peek.Path
}

var (
	topKeys     = []string{"programs", "version", "date"}
	programKeys = []string{"go", "tags", "ldflags", "traced", "command", "browser", "screen", "files", "crash", "state", "tick", "round"}
	// wants says what a key takes, in place of the decoder's words about Go types.
	wants = map[string]string{
		"go": `a string, such as "./cmd/server"`, "tags": `a list of strings, such as ["debug"]`, "command": `a list of strings, such as ["love", "game"]`,
		"screen": "true or false", "files": `a list of strings, such as ["assets"]`, "version": "a whole number",
		"ldflags": `a string, such as "-X main.version=1.2"`, "date": "a day such as 2026-01-31, or a time such as 2026-01-31T18:00:00Z",
		"state": `a list of strings, such as ["game.world"]`, "tick": `a string, such as "game.world.tick"`, "round": `a string, such as "game.match"`,
		"crash": `a regular expression in a string, such as "^Error: "`, "traced": "true or false", "browser": "true or false",
	}
	goodName = lazy.Regexp(`^[\pL\pN_][\pL\pN_.-]*$`)
	goodTag  = regexp.MustCompile(`^[\w.]+$`)
)

// Places lists where the manifest of a script may be, nearest first.
func Places(script string) (places []string) {
	dir, _ := filepath.Abs(filepath.Dir(script)) // it fails only if there is no working folder
	for ; ; dir = filepath.Dir(dir) {
		if places = append(places, filepath.Join(dir, Name)); dir == filepath.Dir(dir) {
			return places
		}
	}
}

// Find reads the manifest of a script. It gives nil if there is none.
func Find(script string) (*Manifest, error) {
	for _, path := range Places(script) {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return load(path)
		}
	}
	return nil, nil
}

func load(path string) (*Manifest, error) {
	m := &Manifest{Path: path}
	if here, err := os.Getwd(); err == nil {
		if short, err := filepath.Rel(here, path); err == nil && len(short) < len(path) {
			m.Path = short
		}
	}
	data, err := wholefile.Read(m.Path, maxBytes)
	if err == nil {
		data, err = usertext.Decode(data)
	}
	if err != nil {
		return nil, err
	}
	err = toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(m)
	switch {
	case m.Version > Version:
		return nil, fmt.Errorf("%s: version %d is newer than this treadlab, which reads version %d", m.Path, m.Version, Version)
	case err != nil:
		return nil, m.explain(err, data)
	}
	date, err := dateOf(m.Date)
	if err != nil {
		return nil, fmt.Errorf("%s%s: %w", m.Path, lineOf(data, `(?mi)^\W*date\b`), err)
	}
	for _, name := range m.Names() {
		p := m.Programs[name]
		p.Name, p.Dir, p.Where, p.Date = name, filepath.Dir(path), m.Path, date
		p.Where += lineOf(data, `(?mi)^[ \t]*(\[?[ \t]*programs\.)?["']?`+regexp.QuoteMeta(name)+`["']?[ \t]*[\].=]`)
		if err := p.validate(); err != nil {
			return nil, fmt.Errorf("%s: the program %q %w", p.Where, name, err)
		}
	}
	return m, nil
}

// lineOf gives a colon and the line in which the first match of a pattern ends, or "".
func lineOf(data []byte, pattern string) string {
	if at := regexp.MustCompile(pattern).FindIndex(data); at != nil {
		return fmt.Sprint(":", 1+bytes.Count(data[:at[1]], []byte("\n")))
	}
	return ""
}

func (m *Manifest) explain(err error, data []byte) error {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		switch key := unknown.Errors[0].Key(); {
		case !strings.EqualFold(key[0], "programs") && slices.Contains(programKeys, key[0]):
			return fmt.Errorf("%s:%d: the key %q belongs under a line such as [programs.server]", m.Path, line, key[0])
		case !strings.EqualFold(key[0], "programs"):
			return fmt.Errorf("%s:%d: there is no key %q%s", m.Path, line, key[0], suggest.Hint(key[0], topKeys))
		case slices.Contains(topKeys, key[len(key)-1]):
			return fmt.Errorf("%s:%d: the key %q belongs at the top, before the first program", m.Path, line, key[len(key)-1])
		case slices.Contains([]string{"args", "env", "url"}, key[len(key)-1]):
			return fmt.Errorf("%s:%d: a program has no key %q; a script gives that to lab:peer", m.Path, line, key[len(key)-1])
		default:
			return fmt.Errorf("%s:%d: a program has no key %q%s", m.Path, line, key[len(key)-1], suggest.Hint(key[len(key)-1], programKeys))
		}
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	bad, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %s", m.Path, cause)
	}
	line, _ := bad.Position()
	key, _, _ := strings.Cut(strings.Split(string(data), "\n")[line-1], "=")
	if key = strings.ToLower(strings.TrimSpace(key)); wants[key] != "" && strings.Contains(cause, "cannot") {
		cause = key + " must be " + wants[key]
	} else if wants[key] != "" {
		cause += "; " + key + " takes " + wants[key]
	}
	return fmt.Errorf("%s:%d: %s", m.Path, line, cause)
}

func (p *Program) validate() error {
	switch {
	case !goodName().MatchString(p.Name) || utf8.RuneCountInString(p.Name) > 64:
		return errors.New("needs a name of up to 64 letters, digits, dots, dashes and underscores")
	case p.Browser && (p.Go != "" || p.Screen != nil && !*p.Screen):
		return errors.New("is a browser, which is no go program and always has a screen; give the game's server a program of its own")
	case !p.Browser && (p.Go == "") == (len(p.Command) == 0 || p.Command[0] == ""):
		return errors.New(`needs one of go = "./a/main/package", command = ["a-program"] and browser = true`)
	case strings.HasPrefix(p.Go, "-") || strings.Contains(p.Go, "..."):
		return fmt.Errorf("needs one main package in go, and not %q", p.Go)
	case p.Go == "" && (p.Tags != nil || p.LDFlags != ""):
		return errors.New("has tags or ldflags, which are for a go program")
	case p.Go == "" && p.Traced:
		return errors.New("has traced, which is for a go program; a command in virtual time is always traced, so take that line out")
	case slices.ContainsFunc(p.Tags, func(tag string) bool { return !goodTag.MatchString(tag) }):
		return errors.New(`has a tag that is not one word; write tags = ["one", "two"]`)
	}
	for _, name := range p.Files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("has the file %q, which is not within this file's folder", name)
		}
	}
	return p.validateState()
}

// Names lists the programs in order.
func (m *Manifest) Names() []string { return slices.Sorted(maps.Keys(m.Programs)) }

// Program finds one by its name.
func (m *Manifest) Program(name string) (*Program, error) {
	if p := m.Programs[name]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("%s has no program %q%s", m.Path, name, suggest.Hint(name, m.Names()))
}
