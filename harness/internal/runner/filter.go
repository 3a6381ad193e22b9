package runner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/treadlab/treadlab/harness/internal/script"
)

// filter chooses tests by their full names.
type filter struct {
	greps         []*regexp.Regexp
	tags, exclude []string
}

func newFilter(c Config) filter {
	f := filter{tags: splitTags(c.Tags), exclude: splitTags(c.ExcludeTags)}
	for _, text := range c.Grep {
		f.greps = append(f.greps, readGrep(strings.ToValidUTF8(text, "\uFFFD"))...)
	}
	return f
}

// readGrep takes text both as it stands and as a regular expression, so that a
// pasted name finds its test whatever it holds. ^...$ is the latter alone,
// which makes it exact.
func readGrep(text string) []*regexp.Regexp {
	literal := regexp.MustCompile(regexp.QuoteMeta(text))
	pattern, err := regexp.Compile(text)
	switch {
	case err != nil:
		return []*regexp.Regexp{literal}
	case strings.HasPrefix(text, "^") && strings.HasSuffix(text, "$"):
		return []*regexp.Regexp{pattern}
	}
	return []*regexp.Regexp{literal, pattern}
}

// exactGrep is the --grep for one name. It has no single quote and nothing
// unprintable, so that it reads the same between single quotes in any shell.
func exactGrep(name string) string {
	var out strings.Builder
	for _, r := range name {
		if r == '\'' || r == '"' || r == '\\' || !unicode.IsPrint(r) {
			fmt.Fprintf(&out, `\x{%x}`, r)
		} else {
			out.WriteString(regexp.QuoteMeta(string(r)))
		}
	}
	return "^" + out.String() + "$"
}

func splitTags(lists []string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == '#' || unicode.IsSpace(r) })
}

func (f filter) isEmpty() bool { return len(f.greps)+len(f.tags)+len(f.exclude) == 0 }

func (f filter) takes(name string) bool {
	tags := script.Tags(name)
	has := func(tag string) bool { return slices.Contains(tags, tag) }
	matches := func(grep *regexp.Regexp) bool { return grep.MatchString(name) }
	return (len(f.greps) == 0 || slices.ContainsFunc(f.greps, matches)) &&
		(len(f.tags) == 0 || slices.ContainsFunc(f.tags, has)) &&
		!slices.ContainsFunc(f.exclude, has)
}
