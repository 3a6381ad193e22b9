package golden

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"

	"github.com/treadlab/treadlab/internal/usertext"
)

// format is a kind of text file among the goldens. Its first line gives its name
// and version.
type format struct {
	name     string
	version  int
	maxBytes int64
}

var (
	traceFormat  = format{name: "hashes", version: 1, maxBytes: 64 << 20}
	textFormat   = format{name: "frame text", version: 1, maxBytes: 1 << 20}
	ownersFormat = format{name: "scripts", version: 1, maxBytes: 1 << 20}

	lineEnds   = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	headerLine = regexp.MustCompile(`(?i)^#\s*treadlab (hashes|frame text|scripts) v(\d{1,9})$`)
)

// errNewer marks a golden that not even an update may replace.
var errNewer = errors.New("newer than this treadlab")

func (f format) header() string { return fmt.Sprintf("# treadlab %s v%d\n", f.name, f.version) }

// lines checks the header, and yields the numbered lines, less blank lines and
// trailing space. The header and the comments start with #.
func (f format) lines(path string, data []byte) (iter.Seq2[int, string], error) {
	data, err := usertext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	text := lineEnds.Replace(string(data))
	first, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if err := f.checkHeader(strings.TrimSpace(first)); err != nil {
		return nil, fmt.Errorf("%s:1: %w", path, err)
	}
	return func(yield func(int, string) bool) {
		n := 0
		for line := range strings.Lines(text) {
			n++
			line = strings.TrimRight(line, " \t\r\n")
			if line != "" && !yield(n, line) {
				return
			}
		}
	}, nil
}

func (f format) checkHeader(line string) error {
	if strings.HasPrefix(line, "version https://git-lfs") {
		return errors.New("a Git LFS pointer; run `git lfs pull`")
	}
	m := headerLine.FindStringSubmatch(line)
	if m == nil || !strings.EqualFold(m[1], f.name) {
		return fmt.Errorf("the first line is not %q", strings.TrimSpace(f.header()))
	}
	if version, _ := strconv.Atoi(m[2]); version > f.version {
		return fmt.Errorf("version %d of the %s format is %w, which reads version %d", version, f.name, errNewer, f.version)
	}
	return nil
}
