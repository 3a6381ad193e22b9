package golden

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/treadlab/treadlab/harness/internal/golden/imagediff"
	"github.com/treadlab/treadlab/harness/internal/result"
	"github.com/treadlab/treadlab/internal/wholefile"
)

// Acceptance says which failed goldens of a report to replace.
type Acceptance struct {
	Report, Golden string
	// Names, Test and Group each narrow the choice, if they are given.
	Names       []string
	Test, Group string
	// Run, if it is given, is the ID that the report must have.
	Run string
}

// A candidate is a golden that failed.
type candidate struct {
	result.GoldenUse
	test, script        string
	acceptable, clashes bool
	// failure is the first line of its test's error.
	failure string
}

// ErrLeft is the error of an Accept that has left goldens whose tests failed for another reason, and taken the rest.
var ErrLeft = errors.New("some goldens were left, since their tests failed for another reason")

func candidatesOf(tests []result.Test) (all []candidate) {
	for _, t := range tests {
		for _, use := range t.Goldens {
			if use.Failed() {
				failure, _, _ := strings.Cut(t.Error, "\n")
				all = append(all, candidate{use, t.Name, t.File, t.Accept != "", t.Cause == clashCause, failure})
			}
		}
	}
	return all
}

func (c candidate) whyTainted() string {
	return "its test failed for another reason: " + result.Clip(result.OneLine(c.failure), 300)
}

func (c candidate) isNamed(name string) bool {
	name, ext := fold(filepath.ToSlash(name)), path.Ext(c.Path)
	return slices.ContainsFunc([]string{c.Name(), path.Base(c.Name())}, func(own string) bool { return name == fold(own) || name == fold(own+ext) }) || name == fold(c.Path)
}

// A replacement is a file, by its path from the golden folder.
type replacement struct {
	path string
	data []byte
}

// Accept copies what the tests of a report saw into the goldens, and tells of it on out. It checks every file before it writes any.
func Accept(out io.Writer, a Acceptance, tests []result.Test) error {
	from, to, all := a.Report, cmp.Or(a.Golden, DefaultDir), candidatesOf(tests)
	chosen, err := a.choose(all)
	if err != nil {
		return err
	}
	// One that was not asked for by name does not hold up the others.
	var left []candidate
	chosen = slices.DeleteFunc(chosen, func(c candidate) bool {
		leave := c.Tainted && len(a.Names) == 0
		if leave {
			left = append(left, c)
		}
		return leave
	})
	// A report may come from anywhere, so no path or link in it may lead out of either folder.
	source, err := os.OpenRoot(from)
	if err != nil {
		return wholefile.Explain(from, err)
	}
	defer source.Close() //nolint:errcheck // it is only read
	var files []replacement
	for _, c := range chosen {
		more, err := c.files(source, to)
		if err == nil && a.Golden == "" && resolve(c.Dir()) != resolve(to) {
			err = fmt.Errorf("the run kept its goldens in %s; say where they are here, with --golden", c.Dir())
		}
		if err != nil {
			return fmt.Errorf("cannot accept %s, so nothing was written: %w", result.OneLine(c.Name()), err)
		}
		files = append(files, more...)
	}
	if err := writeWithin(to, files); err != nil {
		return err
	}
	for _, c := range chosen {
		fmt.Fprintln(out, result.OneLine(fmt.Sprintf("accepted %s%s: %s", filepath.Join(to, c.Name()), path.Ext(c.Path), c.Change)))
		if _, statErr := os.Lstat(c.script); statErr == nil && usesFolder(c.script, path.Dir(c.Path)) && !Findable(to, c.script) {
			err = errors.Join(err, RecordOwner(to, c.script))
		}
	}
	for _, c := range left {
		fmt.Fprintln(out, result.OneLine(fmt.Sprintf("left %s%s, since %s", filepath.Join(to, c.Name()), path.Ext(c.Path), c.whyTainted())))
	}
	fmt.Fprintf(out, "%s accepted, and %d left as they were\n", result.Count(len(chosen), "golden"), len(all)-len(chosen))
	if err == nil && len(left) > 0 {
		return ErrLeft
	}
	return err
}

func (a Acceptance) choose(all []candidate) ([]candidate, error) {
	chosen := slices.Clone(all)
	narrow := func(flag, want string, of func(candidate) string) error {
		var have []string
		for _, c := range chosen {
			have = append(have, of(c))
		}
		exact := slices.Contains(have, want)
		chosen = slices.DeleteFunc(chosen, func(c candidate) bool {
			return of(c) != want && (exact || flag == "group" || !strings.Contains(of(c), want))
		})
		if len(chosen) == 0 {
			slices.Sort(have)
			return fmt.Errorf("--%s %q has no golden that failed; these do: %s", flag, want, result.Clip(fmt.Sprintf("%q", slices.Compact(have)), 2000))
		}
		return nil
	}
	var err error
	if a.Test != "" {
		err = narrow("test", a.Test, func(c candidate) string { return c.test })
	}
	if a.Group != "" && err == nil {
		err = narrow("group", a.Group, func(c candidate) string { return c.Change })
	}
	if len(a.Names) == 0 || err != nil {
		return chosen, err
	}
	for _, name := range a.Names {
		var matches, others []string
		for _, c := range chosen {
			if others = append(others, c.Name()); c.isNamed(name) && !slices.Contains(matches, c.Name()) {
				matches = append(matches, c.Name())
			}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("no golden named %q is among those that failed and are chosen: %s", name, result.Clip(result.OneLine(cmp.Or(strings.Join(others, ", "), "none")), 2000))
		} else if len(matches) > 1 {
			return nil, fmt.Errorf("several goldens go by %q; choose from %s", name, result.OneLine(strings.Join(matches, ", ")))
		}
	}
	return slices.DeleteFunc(chosen, func(c candidate) bool { return !slices.ContainsFunc(a.Names, c.isNamed) }), nil
}

// files reads and checks what would take the golden's place in dir.
func (c candidate) files(source *os.Root, dir string) ([]replacement, error) {
	folder, name, _ := strings.Cut(c.Name(), "/")
	ext := path.Ext(c.Path)
	switch {
	case ext != FrameExt && ext != TraceExt || name == "" || unportable().MatchString(name) || strings.Trim(folder, ".") == "" || !filepath.IsLocal(folder):
		return nil, fmt.Errorf("%q is not the path of a golden", c.Path)
	case c.clashes:
		return nil, errors.New("another test has a golden of that name")
	case c.Tainted:
		return nil, errors.New(c.whyTainted())
	case !c.acceptable:
		return nil, errors.New("its run changed a rule with --rule, so a plain run would fail on it")
	case c.Actual == "":
		return nil, errors.New("the report does not hold its files, since it is from an older treadlab or its test kept too many pictures; run the test with --update")
	}
	target := c.Name() + ext
	if ext == TraceExt {
		_, old := ReadTrace(filepath.Join(dir, target))
		data, err := readWithin(source, c.Actual, traceFormat.maxBytes)
		if err == nil {
			_, err = parseTrace(c.Actual, data)
		}
		return []replacement{{target, data}}, cmp.Or(err, ifNewer(old))
	}
	_, old := readFrameText(filepath.Join(dir, TextPath(target)))
	text, textErr := readWithin(source, c.ActualText, textFormat.maxBytes)
	if textErr == nil {
		_, textErr = parseFrameText(c.ActualText, text)
	}
	picture, err := readWithin(source, c.Actual, 256<<20)
	if err == nil {
		_, _, err = imagediff.Open(filepath.Join(source.Name(), c.Actual))
	}
	return []replacement{{target, picture}, {TextPath(target), text}}, cmp.Or(err, textErr, ifNewer(old))
}

func ifNewer(err error) error {
	if errors.Is(err, errNewer) {
		return err
	}
	return nil
}

func readWithin(root *os.Root, name string, limit int64) ([]byte, error) {
	full := filepath.Join(root.Name(), name)
	if info, err := root.Stat(name); err != nil {
		return nil, wholefile.Explain(full, err)
	} else if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a plain file", full)
	}
	return wholefile.Read(full, limit)
}

func writeWithin(dir string, files []replacement) error {
	if len(files) == 0 {
		return nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return wholefile.Explain(dir, err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return wholefile.Explain(dir, err)
	}
	defer root.Close() //nolint:errcheck // nothing is written through it
	for _, f := range files {
		info, err := root.Stat(f.path)
		if err == nil && !info.Mode().IsRegular() {
			err = errors.New("not a plain file")
		}
		if err != nil && !errors.Is(err, os.ErrNotExist) {
			return fmt.Errorf("nothing was written, since a golden must be a file inside %s: %w", dir, wholefile.Explain(filepath.Join(dir, f.path), err))
		}
	}
	for _, f := range files {
		if err := wholefile.Write(filepath.Join(dir, f.path), f.data); err != nil {
			return err
		}
	}
	return nil
}
